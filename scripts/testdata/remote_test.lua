-- The Go test runs this for each link and each shell. It sets SHELL to the command that starts the shell, HOME to a
-- folder that both ends see, and either ADDRESS or COMMAND to what leads to another shell's prompt. DROP cuts the link.
local test = require "sk.test"
local shell = require "sk.shell"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local name, home, address, argv = rawget(_G, "SHELL"), rawget(_G, "HOME"), rawget(_G, "ADDRESS"), rawget(_G, "COMMAND")

local function either(posix, in_fish) return name:find "^fish" and in_fish or posix end

local t, outer, sh

local function gives(command, output, code) equal({ sh:run(command) }, { output, code or 0 }, command:sub(1, 60)) end

local function write(path, text) assert(io.open(home .. "/" .. path, "wb")):write(text):close() end

test.before_all(function()
  t = address and sk.connect(address) or sk.spawn(argv)
  outer = shell.attach(t)
  outer:run("export LANG=C.UTF-8 HOME=" .. sk.quote(home) .. "; cd; mkdir -p .local/share/fish/generated_completions")
  t:line("env -u MANPAGER PSQL_PAGER=less PAGER=more " .. name)
  sh = shell.attach(t)
end)

it("returns every byte, and the status", function()
  local bytes = {}
  for i = 0, 255 do bytes[#bytes + 1] = string.char(i) end
  local all = table.concat(bytes) .. "\r\n\r\r\n\r\0\255\255\n~.\t世界"
  write("bytes", all)
  gives("cat bytes; sh -c 'exit 7'", all, 7)
  gives(either("echo $?", "echo $status"), "7\n")
  gives("", "")
end)

it("takes any text", function()
  for _, text in ipairs { "a\tb", "!! !$ ^a^b", '"$x" `y` %s', "世界 😀 é", "\3\4\17\19\21\26\27\28\127\r\n~.", ("long \\ 世界\n"):rep(200) } do
    gives("printf %s '" .. text .. "'", text)
  end
end)

it("returns 10 MB", { skip = not name:find "^bash" and "the link matters, and not the shell" }, function()
  local text = ("a line\twith é and a CR\r\n" .. ("x"):rep(74) .. "\n"):rep(100000) .. "end"
  write("large", text)
  ok(sh:run("cat large", 50) == text)
end)

it("keeps state, and has no pager", function()
  gives(either("x=1", "set x 1"), "")
  gives("echo $x $PAGER $PSQL_PAGER $MANPAGER", "1 cat cat cat\n")
end)

it("goes on after a timeout, which has the output so far", function()
  local err = fails(function() sh:run("echo so far; sleep 600", { silence = 0.5 }) end, "0.5 s without output")
  equal({ err.kind, err.output }, { "timeout", "so far\n" })
  gives("echo back", "back\n")
end)

it("never lets the answer to a line editor's query reach a command", function()
  for _ = 1, 20 do gives("sleep 0.03", "") end
end)

it("is one session for one shell", function() ok(shell.attach(t) == sh) end)

it("keeps a secret out of the screen in any spelling", function()
  local secret = sk.secret "it's \\ a sécret!"
  gives("true # " .. secret, "")
  ok(not sk.redact(t:screen().text):find "cret", t:screen().text)
end)

it("gives the prompt back as it was", function()
  ok(sh:detach() == t)
  fails(function() sh:run "true" end, "detached")
  t:line 'echo "<$PAGER $PSQL_PAGER $MANPAGER$__sk_id>"'
  t:expect "<more less >"
  if not name:find "^dash" then -- which has no line editor
    t:settle()
    t:send('cho edited-"line"\1e\r'):expect "edited-line"
  end
  sh = shell.attach(t)
  gives("echo again", "again\n")
end)

it("runs nothing in another shell than its own", function()
  if not name:find "^fish" then fails(function() outer:run "touch wrong" end, "is not this session's") end
  equal(select(2, sh:run "exit 3"), 3)
  equal(fails(function() sh:run "touch wrong" end).kind, "exited")
  equal({ outer:run "test -e wrong" }, { "", 1 })
end)

it("says that the link dropped, with the output so far", function()
  t:on("so far\n", function() rawget(_G, "DROP")() end, { once = true })
  local err = fails(function() outer:run "echo so far; sleep 600" end, "was lost")
  equal(err.kind, "exited")
  ok(err.output:find "^so far\n", err.output)
end)
