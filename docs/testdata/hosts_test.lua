-- Runs the examples of the guides to hosts and devices, as a person would. The Go test sets WORLD.
local test = require "sk.test"
local it, equal, ok = test.it, test.equal, test.ok
local world = rawget(_G, "WORLD")

local tried = {}

local function read(name) return assert(io.open(world.dir .. "/" .. name)):read "*a" end

local function start(argv, by_key)
  tried[argv[1]] = true
  local env = { PATH = world.dir .. ":" .. os.getenv "PATH", MORE_OPTIONS = not by_key and "-oPubkeyAuthentication=no" }
  return sk.spawn({ world.dir .. "/skhost", unpack(argv) }, { cwd = world.dir, env = env, cols = 120 })
end

local function answer(t, question, text)
  t:expect(question)
  t:secret(text)
end

it("report.lua", function()
  local t = start { "report.lua", "web1" }
  answer(t, "Password: ", world.password)
  t:expect "root\n"
  equal(t:wait_exit().code, 0)
end)

it("handover.lua", function()
  local t = start { "handover.lua", "web1" }
  answer(t, "Password: ", world.password)
  t:wait ":/var/log$ "
  t:line "sudo -k id -un; echo unlisted >~/a~b"
  t:wait "password for tester:"
  t:key("ctrl+a", "p")
  t:wait(sk.re [[^root\n.*\$ $]])
  t:line "cat ~/a~b"
  t:wait(sk.re "^unlisted$")
  t:type "~."
  t:wait "Back in the script."
  equal(t:wait_exit().code, 0)
  local log = read "session.log"
  ok(log:find "web1 > cd /var/log\n" and log:find "web1 < root\n" and not log:find "old word" and not log:find "__sk", log)
end)

for _, kind in ipairs { "tcp", "telnet", "serial" } do
  it("backup.lua over " .. kind, function()
    local address = kind .. "://" .. world.device
    if kind == "serial" then
      test.need "socat"
      address = sk.tempdir() .. "/tty"
      sk.spawn({ "socat", "-d", "-d", "PTY,rawer,link=" .. address, "TCP:" .. world.device }):expect "starting data transfer"
    end
    os.remove(world.dir .. "/backup.cfg")
    local t = start { "backup.lua", address }
    answer(t, "Password: ", "first-word")
    answer(t, "Enable password: ", "second-word")
    t:expect "Saved from R1# with 1 log lines"
    equal(read "backup.cfg", world.config .. "\n")
  end)
end

for _, signal in ipairs { "INT", "TERM" } do
  it("upgrade.lua, ended by SIG" .. signal, function()
    local started = {}
    for i, home in ipairs(world.homes) do
      os.remove(home .. "/pid")
      assert(io.open(home .. "/upgrade", "w")):write("#!/bin/sh\necho $$ >~/new; mv ~/new ~/pid; exec sleep 600\n"):close()
      sk.run { "chmod", "+x", home .. "/upgrade" }
      started[i] = "until test -e " .. home .. "/pid; do sleep 0.01; done"
    end
    local t = start({ "upgrade.lua", "web1", "down", "web2" }, true)
    sk.run(table.concat(started, "; "))
    local clients = sk.run({ "pgrep", "-P", t.pid }).stdout
    ok(clients:find "^%d+\n%d+\n", clients)
    ok(t:signal(signal):wait_exit().code ~= 0)
    for _, home in ipairs(world.homes) do
      ok(not io.open(home .. "/upgrade.lock"), "the lock is left in " .. home)
      clients = clients .. assert(io.open(home .. "/pid")):read "*a"
    end
    for pid in clients:gmatch "%d+" do equal(sk.run({ "ps", "-o", "args=", "-p", pid }).stdout, "") end
  end)
end

it("passwd.lua", function()
  local function change(old, new)
    local t = start { "passwd.lua", "web1", "down", "web2" }
    answer(t, "Current password: ", old)
    answer(t, "New password: ", new)
    answer(t, "Again: ", new)
    equal(t:wait_exit().code, 1)
    local said = t:read()
    ok(said:find "web1\tchanged\ndown\tcannot log in to down: [^\n]*Connection refused\nweb2\tchanged\n", said)
  end
  change(world.password, "Quite another phrase 2?")
  change("Quite another phrase 2?", "Yet one more to try 3.")
  local log = read "passwd.log"
  ok(log:find "web2 < passwd: password updated" and not log:find "old word" and not log:find "phrase", log)
end)

it("are all of them", function()
  for _, name in ipairs(world.examples) do ok(tried[name], name) end
end)
