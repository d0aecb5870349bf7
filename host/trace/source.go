package trace

import (
	"os"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/luaapi"
)

// Sources quotes lines of Lua files, and reads each file once. The zero value is ready.
type Sources struct{ files map[string][]string }

// Line returns a line without its indentation, or "" if it cannot be read. What follows
// a call of t:secret is left out: the call may not have run, or may spell its text with escapes.
func (s *Sources) Line(path string, number int) string {
	lines, known := s.files[path]
	if !known {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe would block
			data, _ := os.ReadFile(path) // the quotation is a courtesy
			lines = strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
		}
		if s.files == nil {
			s.files = map[string][]string{}
		}
		s.files[path] = lines
	}
	if number < 1 || number > len(lines) {
		return ""
	}
	line := strings.TrimSpace(lines[number-1])
	if before, _, found := strings.Cut(line, ":secret"); found {
		return before + ":secret(" + string(luaapi.Withheld) + ")"
	}
	return line
}

// Shorten cuts text to what is worth showing. Redact first, or half a secret may be left.
func Shorten(text string) string { return displaywidth.TruncateString(text, 240, "…") }
