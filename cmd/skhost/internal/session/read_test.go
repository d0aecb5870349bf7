package session

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/skhost/skhost/term/vt"
)

func TestFirstNew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, added := rapid.IntRange(1, 40).Draw(t, "old"), rapid.IntRange(0, 40).Draw(t, "added")
		kept := rapid.IntRange(5, 50).Draw(t, "kept")
		var all []string
		for i := range old + added {
			all = append(all, strconv.Itoa(i))
		}
		before := append(slices.Clone(all[max(old-kept, 0):old]), "$")
		now := all[max(len(all)-kept, 0):]
		if got := now[firstNew(before, 3, now):]; len(got) != min(added, kept) {
			t.Fatalf("the new lines are %q", got)
		}
	})
}

func TestSelected(t *testing.T) {
	for drawing, want := range map[string][]span{
		"one\r\n\x1b[7m  t\x1b[1mwo \x1b[m\r\nthree":                    {{2, 3, "two"}},
		"one\r\n\x1b[48;5;236m> a long choice\x1b[m\r\nthe others here": {{2, 1, "> a long choice"}},
		"\x1b[47m\x1b[2Jfirst item\r\n\x1b[44msecond\x1b[47m item":      {{2, 1, "second"}},
		"plain \x1b[31mred": nil,
	} {
		emulator, _ := vt.New(vt.Config{Cols: 20, Rows: 4})
		emulator.Feed([]byte(drawing))
		if got := selected(emulator.Screen()); !slices.Equal(got, want) {
			t.Errorf("%q selects %v, want %v", drawing, got, want)
		}
	}
}
