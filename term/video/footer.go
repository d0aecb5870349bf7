package video

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

const (
	// longestKeys is the most characters of unechoed text that are shown as keys, as vim's "ggVG" is.
	longestKeys = 12
	// mostCaptionRows is where a caption is cut.
	mostCaptionRows = 6
)

// A footer stands below the screen, and so hides none of it. It has the caption, and under that the keys.
type footer struct {
	cols, rows int
	keys       bool

	key     string // the last one
	repeats int
	output  string // that drew screen
	screen  *vt.Screen
}

func newFooter(steps []*step, cols int, keys bool) *footer {
	f := &footer{cols: cols, keys: keys}
	for _, s := range steps {
		f.rows = max(f.rows, len(wrap(s.caption, cols)))
	}
	if keys {
		f.rows++
	}
	return f
}

// during returns the footer of each step in turn: the same screen while nothing changes.
func (f *footer) during(s *step) *vt.Screen {
	if f.rows == 0 {
		return nil
	}
	output := ""
	centered := func(row int, style, text string) {
		output += fmt.Sprintf("\x1b[%d;%dH\x1b[0;%sm%s", row, max(f.cols-displaywidth.String(text), 0)/2+1, style, text)
	}
	for i, line := range wrap(s.caption, f.cols) {
		centered(i+1, "1", line)
	}
	key := s.key()
	if f.repeats++; key != f.key {
		f.key, f.repeats = key, 1
	}
	if f.keys && key != "" {
		if f.repeats > 1 {
			key += fmt.Sprintf(" ×%d", f.repeats)
		}
		centered(f.rows, "1;7", " "+render.Printable(key)+" ")
	}
	if output != f.output {
		f.output, f.screen = output, render.Label(f.cols, f.rows, output)
	}
	return f.screen
}

// key is what to show of a step's input, where the screen does not show it.
func (s *step) key() string {
	switch {
	case s.private && (s.action != "key" || utf8.RuneCountInString(s.text) == 1):
	case s.action == "key", s.action == "mouse":
		return s.text
	case s.action == "paste":
		return s.action
	case s.action == "type" && !s.typed() && s.echo.before.Alt && utf8.RuneCountInString(s.text) <= longestKeys:
		return s.text
	}
	return ""
}

// wrap breaks a caption at its spaces, and in a word that is wider than a row.
func wrap(caption string, cols int) (lines []string) {
	for paragraph := range strings.Lines(caption) {
		rest := render.Printable(strings.Join(strings.Fields(paragraph), " "))
		for rest != "" && len(lines) < mostCaptionRows {
			line := displaywidth.TruncateString(rest, cols, "")
			if space := strings.LastIndexByte(rest[:min(len(line)+1, len(rest))], ' '); line != rest && space > 0 {
				line = rest[:space]
			}
			lines, rest = append(lines, line), strings.TrimLeft(rest[len(line):], " ")
		}
	}
	return lines
}
