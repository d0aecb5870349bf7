-- The Go test starts sshd. It sets CONFIG, DIR, PORT, CLOSED_PORT, and DROP, which cuts the links.
local test = require "sk.test"
local ssh = require "sk.ssh"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local config, dir = rawget(_G, "CONFIG"), rawget(_G, "DIR")

local function login(options, ...)
  options = options or {}
  options.args = { "-F", config, ... }
  return ssh.login("testhost", options)
end

local function refuses(reason, text, ...)
  local arguments = { ... }
  local err = fails(function() login(unpack(arguments)) end, text)
  equal({ err.kind, err.reason }, { "connect", reason })
  return err
end

local function write(path, text)
  assert(io.open(path, "w")):write(text):close()
  return path
end

local function known_hosts(text) return "-oUserKnownHostsFile=" .. write(sk.tempdir() .. "/known_hosts", text) end

--- Returns the options that put a script in the place of ssh.
local function mock(script)
  local bin = sk.tempdir()
  sk.run { "chmod", "+x", write(bin .. "/ssh", "#!/bin/sh\n" .. script) }
  return { env = { PATH = bin .. ":" .. os.getenv "PATH" } }
end

it("logs in with a key", function()
  local sh = login { port = rawget(_G, "PORT"), cols = 100 }
  equal({ sh:run "stty size; printf '\\n~.'; false" }, { "24 100\n\n~.", 1 })
  equal({ sh:run "echo bye; exit 0" }, { "bye\n", 0 })
  equal(fails(function() sh:run "true" end).kind, "exited")
end)

it("logs in through a shared connection", function()
  local share = "-oControlPath=" .. dir .. "/control"
  local master = login({}, share, "-M")
  equal(login({}, share):run "echo $SSH_CONNECTION", (master:run "echo $SSH_CONNECTION"))
end)

it("gives a terminal alone", function()
  local t = ssh.connect("testhost", { args = { "-F", config, "-oRemoteCommand=printf 'device> '; read x" } })
  equal(t:expect("device> ").before, "")
end)

it("answers for a key's passphrase", function()
  local key = sk.tempdir() .. "/id"
  sk.run { "cp", dir .. "/id", key }
  sk.run { "ssh-keygen", "-p", "-a", "1", "-N", "key phrase", "-f", key }
  local own = write(key .. ".config", (assert(io.open(config)):read("*a"):gsub("IdentityFile %S+", "IdentityFile " .. key)))
  equal(login({ password = "key phrase" }, "-F", own):run "echo in", "in\n")
  refuses("denied", "passphrase", {}, "-F", own)
  refuses("denied", "Permission denied", { password = "another phrase" }, "-F", own)
end)

test.describe("a host key", function()
  it("that is unknown is refused", function()
    refuses("host_key", "not known", {}, known_hosts "")
    refuses("host_key", "is known for", {}, known_hosts "", "-oStrictHostKeyChecking=yes")
    refuses("host_key", "is known for", { new_host = "refuse" }, known_hosts "", "-oStrictHostKeyChecking=no")
  end)

  it("is accepted when the script or the configuration says so", function()
    local file = known_hosts ""
    login({ new_host = "accept" }, file):close()
    equal(login({}, file):run "echo known", "known\n")
    equal(login({}, known_hosts "", "-oStrictHostKeyChecking=accept-new"):run "echo in", "in\n")
  end)

  it("that has changed is always refused", function()
    local other = "testhost " .. assert(io.open(dir .. "/id.pub")):read "*a"
    refuses("host_key", "has changed", {}, known_hosts(other))
    refuses("host_key", "has changed", { new_host = "accept" }, known_hosts(other))
    refuses("host_key", "has changed", {}, known_hosts(other), "-oStrictHostKeyChecking=no", "-oLogLevel=QUIET")
  end)
end)

it("names a refused port", function()
  ok(refuses("refused", "Connection refused", { port = rawget(_G, "CLOSED_PORT") }).output:find "127.0.0.1")
end)

it("names a host that cannot be reached", function()
  for _, message in ipairs { "Could not resolve hostname testhost", "connect to host testhost port 22: No route to host" } do
    refuses("unreachable", message, mock("echo 'ssh: " .. message .. "' >&2; exit 255"))
  end
  local silent = mock "exec sleep 600"
  silent.timeout = 0.2
  refuses("unreachable", "no answer in 0.2 s", silent)
end)

it("names a key that is not accepted, an account without a shell, and a wrong option", function()
  refuses("denied", "Permission denied", {}, "-oPubkeyAuthentication=no")
  refuses("denied", "cannot log in to testhost", {}, "-oRemoteCommand=echo No shell for you")
  refuses(nil, "Bad configuration option", {}, "-oNoSuchOption=1")
end)

it("says that the link dropped, with the output so far", function()
  local sh = login()
  sh.terminal:on("so far", function() rawget(_G, "DROP")() end)
  local err = fails(function() sh:run "printf 'one\\nso far'; sleep 600" end, "was lost")
  equal({ err.kind, err.output }, { "exited", "one\nso far" })
end)

it("does not take a hang-up for success", function()
  local sh = login()
  local ran, code = pcall(function() return select(2, sh:run "kill -HUP $$; sleep 600") end)
  ok(not ran or code ~= 0, tostring(code))
end)

it("takes no name for an option", function()
  local options = mock("touch " .. dir .. "/started")
  for _, target in ipairs { "-V", "-oProxyCommand=true", "me@-V", "ssh://-V", "a b", "" } do
    equal(fails(function() ssh.login(target, options) end).kind, "usage")
  end
  ok(not io.open(dir .. "/started"))
end)

it("explains mistakes", function()
  fails(function() ssh.login() end, "must be a string")
  fails(function() login { port = 70000 } end, "65535")
  fails(function() login { new_host = true } end, '"accept"')
  fails(function() ssh.login("testhost", { args = "-v" }) end, "list of strings")
end)
