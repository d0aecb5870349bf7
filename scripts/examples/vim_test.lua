-- Edits a file in a full-screen program. Each key waits until vim is ready for it.
local test = require "sk.test"

test.it("writes, reorders and saves lines", function()
  test.need "vim"
  local dir = sk.tempdir()
  local vim = sk.spawn { "vim", "-u", "NONE", "-i", "NONE", "-N", "notes.txt", cwd = dir, cols = 40, rows = 5 }
  vim:type "isecond\nfirst, 世界"
  vim:key "escape"
  vim:type "ddP"
  vim:line ":set number"
  test.screen(vim, [[
      1 first, 世界
      2 second
    ~
    ~
    :set number
  ]])
  vim:line ":wq"
  test.equal(vim:wait_exit().code, 0)
  test.equal(sk.run({ "cat", "notes.txt", cwd = dir }).stdout, "first, 世界\nsecond\n")
end)
