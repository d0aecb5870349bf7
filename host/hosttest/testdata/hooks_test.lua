local test = require "sk.test"

local log, shared, own = {}, nil, nil
local function note(text) return function() log[#log + 1] = text end end

test.describe("outer", function()
  test.before_all(function() shared = sk.spawn { "cat" } end)
  test.before_each(note "before outer")
  test.describe("inner", function()
    test.it("one", function() own = sk.spawn { "cat" } end)
    test.after_each(function() log[#log + 1] = "after inner " .. tostring(own:alive()) end)
    test.before_each(note "before inner")
  end)
  test.skip("never", note "wrong")
  test.it("two", function() test.equal({ own:alive(), shared:alive() }, { false, true }) end)
  test.after_each(note "after outer")
  test.after_all(note "after all")
end)

test.describe("skipped", { skip = "a reason" }, function()
  test.before_all(note "wrong")
  test.it("three", note "wrong")
end)

test.it("a skip gets past pcall", function()
  pcall(test.skip, "a reason")
  note "wrong" ()
end)

test.it("hooks ran in order", function()
  test.equal(log, { "before outer", "before inner", "after inner true", "after outer", "before outer", "after outer", "after all" })
  test.equal(shared:alive(), false)
end)
