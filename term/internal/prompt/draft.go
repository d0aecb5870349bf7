package prompt

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/skhost/skhost/term/vt"
)

// A Moment is a screen, and how many rows had scrolled off by then.
type Moment struct {
	*vt.Screen
	Scrolled int64
}

// Shift returns by how many rows the text of an earlier moment has moved up. A multiplexer keeps its
// own history, and there a top row that has changed without being drawn shows it.
func (m Moment) Shift(earlier Moment) int {
	if m.Scrolled != earlier.Scrolled {
		return int(min(m.Scrolled-earlier.Scrolled, int64(earlier.Rows)))
	}
	first := 1
	for first < m.Rows && m.Line(first) == "" { // a blank row may have been erased, and is like any other
		first++
	}
	if top := m.Line(first); top != earlier.Line(first) && !hasFreshText(m.Crop(vt.Region{Row: first, Rows: 1})) {
		for row := first + 1; row <= earlier.Rows; row++ {
			if earlier.Line(row) == top {
				return row - first
			}
		}
	}
	return 0
}

// A Draft is the line that is being typed.
type Draft struct {
	From Moment // when it began; zero if it has not
	Text string
	// Edited is set once it has had more than text, so that it may read otherwise.
	Edited bool
	// Answered is when the last line that was submitted began.
	Answered Moment
	// Plain is the text since the last key that was none. It outlives its line, until the next begins.
	Plain string
}

// Shown reports whether the end of what was typed last stands just before the cursor, or of a line, just above it.
func (d Draft) Shown(s *vt.Screen) bool {
	const end = 3 // an editor takes the first keys as commands
	row := s.BeforeCursor()
	if d.From.Screen == nil {
		row = strings.TrimRight(s.Line(s.Cursor.Row-1), " "+borders)
	}
	return d.Plain != "" && strings.HasSuffix(row, d.Plain[max(len(d.Plain)-end, 0):])
}

// Spent reports whether the keys so far have led to a new prompt without an Enter, as "q" does in a pager and "y" at a question.
func (d Draft) Spent(now Moment) bool {
	if d.From.Screen == nil || !asks(beforeCursor(now.Screen)) || !At(now.Screen) {
		return false
	}
	row := lineBeforeCursor(now.Screen)
	typed, samePrompt := strings.CutPrefix(row, lineBeforeCursor(d.From.Screen))
	switch {
	case samePrompt && typed == "":
		return now.Cursor.Row+now.Shift(d.From) != d.From.Cursor.Row
	case samePrompt && (At(d.From.Screen) || strings.HasPrefix(d.Text, typed)):
		return false
	}
	return strings.TrimSpace(d.Text) == "" || !strings.HasSuffix(row, d.Text)
}

// AtShell reports whether the line began at the prompt of a shell, a REPL or a device.
func (d Draft) AtShell() bool {
	return d.From.Screen != nil && At(d.From.Screen) && Shell(beforeCursor(d.From.Screen))
}

// longestDraft bounds the text that is kept.
const longestDraft = 64 << 10

// Add notes input that goes at a moment. If that submits the line, it returns the line's text, or "" if that is not known.
func (d *Draft) Add(data []byte, now Moment) (line string, submitted bool) {
	if d.From.Screen == nil {
		d.From, d.Plain = now, ""
	}
	text := bytes.TrimRight(data, "\r\n")
	submitted = len(text) < len(data)
	text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("\x1b[200~")), []byte("\x1b[201~"))
	if len(d.Text)+len(text) > longestDraft || bytes.ContainsFunc(text, unicode.IsControl) {
		d.Edited, d.Plain = true, ""
	} else {
		d.Text, d.Plain = d.Text+string(text), d.Plain+string(text)
	}
	switch {
	case submitted && d.Edited:
		*d = Draft{Answered: d.From, Plain: d.Plain}
	case submitted:
		line, *d = d.Text, Draft{Answered: d.From, Plain: d.Plain}
	case strings.ContainsRune("\x03\x04\x15\x1a", rune(data[len(data)-1])):
		*d = Draft{Answered: d.Answered}
	}
	return line, submitted
}
