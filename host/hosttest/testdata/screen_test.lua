local test = require "sk.test"

local function drawn(text, cols) return sk.emulator({ cols = cols or 20, rows = 8 }):feed((text:gsub("\n", "\r\n"))):screen() end

local function differs(...)
  local err = select(2, pcall(test.screen, ...))
  test.equal(err.kind, "assertion")
  return err
end

-- What a failure offers, read as Lua after a report or an editor has indented it.
local function pasted(err, indent)
  return assert(loadstring("return " .. err.message:match "paste:\n(.*)$":gsub("\n", "\n" .. indent)))()
end

test.describe("an inline screen", function()
  test.it("forgives indentation, and nothing else", function()
    local screen = drawn "a\n  b\n\nc"
    test.screen(screen, "\t\ta\n\t\t  b  \n\n\t\tc\n\n\t")
    for _, wrong in ipairs { "a\nb\n\nc", "a\n  b\nc", "\na\n  b\n\nc", "a\n  b", "a\n  b\n\nc\nd", "" } do differs(screen, wrong) end
    differs(drawn " a\n b", " a\n b")
    test.screen(drawn " a\n b", "  | a\n  | b\n")
    test.screen(drawn " a", " a")
  end)

  test.it("passes when pasted", function()
    local pieces = { " ", " ", "\n", "\n", "|", "]", "]]", "]=]", "[[", "a", "世", "e\204\129", "\\", "\194\160", "--", "░" }
    math.randomseed(1)
    for _ = 1, 300 do
      local text = {}
      for i = 1, math.random(0, 7) do text[i] = pieces[math.random(#pieces)] end
      local screen = drawn(table.concat(text))
      local err = differs(screen, "something else")
      for _, indent in ipairs { "", "    ", "\t" } do test.screen(screen, pasted(err, indent)) end
    end
  end)

  test.it("compares a region", function()
    test.screen(drawn "abc\ndef\nghi", "e░", { region = { row = 2, rows = 1, col = 2 }, mask = { col = 3, cols = 1 } })
  end)
end)

test.describe("a mask", function()
  local function alike(a, b, mask)
    local expected = pasted(differs(drawn(a), "?", { mask = mask }), "")
    test.screen(drawn(b), expected, { mask = mask })
    differs(drawn(b .. " x"), expected, { mask = mask })
  end

  test.it("may change its width", function()
    alike("took 9 ms, ok", "took 1234 ms, ok", sk.re [[\d+]])
    alike("│ 9ms   │", "│ 1000ms│", sk.re [[\d+ms]])
    alike("  9% done", "100% done", { sk.re [[\d+%]] })
    alike("┌─ /a ──────┐", "┌─ /a/世界 ─┐", sk.re [[/\S+]])
  end)

  test.it("may wrap", function() alike("in /a ok\nnext", "in /" .. ("long/"):rep(9) .. " ok\nnext", sk.re [[/\S+]]) end)

  test.it("leaves other rows exact", function() differs(drawn "1\na  b", "<masked>\na b", { mask = "1" }) end)
end)

test.describe("a terminal", function()
  test.it("is given time", function() test.screen(sk.spawn "sleep 0.1; echo late; read x", "late") end)

  test.it("may stay busy", function() test.screen(sk.spawn "echo serving; sleep 100", "serving", { quiet = 0.1 }) end)

  test.it("does not pass on a half-drawn screen", function()
    local t = sk.spawn "echo top; sleep 0.05; echo bottom"
    test.ok(differs(t, "top", { quiet = 5 }).message:find "+bottom")
  end)

  test.it("does not pass on a stale screen", function()
    local t = sk.spawn("echo old; read x; sleep 0.4; echo new", { echo = false })
    test.screen(t, "old")
    t:line "go"
    differs(t, "old")
  end)

  test.it("may show a clock", function()
    local t = sk.spawn [[echo body; i=0; while :; do i=$((i + 7)); printf '\r%s.' $i; sleep 0.02; done]]
    test.screen(t, "body\n<masked>.", { mask = sk.re [[\d+]] })
    test.screen(t, "body", { region = { rows = 1 } })
  end)

  test.it("fails at once when the program has ended", function()
    local err = differs(sk.spawn "echo bye; exit 3", "hello", { timeout = math.huge })
    test.ok(err:find "the program has ended" and err:find "code 3")
  end)
end)
