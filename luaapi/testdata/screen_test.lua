local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local function draw(bytes)
  return sk.emulator { cols = 12, rows = 3 }:feed(bytes):screen()
end

it("has the fields of a screen", function()
  local s = draw "\27]0;name\7\7one  \r\ntwo\27[?25l\27[?1h\27[?2004h\27[?1002h\27[>5u"
  equal(s.lines, { "one", "two", "" })
  equal(s.text, "one\ntwo\n")
  equal(tostring(s), "one\ntwo")
  equal({ s.cols, s.rows, s.title, s.alt, s.bells }, { 12, 3, "name", false, 1 })
  equal(s.cursor, { row = 2, col = 4, visible = false })
  equal(s.modes, {
    app_cursor = true, app_keypad = false, modify_other_keys = 0, kitty = 5, paste = true, mouse = "button", focus = false,
  })
  equal(draw("").modes.mouse, false)
end)

it("is frozen", function()
  local e = sk.emulator():feed "before"
  local s = e:screen()
  ok(s == e:screen())
  equal(tostring(e:feed("\rafter "):resize(10, 2):screen()), "after")
  equal({ tostring(s), s.cols }, { "before", 80 })
end)

it("has cells", function()
  local s = draw "\27[1;7;31;48;2;1;2;255m日\27[m\27]8;;http://x/\7a\27]8;;\7bb"
  local cell = s:cell(1, 1)
  equal({ cell.text, cell.width, cell.fg, cell.bg }, { "日", 2, 1, "#0102ff" })
  equal({ cell.bold, cell.inverse, cell.italic }, { true, true, false })
  equal({ s:cell(1, 2).text, s:cell(1, 2).width }, { "", 0 })
  equal(s:cell(1, 3).link, "http://x/")
  equal(s:cell(1, 3).fg, nil)
  ok(s:cell(1, 4) == s:cell(1, 5) and s:cell(1, 3) ~= s:cell(1, 4))
  local fields = {}
  for name, value in pairs(cell) do fields[name] = value end
  equal(fields, sk.json.decode(sk.json.encode(cell)))
  equal(fields.bg, "#0102ff")
  fails(function() s:cell(0, 1) end, "outside the screen")
  fails(function() s:cell(1, 13) end, "outside the screen")
end)

it("finds text and spans by place and style", function()
  local s = draw "item\r\n  \27[7mit\27[32mem\27[m\r\n\27[38;2;255;0;0mitem"
  equal(s:find("item").row, 1)
  equal(s:find "nothing", nil)
  equal(s:find("item", { style = { inverse = true } }).col, 3)
  equal(s:find("item", { region = { row = 2 }, style = { inverse = false } }).row, 3)
  equal(s:spans { inverse = true }, { { text = "item", row = 2, col = 3, cols = 4 } })
  equal(s:spans { fg = 2 }[1].text, "em")
  equal(s:spans { inverse = true, fg = false }[1].text, "it")
  equal(s:spans { fg = "#FF0000" }[1].row, 3)
  equal(s:spans { link = true }, {})
  equal(s:region { row = 2, col = 4, rows = 2, cols = 2 }.lines, { "te", "m" })
  fails(function() s:spans { fg = "rouge" } end, "a palette index")
end)

it("renders and saves", function()
  local s, dir = draw "\27[1m<b>", sk.tempdir()
  ok(draw(s:vt()):cell(1, 1) == s:cell(1, 1))
  ok(s:html():find "&lt;b&gt;")
  ok(s:svg():find "<svg")
  s:save(dir .. "/s.txt"):save(dir .. "/s.png")
  ok(sk.run { "cat", dir .. "/s.txt" }.stdout:find "^<b>\n")
  equal(sk.run { "cat", dir .. "/s.png" }.stdout:sub(2, 4), "PNG")
  fails(function() s:save(dir .. "/s.gif") end, ".png")
end)

it("saves no secret", function()
  local t, path = sk.spawn "stty -echo; read p; echo got $p", sk.tempdir() .. "/s.txt"
  t:secret("swordfish"):wait("got swordfish").screen:save(path)
  ok(sk.run { "cat", path }.stdout:find("got *********", 1, true))
end)
