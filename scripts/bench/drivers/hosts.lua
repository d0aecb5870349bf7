-- Does one job on servers or devices, and prints its seconds. The second argument is ssh's configuration, or the devices' port.
local job, place = arg[1], arg[2]
local began = sk.now()

---@return sk.shell.Session
local function login() return require("sk.ssh").login("testhost", { args = { "-F", place }, timeout = 60 }) end

---Runs a function that many times at once, and raises if any call does.
---@param count integer
---@param fn fun()
local function at_once(count, fn)
  local list = {}
  for i = 1, count do list[i] = i end
  for _, result in ipairs(sk.map(list, fn, { limit = count })) do
    if not result.ok then error(result.error) end
  end
end

local jobs = {}

function jobs.commands()
  local sh = login()
  began = sk.now()
  for i = 1, 30 do
    local output, code = sh:run(("echo line %d; test %d = 7"):format(i, i))
    assert(output == ("line %d\n"):format(i) and code == (i == 7 and 0 or 1))
  end
end
jobs.prompted = jobs.commands

function jobs.large()
  local sh = login()
  began = sk.now()
  assert(#sh:run "cat ~/large" >= 3400000)
end

function jobs.hosts()
  at_once(50, function() assert(login():run "sleep 1; echo up" == "up\n") end)
end

function jobs.devices()
  at_once(1000, function()
    local t = sk.connect("tcp://127.0.0.1:" .. place)
    t:expect "Username: "
    t:line("admin"):secret "first-word"
    assert(require("sk.console").attach(t):run "ping 1s" == "Sending\nSuccess rate is 100%")
  end)
end

jobs[job]()
print(sk.now() - began)
