-- Puts a shell behind a spool: a directory through which any process of yours can type into it.
local test = require "sk.test"
local ghostty = require "sk.ghostty"

local sh, dir

test.before_each(function()
  sh, dir = sk.spawn { "sh", env = { PS1 = "$ ", ENV = false } }, sk.tempdir()
  sh:listen(dir)
end)

test.it("takes keys from Lua", function()
  sk.spool(dir):type("echo $((6 * 7))"):key("enter"):push()
  sh:wait "42"
end)

test.it("takes keys from any program that can rename a file", function()
  sk.run([[printf 'TEXT:echo $((9 * 9))\nKEY:enter\n' > .draft && mv .draft 0001.txt]], { cwd = dir })
  sh:wait "81"
end)

test.it("answers questions about its screen", function()
  local remote = ghostty.connect(dir)
  remote:prompt "echo $((8 * 8))"
  remote:waitfor "64"
  test.ok(remote:read():find "\n64")
end)
