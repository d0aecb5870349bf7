local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

it("gives a failure its parts", function()
  local t = sk.spawn "echo hello; cat"
  t:wait "hello"
  local line = debug.getinfo(1, "l").currentline + 1
  local err = fails(function() t:expect("goodbye", 0) end)
  equal(err.kind, "timeout")
  ok(err.message:find '^timed out .* "goodbye"')
  equal(err.screen.lines[1], "hello")
  equal(err.line, line)
  ok(err.file:find "errors_test.lua$")
  ok(#err.notes > 0)
  ok(tostring(err):find("errors_test.lua:" .. line .. ": timed out", 1, true))
  equal("<" .. err .. ">", "<" .. tostring(err) .. ">")
  equal(err:match "│(%a+)", "hello")
  equal(err.code, nil)
end)

it("has a kind for each failure", function()
  equal(fails(function() sk.spawn { "no-such-program" } end).kind, "spawn")
  equal(fails(function() sk.spawn { "cat" }:click { row = 1, col = 1 } end).kind, "input")
  equal(fails(function() sk.emulator():screen():save "/no/such/folder/a.txt" end).kind, "io")
  local t = sk.spawn { "true" }
  equal(fails(function() t:expect "x" end).kind, "exited")
  equal(fails(function() t:send "x" end).kind, "exited")
  t:close()
  equal(fails(function() t:send "x" end).kind, "closed")
end)

it("raises error objects from Lua", function()
  local function check() sk.fail("not so", { level = 2, screen = sk.emulator():feed("shown"):screen(), notes = "A note." }) end
  local line = debug.getinfo(1, "l").currentline + 1
  local err = fails(function() check() end, "shown")
  equal({ err.kind, err.message, err.line, err.notes }, { "assertion", "not so", line, { "A note." } })
end)

it("keeps a secret out of errors, even if the call was wrong", function()
  local t = sk.spawn { "cat" }
  fails(function() t:secret("opensesame", { promt = "x" }) end, "prompt")
  t:line "opensesame"
  t:wait "opensesame"
  local err = fails(function() t:expect("opensesame!", 0) end, "**********")
  ok(not tostring(err):find "sesame")
  ok(not err.screen.text:find "sesame")
end)
