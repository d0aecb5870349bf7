local commands, home, folder = sk.json.decode(...), sk.tempdir(), sk.tempdir()

local function shell_words(argv)
  local words = {}
  for i, word in ipairs(argv) do words[i] = sk.quote(word) end
  return table.concat(words, " ")
end

-- code-server has no window, and so no extension runs, until a browser opens it.
local with_window = ([[
%s --user-data-dir="$HOME/data" "$@" | while read -r line; do
  case $line in *"HTTP server listening on "*) %s --user-data-dir="$HOME/browser" "${line##* }" & esac
done]]):format(shell_words(commands.server), shell_words(commands.browser))

local editor = require("sk.vscode").launch {
  bin = { "sh", "-c", with_window, "code" }, folder = folder, env = { HOME = home }, timeout = 180,
}
editor:create("launched.txt"):insert("it works"):save()
assert(io.open(folder .. "/launched.txt"):read "*a" == "it works")

local pid = assert(sk.run({ commands.skhost[1], "vsc", "--dir", editor.dir, "status" }).stdout:match "pid (%d+)")
local function running() return sk.run({ "cat", "/proc/" .. pid .. "/status" }).stdout:find "State:%s+[^%sZX]" end
assert(running())
editor:close()
assert(not running(), "the editor is still running")
