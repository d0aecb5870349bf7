package trace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/luaapi"
)

// Sources quotes lines of Lua files, and reads each file once.
type Sources struct {
	// Dir and FS are as in the configuration of the host that ran the files.
	Dir string
	FS  fs.FS
	// Only, if set, is the one file to quote. A script can give a chunk the name of any file.
	Only string

	files map[string][]string
}

// read returns nothing for a file that it cannot read, since a quotation is a courtesy.
func (s *Sources) read(path string) (data []byte) {
	if s.Only != "" && path != s.Only {
		return nil
	}
	if s.FS != nil {
		data, _ = fs.ReadFile(s.FS, path)
		return data
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe would block
		data, _ = os.ReadFile(path)
	}
	return data
}

// Line returns a line without its indentation, or "". What follows a call of t:secret or
// sk.secret is left out: the call may not have run, or may spell its text with escapes.
func (s *Sources) Line(path string, number int) string {
	lines, known := s.files[path]
	if !known {
		if s.files == nil {
			s.files = map[string][]string{}
		}
		lines = strings.Split(strings.TrimPrefix(string(s.read(path)), "\uFEFF"), "\n")
		s.files[path] = lines
	}
	if number < 1 || number > len(lines) {
		return ""
	}
	line := strings.TrimSpace(lines[number-1])
	for _, call := range [...]string{":secret", "sk.secret"} {
		if before, _, found := strings.Cut(line, call); found {
			line = before + call + "(" + string(luaapi.Withheld) + ")"
		}
	}
	return line
}

// Shorten cuts text to what is worth showing. Redact first, or half a secret may be left.
func Shorten(text string) string { return displaywidth.TruncateString(text, 240, "…") }
