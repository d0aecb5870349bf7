--- Logs in with the system's ssh, so its configuration, agent and jump hosts work. A failure is an error of the kind
--- "connect", whose `reason` is "refused", "unreachable", "host_key" or "denied", or nil for a fault of ssh's configuration.

local check = require "sk.internal.check"
local session = require "sk.shell.session"

local M = {}

--- Beside these, it takes the options of `sk.spawn`. `timeout` also limits the login.
---@class sk.ssh.Options
---@field password? string|fun(question: string): string? # For a password or a key's passphrase. A function answers any hidden question.
---@field port? integer
---@field args? string[] # More options for ssh, such as `{"-J", "bastion"}`.
---@field new_host? "accept"|"refuse" # What to do with a host key that ssh does not know. By default its configuration decides.

local function is_word(value) return type(value) == "string" or type(value) == "number" end

---@type table<string, sk.internal.Rule>
local RULES = {
  password = { "a string or a function", function(value) return type(value) == "string" or type(value) == "function" end },
  port = { "a whole number from 1 to 65535", function(value)
    local port = is_word(value) and tonumber(value)
    return port and port % 1 == 0 and port >= 1 and port <= 65535
  end },
  args = { "a list of strings", function(value)
    if type(value) ~= "table" then return false end
    for i, item in pairs(value) do
      if type(i) ~= "number" or not is_word(item) then return false end
    end
    return true
  end },
  new_host = { '"accept" or "refuse"', function(value) return value == "accept" or value == "refuse" end },
}

local CHANGED = "REMOTE HOST IDENTIFICATION HAS CHANGED"

-- What ssh says, the reason that it means, and any words to use in place of ssh's. The first that is found counts.
local FAILURES = {
  { CHANGED, "host_key", "its host key has changed" },
  { sk.re "(?i)host key .*(?:is known|revoked)", "host_key" },
  { "Host key verification failed", "host_key" },
  { sk.re "(?i)password has expired|must change your password|account has expired|account is currently not available", "denied" },
  { sk.re [[Permission denied \(|Too many authentication failures|Authentication failed|administratively prohibited]], "denied" },
  { "Connection refused", "refused" },
  { sk.re "(?i)could not resolve|service not known|no route to host|(?:network|host) is (?:unreachable|down)|timed out", "unreachable" },
  { sk.re "Connection (?:closed|reset) by|(?:kex|ssh)_exchange_identification|Unable to negotiate|banner exchange", "refused" },
}

--- One attempt to log in.
---@class sk.ssh.Login
---@package
---@field package target string
---@field package options sk.ssh.Options
---@field package terminal sk.Terminal
---@field package left fun(): number # the seconds that remain
---@field package asked table<string, boolean> # who has had the password
---@field package answered integer # how many lines ssh had printed at its last question

--- Ends ssh, and raises.
---@param login sk.ssh.Login
---@param reason? string
---@param why string
---@param note? string
local function fail(login, reason, why, note)
  local t = login.terminal
  local screen, output = t:screen(), table.concat(t:history(), "\n")
  t:close()
  sk.fail(("cannot log in to %s: %s"):format(login.target, why),
    { kind = "connect", reason = reason, screen = screen, output = output, notes = { note } })
end

--- Raises if what ssh has said is one of the failures that it is known to report.
---@param login sk.ssh.Login
local function fail_as_said(login)
  local lines = login.terminal:history()
  for _, failure in ipairs(FAILURES) do
    for _, line in ipairs(lines) do
      if sk.find(line, failure[1]) then fail(login, failure[2], failure[3] or line:gsub("^ssh: ", "")) end
    end
  end
end

--- Answers a question whose answer ssh does not show.
---@param login sk.ssh.Login
---@param question string
local function answer_hidden(login, question)
  local t, password = login.terminal, login.options.password
  local passphrase = question:find "^Enter passphrase"
  -- A host may ask in two ways, and a jump host asks too.
  local is_password = question:lower():find "password" or passphrase
  local asker = is_password and (question:match "^%((%S+@%S+)%)" or question:match "^(%S+@%S+)'s ") or question
  if login.asked[asker] then
    if passphrase then return t:line "" end -- ssh goes on to its other keys, and to passwords
    fail(login, "denied", is_password and "the password is wrong" or ("the answer to %q is wrong"):format(question))
  end
  login.asked[asker] = true
  if type(password) == "function" then
    password = password(question)
    login.left = check.countdown(t.timeout) -- it may have asked a person
  elseif not is_password then
    fail(login, "denied", ("it asks %q"):format(question), "A function, as the option `password`, can answer that.")
  end
  if password == nil then fail(login, "denied", ("it asks %q, and no password was given"):format(question)) end
  t:secret(password, { timeout = login.left() })
end

--- Waits until ssh asks something, or has logged in, at which it takes its terminal out of canonical mode.
---@param login sk.ssh.Login
---@return string? question
local function await(login)
  local t, question = login.terminal, nil
  local came, err = pcall(t.wait, t, function(screen)
    local tty = t:tty { timeout = 0 }
    if tty.canonical == false then return true end
    local lines = t:history()
    local last = lines[#lines]
    if #lines > login.answered and screen.cursor.col > 1 and (tty.echo == false or last:find "%(yes/no") then
      question, login.answered = last:gsub(" +$", ""), #lines
    end
    return question
  end, login.left())
  if came then return question end
  if type(err) ~= "userdata" or err.kind ~= "timeout" and err.kind ~= "exited" then error(err, 0) end
  if err.kind == "timeout" then fail(login, "unreachable", ("no answer in %s s"):format(t.timeout)) end
  fail_as_said(login)
  if (t:wait_exit().code or 255) ~= 255 then return nil end -- a session has come and gone
  local lines = t:history()
  fail(login, nil, lines[#lines] or err.message)
end

---@param target string
---@param o sk.ssh.Options
---@return string[]
local function command(target, o)
  -- ssh keeps the first value that it is given. A quieter level would hide a changed key, and "~" is mere text.
  local argv = { "ssh", "-t", "-e", "none", "-o", "LogLevel=INFO" }
  local function add(...)
    for _, word in ipairs { ... } do argv[#argv + 1] = tostring(word) end
  end
  if o.new_host then add("-o", "StrictHostKeyChecking=" .. (o.new_host == "accept" and "accept-new" or "yes")) end
  if o.port then add("-p", o.port) end
  add(unpack(o.args or {}))
  add("-o", "ServerAliveInterval=15", "--", target)
  return argv
end

---@param call string
---@param target any
---@param options any
---@return sk.ssh.Login
local function log_in(call, target, options)
  if type(options) == "table" and type(options.password) == "string" then sk.secret(options.password) end
  if type(target) ~= "string" or not target:find "^[^%s%c]+$" then
    check.usage('%s: the target must be a string such as "admin@web1", without spaces', call)
  elseif target:find "^%-" or target:find "[@/]%-" then
    check.usage('%s: a host or user name cannot start with "-", as in %q; options for ssh go in `args`', call, target)
  end
  local spawn = { buffer = session.BUFFER, name = target }
  local o = check.options(call, options, RULES, spawn)
  local given = spawn.env or {}
  if type(given) == "table" then -- sk.spawn explains any other
    spawn.env = { SSH_ASKPASS_REQUIRE = o.password and "never" }
    for name, value in pairs(given) do spawn.env[name] = value end
  end
  local t = sk.spawn(command(target, o), spawn)
  local login = { target = target, options = o, terminal = t, left = check.countdown(t.timeout), asked = {}, answered = 0 }
  repeat
    local question = await(login)
    -- Under "StrictHostKeyChecking no", ssh only warns.
    if sk.find(table.concat(t:history(), "\n"), CHANGED) then fail_as_said(login) end
    if question and not question:find "%(yes/no" then
      answer_hidden(login, question)
    elseif question and o.new_host == "accept" then -- of a jump host, to which ssh passes no options
      t:line "yes"
    elseif question then
      fail(login, "host_key", "its host key is not known", 'Check it and add it to known_hosts, or give new_host = "accept".')
    end
  until not question
  return login
end

--- Logs in, and starts a session on the user's shell there.
---@param target string # `[user@]host`, as ssh takes it.
---@param options? sk.ssh.Options
---@return sk.shell.Session
function M.login(target, options)
  require "sk.shell" -- for the session's methods
  local login = log_in("ssh.login", target, options)
  local t = login.terminal
  local ready, sh = pcall(session.open, t, { timeout = t.timeout, child = "ssh" })
  if ready then return sh end
  if type(sh) == "userdata" and (sh.kind == "timeout" or sh.kind == "exited" or sh.kind == "input") then
    fail_as_said(login)
    fail(login, "denied", "it gave no shell", sh.kind == "timeout" and sh.notes[1] .. " For a device, use ssh.connect." or nil)
  end
  t:close()
  error(sh, 0)
end

--- Logs in as `ssh.login` does, and types nothing more: for `console.attach`, or for a person.
---@param target string
---@param options? sk.ssh.Options
---@return sk.Terminal
function M.connect(target, options) return log_in("ssh.connect", target, options).terminal end

return M
