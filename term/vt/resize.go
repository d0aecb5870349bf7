package vt

func (e *native) Resize(cols, rows int) error {
	if err := CheckSize(cols, rows); err != nil {
		return err
	}
	if cols == e.cols && rows == e.rows {
		return nil
	}
	if e.onAlternate() {
		// The cursor that counts for the primary screen is the one that it will get back.
		e.resizePrimary(cols, rows, &e.primary.saved, &cursor{})
		e.resizeAlternate(cols, rows, &e.cursor)
	} else {
		e.resizePrimary(cols, rows, &e.cursor, &e.primary.saved)
		e.resizeAlternate(cols, rows, &cursor{})
	}
	e.cols, e.rows, e.screen = cols, rows, nil
	e.resetMargins()
	e.extendTabs()
	e.Release()
	e.sweep()
	return nil
}

// resizeAlternate crops the alternate screen, whose program will redraw it.
// Rows leave at the top only to keep the cursor's row.
func (e *native) resizeAlternate(cols, rows int, c *cursor) {
	g := &e.alternate
	if g.lines == nil {
		return
	}
	lost := max(0, c.y+1-rows)
	old := g.lines[lost:]
	g.allocate(rows)
	for y, r := range old[:min(len(old), rows)] {
		if n := min(r.used, cols); n > 0 {
			cut(r.cells, cols, 0)
			copy(g.lines[y].edit(cols, n), r.cells[:n])
		}
		g.lines[y].wrapped = r.wrapped && cols == e.cols
	}
	for _, c := range [...]*cursor{c, &g.saved} {
		if c.pending && cols != e.cols {
			c.x, c.pending = c.x+1, false
		}
		c.x, c.y = min(c.x, cols-1), min(max(c.y-lost, 0), rows-1)
	}
}

// anchor is a position in the history that follows its text through a reflow.
type anchor struct {
	row int64
	col int // one past the last column for a pending wrap
}

// resizePrimary moves the screen's rows to the history, wraps that anew, and
// takes the new screen from its end. The screen is placed to show c.
func (e *native) resizePrimary(cols, rows int, c, other *cursor) {
	g, h := &e.primary, &e.history
	oldNext := h.next
	at := func(c *cursor) anchor {
		if c.pending && (cols != e.cols || c.x == cols-1) {
			return anchor{oldNext + int64(c.y), c.x + 1}
		}
		return anchor{oldNext + int64(c.y), c.x}
	}
	anchors := [...]anchor{at(c), at(other), {row: oldNext}}
	used := e.rows
	for used > c.y+1 && (frozenRow{cells: g.lines[used-1].cells}).textEnd() == 0 {
		used--
	}
	if cols == e.cols {
		// Blank rows may have a colour, so those that still fit are kept.
		used = max(used, min(e.rows, rows))
	}
	for _, r := range g.lines[:used] {
		h.push(r, e.cols, &e.tab.tables, e.stamp)
	}
	if cols != e.cols {
		*h = reflow(h, cols, anchors[:])
	}

	// A cursor on the last row stays there while history can fill the screen
	// above it. Any other keeps its row, unless the text above has grown.
	cursorRow := anchors[0].row
	top := min(anchors[2].row, cursorRow-int64(c.y))
	if c.y == e.rows-1 {
		top = h.first
	}
	top = max(min(max(top, h.next-int64(rows)), cursorRow), h.first)

	g.allocate(rows)
	for y, r := range g.lines[:min(int64(rows), h.next-top)] {
		h.at(top+int64(y)).unpack(r, cols, &e.tab, e.stamp)
	}
	g.lines[rows-1].wrapped = false
	h.truncate(top)
	if cols == e.cols && top < oldNext {
		h.renumber(oldNext - h.first)
	}
	h.trim()
	for i, c := range [...]*cursor{c, other} {
		a := anchors[i]
		c.x, c.pending = min(a.col, cols-1), a.col == cols
		c.y = int(min(max(a.row-top, 0), int64(rows-1)))
	}
}
