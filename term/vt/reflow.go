package vt

import (
	"bytes"
	"slices"
)

// reflow returns the rows of old wrapped at cols, and moves the anchors with
// their text. The result may be over its limit by what a screen can take.
func reflow(old *history, cols int, anchors []anchor) history {
	w := rewrapper{history: old.emptied(), cols: cols, from: slices.Clone(anchors), to: anchors}
	w.limit += MaxRows
	placed := false
	for n := old.first; n < old.next; n++ {
		w.here = w.here[:0]
		for i, a := range w.from {
			if a.row == n {
				w.here, placed = append(w.here, i), true
			}
		}
		w.addRecord(old.at(n))
		if !placed {
			w.trim() // a narrow screen multiplies the rows
		}
	}
	for i, a := range w.from {
		if a.row >= old.next {
			anchors[i] = anchor{w.next + a.row - old.next, min(a.col, cols-1)}
		}
	}
	w.limit = old.limit
	return w.history
}

// rewrapper writes records to a history, wrapping them as printing would.
type rewrapper struct {
	history
	cols     int
	from, to []anchor
	here     []int // which anchors are on the record in hand

	block   *block // holds the open row, or is nil between lines
	head, x int    // where the open row's record starts, and its width so far
	ink     []byte // the token for the cells to come
	rowInk  []byte // the token in force in the open row
}

func (w *rewrapper) addRecord(r record) {
	if w.block == nil {
		// No token covers more cells than it has bytes, so such a line fits.
		if !r.wrapped() && len(r) <= w.cols+1 && len(w.here) == 0 {
			b := w.open()
			b.data = append(b.data, r...)
			return
		}
		w.startRow()
	}
	x := 0
	w.ink = append(w.ink[:0], tokenInk)
	for b := r.content(); len(b) > 0; {
		size, width := nextToken(b)
		if width == 0 {
			if w.ink = append(w.ink[:0], b[:size]...); !r.fresh() {
				w.ink[0] &^= inkFresh
			}
		} else if b[0] != tokenPad {
			if size == 1 {
				size = asciiTokens(b, w.cols-min(w.x, w.cols)%w.cols)
				width = size
			}
			w.add(b[:size], width)
			for _, i := range w.here {
				if col := w.from[i].col; col >= x && col < x+width {
					w.to[i] = anchor{w.next - 1, min(w.x-width+col-x, w.cols-1)}
				}
			}
			x += width
		}
		b = b[size:]
	}
	for _, i := range w.here {
		// After a full row, a cursor waits to wrap. Otherwise it stops at the edge.
		if beyond := w.from[i].col - x; beyond >= 0 {
			w.to[i] = anchor{w.next - 1, min(w.x+beyond, max(w.x, w.cols-1), w.cols)}
		}
	}
	if !r.wrapped() {
		w.block = nil
	}
}

func (w *rewrapper) startRow() {
	w.block = w.open()
	w.head, w.x, w.rowInk = len(w.block.data), 0, append(w.rowInk[:0], tokenInk)
	w.block.data = append(w.block.data, 0)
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
	if !bytes.Equal(w.ink, w.rowInk) {
		b.data, w.rowInk = append(b.data, w.ink...), append(w.rowInk[:0], w.ink...)
		if w.ink[0]&inkFresh != 0 {
			b.data[w.head] |= recordFresh
		}
	}
	b.data = append(b.data, tokens...)
	w.x += width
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
