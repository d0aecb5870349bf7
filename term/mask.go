package term

import (
	"slices"

	"github.com/skhost/skhost/term/vt"
)

// A Mask covers the parts of a screen that do not matter: regions, and whatever a pattern matches.
type Mask struct {
	Regions []Region
	Pattern Pattern
}

func (m Mask) empty() bool { return len(m.Regions) == 0 && m.Pattern.Len() == 0 }

// Covers returns a function that reports whether the mask covers a cell of this screen.
func (m Mask) Covers(s *Screen) func(row, col int) bool {
	covered := make([]bool, s.Rows*s.Cols)
	cover := func(row, col, cols int) {
		for x := col - 1; x < min(col-1+cols, s.Cols); x++ {
			covered[(row-1)*s.Cols+x] = true
		}
	}
	if m.Pattern.Len() > 0 {
		flat := s.Flatten(Region{})
		m.Pattern.Each(flat.Text, func(start, end int) {
			for row, col := range cellsOf(flat, start, end) {
				cover(row, col, max(s.Cell(row, col).Width, 1))
			}
		})
	}
	for _, r := range m.Regions {
		place, _ := s.Locate(r) // one that is not there covers nothing
		for _, row := range place.Rows {
			cover(row, place.Col, place.Cols)
		}
	}
	return func(row, col int) bool {
		return row >= 1 && row <= s.Rows && col >= 1 && col <= s.Cols && covered[(row-1)*s.Cols+col-1]
	}
}

// changedRows lists the rows of b that differ from those of a outside the mask.
// Covered cells are left out, so "9%" may become "10%" and push the rest along.
func (m Mask) changedRows(a, b *vt.Screen) []int {
	rows := a.ChangedRows(b)
	if len(rows) == 0 {
		return nil
	}
	coversA, coversB := m.Covers(&Screen{a}), m.Covers(&Screen{b})
	return slices.DeleteFunc(rows, func(row int) bool {
		return slices.Equal(uncovered(a, row, coversA), uncovered(b, row, coversB))
	})
}

func uncovered(s *vt.Screen, row int, covers func(row, col int) bool) []vt.Cell {
	var cells []vt.Cell
	for col := 1; col <= s.Cols; col++ {
		// A run of blanks counts as one, since padding shrinks as a covered number grows.
		cell := s.Cell(row, col)
		if !covers(row, col) && (cell.Text != " " || len(cells) == 0 || cells[len(cells)-1] != cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}
