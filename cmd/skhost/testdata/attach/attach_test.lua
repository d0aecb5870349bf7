local test, person = require "sk.test", require "person"

local dir
local function at(options)
  options = options or {}
  options.env = { SKHOST_SESSION_DIR = dir .. "/sessions" }
  return person.at(dir, options)
end
local function try(...) return sk.run({ "skhost", ... }, at()) end
local function skhost(...)
  local result = try(...)
  test.equal(result.code, 0, result.stderr)
  return result.stdout
end
local function attach(options, ...)
  local window = sk.spawn({ "skhost", "attach", ... }, at(options))
  window:wait "read-only"
  return window
end
local function take_over(window) window:key "ctrl+t":wait "you have the keyboard" end

test.before_each(function() dir = sk.tempdir() end)
test.after_each(function() skhost("stop", "--all") end)

test.it("is live and read-only for several, until one takes over", function()
  skhost("start", "--", "bash", "--norc")
  skhost("line", [[printf '\033]0;taken\007\033[31mred\033[m\n']])
  local one, two = attach(), attach { cols = 120, rows = 40 }
  local red = one:wait(sk.re "^red")
  test.equal({ red.screen:cell(red.row, 1).fg, red.screen.title }, { 1, "" })
  two:line "echo ignored"
  skhost("line", "sleep 600", "--timeout", "0.05")
  one:wait(sk.re "bash: (busy|unknown)")
  take_over(one)
  one:key "ctrl+c":wait "^C"
  one:wait("$", { at_cursor = true })
  one:line "echo $((6 * 7)) | tee got"
  two:wait(sk.re "^42")
  one:key "ctrl+]"
  test.equal(one:wait_exit().code, 0)
  person.lacks(skhost "screen", "ignored")
  person.has(skhost "export", 't:line "echo $((6 * 7)) | tee got"')
  skhost("line", "exit 3")
  test.equal(two:wait_exit().code, 0)
  person.has(two:screen().text, "[bash: exited 3]")
end)

test.it("keeps a person's password from the agent", function()
  skhost("start", "--", "bash", "-c", [[read -rsp "Password: " p; echo; echo "$p" > got; echo "Welcome, $p"; read]])
  local window = attach()
  local agent = sk.spawn({ "skhost", "wait", "Welcome", "--timeout", "60" }, at())
  take_over(window)
  window:type "open ":settle()
  repeat sk.sleep(0.01) until try("eval", "t:type ''").code == 0 and try("resize", "80", "24").stderr:find "a person has taken over"
  person.lacks(skhost "export", "open")
  window:line "sesame":wait "Welcome, ***********"
  agent:wait_exit()
  person.has(agent:screen().text, "Welcome, ***********")
  local script = skhost "export"
  person.has(script, "t:secret(SKHOST_SECRET)")
  person.lacks(script .. skhost "screen", "sesame")
  test.equal(person.read(dir .. "/got"), "open sesame\n")
  skhost("key", "enter")
end)

test.it("fits a window of any size", function()
  skhost("start", "--", "bash", "-c", "seq -f 'row %g' 22; printf 'far%74s\\n' right; read -p 'end> '")
  local window = attach { cols = 50, rows = 10 }
  window:wait("end>", { at_cursor = true })
  window:key("page_up", "page_up"):wait "row 1\n"
  window:key("page_down", "page_down", "right", "right", "right", "right"):wait "right"
  window:resize(100, 30):wait(sk.re [[^row 1\n(.*\n){21}far +right\nend>]])
end)

test.it("shows all of vim in a window of its own size, and speaks its modes", function()
  person.write(dir .. "/f", "one\ntwo\nthree four\n")
  skhost("start", "--", "vim", "-u", "DEFAULTS", "-i", "NONE", "-n", "-c", "set mouse=a ttymouse=sgr", "f")
  local window = attach()
  window:wait(sk.re [[^one\n(.*\n)+"f" 3L]])
  take_over(window)
  window:key "down":wait "2,1"
  window:click "four"
  window:wait "3,7"
  window:type "i":wait "INSERT"
  window:paste "a\n  b\n"
  window:key "escape":wait("INSERT", { gone = true })
  window:line ":wq":wait_exit()
  test.equal(person.read(dir .. "/f"), "one\ntwo\nthree a\n  b\nfour\n")
end)

test.it("is not held up by a viewer that has stalled", function()
  skhost("start", "--cols", "400", "--rows", "150", "--", "bash", "--norc")
  local stalled, live = attach { cols = 400, rows = 151 }, attach()
  stalled:signal "STOP"
  skhost("line", "for i in $(seq 40); do seq -s ' ' $i 12000; sleep 0.02; done; echo $((6 * 7))x", "--timeout", "60")
  live:wait "42x"
  stalled:signal "CONT":wait "42x"
  stalled:signal "STOP"
  skhost "stop"
  live:wait "[bash: closed]"
end)

test.it("joins a script's terminal", function()
  local script = sk.spawn({ "skhost", "-e", [[local t = sk.spawn { "cat" }:share "job"
    t:line "from the script" print "shared" t:wait("from a person", 60) t:close() print "closed" io.read()]] }, at())
  script:wait "shared"
  test.ok(skhost "list":find "^job +%w+ +script +cat\n$")
  skhost("stop", "--all")
  person.has(skhost("line", "from a command"), "from a command")
  test.equal(try("eval", "1").code, 1)
  local window = attach(nil, "-s", "job")
  window:wait "from the script"
  take_over(window)
  window:line "from a person"
  script:wait "closed"
  test.equal(skhost "list", "")
end)

local function signal(name, file) return function() sk.run("kill -" .. name .. " " .. person.read(dir .. "/" .. file)) end end

for name, way in pairs {
  ["Ctrl-]"] = { 0, function(window) window:key "ctrl+]" end },
  ["the program's end"] = { 0, function() skhost("key", "enter") end },
  ["skhost stop"] = { 0, function() skhost "stop" end },
  ["the death of the session"] = { 3, signal("KILL", "session") },
  ["SIGTERM"] = { 143, signal("TERM", "viewer") },
  ["SIGHUP"] = { 129, signal("HUP", "viewer") },
} do
  test.it("restores the terminal after " .. name, function()
    skhost("start", "--", "sh", "-c", [[echo $PPID > session; printf '\033[?1049h\033[?1000h\033[?25l\033[>1uinside'; read x]])
    local window = sk.spawn([[stty -g > before; echo earlier; sh -c 'echo $$ > viewer; exec skhost attach'
      echo "status $?"; stty -g > after]], at())
    window:wait "inside"
    take_over(window)
    way[2](window)
    window:wait_exit()
    local s = window:screen()
    person.has(s.text, "status " .. way[1])
    test.equal({ s.alt, s.modes, s.cursor.visible }, { false, sk.emulator():screen().modes, true })
    test.equal(person.read(dir .. "/after"), person.read(dir .. "/before"))
  end)
end

for shell, case in pairs {
  bash = { { "bash", "--norc" }, [[eval "$(skhost completion bash)"]] },
  zsh = { { "zsh", "-f" }, "autoload compinit; compinit -u -D; source <(skhost completion zsh)" },
  fish = { { "fish", "--no-config", "-C", "set fish_autosuggestion_enabled 0" }, "skhost completion fish | source" },
} do
  test.it("completes in " .. shell, function()
    skhost("start", "-s", "deploy", "cat")
    person.write(dir .. "/my_script.lua", "")
    local t = sk.spawn(case[1], at())
    t:line(case[2] .. "; echo LOADED | tr A-Z a-z"):wait "loaded"
    for typed, completed in pairs {
      ["skhost atta"] = "skhost attach", ["skhost line -s de"] = "-s deploy", ["skhost wait x --go"] = "--gone",
      ["skhost my_"] = "skhost my_script.lua", ["skhost test --upd"] = "--update",
    } do
      t:type(typed):key "tab":wait(completed, { at_cursor = true })
      t:key "ctrl+u"
    end
  end)
end
