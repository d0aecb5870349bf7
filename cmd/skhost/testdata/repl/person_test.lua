local test, person = require "sk.test", require "person"

local dir, repl
test.before_each(function() dir = sk.tempdir() end)

local function prompt() repl:wait(sk.re "^>>? ", { at_cursor = true }) end

local function start(...)
  repl = sk.spawn({ "skhost", ... }, person.at(dir, { cols = 100, rows = 40 }))
  prompt()
end

-- Enters a line, and returns what is printed before the next prompt.
local function enter(line)
  repl:key "ctrl+l"
  repl:wait(function(s) return s.cursor.row == 1 end)
  repl:line(line)
  local s = repl:wait(function(s) return s.cursor.row > 1 and s.lines[s.cursor.row]:match "^>>?$" end).screen
  return table.concat(s.lines, "\n", 2, s.cursor.row - 1)
end

local function leave()
  repl:key "ctrl+d"
  test.equal(repl:wait_exit().code, 0)
end

local function history() return person.read(dir .. "/.local/state/skhost/history") end

test.it("keeps locals, takes blocks, and outlives errors", function()
  start()
  enter "local n = 20"
  enter "local function twice(x)"
  test.equal(repl:screen().lines[2], ">>")
  enter "return 2 * x end"
  test.equal(enter "twice(n) + 2", "42")
  person.has(enter "sk.spwan()", 'did you mean "spawn"')
  person.has(enter "1 +* 2", "syntax error")
  person.has(enter ".hlep", 'did you mean ".help"')
  person.has(enter ".help t:wait", "at_cursor")
  enter "if n then"
  repl:key "ctrl+c"
  prompt()
  test.equal(enter "n", "20")
  test.equal(enter "io.write 'no newline'; n = 1", "no newline")
  leave()
end)

test.it("completes names, methods and commands", function()
  start("repl", "--", "cat")
  enter "local greeting = 'hi'"
  for typed, completed in pairs {
    ["print(gree"] = "print(greeting", ["sk.json.en"] = "sk.json.encode", ["t:wait_e"] = "t:wait_exit",
    ["'世'..greeting:upp"] = "'世'..greeting:upper", [".att"] = ".attach", [".help sk.spa"] = ".help sk.spawn",
  } do
    repl:type(typed):key "tab"
    repl:wait("> " .. completed, { at_cursor = true })
    repl:key "ctrl+u"
  end
end)

test.it("shows the screen in colour, with the cursor, after input", function()
  start("repl", "--", "bash", "--norc")
  local shown = enter [[t:line "printf '\\e[31m%s\\e[m\\n' RED"]]
  person.has(shown, "┌─ 80x24")
  local s = repl:screen()
  local red = s:find(sk.re "│RED")
  test.equal(s:cell(red.row, 2).fg, 1)
  test.equal(s:cell(red.row + 1, 4).inverse, true)
  test.equal(enter ".screen", shown)
  test.equal(enter "1", "1")
end)

test.it("fits the box to the window", function()
  repl = sk.spawn({ "skhost", "repl", "--", "cat" }, person.at(dir))
  repl:wait "┌─ 78x20"
  person.has(enter "u = sk.spawn 'seq -s x 40; cat'", "2 more columns")
end)

test.it("stops a wait or a loop on Ctrl-C, and keeps the program", function()
  start("repl", "--", "cat")
  for _, line in ipairs { "print 'go' t:wait('never', math.huge)", "print 'go' while true do end" } do
    repl:line(line):wait("go\n", { at_cursor = true })
    repl:key "ctrl+c":wait "Stopped"
    test.equal(enter "t:alive()", "true")
  end
  person.has(enter "t:line 'still here'", "│still here")
end)

test.it("lets no text of a program's act on the terminal", function()
  start()
  enter [[t = sk.spawn { "printf", "\\033]0;taken\\007\\033[?1049hX" }; t:wait_exit()]]
  enter "raw = t:read { raw = true }"
  person.has(enter "raw, { [raw] = raw }, setmetatable({}, { __tostring = function() return raw end })", [[\e]0;taken]])
  enter "error(raw)"
  test.equal({ repl:screen().title, repl:screen().alt }, { "", false })
end)

test.it("saves a script that replays, with what was done by hand", function()
  start("repl", "--", "bash", "--norc")
  enter [[t:line "echo 'one \\ 世' > got"]]
  enter "t:nonsense()"
  enter [[t:line "echo two >> got":wait("never", 0.1)]]
  enter "t:screen().cols"
  local busy = enter [[t:line "sleep 100"]]
  test.ok(sk.find(busy, sk.re "sleep (is running, and is not reading|has shown no prompt)"), busy)
  enter [[t:key "ctrl+c"]]
  repl:line ".attach":wait(sk.re [[^\$ sleep 100]])
  person.type(repl, "echo three >> got; echo $((6 * 7))\n")
  repl:wait(sk.re [[^42\n\$ ]])
  repl:key "ctrl+]"
  prompt()
  enter [[t:line "echo four >> got"]]
  person.write(dir .. "/out.lua", "mine")
  person.has(enter ".save out.lua", "out.lua exists")
  person.has(enter ".save! out.lua", "Wrote out.lua")
  leave()
  local script, want = person.read(dir .. "/out.lua"), "one \\ 世\ntwo\nthree\nfour\n"
  print(script)
  person.has(script, 't = sk.spawn { "bash", "--norc" }')
  person.lacks(script, "nonsense")
  test.equal(person.read(dir .. "/got"), want)
  assert(os.remove(dir .. "/got"))
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), want)
end)

test.it("keeps a private history between sessions", function()
  start()
  enter "for i = 6, 6 do"
  enter "  print(i * 7) end"
  leave()
  test.equal(history(), "for i = 6, 6 do print(i * 7) end\n")
  test.equal(sk.run("ls -l .local/state/skhost/history", { cwd = dir }).stdout:sub(1, 10), "-rw-------")
  start()
  repl:key("up", "enter"):wait(sk.re "^42$")
end)

test.it("fails if the history cannot be written", function()
  person.write(dir .. "/file", "")
  for _, last in ipairs { ".exit", "os.exit(0)" } do
    repl = sk.spawn({ "skhost" }, person.at(dir, { env = { SKHOST_HISTORY = dir .. "/file/history" } }))
    prompt()
    repl:line(last):wait "the history was not saved"
    test.equal(repl:wait_exit().code, 1)
  end
end)

test.it("keeps the history that release 0.1.0 wrote", function()
  local old = 'x = "café 世界"\ns = [[a\n  b]]\nfor i = 1, 2 do print(i) end\n'
  sk.run("mkdir -p .local/state/skhost", { cwd = dir })
  assert(io.open(dir .. "/.local/state/skhost/history", "w")):write(old):close()
  start()
  repl:key("up", "enter"):wait "1\n2\n"
  enter "y = 1"
  leave()
  test.equal(history(), old .. "y = 1\n")
end)

test.it("keeps a secret out of history and scripts", function()
  start()
  enter [[local early = "open\x20sesame"]]
  leave()
  start("repl", "--", "bash", "-c", 'read -rsp "Password: " p; echo "$p" | tee got; read')
  enter [[local word = 'open sesame']]
  enter [[t:secrt "mistyped"]]
  enter "kept = 1"
  enter ".save early.lua"
  person.lacks(enter "t:secret(word)", "sesame")
  test.equal(enter "word", '"***********"')
  enter ".save out.lua"
  repl:type "local":key "up":settle()
  person.lacks(repl:screen().text, "sesame")
  repl:signal "TERM":wait_exit()
  test.equal(history(), "kept = 1\n.save early.lua\nt:secret(word)\nword\n.save out.lua\n")
  person.lacks(person.read(dir .. "/early.lua") .. person.read(dir .. "/out.lua"), "sesame")
  person.replay(dir, { SKHOST_SECRET = "another" })
  test.equal(person.read(dir .. "/got"), "another\n")
end)

local function killed(signal, line, sign)
  return function()
    if line then repl:line(line):wait(sk.re(sign)) end
    sk.run("kill -" .. signal .. " " .. person.read(dir .. "/pid"))
  end
end

for name, way in pairs {
  ["Ctrl-D"] = { 0, function() repl:key "ctrl+d" end },
  [".exit"] = { 0, function() repl:line ".exit" end },
  ["os.exit"] = { 7, function() repl:line "os.execute 'stty -echo'; os.exit(7)" end },
  ["SIGTERM at the prompt"] = { 143, killed "TERM" },
  ["SIGHUP in a wait"] = { 129, killed("HUP", "print 'go' sk.sleep(100)", "^go") },
  ["SIGTERM while attached"] = { 143, killed("TERM", ".attach", "^inside") },
} do
  test.it("restores the terminal after " .. name, function()
    repl = sk.spawn([[stty -g > before; sh -c 'echo $$ > pid; exec skhost repl -- sh -c "printf \"\033[?1049h\033[?1000hinside\"; cat"'
      echo "status $?"; stty -g > after]], person.at(dir))
    prompt()
    way[2]()
    repl:wait_exit()
    local s = repl:screen()
    person.has(s.text, "status " .. way[1])
    test.equal({ s.alt, s.modes.mouse or false }, { false, false })
    test.equal(person.read(dir .. "/after"), person.read(dir .. "/before"))
  end)
end
