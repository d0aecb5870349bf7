-- The Go test sets TELNET to a real telnet server, RAW to one that sends back what it gets in hex, and CLOSED to a closed port.
local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local telnet, raw, closed = rawget(_G, "TELNET"), rawget(_G, "RAW"), rawget(_G, "CLOSED")

local function socat(...)
  local t = sk.spawn { "socat", "-d", "-d", ... }
  t:expect { "listening on", "starting data transfer" }
  return t
end

local function refuses(reason, text, address)
  local err = fails(function() sk.connect(address) end, text)
  equal({ err.kind, err.reason }, { "connect", reason })
end

it("makes a terminal of a Unix socket, whose end is its exit", function()
  local path = sk.tempdir() .. "/é socket"
  socat("UNIX-LISTEN:" .. path, "SYSTEM:echo hello; head -n 1")
  local t = sk.connect("unix:" .. path, { name = "qemu", newline = "\n" })
  equal({ t.pid, t.name }, { nil, "qemu" })
  t:wait "hello"
  equal(t:send("bye\n"):wait_exit(), { exited = true, code = 0 })
  equal(fails(function() t:line "more" end, "qemu ended").kind, "exited")
end)

it("sends the newline that was asked for", function()
  sk.connect("tcp://" .. raw):key("enter"):expect "0d."
  sk.connect("tcp://" .. raw, { newline = "\r\n" }):key("enter"):expect "0d.0a."
end)

it("escapes IAC and CR for telnet, and sends BREAK", function()
  sk.connect("telnet://" .. raw):send("\255\r"):send_break():expect "ff.ff.0d.00.ff.f3."
end)

it("tells a telnet server its type and each size", function()
  local t = sk.connect("telnet://" .. telnet, { cols = 255, rows = 30 })
  local sh = require("sk.shell").attach(t)
  equal(sh:run "echo $TERM; stty size", "xterm-256color\n30 255\n")
  t:resize(100, 40)
  equal(sh:run "stty size", "40 100\n")
end)

it("sets up a serial port, and has it to itself", function()
  local dir = sk.tempdir()
  socat("PTY,rawer,link=" .. dir .. "/a", "PTY,rawer,link=" .. dir .. "/b")
  local a, b = sk.connect(dir .. "/a", { baud = 9600, stop_bits = 2 }), sk.connect(dir .. "/b")
  a:send_break():send "\0\255\r\n"
  b:expect("\0\255\r\n", { raw = true })
  refuses("busy", "busy", dir .. "/a")
  fails(function() a:set_lines { dtr = false } end, "no modem lines")
  a:close()
  local settings = sk.run("stty -a <" .. sk.quote(dir .. "/a")).stdout
  ok(settings:find "9600" and settings:find " cstopb", settings)
  sk.connect(dir .. "/a")
end)

it("names the cause of a failure", function()
  refuses("refused", closed .. ": connection refused", "tcp://" .. closed)
  refuses("refused", "connection refused", "telnet://" .. closed)
  refuses("missing", "no such file", sk.tempdir() .. "/ttyUSB9")
  refuses("missing", "no such file", "unix:" .. sk.tempdir() .. "/none")
  refuses(nil, "not a serial device", sk.tempdir())
  refuses(nil, "not a serial device", "/dev/null")
end)

it("explains mistakes", function()
  fails(function() sk.connect "r1:23" end, "tcp://host:port")
  fails(function() sk.connect("tcp://" .. raw, { baud = 9600 }) end, "for a serial port")
  fails(function() sk.connect("tcp://" .. raw, { cwd = "/" }) end, "unknown option")
  fails(function() sk.connect("tcp://" .. raw):send_break() end, "serial port or telnet")
  fails(function() sk.spawn("cat"):set_lines { rts = true } end, "needs a serial port")
end)
