// Package viewer fits a session's screen into a person's window, and their keys to its program. The
// person's terminal gets only text and styles, and stays in the modes of Enter whatever the program's are.
package viewer

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// Enter prepares the person's terminal, and Leave undoes that and all that a frame does, also half-way through one.
const (
	Enter = "\x1b[?1049h\x1b[?7l\x1b[?2004h"
	Leave = "\x1b[?2026l\x1b[m" + mouseOff + "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l"

	mouseOn  = "\x1b[?1002h\x1b[?1006h"
	mouseOff = "\x1b[?1002l\x1b[?1006l"
)

// The keys that take over and leave: Ctrl-T and Ctrl-].
const TakeOverKey, LeaveKey = "\x14", "\x1d"

// longestSequence bounds what is kept of a paste or a sequence whose end has not come.
const longestSequence = 8 << 20

// A Viewer is one person's window. It is safe across goroutines.
type Viewer struct {
	name string

	mu         sync.Mutex
	cols, rows int
	typing     bool   // the person has taken over
	partial    []byte // the start of a sequence
	panned     bool   // they have moved the window, which then no longer follows the cursor
	top, left  int    // how many rows and columns are out of sight
	shown      []int  // the screen's row in each of the window's
	painted    []string
	ending     string // of the last frame
}

// New returns a viewer of the session of that name. It paints nothing until it has a size.
func New(name string) *Viewer { return &Viewer{name: name} }

// Resize sets the size of the window, and has all of it painted again. It ignores a size of 0.
func (v *Viewer) Resize(cols, rows int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if cols > 0 && rows > 0 {
		v.cols, v.rows, v.painted = min(cols, vt.MaxCols), min(max(rows, 2), vt.MaxRows), nil
	}
}

// Paint returns what brings the window up to date, or "". Its last row tells the program's state.
func (v *Viewer) Paint(s *vt.Screen, state string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.rows == 0 {
		return ""
	}
	rows := v.fit(s)
	part := s.Crop(vt.Region{Col: v.left + 1, Cols: min(v.cols, s.Cols)})
	lines := make([]string, v.rows)
	for i, row := range v.shown {
		lines[i] = render.Row(part, row)
	}
	lines[v.rows-1] = v.statusBar(s, state, rows > len(v.shown) || s.Cols > v.cols)

	var frame strings.Builder
	for i, line := range lines {
		if v.painted == nil || line != v.painted[i] {
			fmt.Fprintf(&frame, "\x1b[%dH\x1b[2K%s", i+1, line)
		}
	}
	ending := mouseOff
	if v.typing && s.Modes.Mouse != key.TrackNone {
		ending = mouseOn
	}
	if row, col := slices.Index(v.shown, s.Cursor.Row), s.Cursor.Col-v.left; s.Cursor.Visible && row >= 0 && col >= 1 && col <= v.cols {
		ending += fmt.Sprintf("\x1b[%d;%dH\x1b[?25h", row+1, col)
	}
	if frame.Len() == 0 && ending == v.ending {
		return ""
	}
	v.painted, v.ending = lines, ending
	return "\x1b[?2026h\x1b[?25l" + frame.String() + ending + "\x1b[?2026l"
}

// fit chooses what is in sight, and returns how many rows there are to see. Where the window is too short,
// it first leaves out rows that only repeat the filler above them, such as blank ones and vim's "~".
func (v *Viewer) fit(s *vt.Screen) int {
	room := v.rows - 1
	var rows []int
	for row, excess := s.Rows, s.Rows-room; row >= 1; row-- {
		filler := excess > 0 && row > 1 && row != s.Cursor.Row && s.Line(row) == s.Line(row-1) &&
			!strings.ContainsFunc(s.Line(row), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		if filler {
			excess--
		} else {
			rows = append(rows, row)
		}
	}
	slices.Reverse(rows)
	// A hidden cursor is anywhere, but on the primary screen its row is that of the latest output.
	if cursor := slices.Index(rows, s.Cursor.Row); !v.panned && (s.Cursor.Visible || !s.Alt) {
		v.top = max(min(v.top, cursor), cursor+1-room)
	}
	if !v.panned && s.Cursor.Visible {
		v.left = max(s.Cursor.Col-v.cols, 0)
	}
	v.top, v.left = max(min(v.top, len(rows)-room), 0), max(min(v.left, s.Cols-v.cols), 0)
	v.shown = rows[v.top:min(v.top+room, len(rows))]
	return len(rows)
}

func (v *Viewer) statusBar(s *vt.Screen, state string, cut bool) string {
	keys := []string{"read-only | Ctrl-T takes over | Ctrl-] leaves", "read-only | ^T type | ^] leave"}
	if v.typing {
		keys = []string{"you have the keyboard | Ctrl-] leaves", "typing | ^] leave"}
	}
	text := " " + v.name + ": " + state + " | "
	if len(text)+len(keys[0]) > v.cols {
		keys = keys[1:]
	}
	text += keys[0]
	for _, note := range []string{fmt.Sprintf(" | part of %dx%d", s.Cols, s.Rows), ", arrows move"} {
		if !cut || len(text)+len(note) > v.cols {
			break
		}
		text, cut = text+note, !v.typing
	}
	return "\x1b[7m" + fmt.Sprintf("%-*.*s", v.cols, v.cols, text) + "\x1b[m"
}

// Read takes a read of the person's keyboard, and returns what a program in these modes gets for it.
func (v *Viewer) Read(keys []byte, modes key.Modes) (data []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for v.partial = append(v.partial, keys...); len(v.partial) > 0; {
		e, n := key.Decode(v.partial, key.Modes{Paste: true})
		if n == 0 && len(v.partial) < longestSequence {
			break
		} else if n == 0 {
			e, n = key.Event{Kind: key.UnknownEvent}, len(v.partial)
		}
		if sent := v.partial[:n]; v.typing {
			data = append(data, v.translate(e, sent, modes)...)
		} else if string(sent) == TakeOverKey {
			v.typing, v.panned = true, false
		} else if e.Kind == key.ChordEvent {
			v.pan(e.Chord.String())
		}
		v.partial = v.partial[n:]
	}
	return data
}

func (v *Viewer) pan(chord string) {
	const columns = 8
	moves := map[string][2]int{"up": {-1, 0}, "down": {1, 0}, "left": {0, -columns}, "right": {0, columns}, "page_up": {1 - v.rows, 0}, "page_down": {v.rows - 1, 0}}
	if move, ok := moves[chord]; ok {
		v.top, v.left, v.panned = v.top+move[0], v.left+move[1], true
	}
}

func (v *Viewer) translate(e key.Event, sent []byte, modes key.Modes) (data []byte) {
	switch e.Kind {
	case key.TextEvent:
		return key.Text(e.Text, modes)
	case key.PasteEvent:
		return key.Paste(e.Text, modes)
	case key.ChordEvent:
		if len(sent) == 2 && sent[0] == 0x1b { // this may as well be Escape with a key close behind
			return sent
		}
		press, release := e.Chord.Encode(modes)
		return append(press, release...)
	case key.MouseEvent:
		if e.Mouse.Row >= 1 && e.Mouse.Row <= len(v.shown) {
			e.Mouse.Row, e.Mouse.Col = v.shown[e.Mouse.Row-1], e.Mouse.Col+v.left
			data, _ = e.Mouse.Encode(modes) // the program may have turned the mouse off since
		}
	case key.UnknownEvent:
		return sent
	case key.ReportEvent:
	}
	return data
}
