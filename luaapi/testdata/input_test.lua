local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

-- Starts a program that sets some modes, reads count bytes in raw mode and prints them in hex.
local function reader(count, modes)
  local t = sk.spawn(("stty raw -echo; printf '%sR'; head -c %d | od -An -v -tx1"):format(modes or "", count))
  t:expect "R"
  return t
end

local function received(t)
  return (t:expect(sk.EOF).before:gsub("%s*(%x%x)%s*", function(hex) return string.char(tonumber(hex, 16)) end))
end

it("sends each kind of input, and chains", function()
  local t = reader(10)
  equal(t:send("\0\255"):type("a\n"):line("b"):key("ctrl+a", "tab", { delay = 0.001 }):paste("é"), t)
  equal(received(t), "\0\255a\rb\r\1\té")
end)

it("follows the program's modes", function()
  equal(received(reader(3, [[\033[?1h]]):key "up"), "\27OA")
  equal(received(reader(13, [[\033[?2004h]]):paste "x"), "\27[200~x\27[201~")
  local press, release = sk.key.encode("ctrl+a", { kitty = 3 })
  equal(received(reader(#press + #release, [[\033[>3u]]):key_down("ctrl+a"):key_up "ctrl+a"), press .. release)
end)

it("paces its typing", function()
  local t, start = reader(4), sk.now()
  t:line("abc", { delay = 0.01, enter_delay = 0.03 })
  ok(sk.now() - start >= 0.05)
  equal(received(t), "abc\r")
end)

it("types ahead with ready = 0", function()
  local t = sk.spawn { "sleep", 60, ready = 0 }
  t:type("early"):wait "early"
end)

it("uses the mouse", function()
  local function check(want, act)
    local t = reader(#want, [[\033[?1003h\033[?1006h\033[2;3HOK ]])
    act(t)
    equal(received(t), want)
  end
  check("\27[<0;3;2M\27[<0;3;2m", function(t) t:click "OK" end)
  check("\27[<0;3;2M\27[<0;3;2m", function(t) t:click(t:screen():find "OK") end)
  check("\27[<18;5;4M\27[<18;5;4m", function(t) t:click({ row = 4, col = 5 }, { button = "right", mods = "ctrl" }) end)
  check("\27[<55;2;1M", function(t) t:mouse { action = "move", row = 1, col = 2, mods = { "ctrl", "shift" } } end)
  check("\27[<65;40;12M\27[<64;40;12M", function(t) t:scroll(1):scroll(-1) end)
end)

it("resizes", function()
  local t = sk.spawn "read x; stty size"
  t:resize(100, 30):key "enter"
  t:expect "30 100"
  equal(t:screen().cols, 100)
end)

it("sends a secret only when asked for one", function()
  local t = sk.spawn "printf Password:; sleep .05; stty -echo; read p; echo len=${#p}"
  t:secret("hunter2"):expect "len=7"
  ok(not t:screen().text:find "hunter2")

  local cat = sk.spawn { "cat" }
  equal(fails(function() cat:secret("hunter2", 0.05) end, "was not sent").kind, "input")
  equal(tostring(cat:screen()), "")

  sk.spawn("printf 'Magic word> '; read p; echo len=${#p}"):secret("please", { prompt = "word> " }):expect "len=6"
end)

it("encodes keys without a terminal", function()
  equal({ sk.key.encode "up" }, { "\27[A", "" })
  equal((sk.key.encode("up", { app_cursor = true })), "\27OA")
  equal((sk.key.encode("shift+enter", { kitty = 1 })), "\27[13;2u")
  equal((sk.key.encode("shift+enter", { modify_other_keys = 2 })), "\27[27;2;13~")
  equal(fails(function() sk.key.encode "ctl+c" end).kind, "usage")
end)
