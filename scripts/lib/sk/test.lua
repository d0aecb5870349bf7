--- Tests for terminal programs. `skhost test` runs the files named `*_test.lua`; see [Testing](testing.md).
--- A check that fails raises an error of kind `assertion`, which points at the line in the test file.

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
  options = check_options(what, options, { timeout = "number", skip = "string or a boolean" })
  if options.timeout == 0 then usage("%s: timeout must be more than 0; math.huge means none", what) end
  table.insert(current_group(what).children, node)
  node.name, node.body, node.line = name, body, runner.line()
  node.timeout, node.skip = options.timeout, options.skip
  return node
end

--- Options of a test, or of every test in a group.
---@class sk.test.Options
---@field timeout? number Seconds that a test may take; 60, or what `--test-timeout` says.
---@field skip? boolean|string Skip it. A string gives the reason.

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

--- In a test or a hook, stops and counts as skipped. Elsewhere it stands in for `it`, and declares a test that does not run.
---@param text string The reason, or the name of the test.
---@param body? fun()
---@param options? sk.test.Options
function M.skip(text, body, options)
  if runner and runner.running then runner.skip(tostring(text or "")) end
  declare("test.skip", {}, text, body or print, options).skip = true
end

--- In a test or a hook, skips unless the program is on `PATH`. Where `CI` is set it fails instead, so that CI cannot pass by skipping.
---@param program string
function M.need(program)
  if sk.run("command -v " .. sk.quote(program)).code == 0 then return end
  if (os.getenv "CI" or "") ~= "" then fail(program .. " is not installed") end
  M.skip(program .. " is not installed")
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

local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }

local function quote(text)
  return '"' .. text:gsub('[%c"\\]', function(c) return ESCAPES[c] or ("\\x%02x"):format(c:byte()) end) .. '"'
end

local function key_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" then return a < b end
  return tostring(a) < tostring(b)
end

-- Adds a value to out as Lua source, with a line for each entry and each line of text, so that a diff finds what differs.
local function show(value, out, indent, seen)
  if type(value) == "string" then
    out[#out + 1] = quote(value:match "^[^\n]*\n?")
    for line in value:gsub("^[^\n]*\n?", ""):gmatch "[^\n]*\n?" do
      if line ~= "" then out[#out + 1] = " ..\n" .. indent .. quote(line) end
    end
  elseif type(value) == "number" and tonumber(tostring(value)) ~= value then
    out[#out + 1] = ("%.17g"):format(value)
  elseif type(value) ~= "table" or rawequal(value, sk.json.null) then
    out[#out + 1] = tostring(value)
  elseif seen[value] then
    out[#out + 1] = "<cycle>"
  else
    local keys = {}
    for key in next, value do keys[#keys + 1] = key end
    table.sort(keys, key_order)
    seen[value], out[#out + 1] = true, "{"
    for i, key in ipairs(keys) do
      local name = type(key) == "string" and (key:match "^[%a_][%w_]*$" or "[" .. quote(key) .. "]") or "[" .. tostring(key) .. "]"
      out[#out + 1] = "\n  " .. indent .. (key == i and "" or name .. " = ")
      show(value[key], out, indent .. "  ", seen)
      out[#out + 1] = ","
    end
    seen[value], out[#out + 1] = nil, #keys > 0 and "\n" .. indent .. "}" or "}"
  end
  return out
end

local function source(value) return table.concat(show(value, {}, "", {})) end

local function same(a, b, compared)
  if a == b or a ~= a and b ~= b then return true end
  if type(a) ~= "table" or type(b) ~= "table" then return false end
  compared[a] = compared[a] or {}
  if compared[a][b] then return true end
  compared[a][b] = true
  for key, value in next, a do
    if not same(value, rawget(b, key), compared) then return false end
  end
  for key in next, b do
    if rawget(a, key) == nil then return false end
  end
  return true
end

local function labelled(label, message) return label and tostring(label) .. ": " .. message or message end

--- Checks that two values are equal, tables by their contents. A failure shows a diff.
---@param got any
---@param want any
---@param label? string Starts the message.
function M.equal(got, want, label)
  if same(got, want, {}) then return end
  local got_text, want_text = source(got), source(want)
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
  if ok then fail("wanted an error" .. (text and " with " .. quote(text) or "") .. ", and there was none") end
  if text and not tostring(err):find(text, 1, true) then
    fail(("wanted an error with %s, and got:\n%s"):format(quote(text), tostring(err)))
  end
  return err
end

-- Checking screens.

-- Removes the padding that gives way when a masked match changes its width.
local function unpadded(line)
  for _, fill in ipairs { "─", "━", "═" } do line = line:gsub(fill, "\1") end
  return (line:gsub("\1+", "─"):gsub(" +", " "):gsub(" ?<masked> ?", "<masked>"))
end

-- Returns whether two lists of lines match, and got with each line that matches spelled as in want.
local function compare(want, got)
  local aligned, equal = {}, #want == #got
  for i, line in ipairs(got) do
    local elastic = want[i] and (line:find("<masked>", 1, true) or line:find "^style %d+:%*")
    aligned[i] = elastic and unpadded(line) == unpadded(want[i]) and want[i] or line
    equal = equal and aligned[i] == want[i]
  end
  return equal, aligned
end

local function difference(want, got)
  return sk.diff(table.concat(want, "\n"), table.concat(select(2, compare(want, got)), "\n"))
end

-- Returns a mask as a new list, with more items.
local function widened(mask, more)
  local list = { table.unpack(more) }
  local single = type(mask) ~= "table" or type(next(mask)) == "string"
  for _, item in ipairs(single and { mask } or mask) do list[#list + 1] = item end
  return list
end

-- Returns what may keep changing: the mask, and all that is outside the region.
local function ignored(options)
  local r, outside = options.region or {}, {}
  local row, col = r.row or 1, r.col or 1
  if row > 1 then outside[#outside + 1] = { rows = row - 1 } end
  if col > 1 then outside[#outside + 1] = { cols = col - 1 } end
  if r.rows then outside[#outside + 1] = { row = row + r.rows } end
  if r.cols then outside[#outside + 1] = { col = col + r.cols } end
  return widened(options.mask, outside)
end

-- Calls a wait, and returns its result, or nil and the error if the time ran out or the program ended.
local function try(wait, ...)
  local ok, result = pcall(wait, ...)
  if ok then return result end
  if type(result) ~= "userdata" or result.kind ~= "timeout" and result.kind ~= "exited" then error(result, 0) end
  return nil, result
end

local function is_terminal(what, subject)
  if type(subject) == "userdata" and pcall(function() return subject.pid end) then return true end
  if type(subject) == "userdata" and pcall(function() return subject.rows end) then return false end
  usage("%s needs a terminal or a screen first, not a %s", what, type(subject))
end

-- Waits until lines_of(screen) matches want and the program has stopped drawing. Returns the screen, and after a failure why.
local function await(subject, live, want, lines_of, options)
  local function matches(screen) return (compare(want, lines_of(screen))) end
  if not live then return subject, not matches(subject) and "" end
  local t, timeout, quiet = subject, options.timeout or subject.timeout, options.quiet or 0.2
  local deadline = sk.now() + timeout
  local screen, err
  repeat
    screen, err = try(t.wait, t, matches, { timeout = math.max(deadline - sk.now(), 0) })
    if screen then
      -- A frame on the way to another may match too.
      screen = try(t.settle, t, { quiet = quiet, ignore = ignored(options), timeout = quiet + 1 }) or t:screen()
      if matches(screen) then return screen end
    end
  until err or sk.now() >= deadline
  local ended = err and err.kind == "exited"
  return screen or t:screen(), ended and " and the program has ended" or (" after %g s"):format(timeout)
end

local function state_of(subject, live) return live and { (select(2, subject:state())) } or nil end

local function parse_inline(text)
  local lines, indent = {}, nil
  for line in (text .. "\n"):gmatch "(.-)\n" do
    line = line:match "^.*[^ \t\r]" or ""
    lines[#lines + 1] = line
    local own = line:match "^[ \t]*"
    if line ~= "" and (not indent or #own < indent) then indent = #own end
  end
  while lines[#lines] == "" do lines[#lines] = nil end
  if not text:find "\n" then return lines end
  local margin = true
  for i, line in ipairs(lines) do
    lines[i] = line:sub(indent + 1)
    margin = margin and lines[i]:sub(1, 1) == "|"
  end
  for i = 1, margin and #lines or 0 do lines[i] = lines[i]:sub(2) end
  while lines[#lines] == "" do lines[#lines] = nil end
  return lines
end

-- Returns the long string that parse_inline reads as these lines.
local function format_inline(lines)
  local function body(prefix) return prefix .. table.concat(lines, "\n" .. prefix) .. "\n" end
  local text, level = body "  ", ""
  if lines[1] == "" or not same(parse_inline(text), lines, {}) then text = body "  |" end
  while text:find("]" .. level .. "]", 1, true) or text:find("[" .. level .. "[", 1, true) do level = level .. "=" end
  return "[" .. level .. "[\n" .. text:gsub(" +\n", "\n") .. "]" .. level .. "]"
end

--- Options of `screen` and `snapshot`.
---@class sk.test.ScreenOptions
---@field mask? sk.Mask What differs from run to run. A region shows as `░`, and a pattern's match as `<masked>`.
---@field region? sk.Region Compare this part only.
---@field timeout? number Seconds to wait for a match; by default the terminal's `timeout`.
---@field quiet? number Seconds for which the screen of a program that is still busy must hold; 0.2.
---@field style? boolean For `snapshot`: compare colours and attributes too.

local function screen_options(what, options, style)
  return check_options(what, options,
    { mask = "table, a string or a userdata", region = "table", timeout = "number", quiet = "number", style = style })
end

--- Waits until the whole screen is as written. A failure shows a diff and the text to paste.
--- Common indentation, trailing spaces and blank rows at the end do not count. If every line starts with `|`, that marks the left edge.
---@param t sk.Terminal|sk.Screen
---@param expected string
---@param options? sk.test.ScreenOptions
---@return sk.Screen # The screen that matched.
function M.screen(t, expected, options)
  local live = is_terminal("test.screen", t)
  if type(expected) ~= "string" then usage("test.screen: the expected screen must be a string, not a %s", type(expected)) end
  options = screen_options("test.screen", options)
  local want = parse_inline(sk.redact(expected))
  local function lines_of(screen) return (screen:describe { mask = options.mask, region = options.region }) end
  local screen, why = await(t, live, want, lines_of, options)
  if why then
    local got = lines_of(screen)
    fail(("the screen differs%s\n%s\nTo accept it, paste:\n%s"):format(why, difference(want, got), format_inline(got)),
      screen, state_of(t, live))
  end
  return screen
end

-- Returns a screen that is fit to keep. The stillness of a busy program proves little, so it counts only
-- while something masked is ticking, or at the timeout.
local function settled(t, options)
  local timeout, ignore = options.timeout or t.timeout, ignored(options)
  if options.quiet then return (t:settle { quiet = options.quiet, ignore = ignore, timeout = timeout }) end
  local deadline = sk.now() + timeout
  repeat
    local before = t:screen()
    local screen = try(t.settle, t, { timeout = math.min(timeout, 1.2) })
    if screen then return screen end
    local now = t:screen()
    if now.text ~= before.text and same({ now:describe { mask = ignore } }, { before:describe { mask = ignore } }, {}) then break end
  until sk.now() >= deadline
  return (t:settle { quiet = 0.2, ignore = ignore, timeout = 1.2 })
end

--- Waits until the screen matches a file in `snapshots/` beside the test.
--- `skhost test --update` writes the file, and without that flag a missing one is a failure.
---@param t sk.Terminal|sk.Screen
---@param name string Tells it from the other snapshots of this test.
---@param options? sk.test.ScreenOptions
---@return sk.Screen # The screen that matched, or was written.
function M.snapshot(t, name, options)
  local live = is_terminal("test.snapshot", t)
  if type(name) ~= "string" or name == "" then usage "test.snapshot: the second argument must be a name" end
  options = screen_options("test.snapshot", options, "boolean")
  if not (runner and runner.running) then usage "test.snapshot can be called only inside a test" end
  local path, want, secrets = runner.read_snapshot(name)

  local function lines_of(screen, hidden)
    local rows, styles = screen:describe { mask = widened(options.mask, hidden or secrets), region = options.region }
    local lines = { ("size %dx%d"):format(screen.cols, screen.rows) }
    for _, row in ipairs(rows) do lines[#lines + 1] = "|" .. row end
    for _, style in ipairs(options.style and styles or {}) do lines[#lines + 1] = "style " .. style end
    return lines
  end

  if runner.update then
    local screen = live and settled(t, options) or t
    lines_of(screen) -- a mistake in the options belongs to this line
    runner.write_snapshot(screen, function(hidden)
      local got = lines_of(screen, hidden)
      return not (want and compare(want, got)) and got
    end)
    return screen
  end
  if not want then
    local screen = live and (try(t.settle, t, { quiet = 0.2, ignore = ignored(options), timeout = 1 }) or t:screen()) or t
    fail(("there is no snapshot %s\nTo write it, %s."):format(path, runner.update_hint), screen)
  end
  local screen, why = await(t, live, want, lines_of, options)
  if why then
    fail(("the screen differs from %s%s\n%s\nTo accept it, %s."):format(path, why, difference(want, lines_of(screen)), runner.update_hint),
      screen, state_of(t, live))
  end
  return screen
end

return setmetatable(M, {
  __index = function(_, name)
    if runner and type(name) == "string" then runner.unknown("sk.test", name, M) end
  end,
})
