package host_test

import (
	"fmt"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func BenchmarkStartUp(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		h, err := host.New(host.Config{})
		termtest.Must(b, err)
		termtest.Must(b, h.RunString(b.Context(), "a.lua", "return sk.now()"))
		termtest.Must(b, h.Close())
	}
}

// benchLua times b.N rounds of a loop's body, after the setup has run.
func benchLua(b *testing.B, setup, body string) {
	h := newHost(b, host.Config{})
	termtest.Must(b, h.RunString(b.Context(), "setup", setup))
	b.ReportAllocs()
	b.ResetTimer()
	termtest.Must(b, h.RunString(b.Context(), "body", fmt.Sprintf("for _ = 1, %d do %s end", b.N, body)))
	b.StopTimer()
}

// BenchmarkRoundTrip shows what Lua adds to a send and an expect.
func BenchmarkRoundTrip(b *testing.B) {
	b.Run("lua", func(b *testing.B) {
		benchLua(b, `t = sk.spawn {"cat", echo = false}`, `t:send "ping\n" t:expect "ping\n"`)
	})
	b.Run("go", func(b *testing.B) {
		t, err := term.Spawn([]string{"cat"}, term.Options{NoEcho: true})
		termtest.Must(b, err)
		defer t.Close()
		b.ReportAllocs()
		for b.Loop() {
			if err = t.Send(b.Context(), []byte("ping\n")); err == nil {
				_, err = t.Expect(b.Context(), term.Text("ping\n"))
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkEveryCell(b *testing.B) {
	for _, size := range [][2]int{{80, 24}, {300, 100}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			benchLua(b, fmt.Sprintf(`s = sk.emulator {cols = %d, rows = %d}:feed(("\27[1;31mred\27[m 日本 plain "):rep(2000)):screen()`, size[0], size[1]), `
				local s, bold = s, 0
				for row = 1, s.rows do
					for col = 1, s.cols do
						local cell = s:cell(row, col)
						if cell.text ~= " " and cell.bold then bold = bold + 1 end
					end
				end
				assert(bold > 0)`)
		})
	}
}
