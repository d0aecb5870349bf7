package vt

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/vt/workload"
)

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestAbuse(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{})
	same := func(text string) func(int) string { return func(int) string { return text } }
	for _, c := range []struct {
		name, start string
		times       int
		piece       func(i int) string
	}{
		{"random bytes", "", 1000, func(int) string {
			b := make([]byte, 4096)
			_, _ = noise.Read(b)
			return string(b)
		}},
		{"endless OSC", "^]2;", 4000, same(strings.Repeat("x", 4096))},
		{"endless DCS", "^P+q", 4000, same(strings.Repeat("6", 4096))},
		{"endless parameters", "^[", 1000, same(strings.Repeat("1;", 2048))},
		{"huge counts", "終", 3, same("^[999999999b^[999999999S^[999999999L^[999999999@^[999999999I^[999999999Z")},
		{"combining marks", "e", 1000, same(strings.Repeat("\u0301", 1000))},
		{"distinct styles", "", 300_000, func(i int) string { return fmt.Sprintf("^[48;2;%d;%d;%dmx^[K", i>>16, i>>8&255, i&255) }},
		{"distinct clusters", "", 100_000, func(i int) string { return string([]rune{0x4e00 + rune(i/100), 0x300 + rune(i%100)}) }},
		{"distinct links", "", 100_000, func(i int) string { return fmt.Sprintf("^]8;;https://example.org/%d\ax", i) }},
		{"unread replies", "", 50_000, same("^[c^[6n^]11;?\a")},
		{"stacks", "", 50_000, same("^[>1u^[22t")},
		{"synchronized updates", "", 50_000, same("^[?2026l^[?2026hx")},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newNative(Config{Cols: 80, Rows: 24, Scrollback: 100})
			feed(e, "^[31m^]8;;first\ae\u0301^[m^]8;;\a")
			frozen, before := e.Screen(), liveHeap()
			feed(e, c.start)
			for i := range c.times {
				feed(e, c.piece(i))
			}
			if grown := liveHeap() - before; grown > 3<<20 {
				t.Errorf("the heap grew by %d bytes", grown)
			}
			mustHold(t, e)
			equal(t, frozen.Cell(1, 1), Cell{"e\u0301", 1, Style{Fg: Palette(1), Link: "first"}})

			feed(e, "\x18^[!p^[H^[38;2;1;2;3m^]8;;last\ao\u0308")
			equal(t, e.Screen().Cell(1, 1), Cell{"o\u0308", 1, Style{Fg: RGB(1, 2, 3), Link: "last"}})
		})
	}
}

func TestSteadyOutputDoesNotAllocate(t *testing.T) {
	for _, kind := range workload.Kinds() {
		e := newNative(Config{Cols: workload.Cols, Rows: workload.Rows, Scrollback: 200})
		data := kind.Generate(1, 100<<10)
		for range 20 {
			e.Feed(data)
		}
		if n := testing.AllocsPerRun(10, func() { e.Feed(data) }); n > 0 {
			t.Errorf("%s: %v allocations", kind.Name, n)
		}
	}
}

func TestIdleEmulatorIsSmall(t *testing.T) {
	all, before := make([]*native, 200), liveHeap()
	for i := range all {
		all[i] = fullScreen(80, 24)
		all[i].Screen()
	}
	if each := (liveHeap() - before) / int64(len(all)); each > 40<<10 {
		t.Errorf("a full 80x24 screen and its frozen copy take %d bytes", each)
	}
	runtime.KeepAlive(all)
}
