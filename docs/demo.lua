-- Makes the README's picture. Run it from the root of the repository: skhost docs/demo.lua
local vim = sk.spawn {
  "vim", "--clean", "-n", "-c", "colorscheme habamax | set number laststatus=2 ttimeoutlen=5", "edit.lua",
  cwd = sk.tempdir(), cols = 64, rows = 9,
  video = { path = "docs/demo.gif", keys = true, window = true, typing = 0.04 },
}
vim:caption "A script types, and waits for what it needs"
vim:type [[
ilocal vim = sk.spawn { "vim", "notes.txt" }
vim:type "ihello, 世界"
vim:key "escape"
vim:wait "hello, 世界"
vim:line ":wq"]]
vim:key "escape"
vim:line ":w"
vim:wait "written"
vim:caption "It ran at full speed. The pauses came afterwards"
