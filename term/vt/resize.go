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

// reflow returns the rows of old wrapped at cols, and moves the anchors with their text.
func reflow(old *history, cols int, anchors []anchor) history {
	w := rewrapper{history: old.emptied(), cols: cols}
	from := append([]anchor(nil), anchors...)
	var here []int // the anchors on the row in hand
	for n := old.first; n < old.next; n++ {
		r := old.at(n)
		here = here[:0]
		for i, a := range from {
			if a.row == n {
				here = append(here, i)
			}
		}
		if w.block == nil && !r.wrapped() && len(r) <= cols+1 && len(here) == 0 {
			// No token covers more cells than it has bytes, so this line fits.
			b := w.open()
			b.data = append(b.data, r...)
			continue
		}
		if w.block == nil {
			w.startRow()
		}
		x := 0
		w.setInk(nil, false)
		for b := r.content(); len(b) > 0; {
			size, width := nextToken(b)
			if width == 0 {
				w.setInk(b[:size], r.fresh())
			} else if b[0] != tokenPad {
				if len(here) == 0 && size == 1 {
					size = asciiTokens(b, cols-w.x%cols)
					width = size
				}
				w.add(b[:size], width)
				for _, i := range here {
					if col := from[i].col; col >= x && col < x+width {
						anchors[i] = anchor{w.next - 1, min(w.x-width+col-x, cols-1)}
					}
				}
				x += width
			}
			b = b[size:]
		}
		for _, i := range here {
			// Just past the text, a cursor may wait to wrap. Further out it stops at the edge.
			if beyond := from[i].col - x; beyond == 0 {
				anchors[i] = anchor{w.next - 1, min(w.x, cols)}
			} else if beyond > 0 {
				anchors[i] = anchor{w.next - 1, min(w.x+beyond, max(w.x, cols-1), cols)}
			}
		}
		if !r.wrapped() {
			w.block = nil
		}
	}
	for i, a := range from {
		if a.row >= old.next {
			anchors[i] = anchor{w.next + a.row - old.next, min(a.col, cols-1)}
		}
	}
	return w.history
}

// content returns a record's tokens without the erased cells at the end of a
// line, whose colour is no reason to wrap it.
func (r record) content() []byte {
	b := r[1:]
	if r.wrapped() || len(b) == 0 || b[len(b)-1] != 0 {
		return b
	}
	end := 0
	for i := 0; i < len(b); {
		size, width := nextToken(b[i:])
		if width > 0 && b[i] != 0 {
			end = i + size
		}
		i += size
	}
	return b[:end]
}

// asciiTokens returns how many one-byte cells b starts with, at most limit.
func asciiTokens(b []byte, limit int) int {
	n := 1
	for n < min(len(b), limit) && b[n]-' ' < del-' ' {
		n++
	}
	return n
}

// rewrapper writes tokens to a history, wrapping them as printing would.
type rewrapper struct {
	history
	cols    int
	block   *block // holds the open row, or is nil between lines
	head, x int    // where the open row's record starts, and its width so far
	ink     []byte // the token for the cells to come
	inkDue  bool   // the open row has yet to get it
}

func (w *rewrapper) startRow() {
	w.block = w.open()
	w.head, w.x, w.inkDue = len(w.block.data), 0, true
	w.block.data = append(w.block.data, 0)
}

// setInk takes the ink token for the cells to come, or nil for none.
func (w *rewrapper) setInk(token []byte, fresh bool) {
	if token == nil {
		token = []byte{tokenInk}
	}
	w.ink, w.inkDue = append(w.ink[:0], token...), true
	if !fresh {
		w.ink[0] &^= inkFresh
	}
}

// add appends tokens that must stay on one row.
func (w *rewrapper) add(tokens []byte, width int) {
	if w.x > 0 && w.x+width > w.cols {
		if w.x < w.cols {
			w.block.data = append(w.block.data, tokenPad)
		}
		w.block.data[w.head] |= recordWrapped
		w.startRow()
	}
	b := w.block
	if w.inkDue {
		b.data, w.inkDue = append(b.data, w.ink...), false
		if w.ink[0]&inkFresh != 0 {
			b.data[w.head] |= recordFresh
		}
	}
	b.data = append(b.data, tokens...)
	w.x += width
}
