package render

import (
	"image"

	"github.com/skhost/skhost/term/vt"
)

// rules calls draw for the rectangles of a stretch's underline and strike.
func (st stretch) rules(row int, draw func(image.Rectangle, rgb)) {
	if st.has(vt.Hidden) {
		return
	}
	x, y := corner(row, st.col)
	rule := func(top int, c rgb) { draw(image.Rect(x, y+top, x+st.cols*cellWidth, y+top+1), c) }
	if st.has(vt.Underline) {
		rule(baseline+2, st.fg)
	}
	if st.has(vt.Strike) {
		rule(midY+1, st.fg)
	}
}
