-- The Go test sets ADDRESS to a mock device that asks for a login, and CONFIG.
local test = require "sk.test"
local console = require "sk.console"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local address, config = rawget(_G, "ADDRESS"), rawget(_G, "CONFIG")

local t, device

test.before_each(function()
  t = sk.connect(address)
  t:expect "Username: "
  t:line("admin"):secret "first-word"
  device = console.attach(t)
end)

it("follows what the script types by hand", function()
  equal(device.prompt, "R1>")
  t:line("enable"):secret "second-word"
  equal(device:run "show running-config", config)
  equal(device.prompt, "R1#")
  t:line "ping 200ms"
  equal(device:run "show clock", "12:00:00 UTC")
end)

it("takes a prompt, a pager and a delay", function()
  device = console.attach(t, { prompt = sk.re [[\w+[>#] ?]], pager = "More", delay = 0.001 })
  device:run("enable", { password = "second-word" })
  equal(device:run "show running-config", config)
end)

it("lets a handler answer a question", function()
  t:on("[confirm]", function() t:key "enter" end)
  equal(device:run "clear counters", "Clear all counters [confirm]\nCleared")
end)

it("names a question that nobody answers, and types nothing at it", function()
  local err = fails(function() device:run("clear counters", 0.3) end, 'stopped at "Clear all counters [confirm]"')
  equal({ err.kind, err.output }, { "timeout", "Clear all counters [confirm]" })
  fails(function() device:run("show clock", 0.1) end, "is asking")
  t:key "n"
  equal(device:run "show clock", "12:00:00 UTC")
end)

it("never gives one command's reply to the next", function()
  equal(fails(function() device:run("ping 600ms", { silence = 0.2 }) end, "0.2 s without output").output, "Sending")
  equal(device:run "show clock", "12:00:00 UTC")
end)

it("types a wrong password once", function()
  local err = fails(function() device:run("enable", { password = "guess-word" }) end, "is wrong")
  equal({ err.kind, err.reason }, { "denied", "denied" })
  ok(not err:find "guess%-word")
end)

it("says that the connection ended, with the output so far", function()
  local err = fails(function() device:run "exit" end, "connection ended")
  equal({ err.kind, err.output }, { "exited", "Goodbye" })
end)

it("does not take a login for a prompt", function()
  fails(function() console.attach(sk.connect(address), { timeout = 0.3 }) end, 'asking "Username:"')
end)

it("explains mistakes", function()
  fails(function() console.attach "r1" end, "needs a terminal")
  fails(function() console.attach(t, { promt = "#" }) end, '"prompt"')
  fails(function() console.attach(t, { noise = sk.re "x*" }) end, "empty text")
  fails(function() device.run "show clock" end, "with a colon")
  fails(function() device:run(7) end, "must be a string")
  fails(function() device:run("reload", { answers = { "y" } }) end, "[confirm]")
  t:on("Sending", function() device:run "show clock" end)
  fails(function() device:run "ping 100ms" end, "running another command")
end)
