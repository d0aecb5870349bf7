-- Makes the README's picture. Run it from the root of the repository: skhost docs/picture.lua
local script = [[
local vim = sk.spawn { "vim", "notes.txt" }
vim:type "ihello, 世界"
vim:key "escape"
vim:wait "hello, 世界"
vim:line ":wq"
assert(vim:wait_exit().code == 0)]]

local vim = sk.spawn { "vim", "--clean", "-n", "edit.lua", cwd = sk.tempdir(), cols = 64, rows = 9 }
vim:line ":colorscheme habamax | set number laststatus=2"
vim:type("i" .. script)
vim:key "escape"
vim:line ":w"
vim:settle():save "docs/picture.png"
