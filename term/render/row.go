package render

import "github.com/skhost/skhost/term/vt"

// Row returns one row at its full width, with the escape sequences of its styles and no others.
func Row(s *vt.Screen, row int) string {
	var p pen
	p.row(s, row, 0)
	return p.String()
}
