package vt

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/skhost/skhost/term/key"
)

// Screen is a terminal at one moment. Nothing changes it, and callers must not
// either, so it is safe across goroutines. Rows and columns count from 1.
type Screen struct {
	Cols, Rows int
	Cursor     Cursor
	Title      string
	Alt        bool // the alternate screen is showing
	Bells      int  // how often the bell has rung
	Modes      key.Modes
	Shell      Shell

	origin   *Screen // what this is a Copy of
	theme    *Theme
	tab      tables
	rows     []frozenRow
	set      settings
	stamp    cell         // the stamp of fresh cells
	outdated *atomic.Bool // for a held screen: there has been a Mark since, so none of it is fresh
	pending  bool         // the cursor is on the last character printed, and the next one wraps
	outside  bool         // Crop left the cursor out

	whole *Screen // what Crop took it from, or nil
	place Place   // where that was
}

// Cursor is where the next character goes.
type Cursor struct {
	Row, Col int
	Visible  bool
}

// Shell is what a shell has said about itself with OSC 133.
type Shell struct {
	Mark     byte // the last mark: 'A' prompt, 'B' input, 'C' output, 'D' finished; or 0
	Exit     int  // the exit code in the last 'D', if HasExit
	HasExit  bool
	Commands int // how many 'D' marks there have been
}

// Cell is one position of a screen.
type Cell struct {
	Text  string // " " when blank, "" for the second half of a wide character
	Width int    // 1, 2, or 0 for that second half
	Style
}

// Run is a longest stretch of one row in one style.
type Run struct {
	Row, Col, Cols int
	Text           string
	Style          Style
}

// frozenRow is a row of a Screen. Cells past the end of the slice are zero.
type frozenRow struct {
	cells   []cell
	wrapped bool
}

func (r frozenRow) at(x int) cell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return 0
}

// textEnd returns the column after the last one that shows text.
func (r frozenRow) textEnd() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].blank() {
		n--
	}
	return n
}

func (s *Screen) row(row int) frozenRow {
	if row < 1 || row > len(s.rows) {
		return frozenRow{}
	}
	return s.rows[row-1]
}

// appendSpan appends the text of the columns from x up to end, which count from 0.
func (s *Screen) appendSpan(b []byte, r frozenRow, x, end int) []byte {
	n := len(r.cells)
	b = s.tab.appendText(b, r.cells[min(x, n):min(end, n)])
	for range end - max(x, n) {
		b = append(b, ' ')
	}
	return b
}

// Text returns the Lines joined by "\n".
func (s *Screen) Text() string {
	b := make([]byte, 0, s.textSize())
	for y, r := range s.rows {
		if y > 0 {
			b = append(b, '\n')
		}
		b = s.appendSpan(b, r, 0, r.textEnd())
	}
	return string(b)
}

// textSize returns enough room for the screen's text if it is ASCII.
func (s *Screen) textSize() int {
	n := len(s.rows) + s.Cursor.Col
	for _, r := range s.rows {
		n += len(r.cells)
	}
	return n
}

// String returns the Text without the blank rows at the bottom.
func (s *Screen) String() string { return strings.TrimRight(s.Text(), "\n") }

// Copy returns a screen whose fields the caller may change.
func (s *Screen) Copy() *Screen {
	c := *s
	c.origin = cmp.Or(s.origin, s)
	return &c
}

// Same says whether both are one frozen moment of one terminal, or copies of that.
func (s *Screen) Same(o *Screen) bool { return cmp.Or(s.origin, s) == cmp.Or(o.origin, o) }

// Lines returns the text of each row, without trailing spaces.
func (s *Screen) Lines() []string {
	return strings.SplitN(s.Text(), "\n", len(s.rows))
}

// Line returns the text of a row without trailing spaces, or "" outside the screen.
func (s *Screen) Line(row int) string {
	r := s.row(row)
	return string(s.appendSpan(make([]byte, 0, 256), r, 0, r.textEnd()))
}

// BeforeCursor returns the cursor's row up to the cursor.
func (s *Screen) BeforeCursor() string {
	return string(s.appendSpan(nil, s.row(s.Cursor.Row), 0, s.Cursor.Col-1))
}

// Wrapped says whether a row's text ran over the right edge, and so continues on the next row.
func (s *Screen) Wrapped(row int) bool { return s.row(row).wrapped }

// Cell returns one cell, or the zero Cell outside the screen.
func (s *Screen) Cell(row, col int) Cell {
	if row < 1 || row > len(s.rows) || col < 1 || col > s.Cols {
		return Cell{}
	}
	c := s.rows[row-1].at(col - 1)
	width := 1
	if c&cellWide != 0 {
		width = 2
	} else if c&cellTail != 0 {
		width = 0
	}
	return Cell{Text: s.tab.text(c), Width: width, Style: s.tab.style(c)}
}

// Runs yields the runs that make up a row, trailing blanks included.
func (s *Screen) Runs(row int) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		if row < 1 || row > len(s.rows) {
			return
		}
		r := s.rows[row-1]
		b := make([]byte, 0, 256)
		for x, end := 0, 0; x < s.Cols; x = end {
			first := r.at(x)
			for end < s.Cols && r.at(end).pen() == first.pen() {
				end++
			}
			b = s.appendSpan(b[:0], r, x, end)
			if !yield(Run{Row: row, Col: x + 1, Cols: end - x, Text: string(b), Style: s.tab.style(first)}) {
				return
			}
		}
	}
}

// Starred returns a copy with another title, and a plain "*" in each cell of regions, which are parts of single rows.
func (s *Screen) Starred(regions []Region, title string) *Screen {
	c := *s
	c.Title, c.rows = title, slices.Clone(s.rows)
	c.origin, c.whole = nil, nil
	copied := make([]bool, len(s.rows))
	for _, r := range regions {
		y := r.Row - 1
		if !copied[y] {
			c.rows[y].cells, copied[y] = make([]cell, s.Cols), true
			copy(c.rows[y].cells, s.rows[y].cells)
		}
		fill(c.rows[y].cells[r.Col-1:][:r.Cols], '*')
	}
	return &c
}

// Closed returns a copy in which n cells of a row are taken out at col, and the next moved cells close
// the gap. Blanks fill the place that those leave, so the rest of the row stays where it is.
func (s *Screen) Closed(row, col, n, moved int) *Screen {
	c := *s
	c.origin, c.rows = nil, slices.Clone(s.rows)
	cells := make([]cell, s.Cols+1)
	copy(cells, s.rows[row-1].cells)
	part := cells[col-1:][:n+moved]
	copy(part, part[n:])
	fill(part[moved:], cell(0).withPen(cells[min(col-1+n+moved, s.Cols-1)].pen()))
	c.rows[row-1].cells = cells[:s.Cols]
	return &c
}

// ChangedRows lists the rows of a later screen that differ from this one's.
func (s *Screen) ChangedRows(later *Screen) (rows []int) {
	for row := 1; row <= later.Rows && s != later; row++ {
		if s.Cols != later.Cols || s.Rows != later.Rows || !s.SameRow(later, row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// SameRow says whether a row has the same text and styles on both screens,
// however and whenever it was drawn.
func (s *Screen) SameRow(o *Screen, row int) bool {
	a, b := s.row(row), o.row(row)
	if len(a.cells) == len(b.cells) && (len(a.cells) == 0 || &a.cells[0] == &b.cells[0]) {
		return true
	}
	// The screens may have different tables, so equal indexes prove nothing.
	var penA, penB uint32
	for x := range max(len(a.cells), len(b.cells)) {
		c, d := a.at(x), b.at(x)
		if c.pen() != penA || d.pen() != penB {
			if s.tab.style(c) != o.tab.style(d) {
				return false
			}
			penA, penB = c.pen(), d.pen()
		}
		switch {
		case (c^d)&(cellCluster|cellWide|cellTail) != 0:
			return false
		case c&cellCluster != 0:
			if s.tab.text(c) != o.tab.text(d) {
				return false
			}
		case max(c&valueMask, ' ') != max(d&valueMask, ' '):
			return false
		}
	}
	return true
}
