local test = require "sk.test"

local t
test.before_each(function()
  t = sk.spawn { "python3", "app.py" }
  t:never "Traceback"
end)

local highlighted = { bg = "#005f87" }
local services = { box = "Services" }

local function log_in(password)
  t:key("down", "enter")
  t:wait "User"
  t:line "ada"
  t:secret(password)
end

test.it("opens on the menu", function()
  test.snapshot(t, "menu", { style = true })
end)

test.it("moves the selection", function()
  t:key("down", { times = 3 })
  t:wait("search", { style = highlighted })
  t:key_until("up", "billing", { style = highlighted })
end)

test.it("filters as you type", function()
  t:key "/"
  t:wait("Filter", { count = 2 })
  t:type "ar"
  test.screen(t, " search", { region = services })
end)

test.it("deploys behind a spinner", function()
  t:never "hunter2"
  log_in "hunter2"
  t:wait "Deploying billing"
  t:wait("Deployed billing as ada", { style = { fg = "#00d75f" } })
end)

test.it("refuses a wrong password", function()
  t:never "Deployed"
  log_in "letmein"
  t:wait("Access denied", { style = { fg = "#ff5f5f" } })
end)

test.it("follows the window", function()
  t:wait "80x24"
  t:resize(50, 12)
  t:wait "50x12"
  t:wait("Quit", { region = { row = 12 } })
end)

test.it("selects with the mouse", function()
  t:click("gateway", { region = services })
  t:wait("gateway", { style = highlighted })
end)

test.it("restores the terminal", function()
  t:click "Quit"
  test.clean_exit(t)
end)
