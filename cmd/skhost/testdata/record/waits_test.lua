local test, person = require "sk.test", require "person"

-- A program that takes its input through a relay which also waits for the network, and so is out of sight as behind ssh.
local function relayed(command)
  test.need "python3"
  return { "python3", "-c", [[
import pty, socket, sys, threading
threading.Thread(target=socket.socket(type=socket.SOCK_DGRAM).recv, args=[1], daemon=True).start()
pty.spawn(["sh", "-c", "stty rows 24 cols 80; export PS1='$ '; " + sys.argv[1] ])]], command }
end

test.it("waits out a slow command that drops type-ahead", function()
  local dir = sk.tempdir()
  person.write(dir .. "/slow", "read; echo working; sleep 1.4; read -t 0 && exit 1; read; exit 0")
  local t = person.record(dir, { "bash", "slow" })
  t:key "enter":wait "working"
  sk.sleep(1.8) -- the program shows nothing when it is done
  t:key "enter"
  person.has(person.script(t, dir), "t:settle()")
  person.replay(dir)
end)

test.it("waits for the prompt after a slow command behind a relay", function()
  local dir = sk.tempdir()
  local t = person.record(dir, relayed "exec bash --norc")
  t:wait "$ "
  person.type(t, "sleep 1.4; read -t 0; early=$?\n")
  t:wait(sk.re [[\?\n\$ ]])
  t:line "echo $early > got; exit"
  person.has(person.script(t, dir), 't:wait("$", { at_cursor = true })')
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), "1\n")
end)

test.it("keeps a key that is a command apart from the text for the next reader", function()
  local dir = sk.tempdir()
  local pager = "stty raw -echo; printf More; dd bs=99 count=1 >/dev/null 2>&1; stty sane; echo; "
  local t = person.record(dir, { "bash", "-c", pager .. 'read -p "> " name; echo "$name" > got' })
  t:wait "More"
  t:type "q":wait "> "
  person.type(t, "Ada\n")
  person.has(person.script(t, dir), 't:type "q"\n')
  assert(os.remove(dir .. "/got"))
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), "Ada\n")
end)

test.it("lets a program end before the Enter of an impatient person", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "bash", "-c", "read; [ -e go ] || sleep 1.5; echo Finished" })
  t:line "start"
  sk.sleep(0.8)
  t:send "\r":settle { quiet = 0.3 }
  person.write(dir .. "/go", "")
  person.has(person.script(t, dir), "pcall(")
  person.replay(dir)
end)

for name, command in pairs {
  ["announces itself"] = "echo Listening for requests; while :; do sleep 0.1; done",
  ["prints numbers without end"] = "while :; do echo $((++n)); sleep 0.02; done",
} do
  test.it("interrupts a command that " .. name .. " only once it has started", function()
    local dir = sk.tempdir()
    person.write(dir .. "/serve", "sleep 0.6; trap 'echo > stopped; exit' INT; " .. command)
    local t = person.record(dir, { "bash", "--norc" })
    t:wait "$ "
    person.type(t, "bash serve\n")
    t:wait { "Listening", "30" }
    t:key "ctrl+c":wait("$", { at_cursor = true })
    t:line "exit 0"
    person.script(t, dir)
    assert(os.remove(dir .. "/stopped"))
    person.replay(dir)
    test.ok(person.read(dir .. "/stopped"))
  end)
end

test.describe("a password", function()
  local password = [[Tr0ub"ador\世]]
  local function program(prompt)
    return ("read -rsp '%s' p; echo; echo \"Welcome back $p\"; printf %%s \"$p\" > got; read"):format(prompt)
  end

  for name, case in pairs {
    ["in canonical mode"] = { prompt = "Say it " },
    ["behind a relay"] = { prompt = "Password: ", relay = true },
    ["behind a relay, at an unusual prompt"] = { prompt = "Vault key: ", relay = true },
  } do
    test.it("stays out of the script " .. name, function()
      local dir = sk.tempdir()
      person.write(dir .. "/login", program(case.prompt))
      local t = person.record(dir, case.relay and relayed "bash login" or { "bash", "login" })
      t:wait(case.prompt)
      person.type(t, "oops")
      t:key "ctrl+u"
      person.type(t, password .. "x")
      t:key("backspace", "enter", { delay = 0.02 }):wait "Welcome back"
      t:key "enter"
      local script = person.script(t, dir)
      for _, piece in ipairs { "oops", "Tr0", "ador", "世" } do person.lacks(script, piece) end
      person.has(script, "t:secret(SKHOST_SECRET")
      person.has(t:screen().text, "set SKHOST_SECRET")

      local unset = sk.run({ "skhost", "out.lua" }, person.at(dir))
      test.equal(unset.code, 1)
      person.has(unset.stderr, "set SKHOST_SECRET to")
      person.replay(dir, { SKHOST_SECRET = "another" })
      test.equal(person.read(dir .. "/got"), "another")
    end)
  end

  test.it("stays out of earlier lines, and out of a recording that stops half-way", function()
    local dir = sk.tempdir()
    local t = person.record(dir, { "bash", "--norc" })
    t:wait "$ "
    t:line "echo opensesame | cat; read -sp Key; read -sp Again":wait(sk.re "^Key")
    t:line "opensesame":wait "KeyAgain"
    t:type "halfway":settle { quiet = 0.2 } -- "KeyAgain" looks like no prompt
    t:signal "TERM":wait_exit()
    local script = person.read(dir .. "/out.lua")
    person.has(script, 't:line("echo " .. SKHOST_SECRET')
    person.lacks(script, "sesame")
    person.lacks(script, "half")
  end)

  test.it("stays out when it is begun before the prompt", function()
    local dir = sk.tempdir()
    local t = person.record(dir, { "bash", "-c", "read; read -rsp 'Password: ' p" })
    t:send "\ropen":wait "Password:"
    person.type(t, "sesame\n")
    local script = person.script(t, dir)
    person.lacks(script, "open")
    person.lacks(script, "sesame")
  end)

  test.it("stays whole when the window is resized half-way", function()
    local dir = sk.tempdir()
    person.write(dir .. "/login", program "Password: ")
    local t = person.record(dir, { "bash", "login" })
    t:wait "Password:"
    person.type(t, "open")
    t:resize(70, 20):settle { quiet = 0.2 }
    person.type(t, "sesame\n")
    t:wait "Welcome back"
    t:key "enter"
    local script = person.script(t, dir)
    person.has(script, "t:resize(70, 20)")
    person.lacks(script, "SKHOST_SECRET_2")
    person.replay(dir, { SKHOST_SECRET = "another" })
    test.equal(person.read(dir .. "/got"), "another")
  end)

  test.it("stays out when a field of a form masks it", function()
    local dir = sk.tempdir()
    person.write(dir .. "/form", [[stty -echo -icanon; printf 'Log in [ '
      while IFS= read -rn1 c && [ "$c" != $'\t' ]; do p+=$c; printf '*'; done; printf %s "$p" > got]])
    local t = person.record(dir, { "bash", "form" })
    t:wait "Log in"
    person.type(t, "sesame")
    t:wait "******"
    t:key "tab"
    person.lacks(person.script(t, dir), "sesame")
    person.replay(dir, { SKHOST_SECRET = "another" })
    test.equal(person.read(dir .. "/got"), "another")
  end)

  test.it("is not asked for by the person's own words", function()
    local dir = sk.tempdir()
    local t = person.record(dir, { "bash", "--norc" })
    t:wait "$ "
    person.type(t, "echo password: none; exit\n")
    person.has(person.script(t, dir), 't:line "echo password: none; exit"')
  end)
end)

test.it("does not wait for the echo that comes back into view after a full-screen program", function()
  local dir = sk.tempdir()
  person.write(dir .. "/fullscreen", [[printf '\033[?1049hViewing'; read -rn1; printf '\033[?1049l']])
  local t = person.record(dir, { "bash", "--norc" })
  t:wait "$ "
  person.type(t, "bash fullscreen\n")
  t:wait "Viewing"
  t:type "q":wait "bash fullscreen"
  t:settle()
  t:line "exit"
  local script = person.script(t, dir)
  test.ok(not script:find "wait[^\n]*fullscreen", script)
  person.replay(dir)
end)
