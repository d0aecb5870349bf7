local test, person = require "sk.test", require "person"

local awkward = [[say "hi", it's C:\dir\new ]] .. "]] 世界"

-- Replays the recording in dir, and wants the file that the person's own run left each time.
local function replays(t, dir, want)
  local script, result = person.script(t, dir), dir .. "/result.txt"
  test.equal(person.read(result), want)
  for _ = 1, tonumber(os.getenv "REPLAYS" or 2) do
    assert(os.remove(result))
    person.replay(dir)
    test.equal(person.read(result), want)
  end
  return script
end

test.it("vim", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "vim", "-u", "DEFAULTS", "-i", "NONE", "-n", "result.txt" })
  t:wait "[New]"
  person.type(t, "i" .. awkward .. "\nsecond linw")
  t:wait "second linw"
  t:key "backspace":wait("linw", { gone = true })
  person.type(t, "e\npassword: none")
  t:key "escape":wait("INSERT", { gone = true })
  t:key("up", "up", "home", { delay = 0.03 })
  person.type(t, "cwSAY")
  t:send "\27j" -- Escape and a key in one read
  person.type(t, "yyp:wq\n")
  local script = replays(t, dir, "SAY" .. awkward:sub(4) .. "\nsecond line\nsecond line\npassword: none\n")
  person.has(script, "世界")
  person.has(script, 't:line "second line"')
  person.lacks(script, "SKHOST_SECRET")
end)

test.it("vim, with the cursor after the word password", function()
  local dir = sk.tempdir()
  person.write(dir .. "/config", "password: old\nuser: me\n")
  local t = person.record(dir, { "vim", "-u", "DEFAULTS", "-i", "NONE", "-n", "config" })
  t:wait "user: me"
  t:type "W":wait "1,11"
  person.type(t, "xxx")
  t:key "escape":settle()
  person.type(t, ":w result.txt\n:q!\n")
  person.lacks(replays(t, dir, "password: \nuser: me\n"), "SKHOST_SECRET")
end)

test.it("nano", function()
  local dir = sk.tempdir()
  local t = person.record(dir, { "nano", "-I", "result.txt" })
  t:wait "Write Out"
  person.type(t, awkward .. "\n")
  t:paste("pasted \\n 日本語\nend"):wait "end"
  t:key("left", "left", "delete", { delay = 0.03 })
  t:key "f3":wait "File Name"
  t:key "enter":wait "Wrote"
  t:key "ctrl+x"
  replays(t, dir, awkward .. "\npasted \\n 日本語\ned\n")
end)

test.it("fzf", function()
  local dir = sk.tempdir()
  local items = {}
  for i = 1, 20000 do items[i] = "item " .. i end
  items[#items + 1] = awkward .. " first\n" .. awkward .. " second\n"
  person.write(dir .. "/items", table.concat(items, "\n"))
  local t = person.record(dir, { "/bin/sh", "-c", "fzf < items > result.txt" })
  t:wait "20002/20002"
  person.type(t, [["hi" C:\dir 世界]])
  t:wait " 2/20002"
  t:settle()
  t:key "up":settle()
  t:key "enter"
  replays(t, dir, awkward .. " second\n")
end)

test.it("a bash dialogue", function()
  local dir = sk.tempdir()
  person.write(dir .. "/ask", [[
    echo "Started at $(date) as $$ in $(mktemp -u)"
    read -rp "Your name? " name
    read -rep "Motto for $name? " motto
    printf '%s\n' "$name" "$motto" > result.txt
    echo "Saved both answers"
  ]])
  local t = person.record(dir, { "bash", "--norc" })
  t:wait "$ "
  person.type(t, "bash ask\n")
  t:wait "Your name?"
  person.type(t, "Zoë\n")
  t:wait "Motto for"
  person.type(t, awkward .. "\n")
  t:wait(sk.re [[answers\n\$ ]])
  t:send "sleep 0.2\recho ahead >> result.txt\r" -- type-ahead
  t:wait(sk.re [[\$ echo ahead.*\n\$ ]])
  person.type(t, "sleep 100; echo late >> result.txt\n")
  t:settle { quiet = 0.3 }
  t:key "ctrl+c":wait(sk.re [[\^C\n+\$ ]])
  person.type(t, "exit 3\n")
  local script = replays(t, dir, "Zoë\n" .. awkward .. "\nahead\n")
  person.has(script, 't:line "bash ask"\nt:wait "Your name?"\nt:line "Zoë"\n')
  person.has(script, "assert(t:wait_exit().code == 3)")
  person.lacks(script, "Started")
end)
