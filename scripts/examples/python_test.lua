-- Talks to a REPL. t:ask types a line, and returns only the reply that comes before the next prompt.
local test = require "sk.test"

local python

test.before_each(function()
  test.need "python3"
  -- These keep your start-up files and history out, and choose the plain REPL in Python 3.13 and later.
  local env = { PYTHONSTARTUP = false, PYTHON_BASIC_REPL = "1", INPUTRC = "/dev/null" }
  python = sk.spawn { "python3", "-q", "-S", env = env }
  python:expect ">>> "
end)

test.it("remembers a function", function()
  python:ask("def double(n):", "... ")
  python:ask("  return 2 * n", "... ")
  python:ask("", ">>> ")
  test.equal(python:ask("double(21)", ">>> "), "42")
end)

test.it("survives ctrl+c", function()
  python:line "import time; print('asleep'); time.sleep(1000)"
  python:expect "asleep"
  python:key "ctrl+c"
  python:expect "KeyboardInterrupt"
  python:expect ">>> "
  test.equal(python:ask("1 + 1", ">>> "), "2")
end)
