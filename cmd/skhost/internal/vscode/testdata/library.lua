local editor = require("sk.vscode").connect()
assert(editor:cmd "sendkeys.status" == "watching: " .. editor.dir)

editor:create("lua/a.ts", "const answer = 42;\nanswer;"):go_to(2, 8):insert(" // inserted\nrun:text"):save()
local deadline, found = sk.now() + 120
repeat -- until the language server has loaded
  found = editor:def(2, 2)
until #found > 0 or sk.now() > deadline
assert(found[1].uri:find "/lua/a.ts$" and found[1].range.start.character == 6, sk.json.encode(found))

local results = editor:batch { "create:lua/b.txt", { "insert", "batch" }, "@s save" }
assert(#results == 3 and results.s.ok)
editor:open("lua/b.txt"):key("ctrl+end", "enter"):type "typ"
editor:cmd("type", { text = "ed" })
editor:save():run "echo $((6*7)) > lua/ran.txt"

local opened, err = pcall(editor.open, editor, "lua/missing.txt")
assert(not opened and err.kind == "input" and err:find "missing.txt", err)

-- The file with which launch finds out that an editor listens is taken.
sk.spool(editor.dir):send("\239\187\191", { wait = true })
editor:close()
