-- The Go test starts sshd with the throwaway account "tester", which may use sudo. It sets CONFIG, DIR, PORT and PASSWORD.
local test = require "sk.test"
local shell = require "sk.shell"
local ssh = require "sk.ssh"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local config, password = rawget(_G, "CONFIG"), rawget(_G, "PASSWORD")

local function login(options)
  options.args = { "-F", config, "-oPubkeyAuthentication=no" }
  return ssh.login("testhost", options)
end

local function denied(fn, text)
  local err = fails(fn, text)
  equal(err.reason, "denied")
  return err
end

it("logs in with a password, which is on no command line and in no file", function()
  local dir = sk.tempdir()
  local sh = login { password = password, log = dir .. "/log", cast = dir .. "/cast", transcript = dir .. "/transcript" }
  equal({ sh:sudo("id -un", { password = password }) }, { "root\n", 0 })
  ok(not sh:sudo("ps axww", { password = password }):find(password, 1, true))
  sh:run("test -n " .. sk.quote(password))
  sh:close()
  equal(sk.run({ "grep", "-rlE", "p@ss|rd!", dir, rawget(_G, "DIR") }).stdout, "")
end)

it("asks a function", function()
  local asked = {}
  login { password = function(question) return table.insert(asked, question) or password end }
  equal(asked, { "tester@testhost's password:" })
end)

it("names a password that is wrong or missing", function()
  ok(not denied(function() login { password = "guess-word" } end, "the password is wrong"):find "guess")
  denied(function() login {} end, "no password was given")
end)

it("logs in through a jump host", function()
  local dir = sk.tempdir()
  local jump = "Host inner\nProxyJump outer\nHostKeyAlias inner\nHost *\nPubkeyAuthentication no\nUserKnownHostsFile " .. dir .. "/known\n"
  assert(io.open(dir .. "/config", "w")):write(jump, assert(io.open(config)):read "*a"):close()
  local sh = ssh.login("inner", { password = password, new_host = "accept", args = { "-F", dir .. "/config" } })
  equal(sh:run "id -un", "tester\n")
end)

test.describe("sudo", function()
  local sh
  test.before_each(function() sh = ssh.login("testhost", { args = { "-F", config } }) end)

  for _, name in ipairs { "bash", "zsh -f", "dash", "fish --no-config", "busybox sh" } do
    it("gives the command's own output in " .. name, function()
      test.need(name:match "%S+")
      sh.terminal:line(name)
      sh = shell.attach(sh.terminal)
      sh:run "sudo -k"
      local command = "id -un\nprintf '%s\\r\\n\\t' 'Password: é!' \"it's\"; exit 3"
      for _ = 1, 2 do -- sudo asks only the first time
        equal({ sh:sudo(command, { password = password }) }, { "root\nPassword: é!\r\n\tit's\r\n\t", 3 })
      end
      equal(sh:sudo("id -un", { user = "tester" }), "tester\n")
    end)
  end

  it("names a password that is wrong or missing, and any other refusal", function()
    sh:run "sudo -k"
    denied(function() sh:sudo "true" end, "none was given")
    denied(function() sh:sudo("true", { password = "guess-word" }) end, "the password is wrong")
    denied(function() sh:sudo("true", { password = password, user = "-nobody-here" }) end, "unknown user")
    equal(sh:run "id -un", "tester\n")
  end)

  it("goes on after a timeout", function()
    local err = fails(function() sh:sudo("echo so far; sleep 600", { password = password, silence = 0.5 }) end, "can run the next")
    equal(err.output, "so far\n")
    equal(sh:run "id -un", "tester\n")
  end)

  it("and su lead to shells that can be attached", function()
    local t = sh.terminal
    t:line("sudo -k -s"):secret(password)
    local root = shell.attach(t)
    equal(root:run "id -un; printf 'a\\r\\n'", "root\na\r\n")
    equal({ root:run "exit" }, { "", 0 })
    t:line("su --pty - tester"):secret(password)
    equal({ shell.attach(t):run "echo $0; printf 'a\\r\\n'; false" }, { "-bash\na\r\n", 1 })
  end)
end)
