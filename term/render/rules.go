package render

import (
	"image"

	"github.com/skhost/skhost/term/vt"
)

// rules calls draw for each rectangle of a stretch's underline, strike and overline.
func (st stretch) rules(l line, draw func(image.Rectangle, rgb)) {
	if !st.has(vt.Underline|vt.Strike|vt.Overline) || st.has(vt.Hidden) {
		return
	}
	box := st.bounds(l)
	// rule draws dashes, each length long, that start at offset in every period.
	rule := func(y, offset, length, period int, c rgb) {
		for x := box.Min.X + offset; x < box.Max.X; x += period {
			draw(image.Rect(x, box.Min.Y+y, x+length, box.Min.Y+y+1), c)
		}
	}
	solid := func(y int, c rgb) { rule(y, 0, box.Dx(), box.Dx(), c) }

	const y = baseline + 2
	switch c := st.underline; {
	case st.has(vt.DoubleUnderline):
		solid(y-1, c)
		solid(y+1, c)
	case st.has(vt.CurlyUnderline):
		rule(y-1, 0, 3, cellWidth, c)
		rule(y, 3, 2, cellWidth/2, c)
		rule(y+1, 5, 3, cellWidth, c)
	case st.has(vt.DottedUnderline):
		rule(y, 0, 1, 2, c)
	case st.has(vt.DashedUnderline):
		rule(y, 1, 3, cellWidth/2, c)
	case st.has(vt.Underline):
		solid(y, c)
	}
	if st.has(vt.Strike) {
		solid(midY+1, st.fg)
	}
	if st.has(vt.Overline) {
		solid(0, st.fg)
	}
}
