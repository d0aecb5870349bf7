-- Checks one claim about scale, on Linux, and prints what it measured.

---@return number megabytes the most memory that this process has had resident
local function peak()
  return tonumber(assert(io.open "/proc/self/status"):read("a"):match "VmHWM:%s*(%d+)") / 1024
end

---@param command string a shell command in which $PPID is this process
---@return integer lines in its output
local function count(command)
  return select(2, sk.run(command).stdout:gsub("\n", ""))
end

local checks = {}

function checks.terminals()
  local terminals = {}
  for i = 1, 1000 do
    terminals[i] = sk.spawn { "sed", "-u", "s/ping/pong/" }
  end
  for i, t in ipairs(terminals) do
    t:line("ping " .. i):wait("pong " .. i)
  end
  local before = os.clock()
  sk.sleep(5)
  local idle = os.clock() - before
  print(("1,000 terminals, each answering: %.0f MB at the peak, %.1f ms of CPU in 5 s idle"):format(peak(), idle * 1000))
  assert(peak() < 256 and idle < 0.01)
end

function checks.tasks()
  local numbers, began = {}, sk.now()
  for i = 1, 1000 do
    numbers[i] = i
  end
  local results = sk.map(numbers, function(i)
    sk.spawn({ "sed", "-u", "s/ping/pong/" }):line("ping " .. i):expect("pong " .. i)
    sk.sleep(1)
  end, { limit = #numbers })
  for _, result in ipairs(results) do
    assert(result.ok, result.error)
  end
  print(("1,000 tasks, each with a terminal and a wait of 1 s: %.2f s, %.0f MB at the peak"):format(sk.now() - began, peak()))
  assert(peak() < 256)
end

function checks.output()
  local t = sk.spawn("head -c 750000000 /dev/urandom | base64; echo END-OF-FLOOD", { timeout = 600 })
  t:expect "END-OF-FLOOD"
  print(("1 GB of output: %.0f MB at the peak"):format(peak()))
  assert(peak() < 100)
end

function checks.spawns()
  local function spawn()
    local t = sk.spawn { "echo", "hello" }
    t:expect "hello"
    t:close()
  end
  local function descriptors()
    return count "ls -l /proc/$PPID/fd | grep -v pipe:"
  end
  spawn()
  local before = descriptors()
  for _ = 1, 10000 do
    spawn()
  end
  local leaked, zombies = descriptors() - before, count "ps -o stat= --ppid $PPID | grep Z"
  print(("10,000 spawns: %.0f MB at the peak, %d descriptors and %d zombies left"):format(peak(), leaked, zombies))
  assert(leaked == 0 and zombies == 0)
end

checks[arg[1]]()
