-- Everyday Lua, for any Lua 5.1. With the name of a job it runs that, and prints the CPU seconds and a result.
-- With no argument it lists the jobs.
local jobs = {}
local function job(name, run) jobs[name], jobs[#jobs + 1] = run, name end

job("loops", function()
  local n = 0
  for i = 1, 2000 do
    local j = 0
    while j < 1000 do
      j = j + 1
      if j > i then n = n + 1 end
    end
  end
  return n
end)

job("modulo", function()
  local x, sum = 1, 0
  for i = 1, 1e6 do
    x = (x * 31 + i) % 1000003
    if x % 2 == 0 then sum = sum + x / 2 end
  end
  return sum
end)

job("calls", function()
  local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
  return fib(28)
end)

job("lists", function()
  local sum = 0
  for _ = 1, 20 do
    local t = {}
    for i = 1, 10000 do t[#t + 1] = i end
    for i = 1, #t do t[i] = t[i] * 2 end
    for _, v in ipairs(t) do sum = sum + v end
    for i = 1, 1000 do table.insert(t, i) end
    while #t > 5000 do table.remove(t) end
  end
  return sum
end)

job("records", function()
  local sum = 0
  for _ = 1, 20 do
    local hosts = {}
    for i = 1, 5000 do hosts[i] = { name = "web", port = i, up = i > 10 } end
    for _, host in ipairs(hosts) do
      host.tries = 1
      if host.up then sum = sum + host.port + host.tries end
    end
  end
  return sum
end)

job("methods", function()
  local Counter = {}
  Counter.__index = Counter
  function Counter:add(k) self.n = self.n + k end
  local counter = setmetatable({ n = 0 }, Counter)
  for i = 1, 5e5 do counter:add(i) end
  return counter.n
end)

job("maps", function()
  local words, sum = {}, 0
  for i = 1, 1000 do words[i] = "word" .. i end
  for _ = 1, 50 do
    local counts = {}
    for _ = 1, 3 do
      for i = 1, #words do counts[words[i]] = (counts[words[i]] or 0) + 1 end
    end
    for _, n in pairs(counts) do sum = sum + n end
  end
  return sum
end)

job("closures", function()
  local sum = 0
  for i = 1, 2e5 do
    local function add(k) return i + k end
    sum = sum + add(1)
  end
  return sum
end)

job("strings", function()
  local n = 0
  for i = 1, 2e4 do
    local line = ("eth%d is up, mtu %d"):format(i, 1500) .. " (" .. i .. ")"
    local name, mtu = line:match "^(%w+) is %a+, mtu (%d+)"
    for word in line:gmatch "%S+" do n = n + #word end
    n = n + #name:upper() + tonumber(mtu) + #line:gsub(" ", "_") + line:find("up", 1, true) + line:sub(2, 5):byte()
  end
  return n
end)

job("append", function()
  local n = 0
  for _ = 1, 5 do
    local s = ""
    for _ = 1, 10000 do s = s .. "x" end
    n = n + #s
  end
  return n
end)

job("sort", function()
  local plain, ordered, x = {}, {}, 1
  for i = 1, 3e4 do
    x = x * 16807 % 2147483647
    plain[i], ordered[i] = x, x
  end
  table.sort(plain)
  table.sort(ordered, function(a, b) return a > b end)
  return plain[1] + ordered[1]
end)

job("errors", function()
  local n = 0
  local function check(i) if i > 0 then error("bad input") end end
  for i = 1, 3e4 do
    if not pcall(error, "x") then n = n + 1 end
    if not pcall(check, i) then n = n + 1 end
  end
  return n
end)

job("pcall_error", function()
  local n = 0
  for _ = 1, 1e5 do
    if not pcall(error, "x") then n = n + 1 end
  end
  return n
end)

job("new_coroutines", function()
  local sum = 0
  for i = 1, 3e4 do
    local co = coroutine.wrap(function(a) return a + coroutine.yield(a) end)
    sum = sum + co(i) + co(1)
  end
  return sum
end)

job("dropped_coroutines", function()
  local sum = 0
  for i = 1, 3e4 do
    local _, n = coroutine.resume(coroutine.create(function(a) coroutine.yield(a) end), i)
    sum = sum + n
  end
  return sum
end)

job("yield", function()
  local sum = 0
  for i in coroutine.wrap(function() for i = 1, 2e5 do coroutine.yield(i) end end) do sum = sum + i end
  return sum
end)

local name = ...
if name then
  local began = os.clock()
  local result = jobs[name]()
  print(os.clock() - began, result)
else
  print(table.concat(jobs, " "))
end
