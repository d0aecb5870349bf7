--- Runs commands at the command line of a network device, a boot loader or an instrument, and returns each reply
--- without the echo, the pager, log lines or the prompt.

local check = require "sk.internal.check"
local dialogue = require "sk.console.dialogue"
local prompts = require "sk.console.prompt"
local replies = require "sk.console.reply"

local M = {}

local PAGER = {
  sk.re [[(?i)^[ <]*-+ ?\(?more\b]], -- --More--, <--- More --->, ---(more 25%)---, -- MORE --, next page: Space
  sk.re [[(?i)^ *(?:more: <space>|-- \[Q quit|press (?:any key|<?space>?)(?: bar)? (?:to continue|for more))]],
}
-- Seconds without a prompt before Enter is pressed to bring one. The pause doubles.
local WAKE = 1

---@type sk.internal.Rule
local PATTERN = {
  "a string, sk.re[[...]] or a list of those, that does not match empty text",
  function(value)
    local valid, found = pcall(sk.find, "", value)
    return valid and not found
  end,
}

--- A device's command line.
---@class sk.console.Device
---@field terminal sk.Terminal # For handlers, and to type by hand between calls of `run`.
---@field prompt string # The last one, such as "R1(config)#", without any last space.
---@field log string[] # The lines that matched `noise`, oldest first.
---@field package prompts sk.console.Prompt
---@field package pager sk.Pattern
---@field package noise? sk.Pattern
---@field package errors? sk.Pattern
---@field package delay? number
---@field package unfinished? boolean # the last call raised before the prompt came
local Device = {}
Device.__index = Device

--- Waits until the last line of the screen, log lines apart, is a prompt.
---@param device sk.console.Device
---@param timeout number
---@param wake boolean # press Enter if nothing comes
local function await_prompt(device, timeout, wake)
  local t, left, pause, last = device.terminal, check.countdown(timeout), WAKE, ""
  local function shown()
    local lines = t:history { lines = 50 }
    local at = #lines
    while at > 0 and (lines[at] == "" or replies.is_noise(device, lines[at])) do at = at - 1 end
    last = lines[at] or ""
    return device.prompts:is(last)
  end
  while true do
    local found, err = pcall(t.wait, t, shown, math.min(pause, left()))
    if found then
      local before = last
      sk.sleep(dialogue.LONGEST_PAUSE / 2) -- it may have been the start of a longer line
      if shown() and last == before then break end
    elseif type(err) ~= "userdata" or err.kind ~= "timeout" then
      error(err, 0)
    elseif wake and left() > 0 and not last:find "[:?%]] *$" then
      t:send " \r" -- without the space, U-Boot would repeat its last command
      pause = 2 * pause
    end
    if left() == 0 then
      local note = last:find "[:?%]] *$" and ("The device is asking %q. Answer that first."):format(last)
        or "If its prompt does not end in >, #, $, % or ], give `prompt` to console.attach."
      sk.fail(("timed out after %s s waiting for a prompt on %s"):format(timeout, t.name),
        { kind = "timeout", screen = t:screen(), notes = { note } })
    end
  end
  device.prompts:seen(last)
  device.prompt, device.unfinished = last, false
  dialogue.skim(device)
end

--- Options of `device:run`.
---@class sk.console.RunOptions
---@field timeout? number # Seconds for each line; by default the terminal's `timeout`.
---@field silence? number # Fail after this many seconds without output.
---@field answers? table<string|sk.Matcher, string> # The line to type at each question, as in `{["[confirm]"] = ""}`.
---@field password? string # Typed as a secret if the device asks for one. If it asks again, the error's `reason` is "denied".

local RUN = {
  timeout = check.seconds,
  silence = check.seconds,
  password = check.text,
  answers = { 'a table such as {["[confirm]"] = ""}', function(value)
    if type(value) ~= "table" then return false end
    for question, answer in pairs(value) do
      if type(question) == "number" or not PATTERN[2](question) or type(answer) ~= "string" then return false end
    end
    return true
  end },
}

---@param device sk.console.Device
---@param command string
---@param options sk.console.RunOptions
---@return string
local function run(device, command, options)
  if device.unfinished then await_prompt(device, options.timeout, false) end
  if not command:find "[\r\n]" then return dialogue.run(device, command, options) end
  local all = {}
  for line in command:gmatch "[^\r\n]+" do
    local reply = line:find "%S" and dialogue.run(device, line, options) or ""
    if reply ~= "" then all[#all + 1] = reply end
  end
  return table.concat(all, "\n")
end

--- Types a command, and waits for the prompt. Of several lines it runs each in turn, and stops at the first error.
--- A timeout sends the device nothing, and the next call first waits for its prompt. An error's `output` is the reply so far.
---@param command string
---@param options? sk.console.RunOptions|number # A number is the `timeout`.
---@return string # The reply, without its last newline.
function Device:run(command, options)
  if type(options) == "table" and type(options.password) == "string" then sk.secret(options.password) end
  if getmetatable(self) ~= Device then check.usage "device:run: call it with a colon, as in device:run(command)" end
  if type(command) ~= "string" then check.usage("device:run: the command must be a string, not %s", type(command)) end
  local o = check.options("device:run", options, RUN)
  o.timeout = o.timeout or self.terminal.timeout
  local free, reply = self.terminal:claim(run, self, command, o)
  if not free then check.usage "device:run: the device is running another command; a handler or a second task cannot break in" end
  return reply
end

--- Closes the terminal.
function Device:close() self.terminal:close() end

--- Options of `console.attach`. Each pattern is a string, `sk.re[[...]]` or a list of those.
---@class sk.console.Options
---@field prompt? sk.Pattern # The end of the prompt, in every mode. By default it is learnt.
---@field pager? sk.Pattern # A line to answer with a space. The default knows `--More--` and its like.
---@field noise? sk.Pattern # Lines that match go to `device.log`, and not into replies.
---@field errors? sk.Pattern # A reply that matches raises an error of the kind "device".
---@field delay? number # Seconds between the characters of a command, for a device that drops fast input.
---@field timeout? number # Seconds to wait for the first prompt; by default the terminal's `timeout`.

local ATTACH = { prompt = PATTERN, pager = PATTERN, noise = PATTERN, errors = PATTERN, delay = check.seconds, timeout = check.seconds }

--- Waits for the prompt of a device that has been logged in to, and learns it. If none shows for a second, it presses Enter.
---@param t sk.Terminal
---@param options? sk.console.Options
---@return sk.console.Device
function M.attach(t, options)
  check.terminal("console.attach", t)
  local o = check.options("console.attach", options, ATTACH)
  local device = setmetatable({
    terminal = t, log = {}, prompts = prompts.new(o.prompt), pager = o.pager or PAGER, noise = o.noise, errors = o.errors, delay = o.delay,
  }, Device)
  await_prompt(device, o.timeout or t.timeout, true)
  return device
end

return M
