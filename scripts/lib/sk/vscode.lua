--- Drives VS Code through its spool; see [Driving VS Code](vscode.md). Each call waits until its action has run,
--- for at most 30 s, and raises if it failed. Paths start at the first workspace folder.

local M = {}

local ACTION_TIMEOUT, START_TIMEOUT = 30, 60

local function usage(message, ...) sk.fail(message:format(...), { kind = "usage" }) end

--- An editor window at the other end of a spool.
---@class sk.vscode.Editor
---@field dir string # The spool.
---@field process? sk.Terminal # What `launch` started; its screen shows the command's own output.
---@field private spool? sk.Spool # nil once closed
local Editor = {}
Editor.__index = Editor

--- Runs actions as one file, so that no other producer's come between them.
---@param actions (string|string[])[] # Lines such as "open:main.go" and "@d def:3:2", or lists such as {"create", path, body}.
---@param options? {timeout: number?, check: boolean?} # With `check = false`, an action that fails does not raise.
---@return table<integer|string, sk.Outcome> # By position, and also by `@id`.
function Editor:batch(actions, options)
  if getmetatable(self) ~= Editor then usage "call an editor's methods with a colon" end
  if not self.spool then sk.fail("the editor is closed", { kind = "closed" }) end
  return self.spool:act(actions, options)
end

--- Runs one action, and returns the editor and the action's value.
---@param self sk.vscode.Editor
---@param verb string
---@param payload string
---@param body? string
---@return sk.vscode.Editor
---@return any
local function act(self, verb, payload, body)
  if getmetatable(self) == Editor and type(payload) ~= "string" then usage("editor:%s takes a string, not %s", verb, type(payload)) end
  return self, Editor.batch(self, { { verb, payload, body } })[1].value
end

---@param line integer
---@param col? integer
---@return string
local function position(line, col)
  local text = tostring(line) .. (col and ":" .. tostring(col) or "")
  if not text:find "^%d+:?%d*$" then usage("a position is a line and a column, each a whole number, not %s", text) end
  return text
end

--- Makes a file and its folders, and opens it. It never overwrites a file's content.
---@param path string
---@param body? string
---@return sk.vscode.Editor
function Editor:create(path, body) return (act(self, "create", path, body)) end

--- Opens a file.
---@param path string
---@return sk.vscode.Editor
function Editor:open(path) return (act(self, "open", path)) end

--- Types as a person does: brackets close and lines indent. An unfocused window may refuse it.
---@param text string
---@return sk.vscode.Editor
function Editor:type(text) return (act(self, "type", text)) end

--- Inserts exactly this text at the cursor. It needs no focus.
---@param text string
---@return sk.vscode.Editor
function Editor:insert(text) return (act(self, "insert", text)) end

--- Moves the cursor.
---@param line integer
---@param col? integer
---@return sk.vscode.Editor
function Editor:go_to(line, col) return (act(self, "goto", position(line, col))) end

--- Goes to the definition of the name at a position.
---@param line integer
---@param col integer
---@return {uri: string, range: table}[] # All its definitions. Their lines and characters count from 0.
function Editor:def(line, col) return (select(2, act(self, "def", position(line, col)))) end

--- Types a command into the editor's terminal. It does not wait for the command to end.
---@param command string
---@return sk.vscode.Editor
function Editor:run(command) return (act(self, "run", command)) end

--- Saves the file.
---@return sk.vscode.Editor
function Editor:save() return (act(self, "save", "")) end

--- Runs the default binding of each chord, such as "ctrl+s" or "enter".
---@param chord string
---@param ... string
---@return sk.vscode.Editor
function Editor:key(chord, ...)
  act(self, "key", chord)
  return select("#", ...) > 0 and self:key(...) or self
end

--- Runs any editor command.
---@param id string # Such as "workbench.action.files.save".
---@param ... any # Its arguments, which travel as JSON.
---@return any # The command's value.
function Editor:cmd(id, ...)
  local args = {}
  for i = 1, select("#", ...) do args[i] = sk.json.encode((select(i, ...))) end
  if type(id) == "string" and #args > 0 then id = id .. " [" .. table.concat(args, ",") .. "]" end
  return (select(2, act(self, "cmd", id)))
end

--- Ends what `launch` started, as the end of the script does. After `connect` it leaves the editor running.
function Editor:close()
  self.spool = nil
  if self.process then self.process:close() end
end

--- Drives an editor that is running already.
---@param dir? string # Its spool; by default `$VSCODE_SENDKEYS_DIR`, or else `~/.vscode-sendkeys`.
---@return sk.vscode.Editor
function M.connect(dir)
  local spool = sk.spool(dir, { format = "vscode", timeout = ACTION_TIMEOUT })
  return setmetatable({ dir = spool.dir, spool = spool }, Editor)
end

--- Beside these, it takes the options of `spool:launch`: `env`, `cwd`, and a `timeout` for the start, 60 s by default.
---@class sk.vscode.Options
---@field bin? string|string[] # The editor's command, or a list of it and its flags; "code".
---@field dir? string # The spool; by default a new private one, which is removed when the script ends.
---@field folder? string # The folder to open.

--- Starts an editor with `$VSCODE_SENDKEYS_DIR` set, and waits until it can be driven. If VS Code is running already,
--- `code` hands the folder to that process, which `close` cannot end; add `--user-data-dir` for one of your own.
---@param options? sk.vscode.Options
---@return sk.vscode.Editor
function M.launch(options)
  if options ~= nil and type(options) ~= "table" then usage("vscode.launch: the options must be a table, not %s", type(options)) end
  local rest = { timeout = START_TIMEOUT, bin = "code" }
  for name, value in pairs(options or {}) do rest[name] = value end
  local argv = type(rest.bin) == "table" and { table.unpack(rest.bin) } or { rest.bin }
  argv[#argv + 1] = rest.folder
  local editor = M.connect(rest.dir or sk.tempdir())
  rest.bin, rest.dir, rest.folder = nil, nil, nil
  editor.process = editor.spool:launch(argv, rest)
  return editor
end

return M
