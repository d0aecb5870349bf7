-- What a device's prompt looks like, in all its modes.

local M = {}

--- Every prompt that can be learnt ends in one of these.
M.LAST_CHARACTER = sk.re [=[[>#$%\]]]=]

-- A row of one character, as in a banner, is none, and nor is a percentage or a question's "[confirm]".
local ANY = sk.re [=[^(?:.*[^\n#]#|#|.*[>$]|.*[^\n\d]%|\[[^\s\[]+\]) ?$]=]

-- Bytes in a prompt.
local LONGEST = 200

local function literal(text) return (text:gsub("%p", "\\%0")) end

--- Returns the expression for a prompt and its other modes: R1> and R1(config-if)#, <R1> and [R1-vlan10],
--- admin@r1> and admin@r1#, [admin@R1] > and [admin@R1] /ip address>.
---@param prompt string
---@param new_name? string # the device's, if that is known
---@return sk.Matcher
local function family(prompt, new_name)
  local lead, name = prompt:match "^([%[<(*~ ]*)([%w_\128-\255][%w_@.%-\128-\255]*)"
  if not name then return sk.re("^" .. literal(prompt:gsub(" $", "")) .. " ?$") end
  if new_name and name:sub(1, #new_name) == new_name then name = new_name end
  -- Some count their commands after a dot, and some cut a long name short to make room for a mode.
  name = name:gsub("%.%d+$", "")
  name = name:find "^[ -~]*$" and name:sub(1, 15) or name
  local ends = ">#" .. (prompt:match "([$%%]) ?$" or "") .. (lead:find "[%[<]" and "\\]" or "")
  return sk.re([=[^[\[<(*~ ]{0,3}]=] .. literal(name) .. ".*[" .. ends .. "] ?$")
end

---@class sk.console.Prompt
---@field given? sk.Pattern
---@field learnt? sk.Matcher
---@field new_name? string
---@field text string # the last one seen
local Prompt = {}
Prompt.__index = Prompt

--- Says whether a line is the last prompt, but for the name that the command gave.
---@param line string
---@return boolean
function Prompt:renamed(line)
  local from, to = line:find(self.new_name or "\n", 1, true)
  if not from then return false end
  local before, after = line:sub(1, from - 1), line:match("^(.-) *$", to + 1)
  return after ~= "" and self.text:sub(1, #before) == before and self.text:gsub(" +$", ""):sub(-#after) == after
end

--- Says whether a line is the prompt, or could be before one is known.
---@param line string
---@return boolean
function Prompt:is(line)
  if #line > LONGEST then return false end
  if not self.given then return sk.find(line, self.learnt or ANY) ~= nil or self:renamed(line) end
  line = line:gsub(" +$", "") -- as the screen has it
  return (sk.find(line, self.given, { at_end = true }) or sk.find(line .. " ", self.given, { at_end = true })) ~= nil
end

--- Notes a command, whose last word may become the device's name, as in "hostname R2".
---@param command string
function Prompt:expect_name(command) self.new_name = command:match "%s['\"]?([%w_.%-]+)['\"]?%s*$" end

--- Notes the prompt that the device shows now.
---@param line string
function Prompt:seen(line)
  if not self.given and not (self.learnt and sk.find(line, self.learnt)) then self.learnt = family(line, self.learnt and self.new_name) end
  self.text = line
end

---@param given? sk.Pattern
---@return sk.console.Prompt
function M.new(given) return setmetatable({ given = given, text = "" }, Prompt) end

return M
