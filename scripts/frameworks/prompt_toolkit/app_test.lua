local test = require "sk.test"

local t
test.before_each(function()
  t = sk.spawn { "python3", "app.py" }
  t:never "Traceback"
end)

local function log_in(password)
  t:key("down", "enter")
  t:wait "User"
  t:line "ada"
  t:secret(password, { prompt = "Password:" }) -- on macOS, a field with text below it could be a line in an editor
end

test.it("opens on the menu", function()
  test.snapshot(t, "menu", { style = true })
end)

test.it("moves the selection", function()
  t:key("down", { times = 3 })
  t:wait("> search", { style = { fg = "cyan" } })
  t:key_until("up", "> billing")
  t:wait("> ", { count = 1 })
end)

test.it("filters as you type", function()
  t:key "/"
  t:type "ar"
  t:wait "Filter: ar"
  t:wait("billing", { gone = true })
  t:wait("> search", { region = { box = "Services" } })
end)

test.it("deploys behind a spinner", function()
  t:never "hunter2"
  log_in "hunter2"
  t:wait "Deploying billing"
  t:wait("Deployed billing as ada", { style = { fg = "green" } })
end)

test.it("refuses a wrong password", function()
  t:never "Deployed"
  log_in "letmein"
  t:wait("Access denied", { style = { fg = "red" } })
end)

test.it("follows the window", function()
  t:wait "80x24"
  t:resize(50, 12)
  test.screen(t, "50x12, q quits", { region = { line = "quits" } })
end)

test.it("selects with the mouse", function()
  t:click "gateway"
  t:wait "> gateway"
end)

test.it("restores the terminal", function()
  t:wait "Services"
  t:key "q"
  test.clean_exit(t)
end)
