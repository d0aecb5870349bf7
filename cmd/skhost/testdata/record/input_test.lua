local test, person = require "sk.test", require "person"

-- Records a program that turns modes on, and keeps what it is sent up to a full stop.
local function listen(modes)
  local dir = sk.tempdir()
  person.write(dir .. "/listen", "stty raw -echo; printf '" .. modes .. "Listening'; IFS= read -rd . got; printf %s \"$got\" > got")
  local t = person.record(dir, { "bash", "listen" })
  t:wait "Listening"
  return t, dir
end

-- Ends the recording, and wants a replay to send the same bytes.
local function same(t, dir)
  t:send "."
  local script, got = person.script(t, dir), person.read(dir .. "/got")
  assert(os.remove(dir .. "/got"))
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), got)
  return script
end

for name, modes in pairs { legacy = "", application = [[\e[?1h]], modifyOtherKeys = [[\e[>4;2m]], Kitty = [[\e[>3u]] } do
  test.it("names keys in " .. name .. " encoding", function()
    local t, dir = listen(modes)
    t:type "Hi 世"
    t:key("up", "f5", "ctrl+a", "alt+x", "shift+tab", "ctrl+right", { delay = 0.02 })
    local script = same(t, dir)
    person.has(script, 't:type "Hi 世"')
    person.has(script, 't:key("up", "f5", "ctrl+a", "alt+x", "shift+tab", "ctrl+right")')
  end)
end

test.it("keeps a Backspace that erased nothing", function()
  local t, dir = listen ""
  person.type(t, "ab")
  t:key "backspace"
  person.has(same(t, dir), 't:type "ab"\nt:key "backspace"')
end)

test.it("keeps a long paste whole, and bytes that are no text", function()
  local t, dir = listen [[\e[?2004h]]
  t:paste(("line \"世\"\n"):rep(1000))
  t:send "\xff"
  local script = same(t, dir)
  test.equal(select(2, script:gsub("t:paste", "")), 1)
  person.has(script, [[t:send "\xff"]])
end)

test.it("records clicks, drags and the wheel", function()
  local t, dir = listen [[\e[?1002h\e[?1006h]]
  t:click({ row = 3, col = 4 }, { button = "right" })
  t:scroll(3)
  t:mouse { action = "press", row = 5, col = 1 }
  t:mouse { action = "move", row = 5, col = 9, button = "left" }
  t:mouse { action = "release", row = 5, col = 9 }
  local script = same(t, dir)
  person.has(script, 't:click({ row = 3, col = 4 }, { button = "right" })\nt:scroll(3)\n')
end)

test.it("takes no reply of the terminal's for input", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "bash", "-c", [[read; IFS= read -rsd R -p $'\e[c\e]11;?\a\e[6n' r; read -p "Got replies: "]] })
  t:key "enter":wait "Got replies"
  t:line "ok"
  person.has(person.script(t, dir), 't:key "enter"\nt:wait "Got replies:"\nt:line "ok"\n')
  person.replay(dir)
end)

test.it("records the size of the window, and changes to it", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "bash", "--norc" }, { cols = 70, rows = 20 })
  t:wait "$ "
  t:resize(100, 30):settle()
  t:line "stty size > got; exit"
  local script = person.script(t, dir)
  person.has(script, "{ cols = 70, rows = 20 }")
  assert(os.remove(dir .. "/got"))
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), "30 100\n")
end)
