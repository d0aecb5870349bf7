--- Tests for terminal programs. `skhost test` runs the files named `*_test.lua`; see [Testing](testing.md).
--- A check that fails raises an error of kind `assertion`, which points at the line in the test file.

local checks = require "sk.test.checks"
local values = require "sk.test.values"

local M = {}

-- The runner, package host/suite, walks runner.root once the file has run. The checks work without one.
local runner = package.preload["sk.test.runner"] and require "sk.test.runner"

local function usage(format, ...)
  sk.fail(format:format(...), { kind = "usage" })
end

-- Raises at the innermost line of the script, so that a check in a helper library blames its caller.
local function fail(message, screen, notes)
  local previous
  for level = 1, 50 do
    local _, err = pcall(sk.fail, message, { level = level, screen = screen, notes = notes })
    if arg and err.file == arg[0] then error(err) end
    if previous and err.file == previous.file and err.line == previous.line then break end
    previous = err
  end
  sk.fail(message, { screen = screen, notes = notes })
end

local function check_options(what, options, types)
  if options == nil then return {} end
  if type(options) ~= "table" then usage("%s: the options must be a table, not a %s", what, type(options)) end
  for name, value in pairs(options) do
    local wanted = types[name] or runner and runner.unknown(what, tostring(name), types)
    if not wanted then usage("%s: unknown option %q", what, tostring(name)) end
    if not wanted:find(type(value), 1, true) then usage("%s: %s must be a %s, not a %s", what, name, wanted, type(value)) end
    if type(value) == "number" and (value < 0 or value ~= value) then usage("%s: %s cannot be %s", what, name, value) end
  end
  return options
end

-- Declaring tests.

local function new_group()
  return { children = {}, before_all = {}, before_each = {}, after_each = {}, after_all = {} }
end

local group = new_group()

local function current_group(what)
  if not runner then usage("%s needs a runner: run this file with skhost, or with hosttest.Run from Go", what) end
  if runner.running then usage("%s cannot be called inside a test or a hook", what) end
  runner.root = runner.root or group
  return group
end

local function declare(what, node, name, options, body)
  if type(options) == "function" then options, body = body, options end
  if type(name) ~= "string" or name == "" then usage("%s: the first argument must be a name", what) end
  if type(body) ~= "function" then usage("%s: %q needs a function", what, name) end
  options = check_options(what, options, { timeout = "number", skip = "string or a boolean", only = "boolean" })
  if options.timeout == 0 then usage("%s: timeout must be more than 0; math.huge means none", what) end
  table.insert(current_group(what).children, node)
  node.name, node.body, node.line = name, body, runner.line()
  node.timeout, node.skip, node.only = options.timeout, options.skip, options.only
  return node
end

--- Options of a test, or of every test in a group.
---@class sk.test.Options
---@field timeout? number Seconds that a test may take; 60, or what `--test-timeout` says.
---@field skip? boolean|string Skip it. A string gives the reason.
---@field only? boolean Skip the tests of this file that lack it.

--- Declares a group of tests, with hooks of its own. Groups nest.
---@param name string
---@param body fun() Runs at once, and declares the tests.
---@param options? sk.test.Options They may also come before `body`.
function M.describe(name, body, options)
  local node, parent = declare("test.describe", new_group(), name, body, options), group
  group = node
  node.body()
  group = parent
end

--- Declares a test. Tests run in order once the file has ended, and the terminals that one starts close when it ends.
---@param name string
---@param body fun()
---@param options? sk.test.Options They may also come before `body`.
function M.it(name, body, options)
  declare("test.it", {}, name, body, options)
end

--- Is `it` for the test that you are working on: the other tests of its file are skipped.
--- Where `CI` is set it fails the file, so that it cannot be left in by mistake.
---@param name string
---@param body fun()
---@param options? sk.test.Options
function M.only(name, body, options)
  declare("test.only", {}, name, body, options).only = true
end

--- In a test or a hook, stops and counts as skipped. Elsewhere it stands in for `it`, and declares a test that does not run.
---@param text string The reason, or the name of the test.
---@param body? fun()
---@param options? sk.test.Options
function M.skip(text, body, options)
  if runner and runner.running then runner.skip(tostring(text or "")) end
  declare("test.skip", {}, text, body or print, options).skip = true
end

--- Skips the test unless the program is on `PATH`. Outside a test or a hook, it skips all the tests of its group or file.
--- Where `CI` is set it fails instead, so that CI cannot pass by skipping.
---@param program string
function M.need(program)
  if type(program) ~= "string" then usage("test.need needs the name of a program, not a %s", type(program)) end
  if sk.run("command -v " .. sk.quote(program)).code == 0 then return end
  local reason = program .. " is not installed"
  if (os.getenv "CI" or "") ~= "" then fail(reason) end
  if runner and runner.running then runner.skip(reason) end
  current_group("test.need").skip = reason
end

local function add_hook(name, hook)
  if type(hook) ~= "function" then usage("test.%s needs a function", name) end
  table.insert(current_group("test." .. name)[name], hook)
end

--- Runs `hook` before each test of this group or file, outer hooks first. If it fails, so does the test.
---@param hook fun()
function M.before_each(hook) add_hook("before_each", hook) end

--- Runs `hook` after each test of this group or file, however that ended, while its terminals are still open. Inner hooks run first.
---@param hook fun()
function M.after_each(hook) add_hook("after_each", hook) end

--- Runs `hook` before the first test of this group or file that runs. Its terminals stay open until after the last.
---@param hook fun()
function M.before_all(hook) add_hook("before_all", hook) end

--- Runs `hook` after the last test of this group or file, if any ran.
---@param hook fun()
function M.after_all(hook) add_hook("after_all", hook) end

-- Checking values.

local function labelled(label, message) return label and tostring(label) .. ": " .. message or message end

--- Checks that two values are equal, tables by their contents. A failure shows a diff.
---@param got any
---@param want any
---@param label? string Starts the message.
function M.equal(got, want, label)
  if values.same(got, want) then return end
  local got_text, want_text = sk.inspect(got), sk.inspect(want)
  if (got_text .. want_text):find "\n" and got_text ~= want_text then
    fail(labelled(label, "the values differ\n" .. sk.diff(want_text, got_text)))
  end
  local where = ""
  if type(got) == "string" and type(want) == "string" and #got + #want > 120 then
    local at = 1
    while got:byte(at) == want:byte(at) do at = at + 1 end
    where = " from byte " .. at
  end
  fail(labelled(label, ("the values differ%s\nwant: %s\n got: %s"):format(where, want_text, got_text)))
end

--- Checks that a value is neither nil nor false.
---@generic T
---@param value T
---@param message? string
---@return T # The value.
function M.ok(value, message)
  if not value then fail(tostring(message or "wanted a true value, and got " .. tostring(value))) end
  return value
end

--- Checks that a function raises an error.
---@param fn fun()
---@param text? string The error must contain it, literally.
---@return any # The error.
function M.fails(fn, text)
  if type(fn) ~= "function" then usage("test.fails needs a function, not a %s", type(fn)) end
  if text ~= nil and type(text) ~= "string" then usage("test.fails: the text must be a string, not a %s", type(text)) end
  local ok, err = pcall(fn)
  if ok then fail("wanted an error" .. (text and " with " .. sk.inspect(text) or "") .. ", and there was none") end
  if text and not tostring(err):find(text, 1, true) then
    fail(("wanted an error with %s, and got:\n%s"):format(sk.inspect(text), tostring(err)))
  end
  return err
end

-- Checking screens.

-- Runs one of the checks that are written in Go, and blames the test file's line if it does not hold.
local function checked(check, ...)
  local ok, result = pcall(check, ...)
  if ok then return result end
  if type(result) == "userdata" and result.kind == "assertion" then fail(result.message, result.screen, result.notes) end
  error(result, 0)
end

--- Options of `screen` and `snapshot`.
---@class sk.test.ScreenOptions
---@field mask? sk.Mask What differs from run to run. A region shows as `░`, and a pattern's match as `<masked>`.
---@field region? sk.Region Compare this part only.
---@field timeout? number Seconds to wait for a match; by default the terminal's `timeout`.
---@field quiet? number Take this many seconds of stillness for settled, even in a program that is busy.
---@field style? boolean For `snapshot`: compare colours and attributes too.
---@field blank? boolean For `snapshot`: let `--update` store a blank screen.

--- Waits until the program has settled on a screen that is as written. A failure shows a diff and the text to paste.
--- Common indentation, trailing spaces and blank rows at the end do not count. If every line starts with `|`, that marks the left edge.
---@param t sk.Terminal|sk.Screen
---@param expected string
---@param options? sk.test.ScreenOptions
---@return sk.Screen # The screen that matched.
function M.screen(t, expected, options) return checked(checks.screen, t, expected, options) end

--- Waits until the screen matches a file in `snapshots/` beside the test.
--- `skhost test --update` writes the file, and without that flag a missing one is a failure.
---@param t sk.Terminal|sk.Screen
---@param name string Tells it from the other snapshots of this test.
---@param options? sk.test.ScreenOptions
---@return sk.Screen # The screen that matched, or was written.
function M.snapshot(t, name, options) return checked(checks.snapshot, t, name, options) end

--- Options of `clean_exit`.
---@class sk.test.ExitOptions
---@field code? integer The exit status; 0. A death by signal counts as 128 plus its number.
---@field timeout? number Seconds to wait; by default the terminal's `timeout`.

--- Waits for the program to exit, and checks its status and that it left the terminal as it found it.
--- A failure names all that was left changed, such as the alternate screen, a hidden cursor or echo that is off.
---@param t sk.Terminal
---@param options? sk.test.ExitOptions
---@return sk.Exit
function M.clean_exit(t, options) return checked(checks.clean_exit, t, options) end

return setmetatable(M, {
  __index = function(_, name)
    if runner and type(name) == "string" then runner.unknown("sk.test", name, M) end
  end,
})
