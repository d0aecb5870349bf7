local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

it("matches text, lists and regular expressions in the stream", function()
  local t = sk.spawn "echo 'a.c one two 12 files'; cat"
  equal(t:expect(".").before, "a")
  local m = t:expect { "two", "one" }
  equal({ m.text, m.index, m.before, tostring(m), m .. "!" }, { "one", 2, "c ", "one", "one!" })
  equal(m.row, nil)
  m = t:expect(sk.re [[(\d+) (x)?(?P<unit>\w+)\n]])
  equal({ m[1], m[3], m.unit }, { "12", "files", "files" })
  equal(m[2], nil)
  equal(tostring(sk.re "[a]"), "sk.re[=[[a]]=]")
end)

it("turns a timeout or an exit into a match", function()
  equal(sk.spawn { "cat" }:expect({ "x", sk.EOF, sk.TIMEOUT }, 0.01).index, 3)
  local m = sk.spawn("printf bye"):expect { "x", sk.EOF, sk.TIMEOUT }
  equal({ m.index, m.before }, { 2, "bye" })
  equal(sk.spawn("true"):wait({ "x", sk.EOF }).index, 2)
end)

it("reads and discards, as text or raw", function()
  local function finished()
    local t = sk.spawn [[printf '\033[1mbold\033[m\n']]
    t:wait_exit()
    return t
  end
  equal(finished():read(), "bold\n")
  equal(finished():read { raw = true }, "\27[1mbold\27[m\r\n")
  equal(finished():expect("\27[m", { raw = true }).before, "\27[1mbold")
  equal(finished():discard():read(), "")
end)

it("says when output was dropped", function()
  local function overflowed()
    local t = sk.spawn { "sh", "-c", "seq 20000; echo END", buffer = 1000 }
    t:wait_exit()
    return t
  end
  equal(fails(function() overflowed():expect "END" end, "discard").kind, "io")
  local t = sk.spawn { "sh", "-c", "read go; sleep 0.1; seq 20000; echo END", buffer = 1000 }
  local m = t:line("go"):expect "END"
  equal(fails(function() return m.before end, "dropped").kind, "io")
  ok(fails(function() overflowed():read() end, "dropped").output:find "20000\nEND\n$")
end)

it("asks", function()
  local sh = sk.spawn { "sh", env = { PS1 = "> ", ENV = false } }
  equal(sh:ask("echo one; echo two", "> "), "one\ntwo")
  equal(sh:ask("true", "> "), "")
end)

it("waits for the screen", function()
  local t = sk.spawn [[printf 'top\n  size 42\n$ '; read x; printf '\033[2J'; cat]]
  local m = t:wait(sk.re [[size (\d\d)]])
  equal({ m.row, m.col, m[1], m.screen.lines[1] }, { 2, 3, "42", "top" })
  equal(m.before, nil)
  equal(t:wait("$ ", { at_cursor = true }).row, 3)
  fails(function() t:wait("top", { region = { row = 2 }, timeout = 0 }) end, "timed out")
  equal(t:wait(function(s) return s.text:match "%d+" end).value, "42")
  ok(not t:key("enter"):wait("top", { gone = true }).screen.text:find "top")
end)

it("lets the error of a condition through", function()
  local t, mine = sk.spawn { "cat" }, {}
  ok(rawequal(fails(function() t:wait(function() error(mine) end) end), mine))
  fails(function() t:wait(function() end, 0.01) end, "a condition")
end)

it("reads the history", function()
  local t = sk.spawn { "seq", 100, rows = 5 }
  t:wait_exit()
  equal(#t:history(), 100)
  equal(t:history { lines = 2, offset = 10 }, { "89", "90" })
  equal(t:history(1), { "100" })
  equal(t:history(0), {})
  ok(t:wait("17", { history = true }).row < 1)
end)

it("settles", function()
  local screen, why = sk.spawn("echo done"):settle()
  equal({ tostring(screen), why }, { "done", "exited" })

  local clock = [[echo body; i=0; while :; do i=$((i + 1)); printf '\033[24;1Htick %d' $i; sleep .01; done]]
  local t = sk.spawn(clock)
  t:wait "tick"
  for _, ignore in ipairs { { { row = 24 } }, { row = 24 }, { sk.re [[tick \d+]] } } do
    screen, why = t:settle { ignore = ignore, quiet = 0.05 }
    equal({ screen.lines[1], why }, { "body", "quiet" })
  end
  equal(fails(function() t:settle(0.05) end).kind, "timeout")
end)

it("yields frames until the exit", function()
  local t, reasons, last = sk.spawn [[read x; printf '\a'; read x; echo bye; exit 3]], {}, nil
  for frame in t:frames { yield_on = { "bell" } } do
    reasons[frame.reason], last = true, frame
    if frame.reason == "initial" or frame.reason == "bell" then t:key "enter" end
  end
  ok(reasons.initial and reasons.bell)
  equal({ last.reason, last.code, last.screen.lines[3] }, { "exited", 3, "bye" })
  for frame in sk.spawn("kill -KILL $$"):frames() do last = frame end
  equal({ last.reason, last.signal }, { "crashed", "KILL" })
end)

it("runs handlers during waits", function()
  local t, seen, first = sk.spawn "for i in 1 2 3; do echo more$i?; read x; done; echo end", {}, 0
  t:on(sk.re [[more(\d)\?]], function(m)
    seen[#seen + 1] = m[1]
    m.terminal:line "y"
  end)
  t:on("more", function() first = first + 1 end, { once = true })
  local remove = t:on("more", error)
  remove()
  ok(t:expect("end").before:find "more1")
  equal({ seen, first }, { { "1", "2", "3" }, 1 })
end)

it("runs handlers during a sleep, and lets their errors through", function()
  sk.spawn("echo fire; cat"):on("fire", function() error "alarm" end, { once = true })
  fails(function() sk.sleep(math.huge) end, "alarm")

  local t = sk.spawn "echo fire; cat"
  t:on("fire", function() t:expect("never", 0) end, { once = true })
  fails(function() t:wait_exit { check = false } end, '"never"')
end)

it("expects from several terminals", function()
  local quiet, loud = sk.spawn { "cat" }, sk.spawn "echo one two; cat"
  local m = sk.expect { { quiet, "one" }, { loud, "two" }, { loud, { "x", "one" } } }
  ok(rawequal(m.terminal, loud))
  equal({ m.text, m.index, m.alternative }, { "one", 3, 2 })
  equal(sk.expect({ { quiet, "x" }, { loud, "x" }, sk.TIMEOUT }, 0.01).index, 3)
  fails(function() sk.expect { { quiet, "x" }, timeout = 0 } end, "timed out")
  fails(function() sk.expect { quiet, "x" } end, "{terminal, pattern}")
end)
