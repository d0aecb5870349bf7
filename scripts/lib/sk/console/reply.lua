-- Sorts what a device prints after a command into its reply, its log lines and its prompt. It does no waiting.

local M = {}

local HEADING = sk.re [[^(?:\{[\w:-]+\}|(?:\{[\w:-]+\})?\[edit\b.*\])$]]

---@class sk.console.Reply
---@field device sk.console.Device
---@field command? string # while its echo may still come
---@field rows integer # how many lines have ended, log lines included
---@field lines string[] # those that have ended
---@field tail string # the line that has not
---@field after_pager? boolean # the tail starts where a pager's words were
---@field after_noise? boolean # the last line that is not blank was a log line
---@field prompt? string # the one that ended it
local Reply = {}
Reply.__index = Reply

---@param device sk.console.Device
---@param line string
---@return boolean
function M.is_noise(device, line) return device.noise ~= nil and sk.find(line, device.noise) ~= nil end

--- Returns what follows the last of a control character, or all of the text.
---@param text string
---@param character string
---@return string
function M.after_last(text, character) return text:match("^.*" .. character .. "(.*)") or text end

--- Returns a line as it finally reads, where CRs have brought the cursor back.
---@param line string
---@return string
local function overwritten(line)
  if not line:find("\r", 1, true) then return line end
  local shown = ""
  for part in line:gmatch "[^\r]+" do shown = part .. shown:sub(#part + 1) end
  return (shown:gsub(" +$", ""))
end

--- Returns the line that has not ended.
---@return string
function Reply:last()
  if self.after_pager then return M.after_last(self.tail:match "^.*[^\r]" or "", "\r"):match "^.*%S.*" or "" end
  local line, prompt = overwritten(self.tail), self.device.prompts.text
  -- After a log line, some devices write the prompt and the command again, and only the command is known for an echo.
  if self.after_noise and #self.lines == 0 and #line > #prompt and line:sub(1, #prompt) == prompt then return line:sub(#prompt + 1) end
  return line
end

--- Returns the prompt if that is the last line that has ended, but for blank ones and log lines.
---@return string?
function Reply:prompt_line()
  local at = #self.lines
  while self.lines[at] == "" do at = at - 1 end
  return at > 0 and self.device.prompts:is(self.lines[at]) and self.lines[at] or nil
end

--- Takes a log line. The blank line before one is the device making room for it.
---@param line string
function Reply:noise(line)
  local lines, prompt = self.lines, self.device.prompts.text
  if line:sub(1, #prompt) == prompt then -- it was written straight after the prompt
    lines[#lines + 1], line = prompt, line:sub(#prompt + 1)
  elseif lines[#lines] == "" or #lines == 1 and lines[1] == self.command then
    lines[#lines] = nil
  end
  table.insert(self.device.log, line)
  self.after_noise = true
end

--- Ends the last line.
function Reply:end_line()
  local line = self:last()
  self.tail, self.after_pager, self.rows = "", false, self.rows + 1
  if M.is_noise(self.device, line) then return self:noise(line) end
  -- A log line between the command's echo and its Enter leaves either to pass for a line of the reply.
  if self.after_noise and #self.lines == 0 and self.command and (line == "" or line == self.command) then
    self.command = nil
    return
  end
  self.lines[#self.lines + 1], self.after_noise = line, self.after_noise and line == ""
end

--- Takes more of the device's text.
---@param text string
function Reply:add(text)
  local from = 1
  while true do
    local stop = text:find("\n", from, true)
    self.tail = self.tail .. text:sub(from, (stop or 0) - 1)
    if not stop then return end
    self:end_line()
    from = stop + 1
  end
end

--- Returns the reply, without the earlier rows of the prompt.
---@return string
function Reply:text()
  local lines, last = self.lines, #self.lines
  -- The prompt is among the lines if a log line came after it, or if an Enter that a question did not need brought a second.
  while lines[last] == self.prompt or lines[last] == "" and lines[last - 1] == self.prompt do last = last - 1 end
  -- Junos heads its user@host prompt with a blank line and the place in the configuration, or the node's role.
  if last > 0 and self.prompt:find "^[%w_.-]+@[%w_.-]+[>#] $" then
    if sk.find(lines[last], HEADING) then last = last - 1 end
    if lines[last] == "" then last = last - 1 end
  end
  return table.concat(lines, "\n", 1, last)
end

---@param device sk.console.Device
---@param command? string
---@return sk.console.Reply
function M.new(device, command) return setmetatable({ device = device, command = command, rows = 0, lines = {}, tail = "" }, Reply) end

return M
