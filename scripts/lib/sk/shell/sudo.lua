-- sh:sudo. The shell that sudo starts prints a marker of its own before it runs the command. All that comes
-- earlier is sudo's: it stays out of the output, and only there is a request for the password answered.

local check = require "sk.internal.check"
local session = require "sk.shell.session"

---@type sk.shell.Wrapper
local M = {}

local PROMPT = "[sudo] password for %p: "
-- PAM may ask in words of its own.
local QUESTION = sk.re [[(?i)password[^\r\n]*: ]]
local STARTER = [[printf "\033]6973;%s;>\n\a" "$2"; export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat; exec "$0" -c "$1"]]

function M.command(sh, job)
  local quote = sh.dialect.quote
  local user = job.user and "-u " .. quote(job.user, false) or ""
  return ("command sudo -p '%s' %s -- /bin/sh -c '%s' %s %s \"$__sk_due\""):format(
    PROMPT, user, STARTER, sh.dialect.program, quote(job.command, false))
end

---@param sh sk.shell.Session
---@param job sk.shell.Job
---@param why string
local function deny(sh, job, why)
  local screen = sh.terminal:screen()
  if sh.due then session.recover(sh) end
  session.fail(sh, ("sudo did not run %s: %s"):format(check.abridged(job.command), why),
    { kind = "denied", reason = "denied", screen = screen })
end

function M.pass(sh, job)
  local t, answered = sh.terminal, false
  job.line_end = nil
  while true do
    local m = t:expect({ sh.due .. ">", sh.due .. "=", QUESTION, sk.EOF, sk.TIMEOUT }, { raw = true, timeout = job.left() })
    if m.index == 1 then
      job.line_end = select(2, session.rest_of_marker(sh))
      return
    elseif m.index == 2 then
      session.status(sh)
      deny(sh, job, (m.before:gsub("%s+", " "):match "^ ?(.-) ?$"))
    elseif m.index > 3 then
      session.cut_short(sh, job, m)
    elseif not job.password then
      deny(sh, job, "it asks for a password, and none was given")
    elseif answered then
      deny(sh, job, "the password is wrong")
    end
    t:secret(job.password, { timeout = job.left() })
    answered = true
  end
end

return M
