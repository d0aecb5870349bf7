-- The part of sk.test that these tests use. lua_test.go supplies it().
local M = { it = rawget(_G, "register_test") }

local function show(value)
  return type(value) == "table" and sk.json.encode(value) or ("%q"):format(tostring(value))
end

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in pairs(a) do
    if not same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

function M.equal(got, want)
  if not same(got, want) then error("got " .. show(got) .. ", want " .. show(want), 2) end
end

function M.ok(value)
  if not value then error("got " .. tostring(value), 2) end
end

function M.fails(fn, text)
  local passed, err = pcall(fn)
  if passed then error("it did not fail", 2) end
  if text and not tostring(err):find(text, 1, true) then error(("no %q in: %s"):format(text, tostring(err)), 2) end
  return err
end

return M
