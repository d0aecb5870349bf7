local test, person = require "sk.test", require "person"

local function run(dir, command)
  local t = sk.spawn(command, person.at(dir, { cols = 120 }))
  return t:wait_exit().code, t:screen().text
end

test.it("names the script after the program, and never over another", function()
  local dir = sk.tempdir()
  person.write(dir .. "/echo.lua", "mine")
  local code, text = run(dir, "skhost record -- echo hello")
  test.equal(code, 0)
  person.has(text, "hello\nWrote echo-2.lua")
  test.equal(person.read(dir .. "/echo.lua"), "mine")
  person.has(person.read(dir .. "/echo-2.lua"), 't:wait "hello"')
end)

test.it("writes only the script to a redirected output", function()
  local dir = sk.tempdir()
  local _, text = run(dir, "skhost record -- echo hello > out.lua")
  person.has(text, "hello")
  person.replay(dir)
end)

test.it("replaces a file only with --force, and only with a script", function()
  local dir, old = sk.tempdir(), ("-- mine\n"):rep(100)
  person.write(dir .. "/out.lua", old)
  local code, text = run(dir, "skhost record -o out.lua -- touch ran")
  test.equal({ code, person.read(dir .. "/ran") }, { 1 })
  person.has(text, "out.lua exists")
  test.equal(run(dir, "skhost record --force -o out.lua -- no-such-program"), 1)
  test.equal(person.read(dir .. "/out.lua"), old)
  test.equal(run(dir, "skhost record --force -o out.lua -- true"), 0)
  person.lacks(person.read(dir .. "/out.lua"), "mine")
end)

test.it("prints the script if its file cannot be written after all", function()
  local dir = sk.tempdir()
  local code, text = run(dir, "skhost record -o out.lua -- touch out.lua")
  test.equal({ code, person.read(dir .. "/out.lua") }, { 1, "" })
  person.has(text, 'sk.spawn({ "touch", "out.lua" }')
end)

test.it("refuses before it starts, and leaves no file", function()
  local dir = sk.tempdir()
  test.equal(run(dir, "skhost record"), 2)
  person.has(select(2, run(dir, "skhost record -o no/folder.lua -- touch ran")), "no such file or directory")
  person.has(select(2, run(dir, "skhost record -- no-such-program")), "no such program")
  person.has(select(2, run(dir, "skhost record -- touch ran < /dev/null")), "needs a person")
  test.equal(sk.run({ "ls", "-A", dir }).stdout, "")
end)

for signal, status in pairs { TERM = 143, HUP = 129, INT = 130 } do
  test.it("writes the script, and restores the terminal, on SIG" .. signal, function()
    local dir = sk.tempdir()
    local t = sk.spawn([[stty -g > before; sh -c 'echo $$ > pid; exec skhost record -o out.lua -- bash --norc'
      echo "status $?"; stty -g > after]], person.at(dir))
    t:wait "$ "
    t:line "echo $((6 * 7)) > got; echo $((6 * 8))":wait "48"
    sk.run("kill -" .. signal .. " " .. person.read(dir .. "/pid"))
    t:wait_exit()
    person.has(t:screen().text, "status " .. status)
    test.equal(person.read(dir .. "/after"), person.read(dir .. "/before"))
    assert(os.remove(dir .. "/got"))
    person.replay(dir)
    test.equal(person.read(dir .. "/got"), "42\n")
  end)
end

test.it("writes the script when the window is closed", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "bash", "--norc" })
  t:wait "$ "
  t:line "echo $((6 * 7))":wait "42"
  t:close()
  person.has(person.read(dir .. "/out.lua"), 't:line "echo $((6 * 7))"')
end)
