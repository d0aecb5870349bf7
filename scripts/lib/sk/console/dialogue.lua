-- Types one command at a device, and reads until it is back at its prompt.

local check = require "sk.internal.check"
local prompts = require "sk.console.prompt"
local replies = require "sk.console.reply"

local M = {}

-- A line that looks like the prompt, a pager or a question may be the start of a longer one. It counts once nothing has
-- followed for a share of the time that the command has taken, which is greater on a slow line, within these limits.
local PAUSE_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.5, 0.01, 0.1

M.LONGEST_PAUSE = LONGEST_PAUSE

-- Bytes in a line that is read to its end or to a pause, and not looked at again for each character that could end a prompt.
local LONG_LINE = 1000

local PASSWORD = sk.re [[(?i)(?:password|secret)[^\n:]*:]]
local END_OF_LINE = { sk.EOF, sk.TIMEOUT, "\n" }

--- One command.
---@class sk.console.Job
---@field device sk.console.Device
---@field command string
---@field options sk.console.RunOptions
---@field left fun(): number # the seconds that remain
---@field reply sk.console.Reply
---@field page? {lines: integer, rows: integer} # how far the reply had come when a pager was last answered
---@field gave_password? boolean

---@param job sk.console.Job
---@param message string # a format, given the command and the device's name
---@param details table # options of sk.fail
local function fail(job, message, details)
  local t, reply = job.device.terminal, job.reply
  local output = table.concat(reply.lines, "\n") .. "\n" .. reply:last()
  details.screen, details.output = t:screen(), output:match "^\n?(.-)\n?$"
  sk.fail(message:format(check.abridged(job.command), t.name), details)
end

---@param job sk.console.Job
local function timed_out(job)
  local o, last = job.options, job.reply:last()
  local notes = { ("The last prompt was %q."):format(job.device.prompt) }
  if last:find "%S" then
    notes[2] = ("The device has stopped at %q. If that is a question, give `answers` or `password`; "):format(last)
      .. "if it is a pager or a prompt, give `pager` or `prompt` to console.attach."
  else
    notes[2] = "If a log line came after the prompt, give `noise` to console.attach."
  end
  local how = o.silence and job.left() > 0 and o.silence .. " s without output" or o.timeout .. " s"
  fail(job, "timed out after " .. how .. " waiting for the prompt after %s on %s", { kind = "timeout", notes = notes })
end

--- Lists the patterns at which it is worth looking at the last line, after sk.EOF and sk.TIMEOUT.
---@param job sk.console.Job
---@return sk.Pattern
local function stops(job)
  local list = { sk.EOF, sk.TIMEOUT }
  local function add(pattern)
    for _, item in ipairs(type(pattern) == "table" and pattern or { pattern }) do list[#list + 1] = item end
  end
  add(job.device.prompts.given or prompts.LAST_CHARACTER)
  add(job.device.pager)
  for question in pairs(job.options.answers or {}) do add(question) end
  add(job.options.password and PASSWORD)
  return list
end

--- A pager that leaves its words, or goes back up to erase them, ends a line that is none of the reply's. The screen tells.
---@param job sk.console.Job
local function mend_page_break(job)
  local reply, page = job.reply, job.page
  job.page = nil
  if page and reply.lines[page.lines + 1] == "" then
    local shown = job.device.terminal:history { lines = reply.rows - page.rows + (reply.tail == "" and 0 or 1) }
    if shown[1] ~= "" then table.remove(reply.lines, page.lines + 1) end
  end
end

---@param job sk.console.Job
local function turn_page(job)
  local reply = job.reply
  mend_page_break(job)
  reply.tail, reply.after_pager, job.page = "", true, { lines = #reply.lines, rows = reply.rows }
  job.device.terminal:send " "
end

---@param job sk.console.Job
local function give_password(job)
  if job.gave_password then fail(job, "the password for %s on %s is wrong", { kind = "denied", reason = "denied" }) end
  job.gave_password, job.reply.tail, job.reply.after_pager = true, "", true
  job.device.terminal:secret(job.options.password, { prompt = sk.re [[: ?]], timeout = job.left() })
  job.device.terminal:expect({ "\n", sk.TIMEOUT }, job.left()) -- past any stars
end

---@param job sk.console.Job
local function finish(job)
  mend_page_break(job)
  job.reply.prompt = job.reply.tail == "" and job.reply:prompt_line() or job.reply:last()
end

--- Returns what to do if the device stays as it is, or nil if it is still to print more.
---@param job sk.console.Job
---@return fun(job: sk.console.Job)?
local function next_step(job)
  local device, reply = job.device, job.reply
  local last = reply:last()
  if last == "" then return nil end
  if replies.is_noise(device, last) then
    return reply:prompt_line() and function() reply:end_line() end
  end
  if sk.find(last, device.pager) then return turn_page end
  if job.options.password and sk.find(last, PASSWORD) then return give_password end
  for question, answer in pairs(job.options.answers or {}) do
    if sk.find(last, question) then
      return function()
        reply:end_line()
        device.terminal:line(answer)
      end
    end
  end
  if device.prompts:is(last) then return finish end
end

--- Reads to the end of the line, or until the output pauses.
---@param t sk.Terminal
---@param options {silence: number, timeout: number?}
---@return string
local function rest_of_line(t, options)
  local m = t:expect(END_OF_LINE, options)
  return m.index == 2 and t:read() or m.before .. m.text
end

--- Reads up to the prompt.
---@param job sk.console.Job
local function read(job)
  local t, reply, patterns, began = job.device.terminal, job.reply, stops(job), sk.now()
  local logged_at -- when a log line was first seen after the prompt. More may follow without a pause.
  while not reply.prompt do
    local step, options = next_step(job), { timeout = job.left(), silence = job.options.silence }
    local pause = math.min(math.max(PAUSE_SHARE * (sk.now() - began), SHORTEST_PAUSE), LONGEST_PAUSE)
    local brief = step or reply:prompt_line()
    if brief then options = { timeout = pause } end
    local m = t:expect(logged_at and reply.tail ~= "" and not step and END_OF_LINE or patterns, options)
    local more = m.index == 2 and t:read() or m.before .. m.text
    reply:add(more)
    if m.index > 2 and #reply.tail > LONG_LINE then reply:add(rest_of_line(t, { silence = SHORTEST_PAUSE, timeout = job.left() })) end
    logged_at = reply.after_noise and reply:prompt_line() and (logged_at or sk.now())
    if logged_at and reply.tail == "" and sk.now() - logged_at >= pause then
      finish(job)
    elseif m.index == 1 then
      fail(job, "the connection ended before the prompt after %s on %s", { kind = "exited", notes = { (select(2, t:state())) } })
    elseif step and more == "" and t:screen().cursor.col > 1 then
      step(job)
    elseif job.left() == 0 or m.index == 2 and not brief then
      timed_out(job)
    end
  end
  job.device.prompts:seen(reply.prompt)
  job.device.prompt = reply.prompt:gsub(" +$", "")
end

--- Takes what the device has printed of its own accord, and keeps the log lines.
---@param device sk.console.Device
function M.skim(device)
  local t = device.terminal
  local text = t:read()
  if not device.noise then return end
  local last = replies.after_last(text, "\n")
  if last:find "%S" and not device.prompts:is(last) then -- a log line may be on its way
    text = text .. rest_of_line(t, { silence = LONGEST_PAUSE })
  end
  replies.new(device):add(text .. "\n")
end

--- Runs one line.
---@param device sk.console.Device
---@param command string
---@param options sk.console.RunOptions
---@return string reply
function M.run(device, command, options)
  local t, job = device.terminal, { device = device, command = command, options = options, left = check.countdown(options.timeout) }
  job.reply = replies.new(device, command)
  device.prompts:expect_name(command)
  M.skim(device)
  t:type(command, { delay = device.delay })
  M.skim(device) -- typing waited for the end of any line that the script typed itself
  t:key "enter"
  device.unfinished = true
  read(job)
  device.unfinished = false
  local text = job.reply:text()
  local found = device.errors and sk.find(text, device.errors)
  if found then
    local line = replies.after_last(found.before, "\n") .. text:match("^[^\n]*", #found.before + 1)
    sk.fail(("%s rejected %s: %s"):format(t.name, check.abridged(command), line:match "^%s*(.*)"),
      { kind = "device", screen = t:screen(), output = text })
  end
  return text
end

return M
