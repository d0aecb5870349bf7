-- The part of sk.test that compares Lua values.

local M = {}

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
