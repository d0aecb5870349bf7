-- The part of sk.test that compares and prints Lua values.

local M = {}

local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }

--- Returns text as a Lua string on one line.
---@param text string
---@return string
function M.quote(text)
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
    out[#out + 1] = M.quote(value:match "^[^\n]*\n?")
    for line in value:gsub("^[^\n]*\n?", ""):gmatch "[^\n]*\n?" do
      if line ~= "" then out[#out + 1] = " ..\n" .. indent .. M.quote(line) end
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
      local name = type(key) == "string" and (key:match "^[%a_][%w_]*$" or "[" .. M.quote(key) .. "]") or "[" .. tostring(key) .. "]"
      out[#out + 1] = "\n  " .. indent .. (key == i and "" or name .. " = ")
      show(value[key], out, indent .. "  ", seen)
      out[#out + 1] = ","
    end
    seen[value], out[#out + 1] = nil, #keys > 0 and "\n" .. indent .. "}" or "}"
  end
  return out
end

--- Returns a value as Lua source.
---@param value any
---@return string
function M.source(value) return table.concat(show(value, {}, "", {})) end

--- Compares tables by their contents, and takes NaN for equal to itself.
---@param a any
---@param b any
---@param compared? table The pairs that are being compared already.
---@return boolean
function M.same(a, b, compared)
  if a == b or a ~= a and b ~= b then return true end
  if type(a) ~= "table" or type(b) ~= "table" then return false end
  compared = compared or {}
  compared[a] = compared[a] or {}
  if compared[a][b] then return true end
  compared[a][b] = true
  for key, value in next, a do
    if not M.same(value, rawget(b, key), compared) then return false end
  end
  for key in next, b do
    if rawget(a, key) == nil then return false end
  end
  return true
end

return M
