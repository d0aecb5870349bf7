package echo

import (
	"bytes"
	"strings"

	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/vt"
)

// confirm takes in what an editor has made of the text, just before Enter.
func (f *Filter) confirm(e *Line, o ready.Observation) {
	s, end := f.Emulator.Screen(), f.Stream.End()
	if e.certain && o.Idle() && e.start == end {
		// A program that has taken the text and drawn nothing does not echo it, so a later copy is its answer.
		e.drawn, f.none = e.drawn[:e.prompt], true
		return
	}
	before := s.BeforeCursor()
	if whole, _ := e.shownBy(s, before); !whole || len(e.verbatim) == 0 {
		// Only the end of an overflowing line is compared, and the answer may end in the same way.
		e.onScreen = !e.certain || !e.overflows(s)
		e.certain = e.certain && e.pieces == nil && e.from == e.start // a line of the program's own has come between
		return
	}
	e.row, e.rowText, e.entered, e.relayed = s.Cursor.Row, strings.TrimRight(before, " "), end, o.Relayed || o.Unseen()
	e.allowSuggestion(s)
	// After a line that ends at the margin the cursor is on a new row already, so there may be no LF.
	if s.Cursor.Col == 1 && e.from < end {
		f.mark(e, e.from, end)
		e.from = end
	}
}

// allowSuggestion makes room in the echo's row for what an editor has drawn to the right of the cursor, once that is at the line's end.
func (e *Line) allowSuggestion(s *vt.Screen) {
	before := s.BeforeCursor()
	if whole, _ := e.shownBy(s, before); whole {
		e.rightPrompt = max(e.rightPrompt, len(squeeze(s.Line(s.Cursor.Row)))-len(squeeze(before)))
	}
}

// passOver keeps a row of the program's own, which ends at an offset, out of the echo.
func (e *Line) passOver(end int) {
	if e.from < e.drawnTo {
		e.drawings = append(e.drawings, [2]int{e.from, e.drawnTo})
	}
	e.from = end
}

// leaveScreen stops asking the screen about a line that the cursor has left without an LF.
// That is how tmux scrolls, so behind a relay a line that was shown whole counts as echoed.
func (f *Filter) leaveScreen(e *Line) {
	if e.onScreen, e.away = false, !e.relayed && !e.certain; e.relayed {
		f.mark(e, e.from, e.entered)
		e.certain, f.Seen = true, true // it was on the screen before Enter
	}
}

// returnToScreen asks the screen again about the lines whose prompt the cursor has just been moved back behind.
func (f *Filter) returnToScreen() {
	for _, e := range f.pending {
		if !e.away || e.onScreen {
			continue
		}
		s := f.Emulator.Screen()
		before := s.BeforeCursor()
		if _, begun := e.shownBy(s, before); begun && len(squeeze(before)) >= max(e.prompt, 1) {
			e.onScreen = true
			e.passOver(f.Stream.End())
		}
	}
}

// skipHint runs at the end of the line after an echo that Enter overtook. If the cursor is back in the echo's
// row, the editor had only left that to draw a hint, as Node does its preview, and all up to end is echo too.
func (f *Filter) skipHint(end int) {
	if f.left == "" {
		return
	}
	if s := f.Emulator.Screen(); s.Line(s.Cursor.Row) == f.left && s.Line(s.Cursor.Row-1) != f.left {
		f.Stream.MarkEcho(f.leftAt, end)
	}
	f.left = ""
}

// shownBy compares the rows that end in last, the cursor's, with the prompt and the
// text. It reports whether they show all of that, and whether they show its start.
func (e *Line) shownBy(s *vt.Screen, last string) (whole, begun bool) {
	shown := []byte(squeeze(last))
	// An editor that scrolls a long line sideways shows a part of it, after a mark.
	if len(e.verbatim)+e.prompt >= s.Cols-8 && len(shown) > 8 && bytes.ContainsAny(shown[:1], "<$") && bytes.Contains(e.drawn, shown[1:]) {
		return bytes.HasSuffix(e.drawn, shown[1:]), true
	}
	for row := s.Cursor.Row; len(shown) <= len(e.drawn)+e.rightPrompt; {
		whole = whole || bytes.HasPrefix(shown, e.drawn)
		begun = begun || whole || bytes.HasPrefix(e.drawn, shown)
		if len(shown) > s.Cols && e.overflows(s) {
			whole, begun = whole || bytes.HasSuffix(e.drawn, shown), begun || bytes.Contains(e.drawn, shown)
		}
		// An empty row is part of the line only after one that is full.
		if row--; row == 0 || len(shown) == 0 && s.Cell(row, s.Cols).Text == " " {
			break
		}
		shown = append([]byte(squeeze(s.Line(row))), shown...)
	}
	return whole, begun
}

// takenAsKeys reports whether a program has answered the text so far with something other than its echo.
func (e *Line) takenAsKeys(s *vt.Screen, idle bool) bool {
	before := s.BeforeCursor()
	whole, begun := e.shownBy(s, before)
	return !whole && (idle || !begun || len(squeeze(before)) < e.prompt && !s.Wrapped(s.Cursor.Row-1))
}

// pastPrompt reports whether a row has more in it than the start of the prompt.
func (e *Line) pastPrompt(row string) bool {
	return !bytes.HasPrefix(e.drawn[:e.prompt], []byte(squeeze(row)))
}

// tidying reports whether the editor may only have left the line to clear a hint below it.
func (e *Line) tidying(s *vt.Screen, end int) bool {
	const most = 64
	return e.rowText != "" && end-e.entered <= most && e.row <= s.Rows && strings.HasPrefix(s.Line(e.row), e.rowText)
}

// overflows reports whether the line may be too long for the screen, which then shows only its end.
func (e *Line) overflows(s *vt.Screen) bool { return len(e.verbatim) >= s.Cols*(s.Rows-2) }

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
