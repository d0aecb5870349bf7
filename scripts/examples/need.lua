local test = require "sk.test"

--- Skips the running test if a program is missing. Where CI is set, it fails instead.
---@param program string
return function(program)
  if sk.run("command -v " .. sk.quote(program)).code == 0 then return end
  if (os.getenv "CI" or "") ~= "" then sk.fail(program .. " is not installed", { level = 2 }) end
  test.skip(program .. " is not installed")
end
