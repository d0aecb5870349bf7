// Package vttest loads the recorded screens under term/vt/testdata, for tests.
package vttest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Recording is a program's output, and the screens that it must give.
type Recording struct {
	Name       string
	Raw        []byte
	Cols, Rows int
	Steps      []Step
}

// Step is the screen after Raw[:Offset]. Rows and columns count from 1.
type Step struct {
	Offset int
	Lines  []string
	Cursor struct{ Row, Col int }
	Cells  []Cell
}

// Cell is the text and style at one position. A colour is nil for the default,
// a float64 palette index, or a "#rrggbb" string.
type Cell struct {
	Row, Col                                                       int
	Text                                                           string
	Fg, Bg                                                         any
	Bold, Faint, Italic, Underline, Blink, Inverse, Hidden, Strike bool
}

// Recordings returns all the recordings, sorted by name.
func Recordings(t testing.TB) []Recording {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(source), "..", "..", "vt", "testdata", "screens")
	paths, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings in %s: %v", dir, err)
	}
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	all := make([]Recording, len(paths))
	for i, path := range paths {
		if err := json.Unmarshal(read(path), &all[i]); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		stem := strings.TrimSuffix(path, ".json")
		all[i].Name, all[i].Raw = filepath.Base(stem), read(stem+".raw")
	}
	return all
}
