-- The Go test sets SHELL, and runs this once for each shell.
local test = require "sk.test"
local shell = require "sk.shell"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local name = rawget(_G, "SHELL") or "bash"
local fish = name == "fish"
local function either(posix, in_fish) return fish and in_fish or posix end

local sh, home

local function start(options)
  options = options or {}
  options.shell, options.cwd = name, home
  options.env = { HOME = home, ZDOTDIR = false, XDG_CONFIG_HOME = false, XDG_DATA_HOME = false, ENV = options.rc and home .. "/.shrc" }
  return shell.start(options)
end

local function gives(command, output, code) equal({ sh:run(command) }, { output, code or 0 }, command:sub(1, 60)) end

local function write(path, text)
  local file = assert(io.open(home .. "/" .. path, "wb"))
  file:write(text)
  file:close()
end

test.before_all(function()
  home = sk.tempdir()
  -- Without this folder fish starts a long job to fill it.
  sk.run { "mkdir", "-p", home .. "/.config/fish", home .. "/.local/share/fish/generated_completions" }
end)
test.before_each(function() sh = start() end)

test.describe("output", function()
  it("is exact at its ends", function()
    gives("echo hi", "hi\n")
    gives("printf hi", "hi")
    gives("printf '\\n\\n a \\n\\n'", "\n\n a \n\n")
    gives("true", "")
    gives("", "")
    gives("# a comment", "")
    gives("echo a; echo b >&2", "a\nb\n")
  end)

  it("keeps every CR", function()
    gives([[printf 'a\r\nb\rc\n\r\r\n\r']], "a\r\nb\rc\n\r\r\n\r")
  end)

  it("keeps every byte", function()
    local bytes = {}
    for i = 0, 255 do bytes[#bytes + 1] = string.char(i) end
    local all = table.concat(bytes) .. "\27[31mred\27]unfinished"
    write("bytes", all)
    gives("cat bytes", all)
    gives("echo next", "next\n")
  end)

  it("may look like a prompt", function() gives([[printf '$ \n> \n%% \n$ ']], "$ \n> \n% \n$ ") end)

  it("may hold the markers of earlier commands and of other shells", function()
    local log = home .. "/log"
    local other = start { log = log }
    for _ = 1, 3 do other:run "false" end
    other:close()
    local foreign = assert(io.open(log, "rb")):read "*a"
    ok(foreign:find("\27]6973;", 1, true))
    local own = sh.mark .. "0;=0;\n\a" .. sh.mark .. "1;=0;\n\a" .. sh.mark .. "22;\n\a"
    local markers = table.concat({ foreign:match "(\27%]6973;[%d.]+;2;\r\n\a).-(\27%]6973;[%d.]+;2;=1;.-\a)" }) .. own
    write("markers", markers)
    sh:run "true"
    gives("cat markers", markers)
    ok(sh:run(either("set; command -V __sk_end; echo last", "set; functions __sk_end; echo last")):find "last\n$")
  end)

  it("may be larger than a terminal's usual buffer", function()
    local output, code = sh:run("yes 123456789012345678901234567890123456789 | head -n 450000", { timeout = 50 })
    equal({ #output, code }, { 18000000, 0 })
    ok(output == ("123456789012345678901234567890123456789\n"):rep(450000))
  end)

  it("is an error, and not cut, past the buffer", function()
    sh = start { buffer = 100000 }
    equal(fails(function() sh:run "yes | head -n 200000" end, "dropped").kind, "io")
    gives("echo next", "next\n")
  end)

  it("has no notices of background jobs", function()
    gives("sh -c ': > done' &", "")
    gives("sh -c 'until test -e done; do :; done; rm done'; sleep 0.05; echo after", "after\n")
  end)
end)

test.describe("a command", function()
  it("gives its exit code", function()
    gives("false", "", 1)
    gives("sh -c 'exit 255'", "", 255)
    gives("sh -c 'exit 7'", "", 7)
    gives(either("echo $?", "echo $status"), "7\n")
    equal(select(2, sh:run "no-such-command"), 127)
    gives(either("x=1", "set x 1"), "")
    equal(select(2, sh:run "sh -c 'kill -INT $$'"), 130)
  end)

  it("may have many lines", function()
    local loop = either("for i in 1 2\ndo\n\techo $i # why\ndone", "for i in 1 2\n\techo $i # why\nend")
    gives(loop .. "\n\necho a\\\nb\n", "1\n2\nab\n")
  end)

  it("may have a here-document", { skip = fish and "fish has none" }, function()
    gives("cat <<'E'\n\ta $b !c\n\n'\"\\\nE\necho d", "\ta $b !c\n\n'\"\\\nd\n")
  end)

  it("may hold any text", function()
    for _, text in ipairs { "a\tb", "!! !$ ^a^b", '"$x" `y` %s %d', "世界 😀 é", "\3\4\17\19\21\26\27\28\127\r\n", "\255\228", " # ; & " } do
      gives("printf %s '" .. text .. "'", text)
    end
    gives([[printf %s "it's" '\n' "!"]], [[it's\n!]])
  end)

  it("may be very long", function()
    local text = ("世界 and words\t"):rep(4000):gsub("\t", "\n")
    gives("printf %s '" .. text .. "'", text)
  end)

  it("may be malformed", function()
    for _, command in ipairs { "echo 'open", 'echo "open', "echo $(open", "if true", ")", "echo a | | b" } do
      local output, code = sh:run(command)
      ok(code ~= 0 and output ~= "" and not output:find "__sk", command .. " gave " .. output)
      gives("echo next", "next\n")
    end
  end)

  it("may fail in a way that abandons the line", { skip = fish and "fish has no such expansion" }, function()
    local output, code = sh:run "echo ${unset:?why}; echo after"
    ok(code ~= 0 and output:find "why\n$", output)
  end)

  it("has a terminal, and no pager", function() gives("test -t 0 && test -t 1 && echo $PAGER", "cat\n") end)

  it("is answered by handlers, which do not see its text", function()
    local asked = 0
    sh.terminal:on("Name? ", function()
      asked = asked + 1
      sh.terminal:line "Ada"
    end)
    gives([[sh -c 'printf "Name? "; read name; echo "hi $name"']], "Name? Ada\nhi Ada\n")
    equal(asked, 1)
  end)

  it("may be interrupted by a handler", function()
    sh.terminal:on("serving", function() sh.terminal:key "ctrl+c" end)
    local output, code = sh:run "sh -c 'echo serving; exec sleep 600'"
    ok(output:find "^serving\n" and code == 130, output .. code)
    gives("echo next", "next\n")
  end)

  it("that a handler's error cut short is interrupted by the next", function()
    sh.terminal:on("serving", function() sh:run "true" end, { once = true })
    fails(function() sh:run "sh -c 'echo serving; exec sleep 600'" end, "a handler cannot run")
    gives("echo next", "next\n")
  end)

  it("that was cut short does not keep another shell's handler from running the next", function()
    sh.terminal:on("serving", function() error "cut short" end, { once = true })
    fails(function() sh:run "sh -c 'echo serving; exec sleep 600'" end, "cut short")
    local other, output = shell.start "sh", nil
    other.terminal:on("ready", function() output = sh:run "echo next" end, { once = true })
    other:run "echo r''eady; sleep 0.1"
    equal(output, "next\n")
  end)

  it("may leave the answer to a query unread", function()
    for _ = 1, 100 do -- the answer races the markers and the next command
      sh:run [[printf '\033[c']]
      gives("echo next", "next\n")
    end
  end)
end)

test.describe("state", function()
  it("lasts", function()
    gives("mkdir -p 'a b'; cd 'a b'", "")
    gives(either("x=1; export Y=2; f() { echo f$1; }", "set x 1; set -x Y 2; function f; echo f$argv; end"), "")
    gives("basename \"$PWD\"; echo $x; sh -c 'echo $Y'; f 3", "a b\n1\n2\nf3\n")
  end)

  it("may include a new prompt", function()
    gives(either("PS1='new> '; PS2=; PROMPT_COMMAND='echo hook'", "function fish_prompt; echo 'new> '; end"), "")
    gives("echo a", "a\n")
    fails(function() sh:run("sleep 600", { timeout = 0.1 }) end, "can run the next")
    gives("echo b", "b\n")
  end)

  it("may include other terminal settings", function()
    for _, settings in ipairs { "-echo", "-onlcr", "-opost", "-icrnl", "-icanon", "raw", "raw -echo" } do
      gives("stty " .. settings, "")
      gives([[printf 'a\r\nb\n']], "a\r\nb\n")
      gives("stty sane", "")
    end
  end)

  it("may redirect the shell, or hide its commands", { skip = fish and "fish cannot redirect itself" }, function()
    gives("exec >/dev/null; PATH=; printf() { :; }; alias eval=false", "")
    gives("echo lost; echo kept >&2", "kept\n")
  end)

  it("may include set -eux", { skip = fish and "fish has no such options" }, function()
    gives("set -eux", "")
    ok(sh:run("echo a"):find "^%+[^\n]*echo a\na\n$")
    sh:run "set +x"
    gives("false || echo b", "b\n")
    gives("echo c; false; echo d", "c\n", 1)
    ok(not sh.terminal:alive())
  end)

  it("survives driving a program between commands", function()
    sh.terminal:line("cat > typed"):line("by hand"):key("ctrl+d"):type "left over"
    gives("cat typed", "by hand\n")
  end)
end)

test.describe("start-up files", function()
  local files = { ".bashrc", ".zshrc", ".shrc", ".config/fish/config.fish" }
  test.before_each(function()
    local posix = "echo welcome; FROM_RC=yes; PS1='\n\27[32m$(echo odd)\27[0m > '; HISTFILE=$HOME/history; alias ls=false\n"
    write(files[1], posix .. "set -o vi; PROMPT_COMMAND='echo before'; PS0='after\\n'; shopt -s histappend\n")
    write(files[2], posix .. "setopt zle rc_quotes correct_all inc_append_history; SAVEHIST=9; RPROMPT=right\n"
      .. "preexec() { echo before; }; precmd() { echo after; }\n")
    write(files[3], posix)
    write(files[4], "set -g FROM_RC yes; fish_vi_key_bindings; function fish_right_prompt; echo right; end\n"
      .. "function a --on-event fish_preexec; echo before; end; function b --on-event fish_postexec; echo after; end\n")
  end)
  test.after_each(function()
    for _, file in ipairs(files) do os.remove(home .. "/" .. file) end
  end)

  it("are skipped", function()
    sh = start()
    gives('echo "x$FROM_RC"', "x\n")
  end)

  it("are read with rc, and change no output and no history", function()
    sh = start { rc = true }
    gives("echo x$FROM_RC '\t世界!'", "xyes \t世界!\n")
    gives("printf a; false", "a", 1)
    fails(function() sh:run("sleep 600", { timeout = 0.1 }) end, "can run the next")
    equal(select(2, sh:run "exit 4"), 4)
    sh.terminal:wait_exit()
    equal(sk.run({ "grep", "-rl", "__sk_", home, "--include=*history" }).stdout, "")
  end)
end)

test.describe("the end", function()
  it("may come from exit", function()
    gives("echo bye; exit 3", "bye\n", 3)
    equal(fails(function() sh:run "true" end).kind, "exited")
  end)

  it("may come from a signal", function()
    equal(fails(function() sh:run(either("kill -KILL $$", "kill -KILL $fish_pid")) end, "SIGKILL").kind, "exited")
  end)

  it("of the time leaves the shell usable", function()
    gives(either("x=kept", "set x kept"), "")
    for _, command in ipairs { "sleep 600; echo late", "cat", either("while :; do :; done", "while true; end") } do
      local err = fails(function() sh:run(command, { timeout = 0.1 }) end, "can run the next")
      equal({ err.kind, err.file:match "[^/]*$" }, { "timeout", "shell_test.lua" })
      ok(err.message:find(command, 1, true))
      gives("echo $x", "kept\n")
    end
  end)

  it("of the time closes a shell that ctrl+c cannot bring back", function()
    sh.terminal:on("deaf", function() sh.deaf = true end)
    fails(function() sh:run([[sh -c 'trap "" INT; echo deaf; exec cat >/dev/null']], { timeout = 1 }) end, "it was closed")
    ok(sh.deaf and not sh.terminal:alive())
  end)
end)

it("attaches to no request for a password", function()
  local t = sk.spawn "printf 'Password: '; exec cat"
  t:expect "Password: "
  fails(function() shell.attach(t, 0.1) end, "asking for a password")
  equal(t:history(), { "Password:" })
end)

it("explains mistakes", function()
  fails(function() sh.run "true" end, "with a colon")
  fails(function() sh:run(5) end, "must be a string")
  fails(function() sh:run "a\0b" end, "NUL")
  fails(function() sh:run("true", { timeot = 1 }) end, '"timeout"')
  fails(function() sh:run("true", { timeout = -1 }) end, "number of seconds")
  fails(function() sh:run("sleep 600", 0.1) end, "timed out after 0.1 s")
  fails(function() shell.attach "bash" end, "needs a terminal")
  fails(function() shell.start { "zsh" } end, "shell =")
  fails(function() shell.start { colls = 3 } end, '"cols"')
  equal(fails(function() shell.start "no-such-shell" end).kind, "spawn")
  equal(fails(function() shell.start "false" end, "did not become ready").kind, "exited")
end)
