--- Drives a terminal that watches a Ghostty-format spool: the sendkeys fork of Ghostty, `skhost serve` or `t:listen`.
--- `type` and `key` work with every version of the fork; the other calls need its two-way verbs. See [Spools](spools.md).

local M = {}

--- A terminal at the other end of a spool.
---@class sk.ghostty.Session
---@field dir string # The spool.
---@field process? sk.Terminal # What `launch` started; its screen shows the binary's own output.
---@field private spool? sk.Spool # nil once closed
local Session = {}
Session.__index = Session

---@param self sk.ghostty.Session
---@return sk.Spool
local function spool(self)
  if getmetatable(self) ~= Session then sk.fail("call a session's methods with a colon", { kind = "usage" }) end
  return self.spool or sk.fail("the session is closed", { kind = "closed" })
end

--- Types text, in which a newline is Enter. It returns once the listener has claimed it.
---@param text string
---@return sk.ghostty.Session
function Session:type(text)
  spool(self):type(text):push { wait = true }
  return self
end

--- Presses each chord. It returns once the listener has claimed them.
---@param ... string # Such as "ctrl+c".
---@return sk.ghostty.Session
function Session:key(...)
  spool(self):key(...):push { wait = true }
  return self
end

--- Types text and Enter, and waits for the listener to confirm that.
---@param text string
---@return sk.ghostty.Session
function Session:prompt(text)
  if text == nil then sk.fail("session:prompt: text must be a string, not nil", { kind = "usage" }) end
  spool(self):ask("prompt", text)
  return self
end

--- Returns the text of the screen.
---@param options? {lines: integer?, all: boolean?, timeout: number?} # `lines` gives only the last ones, and `all` the scrollback too.
---@return string
function Session:read(options) return spool(self):ask("read", nil, options).surface end

--- Waits for text on the screen, or for `settle` seconds of stillness if that is given. It raises at the timeout.
---@param text string? # May be left out if there is a `settle`.
---@param options? {timeout: number?, settle: number?}
---@return string # The text of the screen.
---@return "contains"|"settled"
function Session:waitfor(text, options)
  if type(text) == "table" and options == nil then text, options = nil, text end
  local reply = spool(self):ask("waitfor", text, options)
  if reply.reason == "timeout" then
    local goal = text and ("%q"):format(text) or "stillness"
    sk.fail(("timed out waiting for %s on the screen behind %s"):format(goal, self.dir), { kind = "timeout", notes = { reply.surface } })
  end
  return reply.surface, reply.reason
end

--- Ends what `launch` started, as the end of the script does. After `connect` it leaves the terminal running.
function Session:close()
  self.spool = nil
  if self.process then self.process:close() end
end

--- Drives a terminal that is running already.
---@param dir? string # Its spool; by default `$GHOSTTY_SENDKEYS_DIR`.
---@return sk.ghostty.Session
function M.connect(dir)
  local publisher = sk.spool(dir, { create = false })
  return setmetatable({ dir = publisher.dir, spool = publisher }, Session)
end

--- Beside these, it takes the options of `spool:launch`: `env`, `cwd`, and a `timeout` for the start.
---@class sk.ghostty.Options
---@field bin string|string[] # The binary itself (not `open -a`), or a list of it and its arguments.
---@field dir? string # The spool; by default a new private one, which is removed when the script ends.

--- Starts a binary with `$GHOSTTY_SENDKEYS_DIR` set, and waits until it can be driven.
---@param options sk.ghostty.Options
---@return sk.ghostty.Session
function M.launch(options)
  if type(options) ~= "table" or not options.bin then
    sk.fail('ghostty.launch: name the binary, as in {bin = "/path/to/ghostty"}', { kind = "usage" })
  end
  local rest = {}
  for name, value in pairs(options) do rest[name] = value end
  rest.bin, rest.dir = nil, nil
  local session = M.connect(sk.spool(options.dir or sk.tempdir()).dir)
  session.process = spool(session):launch(type(options.bin) == "table" and options.bin or { options.bin }, rest)
  return session
end

return M
