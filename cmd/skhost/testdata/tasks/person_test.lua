local test, person = require "sk.test", require "person"

local function start(code) return sk.spawn({ "skhost", "-e", code }, person.at(sk.tempdir())) end

test.describe("sk.prompt", function()
  test.it("asks on the terminal while the streams are redirected", function()
    local t = sk.spawn [[echo piped | skhost -e 'io.write(sk.prompt "Name: ", "/", io.read())' | tr a-z A-Z]]
    t:expect "Name: "
    t:line "web one"
    t:expect "WEB ONE/PIPED"
  end)

  test.it("hides a secret, and registers it", function()
    local t = start [[local p = sk.prompt("Password: ", { secret = true }) assert(p == "hunter" .. 2) error("got " .. p)]]
    t:wait "Password: "
    t:send "hunter2\r"
    t:wait_exit()
    test.screen(t, "Password:\n(command line):1: got *******")
  end)

  test.it("gives the echo back after Ctrl-C", function()
    local t = sk.spawn [[trap : INT; skhost -e 'sk.prompt("Password: ", { secret = true })'; echo "status $?"; stty -a]]
    t:expect "Password: "
    t:key "ctrl+c"
    t:expect "status 130"
    test.equal(t:expect(sk.re [[(-?)echo ]])[1], "")
  end)

  test.it("raises at Ctrl-D, and where there is no terminal", function()
    local t = start [[sk.prompt "Name: "]]
    t:expect "Name: "
    t:key("ctrl+d"):expect 'cannot ask "Name:": the input ended'
    test.equal(t:wait_exit().code, 1)
    test.need "setsid"
    person.has(sk.run({ "setsid", "-w", "skhost", "-e", "sk.prompt 'Name: '" }).stderr, "there is no terminal to ask on")
  end)

  test.it("asks for one task after another", function()
    local t = start [[for _, r in ipairs(sk.map({ "A? ", "A? " }, function(q) return sk.prompt(q) end)) do io.write(#r.value) end]]
    t:expect "A? "
    t:line("xx"):expect "A? "
    t:line("yy"):wait_exit()
    test.screen(t, "A? xx\nA? yy\n22")
  end)
end)

test.it("sk.map shows progress below what is printed, and leaves none", function()
  local t = start [[
    sk.map({ 1, 2, 3 }, function(n)
      print(n)
      assert(n ~= 2)
      if n == 3 then sk.sleep(600) end
    end)]]
  test.screen(t, "1\n2\n3\n2 of 3 done, 1 failed", { quiet = 0 })
  t:key("ctrl+c"):wait_exit()
  person.lacks(t:screen().text, "done")
end)

test.it("a task lasts from one line of the REPL to the next", function()
  local t = sk.spawn({ "skhost" }, person.at(sk.tempdir()))
  t:wait("> ", { at_cursor = true })
  t:line [[job = sk.task(function() sk.sleep(0.01) return "res" .. "ult" end)]]
  t:line [[sk.defer(function() print("b" .. "ye") end)]]
  t:line("job:wait()"):wait "result"
  t:key("ctrl+d"):wait "bye"
  test.equal(t:wait_exit().code, 0)
end)
