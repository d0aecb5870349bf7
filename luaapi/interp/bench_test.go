package interp_test

import (
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

// BenchmarkAgainstStock shows what the repairs cost, beside what gopher-lua's
// own cancellation costs.
func BenchmarkAgainstStock(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"loop", `local n = 0 for i = 1, 1e5 do if i > n then n = n + i end end`},
		{"calls", `local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end fib(22)`},
		{"modulo", `local n = 0 for i = 1, 1e5 do n = n + i % 7 end`},
		{"append", `for _ = 1, 100 do local t = {} for i = 1, 1000 do t[#t + 1] = i end end`},
		{"pairs", `local t = {} for i = 1, 1000 do t[i] = i end for _ = 1, 50 do for _ in pairs(t) do end for _ in ipairs(t) do end end`},
		{"methods", `local o = {n = 0} function o:add(k) self.n = self.n + k end for i = 1, 5e4 do o:add(i) end`},
		{"concat", `for i = 1, 5e4 do local s = "row " .. i .. ":" end`},
		{"strings", `for i = 1, 1e4 do local k, v = ("key%d = %s"):format(i, "v"):match("(%w+) = (%w+)") end`},
		{"pcall", `for i = 1, 5e4 do pcall(type, i) end`},
		{"caught", `for i = 1, 5e3 do pcall(error, "x") end`},
		{"yield", `for _ in coroutine.wrap(function() for i = 1, 1e4 do coroutine.yield(i) end end) do end`},
	} {
		for _, name := range []string{"stock", "stock+context"} {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				l := lua.NewState()
				defer l.Close()
				if name != "stock" {
					l.SetContext(b.Context())
				}
				for b.Loop() {
					if err := l.DoString(c.source); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		b.Run(c.name+"/repaired+context", func(b *testing.B) { benchmark(b, "", c.source) })
	}
}

func benchmark(b *testing.B, setup, source string) {
	w := newWorld(b, interp.Config{})
	w.run(setup)
	for b.Loop() {
		w.run(source)
	}
}

func BenchmarkLarge(b *testing.B) {
	const text = `text = (("x"):rep(38) .. "\r\n"):rep(250000)` // 10 MB
	b.Run("gsub CRLF", func(b *testing.B) { benchmark(b, text, `text:gsub("\r\n", "\n")`) })
	b.Run("gsub optional CR", func(b *testing.B) { benchmark(b, text, `text:gsub("\r?\n", "\n")`) })
	b.Run("lazy miss", func(b *testing.B) { benchmark(b, text, `text:match("(.-)END")`) })
	b.Run("clear", func(b *testing.B) {
		benchmark(b, "", `local t = {} for i = 1, 1e6, 2 do t[i] = i end t[2e6] = nil for k in pairs(t) do t[k] = nil end`)
	})
	b.Run("stack", func(b *testing.B) {
		benchmark(b, "", `local t = {} for i = 1, 1e6 do t[#t + 1] = i end while #t > 0 do t[#t] = nil end`)
	})
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		s, err := interp.New(interp.Config{})
		if err != nil {
			b.Fatal(err)
		}
		s.Close()
	}
}
