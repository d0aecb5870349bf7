-- The Go test sets ADDRESS, CONFIG and LOGS, and runs this once for each variant of the mock device.
local test = require "sk.test"
local console = require "sk.console"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails
local address, config, logs = rawget(_G, "ADDRESS"), rawget(_G, "CONFIG"), rawget(_G, "LOGS")

local function attach()
  local t = sk.connect(address)
  return console.attach(t, { noise = sk.re [[%[A-Z]+-\d-[A-Z]+:]], errors = sk.re "^% " }), t
end

it("returns replies whole, through modes and pages", function()
  local device = attach()
  local first = device.prompt
  equal(device:run "show clock", "12:00:00 UTC")
  equal(device:run "show session", "R1>\nR1#show clock\nR1(config)#\nend of session")
  equal(device:run("enable", { password = "second-word" }), "")
  equal(device:run "show running-config", config)
  equal(device:run "configure terminal", "")
  ok(device.prompt ~= first or first == "=>", device.prompt)
  equal(device:run "hostname edge-7\r\n\r\nshow clock\r\nend\r\nshow clock\r\n", "12:00:00 UTC\n12:00:00 UTC")
  equal(device:run("clear counters", { answers = { ["[confirm]"] = "" } }), "Clear all counters [confirm]\nCleared")
  local err = fails(function() device:run "shwo clock" end, 'rejected "shwo clock": % Invalid input detected')
  equal({ err.kind, err.output }, { "device", "% Invalid input detected: shwo clock" })
  equal(device:run "ping 100ms", "Sending\nSuccess rate is 100%")

  equal(#device.log > 0, logs)
  for _, line in ipairs(device.log) do ok(line:find "^%*Mar.*state to up$", line) end
end)
