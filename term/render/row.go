package render

import "github.com/skhost/skhost/term/vt"

// Row returns one row at its full width, with the escape sequences of its styles and no others.
func Row(s *vt.Screen, row int) string {
	var p pen
	p.row(s, row, 0)
	return p.String()
}

// OneRow returns a screen of the size of s that is blank but for these cells in one row.
func OneRow(s *vt.Screen, row int, cells []vt.Cell) *vt.Screen {
	var p pen
	p.moveTo(row, 1)
	for _, c := range cells {
		p.setStyle(c.Style)
		p.WriteString(Printable(c.Text))
	}
	return Label(s.Cols, s.Rows, p.String())
}
