local test = require "sk.test"

-- Returns a function that waits until it has been called n times. Tasks that do not switch never get past it.
local function meeting(n)
  local arrived = 0
  return function()
    arrived = arrived + 1
    while arrived < n do sk.sleep(0.001) end
  end
end

local function shell(script) return sk.spawn { "sh", "-c", script } end

test.describe("sk.task", function()
  test.it("runs when the caller waits, in the order of starting", function()
    local log = {}
    local first = sk.task(function(a, b, c) log[#log + 1] = "first"; return a, b, c end, 1, nil, 3)
    sk.task(function() log[#log + 1] = "second" end)
    log[#log + 1] = "caller"
    test.equal(first.done, false)
    test.equal(table.pack(first:wait()), { 1, nil, 3, n = 3 })
    test.equal(log, { "caller", "first", "second" })
    test.equal({ first.done, (first:wait()) }, { true, 1 })
  end)

  test.it("raises the task's own error value, with its line", function()
    local value = {}
    test.ok(select(2, pcall(function() sk.task(error, value):wait() end)) == value)
    local task = sk.task(function() shell("echo hello"):expect "bye" end)
    local err = test.fails(function() task:wait() end, "hello")
    test.equal({ err.kind, err.line }, { "exited", debug.getinfo(1).currentline - 2 })
  end)

  -- Each call can end only once the other task has made a file.
  for name, call in pairs {
    expect = function(script) shell(script):expect "done" end,
    wait = function(script) shell(script):wait(function(s) return s:find "done" end) end,
    wait_exit = function(script) shell(script):wait_exit() end,
    ["sk.expect"] = function(script) sk.expect { { shell(script), "done" } } end,
    frames = function(script) for _ in shell(script):frames() do end end,
    secret = function(script) shell(script .. "; stty -echo; printf Password:; read x"):secret "hunter2" end,
    ["sk.run"] = function(script) sk.run(script) end,
    ["os.execute"] = function(script) os.execute("(" .. script .. ") >/dev/null") end,
    ["a read from io.popen"] = function(script) io.popen(script):read "a" end,
    ["closing io.popen"] = function(script) io.popen("(" .. script .. ") >/dev/null"):close() end,
    ["sk.shell"] = function(script) require("sk.shell").start():run(script) end,
    ["a coroutine"] = function(script) coroutine.wrap(function() sk.run(script) end)() end,
  } do
    test.it("lets others run during " .. name, { timeout = 20 }, function()
      local dir = sk.tempdir()
      local other = sk.task(function()
        while not io.open(dir .. "/waiting") do sk.sleep(0.002) end
        io.open(dir .. "/go", "w"):close()
      end)
      call(("touch %s/waiting; until [ -e %s/go ]; do sleep 0.01; done; echo done"):format(sk.quote(dir), sk.quote(dir)))
      test.ok(other.done)
    end)
  end

  test.it("cancels past pcall, runs deferred functions and closes the terminals", function()
    local log, t, inner = {}, nil, nil
    local task = sk.task(function()
      sk.task(function() inner = sk.spawn "cat" end):wait()
      t = sk.spawn "cat"
      sk.defer(function() t:line("bye"):expect "bye"; log[#log + 1] = "deferred" end)
      pcall(sk.sleep, 600)
      log[#log + 1] = "went on"
    end)
    repeat sk.sleep(0.001) until t
    task:cancel()
    test.equal({ log, t:alive(), inner:alive(), task.done }, { { "deferred" }, false, false, true })
    test.equal(test.fails(function() task:wait() end, "was cancelled").kind, "stopped")
  end)

  test.it("never starts a task that was cancelled first", function()
    sk.task(error, "it ran"):cancel()
  end)

  test.it("may cancel itself", function()
    local task
    task = sk.task(function() task:cancel(); error "went on" end)
    test.fails(function() task:wait() end, "was cancelled")
  end)

  test.it("leaves open a terminal that it returns", function()
    sk.task(sk.spawn, "cat"):wait():line("hello"):expect "hello"
  end)

  test.it("goes on after a wait for it timed out", function()
    local go
    local task = sk.task(function() repeat sk.sleep(0.001) until go; return "result" end)
    test.equal(test.fails(function() task:wait(0.01) end, "waiting for task").kind, "timeout")
    go = true
    test.equal(task:wait(), "result")
  end)

  test.it("refuses a wait that could never end", function()
    local a, b
    a = sk.task(function() return b:wait() end)
    b = sk.task(function() return a:wait() end)
    test.fails(function() a:wait() end, "would never return")
  end)

  test.it("fails with the error of its own task that nobody waited for", function()
    local task = sk.task(function() sk.task(function() sk.sleep(0.001); error "forgotten" end) end)
    test.fails(function() task:wait() end, "nothing waited for it")
  end)

  test.it("keeps coroutines apart", function()
    local results = sk.map({ "a", "b" }, function(name)
      test.equal({ coroutine.running(), coroutine.isyieldable() }, { nil, false })
      local all = ""
      for piece in coroutine.wrap(function() for i = 1, 3 do sk.sleep(0); coroutine.yield(name .. i) end end) do all = all .. piece end
      return all
    end)
    test.equal(results, { { ok = true, value = "a1a2a3" }, { ok = true, value = "b1b2b3" } })
  end)

  test.it("loads a module once, though it waits while another task asks for it", function()
    local loads = 0
    package.preload.slow = function() loads = loads + 1; sk.sleep(0.01); return "module" end
    test.equal(sk.map({ "slow", "slow" }, require), { { ok = true, value = "module" }, { ok = true, value = "module" } })
    test.equal(loads, 1)
  end)

  test.it("gives each line of a shared pipe to one reader", function()
    local pipe, lines = io.popen "for i in 1 2 3 4; do printf 'line '; sleep 0.01; echo $i; done", {}
    sk.map({ 1, 2 }, function() for line in pipe:lines() do lines[#lines + 1] = line end end)
    test.equal(lines, { "line 1", "line 2", "line 3", "line 4" })
  end)
end)

test.describe("handlers", function()
  test.it("of one task neither hold up nor fail another's", function()
    local both = meeting(2)
    local results = sk.map({ "fails", "works" }, function(role)
      local t = shell "echo question; read answer; echo got $answer"
      t:on("question", function()
        both()
        if role == "fails" then error "in the handler" end
        t:line "yes"
      end)
      return t:expect("got yes").text
    end)
    test.ok(results[1].error:find "in the handler")
    test.equal(results[2], { ok = true, value = "got yes" })
  end)

  test.it("run in the task that waits on their terminal", function()
    local t = shell "read x; echo question; sleep 600"
    t:on("question", function() error "in the handler" end)
    local task = sk.task(function() return select(2, pcall(function() t:line("go"):expect "never" end)) end)
    test.ok(task:wait():find "in the handler")
  end)

  test.it("pass to the caller when their task ends", function()
    local seen
    local t = sk.task(function()
      local t = sk.spawn "cat"
      t:on("ping", function() seen = true end)
      return t:send "ping\n"
    end):wait()
    repeat sk.sleep(0.001) until seen
    t:close()
  end)

  test.it("run while their task waits for another", function()
    local seen
    shell("echo ping; sleep 600"):on("ping", function() seen = true end)
    sk.task(function() repeat sk.sleep(0.001) until seen end):wait()
  end)

  test.it("may start the script's first task", function()
    local t = shell "echo question; read answer; echo got $answer"
    t:on("question", function() sk.task(t.line, t, "yes") end)
    t:expect "got yes"
  end)
end)

test.describe("sk.map", function()
  test.it("returns every outcome in order", function()
    local all = meeting(3)
    test.equal(sk.map({ 3, false, 1 }, function(item, index)
      all()
      if not item then error({ at = index }) end
      sk.sleep(item / 1000)
      return item * 10, "dropped"
    end), { { ok = true, value = 30 }, { ok = false, error = { at = 2 } }, { ok = true, value = 10 } })
    test.equal(sk.map({}, error), {})
  end)

  test.it("keeps to the limit", function()
    for limit, options in pairs { [3] = { limit = 3 }, [32] = {} } do
      local items, running, most = {}, 0, 0
      for i = 1, 100 do items[i] = i end
      sk.map(items, function()
        running = running + 1
        most = math.max(most, running)
        sk.sleep(0)
        running = running - 1
      end, options)
      test.equal(most, limit)
    end
  end)

  test.it("closes an item's terminals after its deferred functions, and no others", function()
    local outer, alive = sk.spawn "cat", nil
    local results = sk.map({ 1 }, function()
      local t = sk.spawn "cat"
      sk.defer(function() alive = t:alive() end)
      outer:line "used"
      return t
    end)
    test.equal({ alive, results[1].value:alive(), outer:alive() }, { true, false, true })
  end)

  test.it("stops an item at its timeout, even in a busy loop", function()
    local results = sk.map({ "wait", "spin", "quick" }, function(how)
      if how == "wait" then shell("echo stuck; sleep 600"):wait(function() end, 600) end
      while how == "spin" do end
      return how
    end, { timeout = 0.3, limit = 1 })
    test.equal({ results[1].error.kind, results[2].error.message }, { "timeout", "item 2 of sk.map timed out after 0.3 s" })
    test.equal(results[2].error.line, debug.getinfo(1).currentline - 4)
    test.ok(results[1].error.screen)
    test.equal(results[3], { ok = true, value = "quick" })
  end)

  test.it("is cancelled with its task", function()
    local started, cleaned = 0, 0
    local task = sk.task(sk.map, { 1, 2, 3 }, function()
      started = started + 1
      sk.defer(function() sk.sleep(0.001); cleaned = cleaned + 1 end)
      sk.sleep(600)
    end, { limit = 2 })
    repeat sk.sleep(0.001) until started == 2
    task:cancel()
    test.equal({ started, cleaned }, { 2, 2 })
  end)

  test.it("refuses what is not a list", function()
    test.fails(function() sk.map({ web = 1 }, print) end, "cannot have the entry web")
    test.fails(function() sk.map({ 1, nil, 3 }, print) end, "gap at item 2")
  end)
end)

test.describe("sk.defer", function()
  test.it("runs last first, after the tasks, and on past a failure", function()
    local log = {}
    local task = sk.task(function()
      sk.defer(function() log[#log + 1] = "first" end)
      sk.defer(function() error "cleanup failed" end)
      sk.defer(function() log[#log + 1] = "last" end)
      sk.task(function() sk.sleep(0.001); log[#log + 1] = "task" end)
    end)
    test.fails(function() task:wait() end, "cleanup failed")
    test.equal(log, { "task", "last", "first" })
  end)

  local cleaned
  test.it("in a test runs before its terminals close", function()
    local t = sk.spawn "cat"
    sk.defer(function() cleaned = t:alive() end)
  end)
  test.it("and before the next test", function() test.equal(cleaned, true) end)
end)
