local test = require "sk.test"
local helper = require "helper"

local function here() return debug.getinfo(2, "l").currentline end

local function message(...)
  local ok, err = pcall(...)
  assert(not ok and err.kind == "assertion", tostring(err))
  return err.message
end

test.describe("equal", function()
  test.it("compares tables by their contents", function()
    test.equal({ 1, { a = false } }, { 1, { a = false } })
    test.equal(0 / 0, 0 / 0)
    for _, pair in ipairs { { {}, { false } }, { { false }, {} }, { { { 1 } }, { { 2 } } }, { 1, "1" }, { nil, false } } do
      message(test.equal, pair[1], pair[2])
    end
  end)

  test.it("copes with cycles", function()
    local a, b = { n = 1 }, { n = 1 }
    a.self, b.self = a, b
    test.equal(a, b)
    b.n = 2
    assert(message(test.equal, a, b):find("self = <cycle>", 1, true))
  end)

  test.it("shows what differs", function()
    assert(message(test.equal, "a\r", 1, "label") == 'label: the values differ\nwant: 1\n got: "a\\r"')
    assert(message(test.equal, { x = { 1, 2 } }, { x = { 1, 3 } }):find("\n-    3,\n+    2,\n", 1, true))
    assert(message(test.equal, "a\nb\nc", "a\nB\nc"):find('\n-"B\\n" ..\n+"b\\n" ..\n', 1, true))
    assert(message(test.equal, 0.1 + 0.2, 0.3):find("0.30000000000000004", 1, true))
    assert(message(test.equal, ("x"):rep(99) .. "a", ("x"):rep(99) .. "b"):find "from byte 100")
  end)
end)

test.it("ok returns its value, and fails returns the error", function()
  test.equal(test.ok(0), 0)
  test.equal(message(test.ok, nil, "why"), "why")
  test.equal(test.fails(function() error({ code = 7 }) end).code, 7)
  test.equal(message(test.fails, function() end), "wanted an error, and there was none")
  test.ok(message(test.fails, function() error "abc" end, "a.c"):find 'wanted an error with "a.c"')
end)

test.it("blames the line of the test file", function()
  local err, line = test.fails(function() test.ok(false) end), here()
  test.equal({ err.kind, err.file, err.line }, { "assertion", arg[0], line })
  err, line = test.fails(function() helper.even(3) end), here()
  test.equal({ err.kind, err.file, err.line }, { "assertion", arg[0], line })
end)

test.it("explains mistakes", function()
  local screen = sk.emulator():screen()
  test.fails(function() return test.equals end, 'did you mean "equal"?')
  test.fails(function() test.screen(screen, "", { masks = {} }) end, 'did you mean "mask"?')
  test.fails(function() test.screen(screen, "", { timeout = "soon" }) end, "timeout must be a number")
  test.fails(function() test.screen("text", "") end, "must be a terminal or a screen")
  test.fails(function() test.screen(sk.emulator(), "") end, "not sk.Emulator")
  test.fails(function() test.it("inner", print) end, "cannot be called inside a test")
end)
