local test = require "sk.test"

local t
test.before_each(function()
  t = sk.spawn { "node", "app.mjs" }
  t:never "undefined"
end)

local function log_in(password)
  t:key("down", "enter")
  t:wait "Region"
  t:line "us-w"
  t:wait "User"
  t:line "ada"
  t:secret(password)
end

test.it("opens on the menu", function()
  test.snapshot(t, "menu", { style = true })
end)

test.it("moves the selection", function()
  t:key("down", { times = 3 })
  t:wait("●", { style = { fg = "green" }, region = { line = "search" } })
  t:key_until("up", "● billing")
  t:wait("●", { count = 1 })
end)

test.it("filters as you type", function()
  t:key "enter"
  t:wait "eu-north"
  t:type "west"
  t:wait("eu-north", { gone = true })
  t:wait("-west", { count = 2 })
end)

test.it("deploys behind a spinner", function()
  t:never "hunter2"
  log_in "hunter2"
  t:wait "Deploying billing"
  t:wait("Deployed billing to us-west as ada", { style = { fg = "green" } })
  test.clean_exit(t)
end)

test.it("refuses a wrong password", function()
  t:never "Deployed"
  log_in "letmein"
  t:wait("Access denied", { style = { fg = "red" } })
  test.clean_exit(t, { code = 1 })
end)

test.it("follows the window", function()
  t:wait "worker"
  t:resize(30, 20)
  t:key "down"
  t:wait "● billing"
  t:wait("today?", { region = { row = 4 } })
end)

test.it("leaves the mouse to the terminal", function()
  test.fails(function() t:click "gateway" end, "mouse")
end)

test.it("restores the terminal when it is cancelled", function()
  t:wait "worker"
  t:key "ctrl+c"
  test.clean_exit(t, { code = 130 })
end)
