local test = require "sk.test"
local it, equal, ok, fails = test.it, test.equal, test.ok, test.fails

local json = sk.json

it("sleeps and tells the time", function()
  local start = sk.now()
  sk.sleep(0.01)
  sk.sleep(0)
  ok(sk.now() - start >= 0.0099)
  ok(math.abs(sk.now() - os.time()) < 60)
end)

it("runs commands without a terminal", function()
  equal(sk.run("cat; echo $A >&2; test -t 1 || exit 3", { stdin = "in\0put", env = { A = "b" } }),
    { stdout = "in\0put", stderr = "b\n", code = 3 })
  equal(sk.run { "pwd", cwd = "/" }.stdout, "/\n")
  local dir = sk.tempdir()
  sk.run([[echo 'echo "no $1"' > script; chmod +x script]], { cwd = dir })
  equal(sk.run { "./script", "interpreter line", cwd = dir }.stdout, "no interpreter line\n")
  equal(sk.run { "/usr/bin/env", clear_env = true }.stdout, "")
  equal(sk.run "kill -TERM $$", { stdout = "", stderr = "", signal = "TERM" })
  equal(fails(function() sk.run { "no-such-program" } end, "no-such-program").kind, "spawn")
  equal(fails(function() sk.run("sleep 60", 0.01) end, '0.01 s waiting for "sleep 60"').kind, "timeout")
end)

it("quotes for a shell", function()
  for _, text in ipairs { "", "it's", "$HOME `id` \\ * \n é", "-n" } do
    equal(sk.run("printf %s " .. sk.quote(text)).stdout, text)
  end
  fails(function() sk.quote "a\0" end, "NUL")
end)

it("makes empty folders", function()
  local dir = sk.tempdir()
  ok(dir ~= sk.tempdir())
  equal(sk.run { "ls", "-A", dir }, { stdout = "", stderr = "", code = 0 })
end)

it("carries JSON both ways", function()
  local text = [[{"a":[1,null,3],"b":{},"c":[],"d":"<é\n\u001b>","e":1234567.5,"f":true,"g":9007199254740992}]]
  equal(json.encode(json.decode(text)), text)
  equal(json.decode(text).a[2], json.null)
  equal(json.decode "\u{feff}[1]\r\n", { 1 })
  equal(json.encode { json.array(), {} }, "[[],{}]")
  equal(json.encode(nil), "null")
  equal(json.encode({ a = { 1 } }, { indent = 1 }), '{\n "a": [\n  1\n ]\n}')
  local shared = { 1 }
  equal(json.encode { shared, shared }, "[[1],[1]]")
end)

it("refuses what JSON cannot hold", function()
  local cycle, deep = {}, {}
  cycle.self = cycle
  for _ = 1, 100000 do deep = { deep } end
  fails(function() json.encode(cycle) end, "contains itself")
  fails(function() json.encode(deep) end, "1000 deep")
  fails(function() json.encode { 1, nil, 3 } end, "gap at item 2")
  fails(function() json.encode { 1, a = 2 } end, "mixes")
  fails(function() json.encode { 0 / 0 } end, "no number")
  fails(function() json.encode { print } end, "a function")
  fails(function() json.decode '{\n"a": }' end, "line 2")
  fails(function() json.decode "1 2" end, "after top-level value")
  fails(function() json.decode(("["):rep(2000) .. ("]"):rep(2000)) end, "1000 deep")
  fails(function() json.decode(("["):rep(1000000)) end, "depth")
end)

test.it("JSON keeps every digit of a large integer", function()
  local text = "[1234567890123456789,-9007199254740993,9007199254740992,1e+30," .. ("9"):rep(400) .. "]"
  local list = json.decode(text)
  equal(json.encode(list), text)
  equal({ "#" .. list[1], sk.quote(list[2]), list[3], list[4] }, { "#1234567890123456789", "'-9007199254740993'", 2 ^ 53, 1e30 })
  equal({ list[1] == json.decode "1234567890123456789", list[1] == json.decode "1234567890123456788" }, { true, false })
  equal(list[2].number, -2 ^ 53)
  fails(function() return list[1] + 1 end, "arithmetic")
  fails(function() json.decode "1e999" end, "too large")
end)

test.it("a table with a large key crosses to Go in little memory", function()
  fails(function() sk.run { "true", [20240131] = "x", cwd = "/" } end, "item 2")
  fails(function() json.encode { [20240131] = 1 } end, "gap at item 1")
end)
