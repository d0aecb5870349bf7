--- Runs commands in a shell that lasts, here or at the far end of any link, and returns exactly the output and the
--- exit code of each. It knows bash, zsh and fish, and takes any other shell, such as dash or BusyBox's, for a POSIX one.

local session = require "sk.shell.session"
local check = require "sk.internal.check"
local dialects = require "sk.shell.dialects"

local M = {}

--- A shell on a terminal.
---@class sk.shell.Session
---@field terminal sk.Terminal # For handlers that answer a command's questions, and to drive a program between calls of `run`.
local Sh = session.methods

local RUN = { timeout = check.seconds, silence = check.seconds }

local function checked(call, self, command)
  if getmetatable(self) ~= Sh then check.usage("%s: call it with a colon, as in %s(command)", call, call) end
  if type(command) ~= "string" then check.usage("%s: the command must be a string, not %s", call, type(command)) end
  if command:find("\0", 1, true) then check.usage("%s: a command cannot hold a NUL byte", call) end
end

--- Runs a command, which may have many lines, and waits for it. The directory, variables and functions last until the next.
--- A code other than 0 is not an error. At the timeout the command gets ctrl+c and the call raises;
--- if that does not end the command, the terminal is closed. An error's `output` is what had come by then.
---@param command string
---@param options? {timeout: number?, silence: number?}|number # In seconds; by default the terminal's `timeout`.
---@return string output # Its standard output and standard error, byte for byte.
---@return integer code # Its exit code, or the shell's if the command ended the shell.
function Sh:run(command, options)
  checked("sh:run", self, command)
  return session.run(self, "sh:run", command, check.options("sh:run", options, RUN))
end

local SUDO = { timeout = check.seconds, silence = check.seconds, password = check.text, user = check.text }

--- Is `run` as another user. The command gets a new shell of the same kind, so what it sets does not last.
--- If sudo refuses, or wants a password that is missing or wrong, the error's `reason` is "denied".
---@param command string
---@param options? {password: string?, user: string?, timeout: number?, silence: number?} # `user` is root by default.
---@return string output # Without sudo's prompt and lecture.
---@return integer code
function Sh:sudo(command, options)
  if type(options) == "table" and type(options.password) == "string" then sk.secret(options.password) end
  checked("sh:sudo", self, command)
  local o = check.options("sh:sudo", options, SUDO)
  o.wrapper = require "sk.shell.sudo"
  return session.run(self, "sh:sudo", command, o)
end

--- Puts the shell's line editing, history, job control and pagers back as they were, and ends the session.
---@return sk.Terminal # The terminal, with the shell's prompt still to be read.
function Sh:detach()
  checked("sh:detach", self, "")
  session.detach(self)
  return self.terminal
end

--- Closes the terminal, which ends the shell and all that it started. That also happens when the script ends.
function Sh:close() self.terminal:close() end

--- Beside these, it takes the options of `sk.spawn`. `buffer` is the most output of one command; 256 MiB.
---@class sk.shell.Options
---@field shell? string # A name or a path; "bash".
---@field rc? boolean # Read the user's start-up files, which by default are skipped.

--- Starts a shell, and waits until it is ready. `PAGER` and its like are `cat`, unless `env` says otherwise.
---@param options? sk.shell.Options|string # A string is the `shell`.
---@return sk.shell.Session
function M.start(options)
  if type(options) == "string" then options = { shell = options } end
  local spawn = { buffer = session.BUFFER }
  local o = check.options("shell.start", options, { shell = check.text, rc = check.flag }, spawn)
  if spawn[1] then check.usage 'shell.start: name the shell with a string, as in {shell = "zsh"}' end
  local program, given = o.shell or "bash", spawn.env or {}
  if type(given) == "table" and not o.rc then -- sk.spawn explains any other
    spawn.env = { ENV = false }
    for name, value in pairs(given) do spawn.env[name] = value end
  end
  local dialect = dialects.by_name[program:match "(%a*)[^/]*$"] or dialects.by_name.sh
  local argv = { program }
  for _, flag in ipairs(o.rc and {} or dialect.no_rc) do argv[#argv + 1] = flag end
  for _, flag in ipairs(dialect.flags) do argv[#argv + 1] = flag end

  local t = sk.spawn(argv, spawn)
  local ready, sh = pcall(session.open, t, { timeout = t.timeout, child = "shell", keep = given, prompt = not o.rc })
  if ready then return sh end
  t:close()
  error(sh, 0)
end

--- Starts a session on the shell that is at a terminal's prompt, or soon will be: behind ssh, su or sudo, or on a serial
--- console. It installs nothing there. If that shell has a session of this script already, it returns that one.
---@param t sk.Terminal
---@param options? {timeout: number?}|number # Seconds to wait for the shell; by default the terminal's `timeout`.
---@return sk.shell.Session
function M.attach(t, options)
  check.terminal("shell.attach", t)
  return session.open(t, { timeout = check.options("shell.attach", options, { timeout = check.seconds }).timeout or t.timeout })
end

return M
