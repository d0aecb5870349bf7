-- The part of sk.test that decides when a screen is ready to be compared.

local rows = require "sk.test.rows"
local values = require "sk.test.values"

local M = {}

--- Returns a mask as a new list, with more items.
---@param mask? sk.Mask
---@param more sk.Region[]
---@return sk.Mask
function M.widened(mask, more)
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
  return M.widened(options.mask, outside)
end

-- Calls a wait, and returns its result, or nil and the error if the time ran out or the program ended.
local function try(wait, ...)
  local ok, result = pcall(wait, ...)
  if ok then return result end
  if type(result) ~= "userdata" or result.kind ~= "timeout" and result.kind ~= "exited" then error(result, 0) end
  return nil, result
end

--- Waits until lines_of(screen) matches want and the program has stopped drawing.
---@param subject sk.Terminal|sk.Screen
---@param live boolean Whether subject is a terminal.
---@param want string[]
---@param lines_of fun(screen: sk.Screen): string[]
---@param options sk.test.ScreenOptions
---@return sk.Screen
---@return string|false|nil # After a failure, the end of a sentence that says why.
function M.match(subject, live, want, lines_of, options)
  local function matches(screen) return (rows.compare(want, lines_of(screen))) end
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

--- Returns a screen that is fit to keep. The stillness of a busy program proves little, so it counts only
--- while something masked is ticking, or at the timeout.
---@param t sk.Terminal
---@param options sk.test.ScreenOptions
---@return sk.Screen
function M.settled(t, options)
  local timeout, ignore = options.timeout or t.timeout, ignored(options)
  if options.quiet then return (t:settle { quiet = options.quiet, ignore = ignore, timeout = timeout }) end
  local deadline = sk.now() + timeout
  repeat
    local before = t:screen()
    local screen = try(t.settle, t, { timeout = math.min(timeout, 1.2) })
    if screen then return screen end
    local now = t:screen()
    if now.text ~= before.text and values.same({ now:describe { mask = ignore } }, { before:describe { mask = ignore } }) then break end
  until sk.now() >= deadline
  return (t:settle { quiet = 0.2, ignore = ignore, timeout = 1.2 })
end

--- Returns a screen to show with a failure, within a second.
---@param t sk.Terminal
---@param options sk.test.ScreenOptions
---@return sk.Screen
function M.glance(t, options)
  return try(t.settle, t, { quiet = 0.2, ignore = ignored(options), timeout = 1 }) or t:screen()
end

return M
