package vt

import (
	"fmt"
	"slices"

	"github.com/skhost/skhost/term/match"
)

// Region is part of a screen. Box, then Line, then the numbers each narrow what the others
// have left. A zero number means "from the start" or "to the end", so the zero Region is the whole screen.
type Region struct {
	Row, Col, Rows, Cols int
	// Box is the title of a drawn box, and stands for its inside.
	Box string
	// Line picks the rows that it matches, with the other rows of a line that wraps.
	Line *match.Pattern
}

// A Place is where a Region is on one screen: the same columns of some rows, which are in order.
type Place struct {
	Rows      []int
	Col, Cols int
}

// Contains says whether a cell is in the place.
func (p Place) Contains(row, col int) bool {
	_, found := slices.BinarySearch(p.Rows, row)
	return found && col >= p.Col && col < p.Col+p.Cols
}

// Locate finds a region. If none of it is on the screen, the place is empty and the error says why.
func (s *Screen) Locate(r Region) (Place, error) {
	p, within := rectangle(1, 1, s.Rows, s.Cols), "screen"
	if r.Box != "" {
		var err error
		if p, err = s.box(r.Box); err != nil {
			return Place{}, err
		}
		within = "box"
	}
	if r.Line != nil {
		if p.Rows = s.matchingRows(p, *r.Line); p.Rows == nil {
			return Place{}, fmt.Errorf("no line of the %s matches the region's %s", within, r.Line)
		}
		within = "matching lines"
	}
	top, bottom := clip(r.Row, r.Rows, len(p.Rows))
	left, right := clip(r.Col, r.Cols, p.Cols)
	if top == bottom || left == right {
		return Place{}, fmt.Errorf("the region at row %d, column %d is outside the %s of %d rows and %d columns",
			max(r.Row, 1), max(r.Col, 1), within, len(p.Rows), p.Cols)
	}
	return Place{p.Rows[top:bottom], p.Col + left, right - left}, nil
}

func rectangle(row, col, rows, cols int) Place {
	p := Place{make([]int, rows), col, cols}
	for i := range p.Rows {
		p.Rows[i] = row + i
	}
	return p
}

// matchingRows returns the rows of a rectangle that a pattern matches.
func (s *Screen) matchingRows(p Place, pattern match.Pattern) (rows []int) {
	inside := s.Pick(p)
	flat, matched := inside.Flatten(Region{}), make([]bool, inside.Rows+2)
	pattern.Each(flat.Text, func(start, end int) {
		first, _ := flat.Pos(start)
		last, _ := flat.Pos(max(end-1, start))
		for row := first; row <= inside.Rows && (row <= last || !matched[row] && inside.Wrapped(row-1)); row++ {
			matched[row] = true
		}
		for row := first - 1; inside.Wrapped(row) && !matched[row]; row-- {
			matched[row] = true
		}
	})
	for i, row := range p.Rows {
		if matched[i+1] {
			rows = append(rows, row)
		}
	}
	return rows
}

// clip returns the part of a Region's extent that lies in size, counting from 0.
func clip(start, length, size int) (from, to int) {
	if start == 0 {
		start = 1
	}
	from = min(max(start, 1)-1, size)
	switch {
	case length == 0:
		return from, size
	case length < 0:
		return from, from
	case start < 1:
		length = max(start+length, 1) - 1
	}
	return from, from + min(length, size-from)
}

// Crop returns the part of the screen inside r, which has no rows or columns if r is not on the screen.
func (s *Screen) Crop(r Region) *Screen {
	cropped, _ := s.crop(r)
	return cropped
}

// crop also returns the place, which has no Rows for the zero Region.
func (s *Screen) crop(r Region) (*Screen, Place) {
	if r == (Region{}) {
		return s, Place{Col: 1, Cols: s.Cols}
	}
	p, _ := s.Locate(r)
	return s.Pick(p), p
}

// Pick returns a place on this screen, or on one of its size, as a screen of its own. Half of a
// wide character becomes a blank. The cursor moves with the text, and is hidden if it is left out.
func (s *Screen) Pick(p Place) *Screen {
	if len(p.Rows) == s.Rows && p.Cols == s.Cols {
		return s
	}
	c := *s
	c.origin, c.Rows, c.Cols, c.rows = nil, len(p.Rows), p.Cols, make([]frozenRow, len(p.Rows))
	if c.whole, c.place = s, p; s.whole != nil {
		c.whole, c.place = s.whole, Place{make([]int, len(p.Rows)), s.place.Col + p.Col - 1, p.Cols}
		for y, row := range p.Rows {
			c.place.Rows[y] = s.place.Rows[row-1]
		}
	}
	for y, row := range p.Rows {
		if c.rows[y] = s.row(row); c.Cols < s.Cols {
			cells := c.rows[y].cells
			c.rows[y] = frozenRow{cells: cropCells(cells[min(p.Col-1, len(cells)):min(p.Col-1+p.Cols, len(cells))])}
		}
	}
	y, _ := slices.BinarySearch(p.Rows, s.Cursor.Row)
	c.Cursor.Row, c.Cursor.Col = max(1, min(y+1, c.Rows)), max(1, min(s.Cursor.Col-p.Col+1, c.Cols))
	if s.outside || !p.Contains(s.Cursor.Row, s.Cursor.Col) {
		c.outside, c.Cursor.Visible = true, false
	}
	return &c
}

// Origin returns the screen from which Crop or Pick took this one, or nil, and its place there.
func (s *Screen) Origin() (*Screen, Place) { return s.whole, s.place }

// cropCells returns cells, or a copy in which the halves at either end are blank.
func cropCells(cells []cell) []cell {
	last := len(cells) - 1
	if last < 0 || cells[0]&cellTail == 0 && cells[last]&cellWide == 0 {
		return cells
	}
	cells = append([]cell(nil), cells...)
	if cells[0]&cellTail != 0 {
		cells[0] &= inkMask
	}
	if cells[last]&cellWide != 0 {
		cells[last] &= inkMask
	}
	return cells
}
