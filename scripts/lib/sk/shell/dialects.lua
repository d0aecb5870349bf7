-- What sk.shell types, in each shell's language.
--
-- A command is typed as one quoted word for the shell to evaluate, so a syntax error cannot
-- swallow what follows. Two shell functions print a marker before it and after it:
--
--   ESC ] 6973 ; SESSION ; NUMBER ; LF BEL
--   ESC ] 6973 ; SESSION ; NUMBER ; = STATUS ; OPTIONS LF BEL
--
-- A terminal draws neither. Prompts and echoes fall outside them, and no other command's markers
-- are the same. The LF shows what the line makes of one. An interrupt abandons the rest of the
-- typed line, so the prompt prints the second marker too if it is still due; and so does a shell
-- that is ending, with "_" among the options. Any shell but the session's own, such as the one
-- that is back after an inner one has ended, evaluates nothing and answers
--
--   ESC ] 6973 ; SESSION ; NUMBER ; ? BEL
--
-- All that is typed is printable ASCII in short lines, which every line editor and link passes.

local M = {}

-- Characters of a quoted word on one line. BusyBox's editor and macOS's canonical mode take 1,023.
local PIECE = 500

local function octal(char) return ("\\%03o"):format(char:byte()) end
local function hex(char) return ("\\X%02x"):format(char:byte()) end

--- Cuts text that has escapes of up to five characters into quoted pieces, and joins them as continued lines.
---@param escaped string
---@param open string
---@param close string
---@param secret boolean # the text holds one, which in this spelling would not be recognised
---@return string
local function word(escaped, open, close, secret)
  local pieces, from = {}, 1
  repeat
    local to = from + PIECE - 1
    local escape = to < #escaped and escaped:sub(to - 3, to):find("\\", 1, true)
    if escape then to = to - 5 + escape end
    pieces[#pieces + 1] = open .. escaped:sub(from, to) .. close
    if secret then sk.secret(pieces[#pieces]) end
    from = to + 1
  until from > #escaped
  return table.concat(pieces, "\\\n")
end

local AWKWARD = "[%c!'\\\128-\255]"

local function plain(text) return #text <= PIECE and not text:find(AWKWARD) end

local function dollar_quote(text, secret)
  return word(text:gsub(AWKWARD, function(char) return char == "\n" and "\\n" or octal(char) end), "$'", "'", secret)
end

--- Prints the shell's kind, the session that it serves, whether it can open /dev/tty, its pager variables,
--- a tab, and its traps. Only fish takes '\\' for one character.
M.probe = [[test '\\' = \\ && eval 'printf "\033]6973;SESSION;fish;%s;tty %s;\t\a" "$__sk_id" ]]
  .. [[(echo (set -nx | string match "*PAGER"))' || eval '{ printf "\033]6973;SESSION;%s;%s;" ]]
  .. [["${BASH_VERSION+bash}${ZSH_VERSION+zsh}" "${__sk_id-}"; true >/dev/tty && printf tty; for __sk_v in $(export -p); ]]
  .. [[do case $__sk_v in *PAGER=*) printf " %s" "${__sk_v%%=*}"; esac; done; unset __sk_v; printf ";\t"; trap; printf "\a"; ]]
  .. [[} 2>/dev/null']]

local POSIX_FUNCTIONS = [[
__sk_id=SESSION
__sk_begin() { case $1 in "$__sk_id") __sk_due="$1;$2"; PRINTF '\033]6973;%s;\n\a' "$__sk_due" TTY;; *) return 1; esac; }
__sk_end() { set -- "$?" "$-${1-}"; case ${__sk_due-} in ?*) set +x
PRINTF '\033]6973;%s;=%s;%s\n\a' "$__sk_due" "$1" "$2" TTY; __sk_due=MEND; esac; }
__sk_return() { return "$1"; }
]]

---@param fields table
---@return sk.shell.Dialect
local function posix(fields)
  local dialect = {
    prompt = "PS1='$ '; unset HISTFILE",
    group = "{\n%s\n%s\n__sk_undo() {\n%s\nunset -f __sk_begin __sk_return __sk_undo; unset __sk_id __sk_was __sk_text\n}\n%s\n}",
    line = "if __sk_begin %s %d; then %s; else printf '\\033]6973;%s?\\a'; fi",
    finish = "{ __sk_end; } 2>/dev/null",
    status = "__sk_return %d && :; ", -- "&& :" keeps that from ending a shell under set -e
    append = "__sk_text=%s%s",
    pager = "__sk_NAME=${NAME-.}; export NAME=cat",
    pager_back = "case $__sk_NAME in .) unset NAME;; *) NAME=$__sk_NAME; esac; unset __sk_NAME",
    on_exit = [[trap '{ __sk_end _; } 2>/dev/null' EXIT]],
    on_exit_back = "trap - EXIT",
    detach = "__sk_undo; __sk_end; unset -f __sk_end; unset __sk_due",
    quote = dollar_quote,
  }
  for name, value in pairs(fields) do dialect[name] = value end
  dialect.setup = POSIX_FUNCTIONS:gsub("PRINTF", fields.printf):gsub("MEND", fields.mend or "") .. fields.setup
  return dialect
end

---@class sk.shell.Dialect
---@field flags string[] # those that shell.start gives
---@field no_rc string[] # the flags that skip the start-up files
---@field prompt string # what shell.start sets, where no start-up file does
---@field group string # the format of the whole setup, given what comes first, the setup, its undoing, and what comes last
---@field setup string # defines __sk_begin and __sk_end. TTY stands for where the markers go
---@field undo string
---@field pager string # sets the variable NAME to cat
---@field pager_back string
---@field on_exit string # has the shell print the second marker as it ends
---@field on_exit_back string
---@field line string # the format of what is typed, given the session, a number, a statement, and the start of its marker
---@field finish string # prints the second marker
---@field status string # the format of what gives a command the last one's exit code
---@field evaluate string # the format of the statement that runs a quoted word
---@field check? string # fails where `evaluate` would
---@field fallback? string # is used then
---@field detach string
---@field program string # a word that names this shell's program
---@field quote fun(text: string, secret: boolean): string # gives one word
---@field append string # the format of a statement that sets __sk_text to two words joined

---@type table<string, sk.shell.Dialect>
M.by_name = {
  bash = posix {
    flags = { "--noediting", "-i" },
    no_rc = { "--norc" },
    printf = "builtin printf",
    -- An open "$(" leaves bash 5.2's parser corrupting memory, until another syntax error resets it.
    mend = "; case $1 in 2) builtin eval ')' || :; esac",
    -- PROMPT_COMMAND may be read-only, and eval keeps that error from abandoning the rest.
    setup = [[
__sk_was=:$SHELLOPTS:; set +m +o history +o emacs +o vi
eval 'PROMPT_COMMAND="{ __sk_end; } 2>/dev/null; ${PROMPT_COMMAND-}"' 2>/dev/null]],
    undo = [[
eval 'PROMPT_COMMAND=${PROMPT_COMMAND/"{ __sk_end; } 2>/dev/null; "}' 2>/dev/null
local o; while o=$(HISTTIMEFORMAT= history 1); case $o in *6973\;*) true;; *) false; esac
do o=${o#"${o%%[0-9]*}"}; history -d "${o%%[^0-9]*}" || break; done
for o in monitor history emacs vi; do case $__sk_was in *:$o:*) set -o $o; esac; done]],
    -- Unlike eval, "." keeps bash from adding "exit" and the numbers of background jobs to the output.
    evaluate = [[\. /dev/fd/63 63<<<%s]],
    check = [[\. /dev/fd/63 63<<<:]],
    fallback = [[\builtin eval %s]],
    program = '"$BASH"',
  },
  zsh = posix {
    flags = { "+Z", "-g", "-i" }, -- no line editor, and no history of a line that starts with a space
    no_rc = { "-f" },
    printf = "builtin printf",
    setup = [[
__sk_was=(); for __sk_v in zle promptsp monitor checkjobs correct correctall interactivecomments histignorespace
do __sk_was+=($__sk_v $options[$__sk_v]); done; unset __sk_v
unsetopt zle prompt_sp monitor check_jobs correct correct_all; setopt interactive_comments hist_ignore_space
precmd_functions=(__sk_end $precmd_functions)]],
    undo = [[
local o v; for o v in $__sk_was; do options[$o]=$v; done 2>/dev/null
precmd_functions=(${precmd_functions:#__sk_end})]],
    on_exit = "__sk_exit() { __sk_end _; }; zshexit_functions+=(__sk_exit)",
    on_exit_back = "zshexit_functions=(${zshexit_functions:#__sk_exit}); unset -f __sk_exit",
    -- Inside a function, zsh would undo the "set +x".
    finish = "{ __sk_end; set +x; } 2>/dev/null",
    evaluate = [[\eval %s]],
    program = "zsh",
  },
  sh = posix {
    flags = { "-i" },
    no_rc = {},
    printf = "command printf",
    setup = [[PS1='${__sk_due:+$(__sk_end)}'${PS1-}]],
    undo = [[PS1=${PS1#'${__sk_due:+$(__sk_end)}'}]],
    evaluate = [[\command eval %s]], -- "command" keeps an error from abandoning the line
    program = "sh",
    quote = function(text, secret)
      if plain(text) then return "'" .. text .. "'" end
      local escaped = text:gsub(AWKWARD, function(char) return char == "\n" and "\\n" or ("\\0%03o"):format(char:byte()) end)
      return '"$(\\command printf %b ' .. word(escaped, "'", "'", secret) .. ')"'
    end,
  },
  fish = {
    flags = { "--private", "-i" },
    no_rc = { "--no-config" },
    prompt = "function fish_prompt; printf '$ '; end",
    group = "begin; %s\n%s\nfunction __sk_undo\n%s\nfunctions -e __sk_begin __sk_return __sk_undo; set -e __sk_id __sk_text; end\n%s; end",
    setup = [[
set -g __sk_id SESSION
function __sk_begin; test $argv[1] = $__sk_id; or return; set -g __sk_due "$argv[1];$argv[2]"
builtin printf '\033]6973;%s;\n\a' $__sk_due TTY; end
function __sk_end --on-event fish_postexec; set -l code $status; set -q __sk_due; or return
set -l ending; set -q argv[1]; and test $code -lt 128; and set ending $__sk_ending
builtin printf '\033]6973;%s;=%s;%s\n\a' $__sk_due $code "$ending" TTY; set -e __sk_due; end
function __sk_return; return $argv[1]; end
functions -q fish_job_summary; and functions -c fish_job_summary __sk_summary; function fish_job_summary; end
set -g __sk_was $fish_autosuggestion_enabled; set -g fish_autosuggestion_enabled 0]],
    undo = [[
functions -e fish_job_summary; functions -q __sk_summary; and functions -c __sk_summary fish_job_summary
functions -e __sk_summary; set -eg fish_autosuggestion_enabled
set -q __sk_was[1]; and set -g fish_autosuggestion_enabled $__sk_was; set -e __sk_was]],
    pager = "set -g __sk_NAME $NAME; set -gx NAME cat",
    pager_back = "set -eg NAME; set -q __sk_NAME[1]; and set -gx NAME $__sk_NAME; set -e __sk_NAME",
    line = "if __sk_begin %s %d; %s; else; printf '\\033]6973;%s?\\a'; end",
    finish = "__sk_end",
    on_exit = "set -g __sk_ending _", -- if the line is abandoned, and not for a signal
    on_exit_back = "set -e __sk_ending",
    status = "__sk_return %d; ",
    evaluate = "eval %s",
    append = "set -g __sk_text %s%s",
    detach = "__sk_undo; __sk_end; functions -e __sk_end",
    program = "(status fish-path)",
    quote = function(text, secret)
      -- fish's line editor parses the whole line again at each space and operator.
      if plain(text) and #text <= 200 then return "'" .. text .. "'" end
      return word(text:gsub("%W", hex), "''", "", secret)
    end,
  },
}

-- Programs that would stop a command in a pager read these, beside any other that the shell has.
local PAGERS = "PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER"

--- What the probe found, and what the caller wants.
---@class sk.shell.Setup
---@field session string
---@field stale boolean # an earlier session left its setup
---@field tty boolean # /dev/tty can be opened
---@field pagers string # the names of more variables
---@field keep table<string, any> # variables to leave as they are
---@field tabs boolean # the line turns tabs into spaces
---@field on_exit boolean
---@field prompt boolean

--- Returns the lines that make a shell ready, and then print the markers of command 0.
---@param dialect sk.shell.Dialect
---@param o sk.shell.Setup
---@return string
function M.setup(dialect, o)
  local setup = { (dialect.setup:gsub("SESSION", o.session):gsub("TTY", o.tty and ">/dev/tty" or "")) }
  local undo, seen = { dialect.undo }, {}
  local function change(forth, back)
    setup[#setup + 1] = forth
    undo[#undo + 1] = back
  end
  for name in (PAGERS .. " " .. o.pagers):gmatch "%S+" do
    if name:find "^[%a_][%w_]*$" and not seen[name] and o.keep[name] == nil then
      change((dialect.pager:gsub("NAME", name)), (dialect.pager_back:gsub("NAME", name)))
      seen[name] = true
    end
  end
  if o.tabs then change("stty tabs", "stty -tabs") end
  if o.on_exit then change(dialect.on_exit, dialect.on_exit_back) end
  local first = (o.stale and "__sk_undo; " or "") .. (o.prompt and dialect.prompt or "true")
  local last = ("printf '\\033[H\\033[J'; __sk_begin %s 0; %s; __sk_end"):format(o.session, dialect.check or "true")
  return " " .. dialect.group:format(first, table.concat(setup, "\n"), table.concat(undo, "\n"), last) .. "\n"
end

return M
