local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local function content(path)
  local file = assert(io.open(path))
  local text = file:read "*a"
  file:close()
  return text
end

local function files(dir) return sk.run({ "ls", dir }).stdout end

it("stages lines, and publishes them as one file", function()
  local spool = sk.spool(sk.tempdir() .. "/new spool")
  spool:type("a\nKEY:b"):key("ctrl+c", "Up"):line("c"):add "READ"
  equal(files(spool.dir), "")
  local first = spool:push()
  equal(content(first), "TEXT:a\nKEY:enter\nTEXT:KEY:b\nKEY:ctrl+key_c\nKEY:arrow_up\nTEXT:c\nKEY:enter\nREAD\n")
  local second = spool:send("one", "two")
  equal(content(second), "one\ntwo\n")
  ok(first < second)
  ok(sk.run({ "ls", "-ld", spool.dir }).stdout:find "^drwx%-%-%-%-%-%-")
end)

it("stages nothing of a call that is wrong", function()
  local spool = sk.spool(sk.tempdir())
  equal(fails(function() spool:key("a", "entr") end, 'did you mean "enter"').kind, "usage")
  equal(fails(function() spool:add("a", "b\nc") end, "line break").kind, "usage")
  equal(fails(function() spool:type "\255" end, "invalid UTF-8").kind, "usage")
  equal(fails(function() spool:type(("x"):rep(2 ^ 20)) end, "1 MiB").kind, "usage")
  equal(fails(function() spool:push() end, "nothing staged").kind, "usage")
end)

it("withdraws a file that nobody claims", function()
  local spool = sk.spool(sk.tempdir())
  equal(fails(function() spool:send("x", { wait = true, timeout = 0.01 }) end, "withdrawn").kind, "timeout")
  equal(fails(function() spool:ask("read", nil, 0) end, "withdrawn").kind, "timeout")
  equal(files(spool.dir), "")
end)

it("listens until it is closed", function()
  local t, spool = sk.spawn { "cat" }, sk.spool(sk.tempdir())
  local listener = t:listen(spool.dir)
  spool:line("hello"):push { wait = true }
  t:wait "hello\nhello"
  equal(spool:ask("read").surface, "hello\nhello")
  equal(fails(function() spool:ask("key", "entr") end, "entr").kind, "usage")
  equal(fails(function() spool:ask "waitfor" end, "needs a text").kind, "input")
  listener:close()
  listener:close()
  local path = spool:line("later"):push()
  t:close()
  equal(content(path), "TEXT:later\nKEY:enter\n")
  fails(function() t:listen(spool.dir) end, "cannot listen")

  t = sk.spawn { "cat" }
  t:listen(spool.dir)
  t:wait "later\nlater"
end)

it("refuses to listen on a spool that is missing or open to others", function()
  local t, dir = sk.spawn { "cat" }, sk.tempdir()
  fails(function() t:listen(dir .. "/missing") end, "does not exist")
  sk.run { "chmod", "777", dir }
  fails(function() t:listen(dir) end, "other users can write")
  fails(function() sk.watch(dir, { save = print }) end, "other users can write")
end)

it("runs standing handlers while it waits for a reply", function()
  local t, spool = sk.spawn [[printf 'Sure? '; read answer; echo "got $answer"; cat]], sk.spool(sk.tempdir())
  t:listen(spool.dir)
  t:on("Sure? ", function() t:line "yes" end)
  equal(spool:ask("waitfor", "got yes").reason, "contains")
end)

it("watches for verbs, and writes their results", function()
  local spool, seen = sk.spool(sk.tempdir()), {}
  local watcher = sk.watch(spool.dir, {
    Note = function(payload) seen[#seen + 1] = payload end,
    create = function(path, body) return { path, body } end,
    fail = function() error("no", 0) end,
  })
  local path = spool:send("NOTE:a:b", "@f fail", "@u nite:x", [[@c CREATE+:["p","q\n"]], [[@d CREATE+:["p","q"] ]], [[@n NOTE+:"c\nfail"]])
  equal(watcher:run { timeout = 0 }, "timeout")
  equal(seen, { "a:b", "c\nfail" })
  local results = sk.json.decode(content((path:gsub("txt$", "result.json"))))
  ok(results.f.error:find "spool_test.lua:%d+: no$")
  equal(results.u, { ok = false, error = 'unknown verb "nite"; did you mean "note"?' })
  equal(results.c.ok, false)
  equal(results.d, { ok = true, value = { "p", "q" } })
  equal(results.n, { ok = true })
  equal(watcher:run(0.01), "timeout")
  watcher:close()
  equal(watcher:run(), "closed")
  fails(function() sk.watch(spool.dir, { save = true }) end, "save must be a function")
end)

it("finishes the file in hand when a handler closes the watcher", function()
  local spool, count, watcher = sk.spool(sk.tempdir()), 0, nil
  watcher = sk.watch(spool.dir, {
    stop = function()
      count = fails(function() watcher:run() end, "own handlers") and count + 1
      watcher:close()
    end,
  })
  -- The files come from a standing handler, which runs only because run waits.
  local t, later = sk.spawn "echo now; cat", nil
  t:on("now", function()
    spool:send("stop", "stop")
    later = spool:send "stop"
  end)
  equal(watcher:run(30), "closed")
  equal({ count, content(later) }, { 2, "stop\n" })
end)
