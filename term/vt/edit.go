package vt

import "slices"

// erase blanks the columns from x up to end, and any wide character that reaches into them.
func (e *native) erase(r *row, x, end int) {
	blank := e.blank()
	if end == e.cols {
		r.wrapped = false
	}
	if blank == 0 {
		if end = min(end, r.used); x >= end {
			return
		}
	}
	cells := r.edit(e.cols, end)
	cut(cells, x, blank)
	cut(cells, end, blank)
	if blank != 0 {
		fill(cells[x:end], blank)
		return
	}
	clear(cells[x:end])
	if end == r.used {
		r.used = x
	}
}

// eraseUnprotected is erase for DECSED and DECSEL.
func (e *native) eraseUnprotected(r *row, x, end int) {
	for from := x; x <= end; x++ {
		if x == end || x < r.used && r.cells[x]&cellProtected != 0 {
			if from < x {
				e.erase(r, from, x)
			}
			from = x + 1
		}
	}
}

func (e *native) eraseRows(y, end int) {
	blank := e.blank()
	for _, r := range e.lines[y:end] {
		r.reset(e.cols, blank)
	}
}

// eraseSpan erases, sparing protected cells if the sequence in hand is a selective one.
func (e *native) eraseSpan(y, x, end int) {
	if e.private == '?' {
		e.eraseUnprotected(e.lines[y], x, end)
	} else {
		e.erase(e.lines[y], x, end)
	}
}

// eraseInLine is EL: 0 from the cursor on, 1 up to and with it, 2 all.
func (e *native) eraseInLine(part int) {
	switch part {
	case 0:
		e.eraseSpan(e.y, e.x, e.cols)
	case 1:
		e.eraseSpan(e.y, 0, e.x+1)
	case 2:
		e.eraseSpan(e.y, 0, e.cols)
	default:
		return
	}
	e.pending = false
}

// eraseInDisplay is ED, with the parts of EL, and 3 for the scrollback.
func (e *native) eraseInDisplay(part int) {
	y, end := 0, e.rows
	switch part {
	case 0:
		y = e.y + 1
	case 1:
		end = e.y
	case 2:
	case 3:
		if !e.onAlternate() {
			e.history.clear()
		}
		return
	default:
		return
	}
	e.eraseInLine(part)
	if part != 0 || e.x+e.y == 0 {
		e.unwrapAbove(0)
	}
	for ; y < end; y++ {
		e.eraseSpan(y, 0, e.cols)
	}
}

// unwrapAbove notes that row y no longer continues the row before it.
func (e *native) unwrapAbove(y int) {
	if y > 0 {
		e.lines[y-1].wrapped = false
	} else if !e.onAlternate() {
		e.history.unwrapLast()
	}
}

// shiftRight inserts n blanks at column x. Cells pushed to end are lost.
func (e *native) shiftRight(r *row, x, end, n int) {
	n = min(n, end-x)
	blank := e.blank()
	cells := r.edit(e.cols, min(end, max(r.used, x)+n))
	cut(cells, x, blank)
	cut(cells, end-n, blank)
	cut(cells, end, blank)
	copy(cells[x+n:end], cells[x:])
	fill(cells[x:x+n], blank)
}

// shiftLeft deletes n cells at column x. Blanks come in before end.
func (e *native) shiftLeft(r *row, x, end, n int) {
	n = min(n, end-x)
	blank := e.blank()
	cells := r.edit(e.cols, end)
	cut(cells, x, blank)
	cut(cells, x+n, blank)
	cut(cells, end, blank)
	cells[end-1] &^= cellPad
	copy(cells[x:], cells[x+n:end])
	fill(cells[end-n:end], blank)
}

// shiftColumns inserts n columns at x inside the margins, or deletes them if n is negative.
func (e *native) shiftColumns(x, n int) {
	if !e.insideMargins() {
		return
	}
	for _, r := range e.lines[e.top : e.bottom+1] {
		r.wrapped = false
		if n > 0 {
			e.shiftRight(r, x, e.right+1, n)
		} else {
			e.shiftLeft(r, x, e.right+1, -n)
		}
	}
}

// scrollOff scrolls the region up. Rows that leave the top of the primary screen become history.
func (e *native) scrollOff(n int) {
	if e.top > 0 || !e.fullWidth() {
		e.scrollUp(e.top, n)
		return
	}
	blank := e.blank()
	for range min(n, e.bottom+1) {
		r := e.lines[0]
		if !e.onAlternate() {
			e.history.push(r, e.cols, &e.tab.tables, e.stamp)
			e.history.trim()
		}
		r.reset(e.cols, blank)
		if e.bottom < e.rows-1 {
			copy(e.lines, e.lines[1:e.bottom+1])
			e.lines[e.bottom] = r
			continue
		}
		if len(e.lines) == cap(e.lines) {
			e.lines = e.ring[:copy(e.ring, e.lines)]
		}
		e.lines = append(e.lines[1:], r)
	}
}

// scrollUp deletes n rows at y. Blank rows come in at the bottom margin.
func (e *native) scrollUp(y, n int) {
	lines := e.lines[y : e.bottom+1]
	n = min(n, len(lines))
	if !e.fullWidth() {
		for i := range lines {
			e.copyBetweenSides(lines, i, i+n)
		}
		return
	}
	e.unwrapAbove(y)
	e.eraseRows(y, y+n)
	rotate(lines, n)
}

// scrollDown inserts n blank rows at y. Rows pushed past the bottom margin are lost.
func (e *native) scrollDown(y, n int) {
	lines := e.lines[y : e.bottom+1]
	n = min(n, len(lines))
	if !e.fullWidth() {
		for i := range slices.Backward(lines) {
			e.copyBetweenSides(lines, i, i-n)
		}
		return
	}
	e.unwrapAbove(y)
	e.eraseRows(e.bottom+1-n, e.bottom+1)
	rotate(lines, len(lines)-n)
	e.lines[e.bottom].wrapped = false
}

// rotate moves the first n lines to the end.
func rotate(lines []*row, n int) {
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}

// copyBetweenSides copies what lies between the side margins from one line to
// another, or erases it there if there is no line from.
func (e *native) copyBetweenSides(lines []*row, to, from int) {
	x, end := e.left, e.right+1
	e.erase(lines[to], x, end)
	if from >= 0 && from < len(lines) {
		source := lines[from].edit(e.cols, 0)
		cut(source, x, e.blank())
		cut(source, end, e.blank())
		copy(lines[to].edit(e.cols, end)[x:end], source[x:])
	}
}

// alignmentPattern is DECALN.
func (e *native) alignmentPattern() {
	e.resetMargins()
	e.modes &^= modeOrigin
	e.moveTo(0, 0)
	for _, r := range e.lines {
		r.reset(e.cols, 'E'|e.stamp)
	}
}
