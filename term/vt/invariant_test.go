package vt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// check returns the first of the engine's invariants that does not hold.
func (e *native) check() error {
	inside := func(c cursor) bool { return c.x >= 0 && c.x < e.cols && c.y >= 0 && c.y < e.rows }
	h := &e.history
	switch {
	case !inside(e.cursor) || !inside(e.primary.saved) || !inside(e.alternate.saved):
		return errors.New("a cursor is off the screen")
	case e.top < 0 || e.top > e.bottom || e.bottom >= e.rows || e.left < 0 || e.left > e.right || e.right >= e.cols:
		return errors.New("the margins are out of order")
	case len(e.tabs) != e.cols || len(e.lines) != e.rows:
		return errors.New("the tabs or lines have the wrong size")
	case h.base > h.first || h.first > h.next || h.next-h.first > int64(h.limit) || len(h.blocks) > h.limit/blockRows+2:
		return errors.New("the history is out of bounds")
	case len(e.str) > maxCopy || len(e.replies.pending) > maxReplies || len(e.kitty) > maxStack || len(e.titles) > maxStack:
		return errors.New("a buffer is over its limit")
	case e.is(modeSync) != (e.held != nil):
		return errors.New("the held screen does not match mode 2026")
	case e.tab.pens[e.ink.pen()] != e.pen:
		return errors.New("the ink does not match the pen")
	}
	seen := map[*row]bool{}
	for y, r := range slices.Concat(e.primary.lines, e.alternate.lines) {
		if seen[r] {
			return fmt.Errorf("row %d appears twice", y)
		}
		seen[r] = true
		if err := e.checkRow(r); err != nil {
			return fmt.Errorf("row %d: %w", y, err)
		}
	}
	for n := h.first; n < h.next; n++ {
		if text := e.Line(n).Text; !isText(text) {
			return fmt.Errorf("line %d of the history is %q", n, text)
		}
	}
	return checkScreen(e.Screen())
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func (e *native) checkRow(r *row) error {
	if r.cells != nil && len(r.cells) != e.cols {
		return errors.New("wrong width")
	}
	if !r.dirty && !slices.Equal(r.frozen, r.cells[:r.used]) {
		return errors.New("changed, but not dirty")
	}
	for x, c := range r.cells {
		switch {
		case x >= r.used && c != 0:
			return fmt.Errorf("column %d is past used", x)
		case (c&cellWide != 0) != (x+1 < e.cols && r.cells[x+1]&cellTail != 0), x == 0 && c&cellTail != 0:
			return fmt.Errorf("column %d is half of a wide character", x)
		case c&cellWide != 0 && c&inkMask|cellTail != r.cells[x+1]:
			return fmt.Errorf("the halves at column %d differ in style", x)
		case len(e.tab.text(c)) > maxCluster:
			return fmt.Errorf("column %d is too long", x)
		}
	}
	return nil
}

// checkScreen reads s in every way, and checks that the ways agree.
func checkScreen(s *Screen) error {
	if !isText(s.Title) {
		return fmt.Errorf("the title is %q", s.Title)
	}
	for y, line := range s.Lines() {
		var byCell, byRun strings.Builder
		for run := range s.Runs(y + 1) {
			byRun.WriteString(run.Text)
			for col := run.Col; col < run.Col+run.Cols; col++ {
				c := s.Cell(y+1, col)
				if byCell.WriteString(c.Text); c.Style != run.Style {
					return fmt.Errorf("cell %d,%d differs from its run", y+1, col)
				}
			}
		}
		if !isText(line) || line != s.Line(y+1) || byCell.String() != byRun.String() || strings.TrimRight(byRun.String(), " ") != line {
			return fmt.Errorf("row %d is %q, by cell %q, by run %q", y+1, line, &byCell, &byRun)
		}
	}
	f := s.Flatten(Region{})
	for i, r := range string(f.Text) {
		if c := s.Cell(f.Pos(i)); r != '\n' && !strings.ContainsRune(c.Text, r) {
			return fmt.Errorf("offset %d of %q leads to %q", i, f.Text, c.Text)
		}
	}
	return nil
}

// dump describes all that a caller can see of a screen.
func dump(s *Screen) string {
	var b strings.Builder
	fmt.Fprintln(&b, s.Cursor, s.Title, s.Alt, s.Bells, s.Modes, s.Shell)
	for row := 1; row <= s.Rows; row++ {
		fmt.Fprintln(&b, slices.Collect(s.Runs(row)), s.Wrapped(row))
	}
	f := s.Flatten(Region{})
	for i := range f.Text {
		fmt.Fprint(&b, f.Fresh(i, i+1), " ")
	}
	return b.String()
}

// dumpAll describes all that a caller can see of an emulator, and takes its replies.
func dumpAll(e Emulator) string {
	text := dump(e.Screen()) + fmt.Sprintf("\n%q\n", e.Replies())
	for n, next := e.Scrollback(); n < next; n++ {
		text += fmt.Sprintln(n, e.Line(n))
	}
	if held := e.Held(); held != nil {
		text += dump(held)
	}
	return text
}
