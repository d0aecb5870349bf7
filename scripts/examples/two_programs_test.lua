-- Drives two programs at once. sk.expect returns the first match from either.
local test = require "sk.test"

test.it("passes a message from one terminal to another", function()
  local dir = sk.tempdir()
  sk.run { "mkfifo", "channel", cwd = dir }
  local reader = sk.spawn([[read -r message < channel; echo "received: $message"]], { cwd = dir })
  local writer = sk.spawn([[printf 'send: '; read -r message; echo "$message" > channel || echo 'not sent']], { cwd = dir })

  writer:expect "send: "
  writer:line "hello"
  local match = sk.expect { { reader, sk.re [[received: (.*)\n]] }, { writer, "not sent" } }
  test.equal(match.terminal, reader)
  test.equal(match[1], "hello")
end)
