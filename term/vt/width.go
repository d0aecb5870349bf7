package vt

// RuneWidth returns the cells that a rune takes when it stands alone: 0, 1 or 2.
func RuneWidth(r rune) int { return int(classOf(r) & classWidth) }

// LineDrawing returns what a character shows as in the DEC special graphics set.
func LineDrawing(r rune) rune {
	if r >= '`' && r <= '~' {
		return lineDrawing[r-'`']
	}
	return r
}
