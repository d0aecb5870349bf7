-- Argument checks that the libraries for shells, hosts and devices share.

local M = {}

--- Raises a usage error.
---@param message string # a format
function M.usage(message, ...) sk.fail(message:format(...), { kind = "usage" }) end

---@alias sk.internal.Rule {[1]: string, [2]: fun(value: any): boolean} # what a value must be, and the test of that

---@param name type
---@param description string
---@return sk.internal.Rule
local function of_type(name, description)
  return { description, function(value) return type(value) == name end }
end

M.text = of_type("string", "a string")
M.flag = of_type("boolean", "true or false")
---@type sk.internal.Rule
M.seconds = { "a number of seconds", function(value) return type(value) == "number" and value >= 0 end }
---@type sk.internal.Rule
M.any = { "", function() return true end }

--- Checks a table of options, for which a number stands for `timeout`.
---@param call string # its name, for errors
---@param given any
---@param rules table<string, sk.internal.Rule>
---@param others? table # gets the options that have no rule, which otherwise are errors
---@return table options # those that have a rule
function M.options(call, given, rules, others)
  if type(given) == "number" then given = { timeout = given } end
  if given ~= nil and type(given) ~= "table" then M.usage("%s: the options must be a table, not %s", call, type(given)) end
  local options = {}
  for name, value in pairs(given or options) do
    local rule = rules[name]
    if rule then
      if not rule[2](value) then M.usage("%s: %s must be %s", call, name, rule[1]) end
      options[name] = value
    elseif others then
      others[name] = value
    else
      local known = {}
      for choice in pairs(rules) do known[#known + 1] = '"' .. choice .. '"' end
      table.sort(known)
      M.usage('%s: unknown option "%s"; the choices are %s', call, tostring(name), table.concat(known, ", "))
    end
  end
  return options
end

--- Checks the first argument of a function that takes a terminal.
---@param call string
---@param t any
function M.terminal(call, t)
  if type(t) ~= "userdata" or not tostring(t):find "^terminal " then
    M.usage("%s needs a terminal, from sk.spawn or sk.connect, not %s", call, type(t))
  end
end

--- Returns a function that gives the seconds that are left.
---@param seconds number
---@return fun(): number
function M.countdown(seconds)
  local deadline = sk.now() + seconds
  return function() return math.max(deadline - sk.now(), 0) end
end

--- Returns the start of a command in quotes, for a message.
---@param command string
---@return string
function M.abridged(command)
  command = sk.redact(command)
  local first = command:match "^%s*([^\n]*)"
  local cut = utf8.len(first) and utf8.offset(first, 61)
  local shown = first:sub(1, (cut or 61) - 1)
  return '"' .. shown .. (shown == (command:match "^%s*(.*%S)" or "") and '"' or '..."')
end

return M
