-- Picks from a list. fzf filters in the background, so each step waits for its result on the screen.
local test = require "sk.test"

test.it("picks the second match", function()
  test.need "fzf"
  local fzf = sk.spawn([[printf '%s\n' apple blueberry cherry cranberry | fzf --no-sort --exact --pointer '>' | sed 's/^/picked: /']], {
    env = { FZF_DEFAULT_OPTS = false, FZF_DEFAULT_OPTS_FILE = false },
  })
  fzf:wait "4/4"
  fzf:type "berry"
  fzf:wait "2/4"
  fzf:key "up"
  fzf:wait "> cranberry"
  fzf:key "enter"
  test.equal(fzf:expect(sk.re [[picked: (\w+)\n]])[1], "cranberry")
end)
