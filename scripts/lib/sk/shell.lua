--- Runs commands in a shell that lasts, and returns exactly the output and the exit code of each.
--- It knows bash, zsh and fish, and takes any other shell, such as dash, for a POSIX one.

-- Each command is typed as one quoted word for the shell to evaluate, so a syntax error cannot
-- swallow what follows. Two shell functions print a marker before it and after it:
--
--   ESC ] 6973 ; SESSION ; NUMBER ; LF BEL
--   ESC ] 6973 ; SESSION ; NUMBER ; = STATUS ; OPTIONS LF BEL
--
-- A terminal draws neither. Prompts and echoes fall outside them, and no other command's markers
-- are the same. The LF shows whether the terminal is turning LF into CR LF. An interrupt abandons
-- the rest of the typed line, so the prompt prints the second marker too if it is still due.

local M = {}

-- Seconds that an interrupted command has to end, and then again that the shell has to answer.
local GRACE = 1
local BUFFER = 256 * 1024 * 1024

local function octal(char) return ("\\%03o"):format(char:byte()) end

local function dollar_quote(text)
  return "$'" .. text:gsub("[%c\\'!]", function(char) return char == "\n" and "\\n" or octal(char) end) .. "'"
end

local POSIX_FUNCTIONS = [[
__sk_begin() { __sk_due=$1; PRINTF 'MARK%s;\n\a' "$1" >/dev/tty; return "$2"; };
__sk_end() { set -- "$?" "$-"; case ${__sk_due-} in ?*) set +x;
PRINTF 'MARK%s;=%s;%s\n\a' "$__sk_due" "$1" "$2" >/dev/tty; __sk_due=;; esac; };
unset HISTFILE; ]]

-- "&& :" keeps the status that __sk_begin hands on from ending a shell under set -e.
local function posix_line(evaluate, also)
  return "__sk_begin %d %d && :; " .. evaluate .. "; { __sk_end; " .. (also or "") .. "} 2>/dev/null"
end

---@class sk.shell.Dialect
---@package
---@field flags string[]
---@field no_rc string[] # the flags that skip the start-up files
---@field prompt string # sets the prompt, where no start-up file does
---@field setup string # defines __sk_begin and __sk_end; MARK stands for the start of a marker
---@field line string # the format of what is typed, given a number, the last exit code and a quoted command
---@field quote fun(text: string): string # gives one word, on one line, without control characters

---@type table<string, sk.shell.Dialect>
local dialects = {
  bash = {
    flags = { "--noediting", "-i" },
    no_rc = { "--norc" },
    prompt = "PS1='$ '",
    setup = POSIX_FUNCTIONS:gsub("PRINTF", "builtin printf")
      .. [[set +m +o history +o emacs +o vi; PROMPT_COMMAND="{ __sk_end; } 2>/dev/null; ${PROMPT_COMMAND-}"]],
    -- Unlike eval, "." keeps bash from adding "exit" and the numbers of background jobs to the output.
    line = posix_line [[\. /dev/fd/63 63<<<%s]],
    quote = dollar_quote,
  },
  zsh = {
    flags = { "+Z", "-g", "-i" }, -- no line editor, and no history of a line that starts with a space
    no_rc = { "-f" },
    prompt = "PS1='$ '",
    setup = POSIX_FUNCTIONS:gsub("PRINTF", "builtin printf")
      .. "unsetopt zle prompt_sp monitor check_jobs correct correct_all; setopt interactive_comments; "
      .. "precmd_functions=(__sk_end $precmd_functions)",
    line = posix_line([[\eval %s]], "set +x; "), -- in a function, zsh would undo that
    quote = dollar_quote,
  },
  sh = {
    flags = { "-i" },
    no_rc = {},
    prompt = "PS1='$ '",
    setup = POSIX_FUNCTIONS:gsub("PRINTF", "command printf")
      .. [[__sk_lf=$(printf '\n.'); __sk_lf=${__sk_lf%.}; PS1='${__sk_due:+$(__sk_end)}'$PS1]],
    line = posix_line [[\command eval %s]], -- "command" keeps an error from abandoning the line
    quote = function(text)
      return (sk.quote(text):gsub("%c", function(char)
        return char == "\n" and [['"$__sk_lf"']] or [['"$(printf ']] .. octal(char) .. [[')"']]
      end))
    end,
  },
  fish = {
    flags = { "--private", "-i" },
    no_rc = { "--no-config" },
    prompt = "function fish_prompt; printf '$ '; end",
    setup = [[
function __sk_begin; set -g __sk_due $argv[1]; builtin printf 'MARK%s;\n\a' $argv[1] >/dev/tty; return $argv[2]; end;
function __sk_end --on-event fish_postexec; set -l code $status; set -q __sk_due; or return;
builtin printf 'MARK%s;=%s;\n\a' $__sk_due $code >/dev/tty; set -e __sk_due; end;
function fish_job_summary; end; set -g fish_autosuggestion_enabled 0]],
    line = "__sk_begin %d %d; eval %s; __sk_end",
    quote = function(text)
      local function hex(char) return ("\\X%02x"):format(char:byte()) end
      -- fish's line editor parses the whole line again at each space and operator.
      if #text > 200 then return (text:gsub("%W", hex)) end
      return "'" .. text:gsub("[\\']", "\\%0"):gsub("[^ -~]+", function(run) return "'" .. run:gsub(".", hex) .. "'" end) .. "'"
    end,
  },
}

local function usage(message, ...) sk.fail(message:format(...), { kind = "usage" }) end

local function abridged(command)
  local first = command:match "^%s*([^\n]*)"
  local cut = utf8.len(first) and utf8.offset(first, 61)
  local shown = first:sub(1, (cut or 61) - 1)
  return '"' .. shown .. (shown == command:match "^%s*(.*%S)" and '"' or '..."')
end

--- A shell on a terminal.
---@class sk.shell.Session
---@field terminal sk.Terminal # For handlers that answer a command's questions, and to drive a program between calls of `run`.
---@field private dialect sk.shell.Dialect
---@field private mark string # the start of this shell's markers
---@field private count integer
---@field private code? integer # of the last command
---@field private tracing? boolean # set -x was on when the last command ended
---@field private due? string # how the markers of an unfinished command start
local Sh = {}
Sh.__index = Sh

--- Types a command, and waits until it has begun.
---@private
---@param command string
---@param left fun(): number # the seconds that remain
---@return boolean begun # false if time ran out
---@return boolean? translated # whether the terminal turns LF into CR LF
function Sh:begin(command, left)
  local t = self.terminal
  self.count = self.count + 1
  local mark = self.mark .. self.count .. ";"
  local begun = { mark .. "\r\n\a", mark .. "\n\a", sk.TIMEOUT }
  -- fish's "set" leaves the status as it was, so only a command that asks for the last one gets it.
  local last = (command:find "%$%{?%?" or command:find "%$status") and self.code or 0
  -- ctrl+u erases what was left on the line, such as the terminal's answer to a query. In raw
  -- mode it is a mere character, and so is Enter: the ":" takes the one and the "#" the other.
  t:send ": \21"
  self.due = mark
  t:line(":; " .. self.dialect.line:format(self.count, last, self.dialect.quote(command)) .. " #")
  local typed, pause, nudged = sk.now(), 0.02, false
  while true do
    local m = t:expect(begun, { raw = true, timeout = math.min(pause, left()) })
    if m.index < 3 then return true, m.index == 1 end
    if left() == 0 then return false end
    -- After "stty raw" or "stty -icrnl", Enter no longer ends a line.
    local state = t:state()
    if not nudged and (state == "waiting" or state == "unknown" and sk.now() - typed > GRACE) then
      m = t:expect(begun, { raw = true, timeout = 0 })
      if m.index < 3 then return true, m.index == 1 end
      t:send "\n"
      nudged = true
    end
    pause = 2 * pause
  end
end

--- Waits for the end of a command, or of the shell.
---@private
---@param timeout number
---@return sk.Match? match # whose `before` is the output; nil if time ran out
---@return integer? code
---@return boolean? translated
function Sh:finish(timeout)
  local t = self.terminal
  local m = t:expect({ self.due .. "=", sk.EOF, sk.TIMEOUT }, { raw = true, timeout = timeout })
  if m.index == 3 then return nil end
  self.due = nil
  if m.index == 2 then
    local exit = t:wait_exit()
    if exit.signal then
      sk.fail(("%s was killed by SIG%s"):format(t.name, exit.signal), { kind = "exited", screen = t:screen() })
    end
    return m, exit.code, false
  end
  -- The echo of the terminal's answer to a query may land on either side of the LF.
  local code, options, cr = t:expect("\a", { raw = true }).before:match "^(%d+);(%w*).-(\r?)\n"
  self.code, self.tracing = tonumber(code), options:find "x" ~= nil
  return m, self.code, cr ~= ""
end

local function countdown(seconds)
  local deadline = sk.now() + seconds
  return function() return math.max(deadline - sk.now(), 0) end
end

--- Interrupts the command that is due, if it has not ended. If the shell does not come back, it is closed.
---@private
---@return boolean ready
function Sh:recover()
  local t = self.terminal
  local answered, ready = pcall(function()
    if self:finish(0) then return t:alive() end
    t:key "ctrl+c"
    if self:finish(GRACE) then return t:alive() end
    -- The command may have taken the marker out of the prompt.
    local left = countdown(GRACE)
    return self:begin("", left) and self:finish(left()) and t:alive()
  end)
  if answered and ready then return true end
  self.due = nil
  t:close()
  return false
end

-- The shell of each call of `exchange` that is in progress, outermost first; a handler can make several.
-- Only the stack says how many there are, since pcall cannot catch a stop such as ctrl+c in the REPL.
---@type sk.shell.Session[]
local exchanging = {}

local function exchanges_on_stack()
  local exchange, count = debug.getinfo(Sh.exchange, "S"), 0 -- the sandbox does not give a frame's function
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "S")
    if not frame then break end
    if frame.source == exchange.source and frame.linedefined == exchange.linedefined then count = count + 1 end
  end
  return count
end

---@private
---@param command string
---@param timeout number
---@return string output
---@return integer code
function Sh:exchange(command, timeout)
  local t, left = self.terminal, countdown(timeout)
  exchanging[exchanges_on_stack()] = self
  -- __sk_end turns tracing off, so that it shows the command alone.
  local begun, translated = self:begin(self.tracing and "set -x\n" .. command or command, left)
  local m, code, still_translated
  if begun then m, code, still_translated = self:finish(left()) end
  if not m then
    local screen, _, doing = t:screen(), t:state()
    local outcome = self:recover() and "It was interrupted with ctrl+c, and the shell can run the next command."
      or "ctrl+c did not bring the shell back, so it was closed."
    sk.fail(("timed out after %s s waiting for %s to finish in %s"):format(timeout, abridged(command), t.name),
      { kind = "timeout", screen = screen, notes = { doing, outcome } })
  end
  if translated or still_translated then return (m.before:gsub("\r\n", "\n")), code end
  return m.before, code
end

--- Runs a command, which may have many lines, and waits for it. The directory, variables and functions last until the next.
--- A code other than 0 is not an error. At the timeout the command gets ctrl+c and the call raises;
--- if that does not end the command, the shell is closed.
---@param command string
---@param options? {timeout: number?}|number # In seconds; by default the terminal's `timeout`.
---@return string output # Its standard output and standard error, byte for byte.
---@return integer code # Its exit code, or the shell's if the command ended the shell.
function Sh:run(command, options)
  if getmetatable(self) ~= Sh then usage "sh:run: call it with a colon, as in sh:run(command)" end
  if type(command) ~= "string" then usage("sh:run: the command must be a string, not %s", type(command)) end
  if command:find("\0", 1, true) then usage "sh:run: a command cannot hold a NUL byte" end
  if type(options) == "number" then options = { timeout = options } end
  if options ~= nil and type(options) ~= "table" then usage("sh:run: the options must be a table, not %s", type(options)) end
  local t, timeout = self.terminal, self.terminal.timeout
  for name, value in pairs(options or {}) do
    if name ~= "timeout" then usage('sh:run: unknown option "%s"; the only one is "timeout"', tostring(name)) end
    if type(value) ~= "number" or value ~= value or value < 0 then usage "sh:run: timeout must be a number of seconds" end
    timeout = value
  end
  if self.due then
    for depth = 1, exchanges_on_stack() do
      if exchanging[depth] == self then usage "sh:run: a handler cannot run a command while the shell is running another" end
    end
    self:recover() -- the last call was cut short, as by an error in a handler
  end
  if not t:alive() then
    sk.fail(("cannot run %s: %s has ended"):format(abridged(command), t.name), { kind = "exited", screen = t:screen() })
  end
  return self:exchange(command, timeout)
end

--- Ends the shell and all that it started. That also happens when the script ends.
function Sh:close() self.terminal:close() end

--- Beside these, it takes the options of `sk.spawn`. `buffer` is the most output of one command; 256 MiB.
---@class sk.shell.Options
---@field shell? string # A name or a path; "bash".
---@field rc? boolean # Read the user's start-up files, which by default are skipped.

--- Starts a shell, and waits until it is ready. `PAGER` and `GIT_PAGER` are `cat`, unless `env` says otherwise.
---@param options? sk.shell.Options|string # A string is the `shell`.
---@return sk.shell.Session
function M.start(options)
  if type(options) == "string" then options = { shell = options } end
  if options ~= nil and type(options) ~= "table" then usage("shell.start: the options must be a table, not %s", type(options)) end
  local spawn = { buffer = BUFFER }
  for name, value in pairs(options or {}) do spawn[name] = value end
  local program, rc = spawn.shell or "bash", spawn.rc
  spawn.shell, spawn.rc = nil, nil
  if type(program) ~= "string" or spawn[1] then usage 'shell.start: name the shell with a string, as in {shell = "zsh"}' end
  if rc ~= nil and type(rc) ~= "boolean" then usage "shell.start: rc must be true or false" end

  if spawn.env == nil or type(spawn.env) == "table" then -- sk.spawn explains any other
    local env = { PAGER = "cat", GIT_PAGER = "cat" }
    if not rc then env.ENV = false end
    for name, value in pairs(spawn.env or {}) do env[name] = value end
    spawn.env = env
  end
  local dialect = dialects[program:match "(%a*)[^/]*$"] or dialects.sh
  local argv = { program }
  for _, flag in ipairs(rc and {} or dialect.no_rc) do argv[#argv + 1] = flag end
  for _, flag in ipairs(dialect.flags) do argv[#argv + 1] = flag end

  local t = sk.spawn(argv, spawn)
  local session = ("]6973;%d.%06d;"):format(t.pid, math.floor(sk.now() % 1 * 1e6))
  local sh = setmetatable({ terminal = t, dialect = dialect, mark = "\27" .. session, count = 0 }, Sh)
  local setup = dialect.setup:gsub("\n", " "):gsub("MARK", "\\033" .. session)
  local ready, err = pcall(function()
    t:line(" " .. (rc and "" or dialect.prompt .. "; ") .. setup .. "; printf '\\033[H\\033[J'; __sk_begin 0 0; __sk_end")
    t:expect(sh.mark .. "0;=0;", { raw = true })
  end)
  if not ready then
    t:close()
    sk.fail(("%s did not become ready for commands"):format(t.name), { kind = err.kind, screen = err.screen, notes = err.notes })
  end
  return sh
end

return M
