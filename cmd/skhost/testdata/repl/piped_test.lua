local test, person = require "sk.test", require "person"

local function piped(input, ...)
  local dir = sk.tempdir()
  local result = sk.run({ "skhost", ... }, person.at(dir, { stdin = input }))
  test.equal(person.read(dir .. "/.local/state/skhost/history"), nil)
  return result, dir
end

test.it("prints values and no prompts, from a file as people save it", function()
  local r = piped "\u{feff}x = 1\r\nif x then\r\n  x = x +\r\n 1\r\nend\r\n\r\nx, 'a\\0', nil\r\n= .5\r\nreturn { 1, k = { true } }"
  test.equal({ r.stdout, r.stderr, r.code }, { '2\t"a\\x00"\tnil\n0.5\n{ 1, k = { true } }\n', "", 0 })
end)

test.it("prints the value under a large key", function()
  test.equal(piped("{ [20240131] = 'x' }").stdout, '{ [20240131] = "x" }\n')
end)

test.it("goes on after an error, and then exits 1", function()
  local r = piped "error 'first'\nprint 'second'\n"
  test.equal({ r.stdout, r.code }, { "second\n", 1 })
  person.has(r.stderr, "first")
  test.equal(piped("if x then\n").code, 1)
  test.equal(piped("os.exit(5)\nprint 'no'\n").code, 5)
  person.has(piped(".attach\n", "repl", "--", "cat").stderr, "needs a person")
  person.has(piped(".screen\n").stderr, "no terminal yet")
  test.equal(piped("", "repl", "--", "no-such-program").code, 1)
end)

test.it("bounds cyclic and huge values", function()
  test.equal(piped("a = {} a.self = a\na\n").stdout, "{ self = <cycle> }\n")
  for source, note in pairs {
    ["a = {} for i = 1, 1e5 do a[i] = i end"] = "(99940 more)",
    ["a = ('世'):rep(1e6)"] = "(3000000 bytes in all)",
    ["a = {} for _ = 1, 1e4 do a = { a, a, a, a, a, a } end"] = "{...}",
    ["a = setmetatable({}, { __tostring = function() error 'no' end })"] = "__tostring failed",
  } do
    local out = piped(source .. "\na\n").stdout
    person.has(out, note)
    test.ok(#out < 10000 and utf8.len(out))
  end
end)

test.it("shows plain screens, and saves", function()
  local r, dir = piped("t:line 'echo $((6 * 7))'\nassert(t:screen():find '42')\n.save out.lua\n", "repl", "--", "bash", "--norc")
  test.equal(r.code, 0)
  person.has(r.stdout, "│42 ")
  person.lacks(r.stdout, "\27")
  person.replay(dir)
end)

test.it("saves lines that return so that the script goes on", function()
  local r, dir = piped [[
local x = 1; return x, "return"
local y = 2 return
if x then return y end
io.open("got", "w"):write(x + y):close()
.save out.lua
]]
  test.equal(r.code, 0)
  os.remove(dir .. "/got")
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), "3")
end)

test.it("saves more locals than one function holds, each with its own value", function()
  local lines = { "local x = 0", "local function first() return x end" }
  for i = 1, 450 do lines[#lines + 1] = ("local x, y%d = x + 1, %d"):format(i, i) end
  lines[#lines + 1] = 'io.open("got", "w"):write(first(), " ", x, " ", y1 + y200 + y450):close()\n.save out.lua\n'
  local r, dir = piped(table.concat(lines, "\n"))
  test.equal({ r.code, r.stderr }, { 0, "" })
  os.remove(dir .. "/got")
  person.replay(dir)
  test.equal(person.read(dir .. "/got"), "0 450 651")
end)

test.it("saves more secrets than a function has locals", function()
  local lines, env = { "got = {}" }, {}
  for i = 1, 210 do
    lines[i + 1] = ("got[%d] = 'word %03d'"):format(i, i)
    env[i == 1 and "SKHOST_SECRET" or "SKHOST_SECRET_" .. i] = "other " .. i
  end
  lines[#lines + 1] = "u = sk.spawn 'stty -echo; exec cat' for _, word in ipairs(got) do u:secret(word) end"
  lines[#lines + 1] = 'io.open("got", "w"):write(got[1], got[210]):close()\n.save out.lua\n'
  local r, dir = piped(table.concat(lines, "\n"))
  test.equal({ r.code, r.stderr }, { 0, "" })
  person.replay(dir, env)
  test.equal(person.read(dir .. "/got"), "other 1other 210")
end)

test.it("runs a long block as soon as it is whole", function()
  for source, want in pairs {
    ["n = 0 do\n" .. ("if n then n = n + #'end' end -- end\n"):rep(2000) .. "end\nn"] = "6000\n",
    ["s = [==[\n" .. ("]] end )\n"):rep(100) .. "]==]\n#s"] = "900\n",
    ["n = 0 +\n" .. ("1 +\n"):rep(100) .. "0\nn"] = "100\n",
    ["a = {\n" .. ("'x\\\ny',\n"):rep(100) .. "}\n#a"] = "100\n",
  } do
    test.equal(piped(source).stdout, want)
  end
end)

if io.open "/dev/full" then
  test.it("fails if its output or its script cannot be written", function()
    local dir = sk.tempdir()
    for _, line in ipairs { "1", "print(1)", "io.write(1)", ".help", "1\nos.exit(0)" } do
      local r = sk.run("skhost repl > /dev/full", person.at(dir, { stdin = line }))
      test.equal(r.code, 1, line)
      person.has(r.stderr, "no space left")
    end
    person.write(dir .. "/out.lua", "good")
    local lines = ("x = 1\n"):rep(1000) .. ".save! out.lua\n"
    test.equal(sk.run("trap '' XFSZ; ulimit -f 1; skhost repl", person.at(dir, { stdin = lines })).code, 1)
    test.equal(person.read(dir .. "/out.lua"), "good")
  end)
end
