-- What the tests of the REPL and the recorder share: a scratch home, and a person's way of typing.
local test = require "sk.test"
local M = {}

function M.read(path)
  local file = io.open(path)
  if not file then return nil end
  local text = file:read "a"
  file:close()
  return text
end

function M.write(path, text)
  local file = assert(io.open(path, "w"))
  file:write(text)
  file:close()
end

function M.has(text, part) test.ok(text:find(part, 1, true), ("%q is not in:\n%s"):format(part, text)) end
function M.lacks(text, part) test.ok(not text:find(part, 1, true), ("%q is in:\n%s"):format(part, text)) end

-- Options for a command that works in dir, and sees none of the user's files.
function M.at(dir, options)
  options = options or {}
  local env = { HOME = dir, PS1 = "$ ", HISTFILE = "/dev/null", BASH_SILENCE_DEPRECATION_WARNING = "1" }
  for name in ("XDG_STATE_HOME XDG_CONFIG_HOME SKHOST_HISTORY NO_COLOR PROMPT_COMMAND FZF_DEFAULT_OPTS"):gmatch "%S+" do
    env[name] = false
  end
  for name, value in pairs(options.env or {}) do env[name] = value end
  options.cwd, options.env = dir, env
  return options
end

-- Starts a recording into dir/out.lua, and returns once the person has the program.
function M.record(dir, command, options)
  local t = sk.spawn({ "skhost", "record", "-o", "out.lua", "--", table.unpack(command) }, M.at(dir, options))
  t:expect(sk.re [[\n{10}]], { raw = true })
  return t
end

-- Types a key at a time.
function M.type(t, text) t:type(text, { delay = 0.015 }) end

-- Waits for a recording to end, and returns its script.
function M.script(t, dir)
  test.equal(t:wait_exit().code, 0)
  local script = M.read(dir .. "/out.lua")
  M.lacks(script, "sk.sleep")
  print(script)
  return script
end

function M.replay(dir, env)
  local result = sk.run({ "skhost", "out.lua" }, M.at(dir, { env = env, timeout = 40 }))
  test.ok(result.code == 0, result.stderr)
  return result
end

return M
