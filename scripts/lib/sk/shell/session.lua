-- The dialogue between sk.shell and one shell. It rests on the markers that dialects.lua describes, and never
-- on what a prompt looks like or on whether the program is reading, so a command costs one round trip on any link.

local check = require "sk.internal.check"
local dialects = require "sk.shell.dialects"

local M = {}

--- The most output of one command, on a terminal that a library starts.
M.BUFFER = 256 * 1024 * 1024

-- Seconds, beside some round trips, that an interrupted command has to end, and then again that the shell has to answer.
local GRACE = 1
-- Seconds before a probe that has no answer is typed again. The pause doubles.
local PROBE_AGAIN = 0.5
-- Bytes of a command that are typed at once where that must be limited. Quoted, they fit in a terminal's 4 KiB of input.
local PART = 700

-- ctrl+u erases what was left on the line, such as the terminal's answer to a query. In raw mode it is a mere
-- character, which the ":" takes. The space after it keeps the line out of histories.
local FRESH_LINE = ": \21 :; "
-- BusyBox's line editor may swallow this much after such an answer.
local PADDING = (" "):rep(15)

---@class sk.shell.Session
---@field package dialect sk.shell.Dialect
---@field package evaluate string # as in the dialect
---@field package id string
---@field package mark string # the start of this session's markers
---@field package child? "shell"|"ssh" # the terminal's program, if its exit code is the shell's
---@field package grace number
---@field package count integer
---@field package code? integer # of the last command
---@field package tracing? boolean # set -x was on when the last command ended
---@field package due? string # how the markers of an unfinished command start
---@field package ended? string # why no command can run any more
M.methods = {}
M.methods.__index = M.methods

--- One command.
---@class sk.shell.Job
---@field command string # as the caller gave it
---@field shown? string # for a transcript
---@field timeout number
---@field silence? number
---@field left fun(): number # the seconds that remain
---@field wrapper? sk.shell.Wrapper
---@field line_end? string # what an LF had become when the command began

--- A program that runs the command, and may ask questions first.
---@class sk.shell.Wrapper
---@field command fun(sh: sk.shell.Session, job: sk.shell.Job): string
---@field pass fun(sh: sk.shell.Session, job: sk.shell.Job) # returns once the command itself has begun

local open_sessions = setmetatable({}, { __mode = "v" }) ---@type table<string, sk.shell.Session>

--- Raises an error about a job, with the terminal's screen.
---@param sh sk.shell.Session
---@param message string
---@param details table # options of sk.fail
function M.fail(sh, message, details)
  details.screen = details.screen or sh.terminal:screen()
  sk.fail(message, details)
end

--- Undoes what the line did to each LF.
---@param output string
---@param line_end? string
---@return string
local function restored(output, line_end)
  if line_end == nil or line_end == "\n" then return output end
  return (output:gsub(line_end, "\n"))
end

--- Takes the rest of a marker.
---@param sh sk.shell.Session
---@return string fields
---@return string line_end
function M.rest_of_marker(sh)
  local rest = sh.terminal:expect("\a", { raw = true }).before
  -- The echo of the terminal's answer to a query may land on either side of the LF.
  return rest, rest:match "\r*\n" or "\n"
end

--- Types a statement that ends by printing the second marker, and waits for the first.
---@param sh sk.shell.Session
---@param statement string
---@param job sk.shell.Job
---@return sk.Match? stop # if the terminal or the time ran out first
local function begin(sh, statement, job)
  local t, number = sh.terminal, sh.count + 1
  local mark = sh.mark .. number .. ";"
  sh.count, sh.due = number, mark
  local line = sh.dialect.line:format(sh.id, number, statement, mark:sub(8))
  -- LF ends a line in every mode.
  t:send((sh.dialect == dialects.by_name.sh and PADDING or "") .. FRESH_LINE .. line .. "\n", { echo_until = mark, shown = job.shown })
  local m = t:expect({ mark, sk.EOF, sk.TIMEOUT }, { raw = true, timeout = job.left() })
  if m.index > 1 then return m end
  local fields, line_end = M.rest_of_marker(sh)
  if fields:byte() == 63 then -- "?"
    sh.due = nil
    M.fail(sh, ("%s was not run: the shell at the prompt of %s is not this session's"):format(check.abridged(job.command), t.name),
      { kind = "exited", notes = { "The session's shell has ended, or another was started in it. shell.attach makes a session on that." } })
  end
  job.line_end = line_end
end

--- Reads the status from a second marker that has just been matched.
---@param sh sk.shell.Session
---@return integer code
---@return string line_end
function M.status(sh)
  local fields, line_end = M.rest_of_marker(sh)
  local code, options = fields:match "^(%d+);([%w_]*)"
  sh.due, sh.code, sh.tracing = nil, tonumber(code), options:find("x", 1, true) ~= nil
  if options:byte(-1) == 95 then sh.ended = "its shell has ended" end -- "_"
  return sh.code, line_end
end

--- Waits for the end of the command that is due, whose output is of no interest.
---@param sh sk.shell.Session
---@param timeout number
---@return boolean ended
local function drain(sh, timeout)
  if sh.terminal:expect({ sh.due .. "=", sk.TIMEOUT }, { raw = true, timeout = timeout }).index == 2 then return false end
  M.status(sh)
  return true
end

--- Interrupts the command that is due, if it has not ended. If the shell does not come back, the terminal is closed.
---@param sh sk.shell.Session
---@return boolean ready
function M.recover(sh)
  local t = sh.terminal
  local answered, ready = pcall(function()
    if drain(sh, 0) then return true end
    t:key "ctrl+c"
    if drain(sh, sh.grace) then return true end
    -- The command may have taken the marker out of the prompt.
    local job = { command = "", left = check.countdown(sh.grace) }
    return not begin(sh, "__sk_end", job) and drain(sh, job.left())
  end)
  if answered and ready and t:alive() then return true end
  sh.due = nil
  t:close()
  return false
end

--- Raises for a job whose wait matched sk.TIMEOUT.
---@param sh sk.shell.Session
---@param job sk.shell.Job
---@param output string
local function timed_out(sh, job, output)
  local t = sh.terminal
  local how = job.silence and job.left() > 0 and ("%s s without output"):format(job.silence) or job.timeout .. " s"
  local screen, _, doing = t:screen(), t:state()
  local outcome = M.recover(sh) and "It was interrupted with ctrl+c, and the shell can run the next command."
    or "ctrl+c did not bring the shell back, so it was closed."
  M.fail(sh, ("timed out after %s waiting for %s to finish in %s"):format(how, check.abridged(job.command), t.name),
    { kind = "timeout", screen = screen, notes = { doing, outcome }, output = output })
end

--- Returns the exit code of a shell that has ended, or raises if that cannot be known.
---@param sh sk.shell.Session
---@param job sk.shell.Job
---@param output string
---@param code? integer # from a marker
---@return integer
local function last_code(sh, job, output, code)
  local t = sh.terminal
  sh.due, sh.ended = nil, "its shell has ended"
  -- bash reports 0 when a hang-up ends it.
  if code and (code ~= 0 or job.command:find "^%s*exit[%s0]*$" or job.command:find "^%s*logout%s*$") then return code end
  local what, notes = "the shell ended", {}
  if sh.child or not code then
    local exit = t:wait_exit()
    if exit.code and job.line_end and (sh.child == "shell" or sh.child == "ssh" and exit.code ~= 255) then return exit.code end
    what, notes[1] = exit.signal and ("%s was killed by SIG%s"):format(t.name, exit.signal), select(2, t:state())
    what = what or sh.child == "shell" and t.name .. " ended" or ("the link to %s was lost"):format(t.name)
  end
  M.fail(sh, ("%s %s %s"):format(what, job.line_end and "while running" or "before it could run", check.abridged(job.command)),
    { kind = "exited", output = output, notes = notes })
end

-- What ssh adds to the output of a shell that ends without a marker.
local SSH_GOODBYE = sk.re [[(?:(?:(?:Shared c|C)onnection to \S+ closed|Read from remote host |client_loop: |Timeout, server ).*\n)+]]

--- Ends a job whose wait matched sk.EOF or sk.TIMEOUT.
---@param sh sk.shell.Session
---@param job sk.shell.Job
---@param m sk.Match
---@return string output
---@return integer code
function M.cut_short(sh, job, m)
  local output = job.line_end and restored(m.before, job.line_end) or ""
  if sh.terminal:alive() then timed_out(sh, job, output) end
  local goodbye = sh.child == "ssh" and sk.find(output:sub(-500), SSH_GOODBYE, { at_end = true })
  if goodbye then output = output:sub(1, -#goodbye.text - 1) end
  return output, last_code(sh, job, output)
end

---@param sh sk.shell.Session
---@param statement string
---@param job sk.shell.Job
---@return string output
---@return integer code
local function exchange(sh, statement, job)
  local stop = begin(sh, statement, job)
  if stop then return M.cut_short(sh, job, stop) end
  if job.wrapper then job.wrapper.pass(sh, job) end
  local m = sh.terminal:expect({ sh.due .. "=", sk.EOF, sk.TIMEOUT }, { raw = true, timeout = job.left(), silence = job.silence })
  if m.index > 1 then return M.cut_short(sh, job, m) end
  local code, line_end = M.status(sh)
  local output = restored(m.before, #line_end > #job.line_end and line_end or job.line_end)
  return output, sh.ended and last_code(sh, job, output, code) or code
end

---@param sh sk.shell.Session
---@param job sk.shell.Job
local function prepare(sh, job)
  local t = sh.terminal
  if sh.due then M.recover(sh) end -- the last call was cut short, as by an error in a handler
  local why = not t:alive() and t.name .. " has ended" or sh.ended
  if why then M.fail(sh, ("cannot run %s: %s"):format(check.abridged(job.command), why), { kind = "exited" }) end
  job.timeout = job.timeout or t.timeout
  job.left = check.countdown(job.timeout)
end

--- Puts a long text in a variable, and returns the word for that. A serial line has no flow control, a simple relay
--- stops reading while it writes, and fish draws all of a line again at each piece.
---@param sh sk.shell.Session
---@param job sk.shell.Job
---@param text string
---@param secret boolean
---@return string
local function type_in_parts(sh, job, text, secret)
  local dialect, from, word = sh.dialect, 1, ""
  while from <= #text do
    -- A part ends neither within a character nor in a newline, which sh would drop.
    local to = from + PART - 1
    while to < #text and to < from + 2 * PART and text:find("^.[\128-\191]", to) or text:byte(to) == 10 and to < #text do to = to + 1 end
    local part = { command = job.command, timeout = job.timeout, left = check.countdown(job.timeout) }
    exchange(sh, dialect.append:format(word, dialect.quote(text:sub(from, to), secret)) .. "; " .. dialect.finish, part)
    from, word = to + 1, '"$__sk_text"'
  end
  job.left = check.countdown(job.timeout)
  return word
end

---@param sh sk.shell.Session
---@param job sk.shell.Job
---@return string output
---@return integer code
local function run(sh, job)
  prepare(sh, job)
  local dialect, command = sh.dialect, job.command
  local secret = sk.redact(command) ~= command
  -- fish's "set" leaves the status as it was, so only a command that asks for the last one gets it.
  local last = sh.code ~= 0 and (command:find "%$%{?%?" or command:find "%$status") and dialect.status:format(sh.code) or ""
  if job.wrapper then command = job.wrapper.command(sh, job) end
  -- __sk_end turns tracing off, so that it shows the command alone.
  if sh.tracing then command = "set -x\n" .. command end
  local at_once = #command <= PART or sh.child and dialect ~= dialects.by_name.fish
  local word = at_once and dialect.quote(command, secret) or type_in_parts(sh, job, command, secret)
  return exchange(sh, last .. sh.evaluate:format(word) .. "; " .. dialect.finish, job)
end

---@param call string
---@param free boolean
local function claimed(call, free, ...)
  if not free then check.usage("%s: a handler cannot run a command while the shell is running another, and nor can a second task", call) end
  return ...
end

--- Runs a command.
---@param sh sk.shell.Session
---@param call string # its name, for errors
---@param command string
---@param job table # the caller's options
---@return string output
---@return integer code
function M.run(sh, call, command, job)
  job.command, job.shown = command, job.wrapper and "sudo " .. (job.user and "-u " .. job.user .. " " or "") .. command or command
  return claimed(call, sh.terminal:claim(run, sh, job))
end

--- Undoes the setup, unless the session has ended.
---@param sh sk.shell.Session
function M.detach(sh)
  if sh.ended or not sh.terminal:alive() then return end
  claimed("sh:detach", sh.terminal:claim(function()
    local job = { command = "detach" }
    prepare(sh, job)
    exchange(sh, sh.dialect.detach, job)
    sh.ended, open_sessions[sh.id] = "the session is detached", nil
  end))
end

local sessions_made = 0

local PASSWORD_REQUEST = sk.re [[(?i)pass(?:word|phrase)[^\n$#%]*:$]]

--- Waits while the cursor is at a request for a password, where a probe would count as a wrong one.
---@param t sk.Terminal
---@param left fun(): number
local function pass_request(t, left)
  while t:screen().cursor.col > 1 and sk.find(t:history { lines = 1 }[1] or "", PASSWORD_REQUEST) do
    if t:expect({ "\n", sk.TIMEOUT }, { raw = true, timeout = left() }).index == 2 then
      sk.fail("it is asking for a password", { kind = "input" })
    end
  end
end

--- Types the probe until a shell answers. One that is starting may throw early input away.
---@param t sk.Terminal
---@param id string
---@param left fun(): number
---@return string answer
local function probe(t, id, left)
  local mark, pause = "\27]6973;" .. id .. ";", PROBE_AGAIN
  while true do
    pass_request(t, left)
    t:send(PADDING .. FRESH_LINE .. dialects.probe:gsub("SESSION", id) .. "\n", { echo_until = mark })
    local last = pause >= left()
    if t:expect(last and mark or { mark, sk.TIMEOUT }, { raw = true, timeout = math.min(pause, left()) }).index == 1 then
      return t:expect("\a", { raw = true }).before
    end
    pause = 2 * pause
  end
end

---@param t sk.Terminal
---@param o table # as for M.open
---@return sk.shell.Session
local function open(t, o)
  sessions_made = sessions_made + 1
  local id, left = ("%d.%d"):format(math.floor(sk.now() % 1000 * 1e6), sessions_made), check.countdown(o.timeout)
  local kind, earlier, found, tab, traps = probe(t, id, left):match "^(%a*);([%d.]*);([^;]*);(%s)(.*)"
  if not kind then sk.fail("its answer was garbled", { kind = "io" }) end
  local known = open_sessions[earlier]
  if known and known.terminal == t then return known end

  local dialect, began = dialects.by_name[kind] or dialects.by_name.sh, sk.now()
  local sh = { terminal = t, dialect = dialect, id = id, mark = "\27]6973;" .. id .. ";", child = o.child, count = 0 }
  setmetatable(sh, M.methods)
  local own_trap = traps:gsub("[^\n]*__sk_end[^\n]*", ""):find "EXIT"
  t:send(dialects.setup(dialect, {
    session = id, stale = earlier ~= "", tty = found:find "^tty" ~= nil, pagers = found:gsub("^tty", ""), keep = o.keep or {},
    tabs = tab ~= "\t", on_exit = o.child ~= "shell" and not own_trap, prompt = o.prompt == true,
  }), { echo_until = sh.mark .. "0;" })
  t:expect(sh.mark .. "0;=", { raw = true, timeout = left() })
  sh.evaluate = M.status(sh) ~= 0 and dialect.fallback or dialect.evaluate
  sh.code, sh.grace, open_sessions[id] = 0, GRACE + 2 * (sk.now() - began), sh
  return sh
end

--- Makes a session on the shell that reads a terminal.
---@param t sk.Terminal
---@param o {timeout: number, child: string?, keep: table?, prompt: boolean?}
---@return sk.shell.Session
function M.open(t, o)
  local ready, free, sh = pcall(t.claim, t, open, t, o)
  if ready then return claimed("shell.attach", free, sh) end
  local err = free
  if type(err) ~= "userdata" or err.kind == "usage" then error(err, 0) end
  local notes = err.kind ~= "timeout" and { err.message, (select(2, t:state())) } or {
    ("No shell answered in %s s. It must be bash, zsh, fish or a POSIX shell, at its prompt."):format(o.timeout),
    "tmux and screen hide the markers that a session needs. For a device's command line, use sk.console.",
  }
  sk.fail(("%s did not become ready for commands"):format(t.name), { kind = err.kind, screen = t:screen(), notes = notes })
end

return M
