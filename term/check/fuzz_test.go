package check

import (
	"slices"
	"strings"
	"testing"
)

// What a failure offers to paste must be read back as the screen that it shows.
func FuzzInline(f *testing.F) {
	for _, seed := range []string{"a\n  b", "  a\n  b", "\na", "|a\n|b", "|a\n\n|b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimRight(line, " \t\r") // as no row ends
		}
		lines = withoutBlankEnd(lines)
		if got := parseInline(formatInline(lines)); !slices.Equal(got, lines) {
			t.Errorf("%q comes back as %q", lines, got)
		}
	})
}
