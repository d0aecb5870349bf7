-- t:secret types a password only once echo is off, and keeps it out of logs, errors and traces.
local test = require "sk.test"

local LOGIN = [[
printf 'login: '; read -r user
printf 'Password: '; stty -echo; read -r password; stty echo; echo
if [ "$password" = 'correct horse' ]; then echo "Welcome, $user"; else echo 'Login incorrect'; exit 1; fi
]]

local function log_in(user, password)
  local t = sk.spawn(LOGIN)
  t:expect "login: "
  t:line(user)
  t:secret(password)
  return t
end

test.it("lets the right password in, without showing it", function()
  local t = log_in("alice", "correct horse")
  test.screen(t, [[
    login: alice
    Password:
    Welcome, alice
  ]])
  test.equal(t:wait_exit().code, 0)
end)

test.it("turns a wrong password away", function()
  local t = log_in("alice", "battery staple")
  test.equal(t:expect({ "Welcome", "Login incorrect" }).text, "Login incorrect")
  test.equal(t:wait_exit().code, 1)
end)
