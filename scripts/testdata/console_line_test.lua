local test = require "sk.test"
local console = require "sk.console"

test.it("returns a long line that is full of what could end a prompt", function()
  local dir, line = sk.tempdir(), ("[a>b#],"):rep(30000)
  assert(io.open(dir .. "/reply", "w")):write(line, "\nend\n"):close()
  local t = sk.spawn([[while printf 'R1#'; read -r command; do $command; done]], { cwd = dir })
  test.ok(console.attach(t, { noise = "%LINK" }):run "cat reply" == line .. "\nend")
  test.fails(function() console.attach(t, { errors = "end" }):run "cat reply" end, 'rejected "cat reply": end')
end)
