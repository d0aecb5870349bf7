local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local function output(command, options)
  return sk.spawn(command, options):expect(sk.EOF).before
end

local function contents(path)
  local file = assert(io.open(path))
  local text = file:read "*a"
  file:close()
  return text
end

it("runs a list as it is, and a string in the shell", function()
  equal(output { "echo", "$((1 + 1))", "a  b" }, "$((1 + 1)) a  b\n")
  equal(output "echo $((1 + 1))", "2\n")
end)

it("sets the size, the directory and the environment", function()
  equal(output "stty size", "24 80\n")
  equal(output("stty size", { cols = 100, rows = 30 }), "30 100\n")
  equal(output("pwd", { cwd = "/" }), "/\n")
  equal(output("echo $A ${HOME-unset} $TERM", { env = { A = "é", HOME = false } }), "é unset xterm-256color\n")
  ok(not output({ "/usr/bin/env" }, { clear_env = true }):find "PATH=")
  ok(output("stty -a", { echo = false }):find "%-echo ")
end)

it("keeps as much scrollback as it is told to", function()
  for scrollback, lines in pairs { [0] = 4, [10] = 14 } do
    local t = sk.spawn { "seq", 100, rows = 5, scrollback = scrollback }
    t:wait_exit()
    equal(#t:history(), lines)
  end
end)

it("writes a log and a cast", function()
  local dir = sk.tempdir()
  local t = sk.spawn { "echo", "hi", log = dir .. "/log", cast = dir .. "/cast", emulator = "vt10x" }
  t:wait_exit()
  t:close()
  equal(contents(dir .. "/log"), "hi\r\n")
  equal(sk.json.decode(contents(dir .. "/cast"):match "[^\n]+").version, 2)
end)

it("tells a code from a signal", function()
  equal(sk.spawn("exit 143"):wait_exit(), { exited = true, code = 143 })
  equal(sk.spawn("kill -TERM $$"):wait_exit(), { exited = true, signal = "TERM" })
end)

it("waits for an exit that does not come", function()
  local t = sk.spawn { "cat" }
  equal(fails(function() t:wait_exit(0.01) end).kind, "timeout")
  equal(t:wait_exit { timeout = 0.01, check = false }, { exited = false })
  ok(t:alive())
  equal(tostring(t), ("terminal cat (pid %d, running)"):format(t.pid))
  equal(t:signal("int"):wait_exit().signal, "INT")
  equal(t:alive(), false)
  equal((t:state()), "exited")
end)

it("terminates, by force if need be", function()
  equal(sk.spawn { "cat" }:terminate().signal, "TERM")
  local t = sk.spawn "trap '' TERM; echo R; read x"
  t:expect "R"
  equal(t:terminate { grace = 0.01 }.signal, "KILL")
end)

it("closes more than once, and keeps the screen", function()
  local t = sk.spawn "echo last words; cat"
  t:wait "last words"
  t:close()
  t:close()
  equal(t:alive(), false)
  equal(tostring(t:screen()), "last words")
end)

it("hands over only to a terminal", function()
  fails(function() sk.spawn { "cat" }:interact() end, "not a terminal")
end)
