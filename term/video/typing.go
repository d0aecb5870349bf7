package video

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

const (
	// mostCommandKeys is how many characters at the start of a text may have been commands, as the "i" of vim's "ihello".
	mostCommandKeys = 4
	// mostLooks bounds the cost of a text that is never echoed.
	mostLooks = 4096
)

// An echo is where a program showed a typed text. Only what it showed is typed in a video, so
// a password, or the keys that move about an editor, are not.
type echo struct {
	before *vt.Screen
	text   string
	looks  int

	screen *vt.Screen      // when the last character had just been printed; nil until then
	cells  []term.Position // of the characters on it
	score  int
	whole  bool // all of the text is in cells
}

func newEcho(before *vt.Screen, text string) *echo {
	return &echo{before: before, text: strings.TrimRight(text, " \t")}
}

// next returns the length of output up to the next place that is worth a look, or 0.
func (e *echo) next(output []byte) int {
	if e.text == "" || e.looks >= mostLooks {
		return 0
	}
	return bytes.IndexByte(output, e.text[len(e.text)-1]) + 1
}

// look reports whether the text that ends at the cursor is the likeliest echo so far.
func (e *echo) look(s *vt.Screen) bool {
	e.looks++
	cells, rest := textBefore(s, s.Cursor.Col, e.text)
	if s.Cursor.Col == s.Cols { // the cursor stays on a character in the last column
		if more, less := textBefore(s, s.Cols+1, e.text); len(less) < len(rest) {
			cells, rest = more, less
		}
	}
	if len(cells) == 0 || rest != "" && (len(cells) < 2 || utf8.RuneCountInString(rest) > mostCommandKeys) || sameText(s, e.before, cells) {
		return false
	}
	score := len(cells)
	if from := e.before.Cursor; cells[0].Col == from.Col && (cells[0].Row == from.Row || !s.Alt && cells[0].Row < from.Row) {
		if score += len(e.text); rest == "" {
			e.looks = mostLooks // there can be none better
		}
	} else if !s.Alt && from.Visible && cells[0].Row != from.Row {
		return false // a program that works by lines echoes at its cursor
	}
	if score <= e.score {
		return false
	}
	e.screen, e.cells, e.score, e.whole = s, cells, score, rest == ""
	return true
}

// textBefore returns the cells before a column of the cursor's row that hold the end of text, and the rest of text.
func textBefore(s *vt.Screen, col int, text string) (cells []term.Position, rest string) {
	for row := s.Cursor.Row; text != "" && row >= 1; {
		if col--; col < 1 {
			row, col = row-1, s.Cols+1
			continue
		}
		cell := s.Cell(row, col)
		if shorter, ok := strings.CutSuffix(text, cell.Text); ok && cell.Width > 0 {
			cells, text = append(cells, term.Position{Row: row, Col: col}), shorter
		} else if !ok && (col < s.Cols || cell.Text != " " || row == s.Cursor.Row) { // a wide character that wraps leaves a blank
			break
		}
	}
	slices.Reverse(cells)
	return cells, text
}

func sameText(a, b *vt.Screen, cells []term.Position) bool {
	return !slices.ContainsFunc(cells, func(p term.Position) bool { return a.Cell(p.Row, p.Col).Text != b.Cell(p.Row, p.Col).Text })
}

// frames yields a frame after every stride characters. shown is the frame before, and after is the next whole screen, or nil.
func (e *echo) frames(shown, after *vt.Screen, stride int) iter.Seq[render.Frame] {
	typed, first, last := e.screen, e.cells[0], e.cells[len(e.cells)-1]
	if after != nil && after.Cols == typed.Cols && after.Rows == typed.Rows && sameText(after, typed, e.cells) {
		typed = after // which has the highlighting, and the rest of the row
	}
	end := last.Col + typed.Cell(last.Row, last.Col).Width
	tail, follows := e.tail(typed, last.Row, end)
	return func(yield func(render.Frame) bool) {
		for n := min(stride, len(e.cells)); ; n = min(n+stride, len(e.cells)) {
			next, s := term.Position{Row: last.Row, Col: end}, typed.Copy()
			if n < len(e.cells) {
				next = e.cells[n]
				col := next.Col
				for row := next.Row; row < last.Row; row, col = row+1, 1 {
					s = s.Closed(row, col, s.Cols+1-col, 0)
				}
				if follows && next.Row == last.Row {
					s = s.Closed(last.Row, col, end-col, tail)
				} else {
					s = s.Closed(last.Row, col, end-col+tail, 0)
				}
			}
			s.Cursor = vt.Cursor{Row: next.Row, Col: min(next.Col, s.Cols), Visible: e.before.Cursor.Visible}
			frame := render.Frame{Screen: s}
			if e.whole && first.Row == last.Row && shown.Cols == s.Cols && shown.Rows == s.Rows {
				if !follows || e.before.Cell(first.Row, first.Col).Text == " " {
					s = e.inField(shown, s, next.Col)
				}
				frame = render.Frame{Screen: shown, Typing: s} // what the text brings about comes after it
			}
			if !yield(frame) || n == len(e.cells) {
				return
			}
		}
	}
}

// inField returns the typed row, up to a column, as it looks in the field that is shown. A program that reads a line's text
// and its Enter before it draws has the text only in a field of another colour, which has lost the focus.
func (e *echo) inField(shown, typed *vt.Screen, end int) *vt.Screen {
	row, first := e.cells[0].Row, e.cells[0].Col
	ground := shown.Cell(row, first-1).Bg
	if ground == typed.Cell(row, first-1).Bg {
		return typed
	}
	placeholder, _ := e.tail(shown, row, first)
	cells := make([]vt.Cell, shown.Cols)
	for i := range cells {
		switch col := i + 1; {
		case col >= first && col < end:
			cells[i] = typed.Cell(row, col)
			cells[i].Bg = ground
		case col >= first && (col < first+placeholder || col == end && shown.Cell(row, col).Width == 0):
			cells[i] = vt.Cell{Text: " ", Bg: ground}
		default:
			cells[i] = shown.Cell(row, col)
		}
	}
	s := render.OneRow(shown, row, cells)
	s.Cursor = typed.Cursor
	return s
}

// tail returns the width of what stands right after the text, and whether that moves along with the typing, as
// the rest of a line or a drawn cursor does. Anything else, such as a suggestion, waits for the last character.
func (e *echo) tail(s *vt.Screen, row, end int) (width int, follows bool) {
	ground := s.Cell(row, end-1).Bg
	blank := func(col int) bool {
		c := s.Cell(row, col)
		return c.Text == " " && c.Attr&vt.Inverse == 0 && c.Bg == ground || strings.ContainsAny(c.Text, "│┃║▊▎▌▐")
	}
	for end+width <= s.Cols && (!blank(end+width) || end+width < s.Cols && !blank(end+width+1)) {
		width++
	}
	was := e.before.Cell(e.cells[0].Row, e.cells[0].Col)
	return width, width == 1 && s.Cell(row, end).Text == " " || s.Cell(row, end).Text == was.Text
}
