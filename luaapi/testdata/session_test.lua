local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local function read(path) return assert(io.open(path)):read "*a" end

it("sets a terminal's timeout", function()
  local t = sk.spawn "cat"
  t.timeout = 0.05
  equal(t.timeout, 0.05)
  fails(function() t:expect "never" end, "timed out after 0.05 s")
  fails(function() t.timeout = -1 end, "timeout must be a number of seconds")
  fails(function() t.name = "other" end, "read-only")
end)

test.describe("silence", function()
  it("ends each kind of wait", function()
    local t, o = sk.spawn "echo start; exec sleep 600", { silence = 0.05, timeout = math.huge }
    for _, wait in ipairs {
      function() t:expect("never", o) end,
      function() t:wait("never", o) end,
      function() t:wait_exit(o) end,
      function() sk.expect({ { t, "never" } }, o) end,
    } do
      equal(fails(wait, "timed out after 0.05 s without output").kind, "timeout")
    end
    equal(t:expect({ "never", sk.TIMEOUT }, o).index, 2)
  end)

  it("is put off by output, and the timeout is not", function()
    local ticks = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do printf .; sleep 0.1; done; echo done; exec sleep 600"
    local other = sk.spawn(ticks)
    sk.expect({ { sk.spawn "cat", "never" }, { other, "done" } }, { silence = 1 })
    local endless = sk.spawn "while printf .; do sleep 0.01; done"
    fails(function() endless:expect("never", { silence = 5, timeout = 0.1 }) end, "after 0.1 s waiting")
  end)
end)

it("keeps a transcript", function()
  local path = sk.tempdir() .. "/transcript"
  assert(io.open(path, "w")):write("earlier\n"):close()
  local t = sk.spawn([[stty -echo; printf 'Password: '; read p; printf '\033[1mgot\033[m\t%s and later-token\n' "$p"; read k; printf end]],
    { transcript = path, name = "box" })
  t:expect "Password: "
  t:secret("hunter2"):expect "token\n"
  t:key("tab", "enter"):wait_exit()
  sk.secret "later-token"
  t:close()
  local text, stamps = read(path):gsub("%d+%-%d%d%-%d%dT[%d:.]+Z box ", "")
  equal(text, "earlier\n< Password: \n> ********\n< got\t******* and ***********\n> ********\n< end\n# exited with code 0\n")
  equal(stamps, 6)
  ok(sk.run({ "ls", "-l", path }).stdout:find "^%-rw%-%-%-%-%-%-%-")
  equal(fails(function() sk.spawn("cat", { transcript = path .. "/x" }) end, "cannot write the transcript").kind, "io")
end)

it("searches a string", function()
  local m = sk.find("up 3 days, 4 hours", { "weeks", sk.re [[(\d+) (?P<unit>\w+)]] })
  equal({ m.index, m[1], m.unit, m.before }, { 2, "3", "days", "up " })
  equal(sk.find("a# b#", "#", { at_end = true }).before, "a# b")
  equal(sk.find("a# b", "#", { at_end = true }), nil)
end)

it("ends a claim however its function ends", function()
  local t = sk.spawn "cat"
  equal({ t:claim(function(x) return t:claim(error), x end, 7) }, { true, false, 7 })
  local task = sk.task(t.claim, t, sk.sleep, 600)
  sk.sleep(0)
  equal(t:claim(error), false)
  task:cancel()
  fails(function() t:claim(error, "mine") end, "mine")
  equal(t:claim(function() end), true)
end)
