local test = require "sk.test"
local M = {}

local function inner(n) test.equal(n % 2, 0) end

function M.even(n)
  inner(n)
end

return M
