local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

-- Shows some text, in which ^ is Escape, and waits for input.
local function showing(text, options)
  local t = sk.spawn({ "sh", "-c", 'printf %s "$0"; exec cat', (text:gsub("%^", "\27")) }, options)
  t:settle()
  return t
end

-- Runs a program in raw mode that calls on_key, a piece of Python, with each read as k.
local function raw(start, on_key)
  test.need "python3"
  return sk.spawn { "python3", "-c", ([[
import os, tty
tty.setraw(0)
def show(text): os.write(1, text.replace("^", "\x1b").encode())
%s
while k := os.read(0, 99).decode(): %s]]):format(start, on_key) }
end

local soon = 0.05

it("waits for a style, and says which part of it is missing", function()
  local t = showing "^[1;33mdisk^[m ^[1;33mfull^[m, ^[91;44mok^[m"
  equal(t:wait("disk full", { style = { fg = "yellow", bold = true } }).col, 1)
  equal(t:wait("ok", { style = "bright_red on blue not bold" }).col, 12)
  equal(t:screen():find("ok", { style = { fg = 9, bg = "blue" } }).col, 12)
  fails(function() t:wait("full", { style = { fg = "red", bold = true }, timeout = soon }) end,
    'The text is there, at row 1, column 6, but is not red. Its style is "bold yellow".')
  fails(function() t:wait("full", { style = { bold = false }, timeout = soon }) end, "but is bold")
  fails(function() t:wait("ok", { style = { fg = "gren" } }) end, 'did you mean "green"?')
  fails(function() t:wait("ok", { style = "blod" }) end, 'did you mean "bold"?')
  t:wait("full", { style = "red", gone = true })
end)

it("takes a space for part of a style that shows on one", function()
  equal(showing "^[7ma^[m ^[7mb^[m":screen():find("a b", { style = "inverse" }), nil)
end)

it("counts exactly, and not on the way", function()
  local t = sk.spawn "echo aaaa; sleep 0.1; echo aa; cat"
  local err = fails(function() t:wait("aa", { count = 2, timeout = 0.5 }) end, "It is there 3 times:")
  ok(err:find "3%. row 2, column 1: aa")
  t:wait("aa", { count = 3 })
  t:wait("b", { count = 0 })
  fails(function() t:wait("aa", { count = 0, timeout = soon }) end, "It is still there")
end)

it("finds all matches in order", function()
  local places = {}
  local all = showing "b1 a2\n^[31ma3^[m":screen():find_all { sk.re [[a(\d)]], "b" }
  for i, m in ipairs(all) do places[i] = m.row .. ":" .. m.col .. (m[1] or "") end
  equal(places, { "1:1", "1:42", "2:13" })
  equal(#showing "a ^[31ma":screen():find_all("a", { style = "red" }), 1)
end)

it("waits for a title", function()
  local t = showing "^]2;notes (3)\abody"
  equal(t:wait { title = sk.re [[\((\d)\)]] }[1], "3")
  t:wait("notes", { title = true })
  t:wait("body", { title = "notes" })
  t:wait { title = "draft", gone = true }
  fails(function() t:wait("body", { title = "draft", timeout = soon }) end, 'The title is "notes (3)".')
  fails(function() t:wait("body", { title = true, timeout = soon }) end, 'The title is "notes (3)".')
  fails(function() t:wait {} end, "the list is empty")
end)

it("looks in boxes and lines, and finds nothing gone from one that is not there", function()
  local t = showing "┌A──┐┌B──┐\n│x 1││x 2│\n└───┘└───┘\ny 3"
  equal(t:wait("x", { region = { box = "B" } }).col, 7)
  equal(t:wait(sk.re [[\d]], { region = { line = "y" } }).text, "3")
  test.screen(t, "x 2", { region = { box = "B" } })
  test.screen(t, "┌A──┐┌B──┐\n│░░░││x 2│", { mask = { box = "A" }, region = { rows = 2 } })
  fails(function() t:wait("z", { gone = true, region = { box = "C" }, timeout = soon }) end, 'the titles are ["A" "B"]')
  fails(function() t:wait(function() end, { gone = true, region = { line = "z" }, timeout = soon }) end, "No line of the screen matches")
  fails(function() test.screen(t, "", { region = { box = "C" }, timeout = soon }) end, "no box has")
  fails(function() t:screen():find("x", { region = { box = "C" } }) end, "no box has")
  equal(fails(function() t:wait("x", { gone = true, region = { row = 30 } }) end, "outside the screen").kind, "usage")
  equal(fails(function() test.screen(t, "", { region = { col = 81 } }) end, "outside the screen").kind, "usage")
end)

it("repeats keys, and takes no number for one", function()
  local t = sk.spawn { "cat" }
  fails(function() t:key("down", 3) end, "{times = 3}")
  t:key("a", "b", { times = 2 }):key("c", { times = 0 }):key "3"
  test.screen(t, "abab3")
end)

it("presses until the screen matches, or stops changing", function()
  local t = raw('n = 0; show("item 0")', 'n = min(n + 1, 5); show(f"\\ritem {n}")')
  equal(t:key_until("down", "item 0").row, 1)
  t:key_until("down", "item 2")
  test.screen(t, "item 2")
  fails(function() t:key_until("down", "item 9", { limit = 1 }) end, "the limit of 1 presses")
  fails(function() t:key_until("down", "item 9") end, "press 3 changed nothing")
end)

local function pointing(modes) return raw(('show("^[?%sh ok ^[31mok^[m to\\r\\n")'):format(modes), 'show(k.replace("\\x1b[", " "))') end

it("clicks only what it can tell apart", function()
  local t = pointing "1000;1006"
  ok(fails(function() t:click "ok" end, "2 times; choose one"):find "2%. row 1, column 5")
  fails(function() t:click("ok", { nth = 3, timeout = soon }) end, "It is there 2 times")
  t:click("ok", { nth = 1 }):click("ok", { style = "red" })
  test.screen(t, " <0;2;1M <0;2;1m <0;5;1M <0;5;1m", { region = { row = 2 } })
end)

it("clicks a button that quits when it is pressed", function()
  test.equal(raw('show("^[?1000;1006hQuit")', "break"):click "Quit":wait_exit().code, 0)
end)

it("drags and tells of the focus", function()
  local t = pointing "1002;1006;1004"
  t:drag("to", { row = 3, col = 9 }):focus(false):focus(true)
  test.screen(t, " <0;8;1M <32;8;2M <32;9;3M <0;9;3m O I", { region = { row = 2 } })
  fails(function() showing "":focus(true) end, "has not asked")
end)

it("has a clipboard of its own", function()
  local t = raw("", 'show("^]52;c;aGk=\\a")')
  equal(t:clipboard(), nil)
  equal(t:key "y":clipboard(), "hi")
end)

test.describe("a guard", function()
  it("sees what is erased within one write", function()
    local t = sk.spawn [[read x; printf 'ERROR\r\033[Kfine'; read x]]
    t:never "ERROR"
    equal(fails(function() t:key "enter":wait "fine" end, "was gone again").kind, "assertion")
    t:wait "fine"
  end)

  it("sees what is drawn in pieces, and ends a wait on another terminal", function()
    local t = sk.spawn [[printf 'ERxOR'; read x; printf '\033[1;3HR'; read x]]
    t:never "ERROR"
    fails(function() t:key "enter"; sk.spawn { "cat" }:wait "nothing" end, '"ERROR" is at row 1, column 1')
  end)

  it("starts from the screen as it is, and can be removed", function()
    local t = sk.spawn [[echo old; read x; printf '\033[2J\033[H\033[32mnew\n'; read x; echo old; read x]]
    t:key "enter":wait "new"
    local remove = t:never "old"
    t:never("new", { style = "red" })
    t:settle()
    remove()
    t:key "enter":wait "old"
    t:never("new", { region = { row = 1 } })
    fails(function() t:settle() end, "must never appear")
    fails(function() t:never(sk.EOF) end, "must match some text")
  end)
end)

it("tells what the program has set", function()
  local t = sk.spawn [[stty -echo -isig; printf '\033[5 q\033[2;5r\033[1;31m']]
  t:wait_exit()
  t:close()
  equal(t:tty(), {
    echo = false, canonical = true, signals = false, output_processing = true, cursor_shape = "bar", cursor_blink = true,
    margins = { top = 2, bottom = 5, left = 1, right = 80 }, pen = { bold = true, fg = 1 }, wrap = true,
  })
end)

it("names all that an exit leaves changed", function()
  equal(test.clean_exit(sk.spawn [[stty raw; printf '\033[?1049;25h\033[1m\033[m\033[?1049l'; stty -raw; exit 3]], { code = 3 }).code, 3)
  local t = sk.spawn [[stty -echo; printf '\033[?1049;1000;2004h\033[?25l\033[>1u\033[31m'; exit 1]]
  equal(fails(function() test.clean_exit(t) end).message, [[
sh exited with code 1, not with code 0, and left the terminal changed:
  echo is off
  the alternate screen is showing
  the cursor is hidden
  mouse reports are on
  bracketed paste is on
  the Kitty keyboard flags are 1
  the pen is red]])
end)
