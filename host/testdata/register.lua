-- luacheck: read globals app bytes tag refuse title raw start words later open
local function fails(want, fn, ...)
  local passed, err = pcall(fn, ...)
  assert(not passed and tostring(err):find(want, 1, true), tostring(err))
  return err
end

assert(app.version == 3 and app.sum(0.5) == 0.5 and app.sum(0.5, 7, 8) == 2.5)
local a, b = bytes("\255", "\0\254")
assert(a == "\0\254" and b == "\255")
assert(sk.json.encode(tag { name = "a", tags = {} }) == '{"name":"a","tags":["new"]}')
assert(title(sk.emulator():screen()) == 80)
assert(sk.json.encode(words "") == "[]" and words("a \255")[2] == "\255")
assert(later(0) == "0s" and later(-1.5) == "-1.5s" and select(2, later(0.25)) == 1.25)
fails("must be a number of seconds", later, math.huge)
assert(raw(nil, nil) == 2)
start():line("hi"):expect "hi"
assert(require("db").double(21) == 42 and require("db").name == "test" and require "greeting" == "hello")

assert(fails("refused", refuse).kind == "host")
fails("app.sum: argument 1 must be a Go float64, not nil", app.sum)
fails("argument 2 must be a Go int, not 1.5", app.sum, 1, 1.5)
fails("argument 4 must be a Go int, not 1.5", app.sum, 1, 2, 3, 1.5)
assert(select("#", open "caf\233") == 1 and open "caf\233" == "caf\233")
assert(fails("refused", open, "").kind == "host")
fails("argument 1: a string is not UTF-8", tag, { name = "caf\233" })
fails("argument 1 must be a Go int, not a table", require("db").double, {})
fails('unknown field "nmae"', tag, { nmae = "a" })
fails("must be a screen", title, "x")
