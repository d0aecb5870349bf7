package vt

import "unicode/utf8"

// cell is one position of the grid. The zero cell is blank.
//
//	bits  0-22  a rune, 0 for a blank, or with cellCluster an index into tables.texts
//	bits 23-27  the flags below
//	bits 28-39  the stamp: which Mark the cell was printed after, or 0
//	bits 40-63  an index into tables.pens
type cell uint64

const (
	cellCluster   cell = 1 << (23 + iota) // holds several runes
	cellWide                              // the next cell is its tail
	cellTail                              // the second half of a wide character
	cellPad                               // left over where a wide character wrapped early
	cellProtected                         // spared by selective erasure

	valueMask   = cellCluster - 1
	contentMask = valueMask | cellCluster
	stampShift  = 28
	stampOne    = cell(1) << stampShift
	stampMask   = 0xfff * stampOne
	penShift    = 40
	// inkMask selects all that a cell takes from the state in which it was printed.
	inkMask = ^(cellProtected - 1)
)

func (c cell) pen() uint32 { return uint32(c >> penShift) }

func (c cell) withPen(id uint32) cell { return c&(1<<penShift-1) | cell(id)<<penShift }

// blank says whether c shows no text. Half of a wide character is not blank.
func (c cell) blank() bool { return c&(contentMask|cellTail)&^' ' == 0 }

// row is a row of the live grid.
type row struct {
	cells   []cell // nil until first written
	frozen  []cell // a copy of cells[:used] that screens share; stale while dirty
	used    int    // cells from here on are zero
	wrapped bool   // continues on the next row
	dirty   bool
}

// edit returns all the row's cells, for a change to those before end.
func (r *row) edit(cols, end int) []cell {
	if r.cells == nil {
		r.cells = make([]cell, cols)
	}
	r.dirty = true
	r.used = max(r.used, end)
	return r.cells
}

// reset fills the row with blank.
func (r *row) reset(cols int, blank cell) {
	r.wrapped = false
	if blank != 0 {
		fill(r.edit(cols, cols), blank)
	} else if r.used > 0 {
		clear(r.cells[:r.used])
		r.used, r.dirty = 0, true
	}
}

func (r *row) freeze() frozenRow {
	if r.dirty {
		cells := r.cells[:r.used]
		frozen := make([]cell, len(cells))
		copy(frozen, cells)
		r.frozen, r.dirty = frozen, false
	}
	return frozenRow{r.frozen, r.wrapped}
}

func fill(cells []cell, c cell) {
	for i := range cells {
		cells[i] = c
	}
}

// cut blanks a wide character that lies across the boundary before column x.
func cut(cells []cell, x int, blank cell) {
	if x < len(cells) && cells[x]&cellTail != 0 {
		cells[x-1], cells[x] = blank, blank
	}
}

// tables holds what cells refer to by index. Entries are only ever appended,
// so a copy stays valid, on any goroutine, while the original grows.
type tables struct {
	pens  []pen    // the first is the zero pen
	texts []string // clusters and links; the first is ""
}

func (t *tables) style(c cell) Style {
	p := t.pens[c.pen()]
	return Style{Fg: p.fg(), Bg: p.bg(), UnderlineColor: p.under, Attr: p.attr(), Link: t.texts[p.link]}
}

// appendText appends what cells show, with a space for each blank.
func (t *tables) appendText(b []byte, cells []cell) []byte {
	for _, c := range cells {
		switch v := c & (contentMask | cellTail); {
		case v < utf8.RuneSelf:
			b = append(b, max(byte(v), ' '))
		case v < cellCluster:
			b = utf8.AppendRune(b, rune(v))
		case v < cellTail:
			b = append(b, t.texts[c&valueMask]...)
		}
	}
	return b
}

// textLen returns the number of bytes that appendText gives for c.
func (t *tables) textLen(c cell) int {
	switch {
	case c&cellTail != 0:
		return 0
	case c&cellCluster != 0:
		return len(t.texts[c&valueMask])
	}
	return utf8.RuneLen(rune(c & valueMask))
}

const printable = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

func (t *tables) text(c cell) string {
	switch v := c & valueMask; {
	case c&cellTail != 0:
		return ""
	case c&cellCluster != 0:
		return t.texts[v]
	case v <= '~':
		return printable[max(v, ' ')-' ':][:1]
	default:
		return string(rune(v))
	}
}
