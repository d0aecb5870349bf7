-- Walks through the boxes of an installer that is built on dialog.
local test = require "sk.test"

local INSTALLER = [[
dialog --yesno 'Install Example 1.0?' 6 40 || exit 1
prefix=$(dialog --stdout --inputbox 'Install where?' 8 40 /usr/local) || exit 1
parts=$(dialog --stdout --checklist 'Which parts?' 10 40 3 core Program on docs Manual off src Source off) || exit 1
dialog --msgbox "Installed $parts in $prefix" 6 50
]]

local function start()
  test.need "dialog"
  local t = sk.spawn(INSTALLER, { env = { DIALOGRC = "/dev/null", DIALOGOPTS = false } })
  t:wait "Install Example 1.0?"
  return t
end

test.it("installs the chosen parts", function()
  local t = start()
  t:key "enter"
  t:wait "Install where?"
  t:key("ctrl+u"):line "/opt/example"
  t:wait "Which parts?"
  t:key("down", "space")
  t:wait "[*] docs"
  t:key "enter"
  t:wait "Installed core docs in /opt/example"
  t:key "enter"
  test.equal(t:wait_exit().code, 0)
end)

test.it("stops at a click on No", function()
  local t = start()
  t:click "No"
  test.equal(t:wait_exit().code, 1)
end)
