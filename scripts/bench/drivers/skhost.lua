-- Does one job of the benchmark, and prints the seconds per step.
local job, steps, file = arg[1], tonumber(arg[2]), arg[3]
local began = sk.now()

---@param options? table
local function flood(options)
  options = options or { cols = 120, rows = 40 }
  options.timeout = 300
  return sk.spawn({ "cat", file }, options)
end

---Runs `step` the given number of times, and starts the clock just before.
---@param step fun(i: integer)
local function timed(step)
  began = sk.now()
  for i = 1, steps do
    step(i)
  end
end

---@return table terminal with a full screen and, if the file is long enough, a full scrollback
local function filled()
  local t = flood()
  t:wait_exit()
  return t
end

local jobs = {}

---Reads a flood up to a pattern, and takes the screen, so that all the drawing counts.
---@param pattern any
---@param options? table
local function drawn(pattern, options)
  local t = flood(options)
  t:expect(pattern)
  t:screen()
end

function jobs.flood()
  drawn "END-OF-FLOOD"
end

function jobs.large()
  drawn("END-OF-FLOOD", { cols = 300, rows = 100 })
end

function jobs.regex()
  drawn(sk.re [[[A-Z]+-OF-(FL[O0]+D)]])
end

function jobs.many()
  local patterns = { "END-OF-FLOOD" }
  for i = 2, 50 do
    patterns[i] = "error " .. i .. ": missing"
  end
  drawn(patterns)
end

function jobs.wait()
  flood():wait "END-OF-FLOOD"
end

function jobs.trip()
  local t = sk.spawn { "sed", "-u", "s/ping/pong/" }
  timed(function(i)
    t:send("ping" .. i .. "\n")
    t:expect("pong" .. i)
  end)
end

function jobs.spawn()
  timed(function()
    local t = sk.spawn { "echo", "hello" }
    t:expect "hello"
    t:wait_exit()
    t:close()
  end)
end

function jobs.key()
  local vim = sk.spawn { "vim", "--clean", "-n", file }
  vim:settle()
  timed(function(i)
    vim:key(i % 2 == 1 and "ctrl+f" or "ctrl+b")
    assert(vim:settle().text)
  end)
end

function jobs.reflow()
  local emulator = sk.emulator { cols = 120, rows = 40 }
  emulator:feed((assert(io.open(file)):read(4e6):gsub("\n", "\r\n")))
  timed(function(i)
    emulator:resize(i % 2 == 1 and 73 or 120, 40)
  end)
end

function jobs.cells()
  local screen = filled():screen()
  timed(function()
    for row = 1, screen.rows do
      for col = 1, screen.cols do
        assert(screen:cell(row, col).text)
      end
    end
  end)
end

for _, format in ipairs { "txt", "ansi", "html", "svg", "png" } do
  jobs[format] = function()
    local screen, path = filled():screen(), sk.tempdir() .. "/screen." .. format
    timed(function()
      screen:save(path)
    end)
  end
end

jobs[job]()
print((sk.now() - began) / steps)
