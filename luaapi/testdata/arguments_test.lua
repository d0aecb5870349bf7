local test = require "sk.test"
local it, equal, fails = test.it, test.equal, test.fails

it("suggests the nearest name", function()
  local t = sk.spawn { "cat" }
  fails(function() return sk.spwan end, 'sk has no "spwan"; did you mean "spawn"?')
  fails(function() return sk.json.encod end, 'did you mean "encode"?')
  fails(function() t:expcet "x" end, 'a terminal has no "expcet"; did you mean "expect"?')
  fails(function() return t:screen().line end, 'did you mean "lines"?')
  fails(function() t:expect("x", { timout = 1 }) end, 't:expect: unknown option "timout"; did you mean "timeout"?')
  fails(function() sk.spawn { "cat", colums = 1 } end, 'did you mean "cols"?')
  fails(function() t:wait("x", { region = { rwo = 1 } }) end, 'region: unknown field "rwo"; did you mean "row"?')
  fails(function() t:key "entr" end, 'did you mean "enter"?')
  fails(function() t:signal "TREM" end, 'did you mean "TERM"?')
  fails(function() sk.emulator { emulator = "vt100" } end, 'did you mean "vt10x"?')
  fails(function() t:read { zzzzzz = 1 } end, "the choices are raw")
end)

it("explains a dot for a colon, and the reverse", function()
  local t = sk.spawn { "cat" }
  fails(function() t.type "x" end, "write t:type(...), not t.type(...)")
  fails(function() t.type(t:screen(), "x") end, "needs a terminal")
  fails(function() sk:spawn "cat" end, "with a dot, not a colon")
end)

it("refuses values that are wrong", function()
  local t = sk.spawn { "cat" }
  for want, call in pairs {
    ["text must be a string, not nil"] = function() t:type() end,
    ["text must be a string, not a table"] = function() t:line {} end,
    ["chord must be a string, not nil"] = function() t:key() end,
    ["argument 2 is one too many"] = function() t:paste("a", "b") end,
    ["the options must be a table"] = function() t:type("a", "b") end,
    ["each option needs a name"] = function() t:expect("a", { 5 }) end,
    ["cols must be a whole number, not 1.5"] = function() t:resize(1.5, 5) end,
    ["cols: 0 is too small"] = function() t:resize(0, 5) end,
    ["rows: 1000000000 is too large; the most is 1000"] = function() sk.spawn { "cat", rows = 1e9 } end,
    ["math.huge, not -1"] = function() t:expect("a", -1) end,
    ["seconds must be a number of seconds"] = function() sk.sleep(0 / 0) end,
    ["delay must be a number of seconds"] = function() t:type("a", { delay = math.huge }) end,
    ["raw must be true or false, not 1"] = function() t:read { raw = 1 } end,
    ["pattern must be a string, sk.re"] = function() t:expect(42) end,
    ["the list is empty"] = function() t:expect {} end,
    ["item 2 must be a string, sk.re"] = function() t:expect { "a", { "b" } } end,
    ["item 2 must be a string, not nil"] = function() sk.spawn { "echo", nil, "x" } end,
    ["names no program"] = function() sk.spawn { cols = 10 } end,
    ["A must be a string or false, not true"] = function() sk.spawn { "cat", env = { A = true } } end,
    ["each variable needs a name"] = function() sk.spawn { "cat", env = { "A=1" } } end,
    ["it takes no options"] = function() t:paste("a", { delay = 1 }) end,
    ['target: unknown field "button"'] = function() t:click { row = 1, col = 1, button = "right" } end,
    ["row is missing"] = function() t:mouse { action = "press", col = 1 } end,
    ["are read-only"] = function() t.pid = 1 end,
    ["missing closing )"] = function() sk.re "(" end,
  } do
    equal(fails(call, want).kind, "usage")
  end
end)

it("takes numbers as text, and text as numbers", function()
  local t = sk.spawn { "echo", 42, cols = "30", env = { N = 1 } }
  equal(t:expect("42").text, "42")
  equal(t:screen().cols, 30)
end)

it("takes options in three places", function()
  local t = sk.spawn({ "cat", rows = 5 }, { cols = 20 })
  equal({ t:screen().cols, t:screen().rows }, { 20, 5 })
  fails(function() t:expect("a", 0.01) end, "after 0.01 s")
  fails(function() t:expect("a", { timeout = 0.01 }) end, "after 0.01 s")
  fails(function() t:expect { "a", "b", timeout = 0.01 } end, "after 0.01 s")
end)

it("looks once for a timeout of 0, and has none for math.huge", function()
  local t = sk.spawn { "sh", "-c", "echo here; cat", timeout = math.huge }
  equal(t.timeout, math.huge)
  t:wait "here"
  equal(t:expect("here", 0).text, "here")
  equal(fails(function() t:expect("never", 0) end).kind, "timeout")
  equal(sk.spawn { "cat", timeout = 0 }.timeout, 0)
end)
