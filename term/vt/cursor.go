package vt

// cursor is what DECSC saves.
type cursor struct {
	x, y      int
	pending   bool // on the last column, which is written: the next character wraps
	protected bool
	origin    bool // in a saved cursor, the origin mode
	charsets  charsets
	pen       pen
}

func (e *native) saveCursor() {
	e.saved = e.cursor
	e.saved.origin, e.saved.pen.link = e.is(modeOrigin), 0
}

func (e *native) restoreCursor() {
	link := e.pen.link
	e.cursor = e.saved
	e.pen.link = link
	e.modes.set(modeOrigin, e.saved.origin)
	e.loadPen()
}

func (e *native) resetMargins() { e.top, e.bottom, e.left, e.right = 0, e.rows-1, 0, e.cols-1 }

func (e *native) fullWidth() bool { return e.left == 0 && e.right == e.cols-1 }

func (e *native) betweenSides() bool { return e.x >= e.left && e.x <= e.right }

func (e *native) insideMargins() bool { return e.y >= e.top && e.y <= e.bottom && e.betweenSides() }

// rightEdge returns the last column that the cursor can reach by moving right.
func (e *native) rightEdge() int {
	if e.x > e.right {
		return e.cols - 1
	}
	return e.right
}

// leftEdge returns the first column that the cursor can reach by moving left.
func (e *native) leftEdge() int {
	if e.x < e.left {
		return 0
	}
	return e.left
}

// setMargins is DECSTBM and DECSLRM, for a screen of that size.
func (e *native) setMargins(first, last *int, size int) {
	from, to := e.paramOr(0, 1), min(e.paramOr(1, size), size)
	if from < to {
		*first, *last = from-1, to-1
		e.moveTo(0, 0)
	}
}

// home returns the position that the program counts from.
func (e *native) home() (x, y int) {
	if e.is(modeOrigin) {
		return e.left, e.top
	}
	return 0, 0
}

// moveTo moves to a position counted from home. Origin mode keeps it inside the margins.
func (e *native) moveTo(x, y int) {
	e.setColumn(x)
	e.setRow(y)
}

func (e *native) setColumn(x int) {
	e.x, e.pending = min(x, e.cols-1), false
	if e.is(modeOrigin) {
		e.x = min(max(x, 0)+e.left, e.right)
	}
}

func (e *native) setRow(y int) {
	e.y, e.pending = min(y, e.rows-1), false
	if e.is(modeOrigin) {
		e.y = min(max(y, 0)+e.top, e.bottom)
	}
}

func (e *native) moveUp(n int) {
	limit := e.top
	if e.y < e.top {
		limit = 0
	}
	e.y, e.pending = max(e.y-n, limit), false
}

func (e *native) moveDown(n int) {
	limit := e.bottom
	if e.y > e.bottom {
		limit = e.rows - 1
	}
	e.y, e.pending = min(e.y+n, limit), false
}

func (e *native) moveRight(n int) { e.x, e.pending = min(e.x+n, e.rightEdge()), false }

// moveLeft is BS and CUB. Mode 45 lets it go back over a soft wrap, and mode 1045 over any row's start.
func (e *native) moveLeft(n int) {
	edge := e.leftEdge()
	if e.is(modeReverseWrap|modeReverseWrapAll) && e.is(modeWrap) {
		if e.pending {
			n--
		}
		for n > e.x-edge && e.y != e.top && e.y > 0 && (e.is(modeReverseWrapAll) || e.lines[e.y-1].wrapped) {
			n -= e.x - edge + 1
			e.x, e.y = e.right, e.y-1
		}
	}
	e.x, e.pending = max(e.x-n, edge), false
}

func (e *native) carriageReturn() {
	if e.is(modeOrigin) {
		e.x = e.left
	}
	e.x, e.pending = e.leftEdge(), false
}

// index moves down a row, or scrolls at the bottom margin.
func (e *native) index() {
	e.pending = false
	if e.y != e.bottom {
		e.y = min(e.y+1, e.rows-1)
	} else if e.betweenSides() {
		e.scrollOff(1)
	}
}

// reverseIndex moves up a row, or scrolls at the top margin.
func (e *native) reverseIndex() {
	e.pending = false
	if e.y != e.top {
		e.y = max(e.y-1, 0)
	} else if e.betweenSides() {
		e.scrollDown(e.top, 1)
	}
}

// extendTabs makes the tab stops as wide as the screen, with one every eight new columns.
func (e *native) extendTabs() {
	old := len(e.tabs)
	e.tabs = append(e.tabs[:min(old, e.cols)], make([]bool, max(0, e.cols-old))...)
	for x := (old + 7) &^ 7; x < e.cols; x += 8 {
		e.tabs[x] = true
	}
}

func (e *native) tabForward(n int) {
	for edge := e.rightEdge(); n > 0 && e.x < edge; {
		e.x, e.pending = e.x+1, false
		if e.tabs[e.x] {
			n--
		}
	}
}

func (e *native) tabBack(n int) {
	for edge, _ := e.home(); n > 0 && e.x > edge; {
		e.x, e.pending = e.x-1, false
		if e.tabs[e.x] {
			n--
		}
	}
}
