-- The part of sk.test that reads, writes and compares the rows of a screen as text.

local values = require "sk.test.values"

local M = {}

-- Removes the padding that gives way when a masked match changes its width.
local function unpadded(line)
  for _, fill in ipairs { "─", "━", "═" } do line = line:gsub(fill, "\1") end
  return (line:gsub("\1+", "─"):gsub(" +", " "):gsub(" ?<masked> ?", "<masked>"))
end

--- Compares two lists of lines.
---@param want string[]
---@param got string[]
---@return boolean equal
---@return string[] # got, with each line that matches spelled as in want.
function M.compare(want, got)
  local aligned, equal = {}, #want == #got
  for i, line in ipairs(got) do
    local elastic = want[i] and (line:find("<masked>", 1, true) or line:find "^style %d+:%*")
    aligned[i] = elastic and unpadded(line) == unpadded(want[i]) and want[i] or line
    equal = equal and aligned[i] == want[i]
  end
  return equal, aligned
end

--- Returns a diff of the lines that do not match.
---@param want string[]
---@param got string[]
---@return string
function M.difference(want, got)
  return sk.diff(table.concat(want, "\n"), table.concat(select(2, M.compare(want, got)), "\n"))
end

--- Returns the rows of a screen that is written in a test.
---@param text string
---@return string[]
function M.parse_inline(text)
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

--- Returns the long string that parse_inline reads as these lines.
---@param lines string[]
---@return string
function M.format_inline(lines)
  local function body(prefix) return prefix .. table.concat(lines, "\n" .. prefix) .. "\n" end
  local text, level = body "  ", ""
  if lines[1] == "" or not values.same(M.parse_inline(text), lines) then text = body "  |" end
  while text:find("]" .. level .. "]", 1, true) or text:find("[" .. level .. "[", 1, true) do level = level .. "=" end
  return "[" .. level .. "[\n" .. text:gsub(" +\n", "\n") .. "]" .. level .. "]"
end

return M
