package vt

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// maxCluster is the most bytes that a cell holds. Further marks are dropped.
const maxCluster = 64

// text prints from the start of p, which is no control, and returns how many
// bytes it took: at least one.
func (e *native) text(p []byte) int {
	if !e.pending && !e.is(modeInsert) && e.charsets.plain() {
		if n := e.printRun(p); n > 0 {
			return n
		}
	}
	r, size := utf8.DecodeRune(p)
	if r == utf8.RuneError && size == 1 && !utf8.FullRune(p[:1]) {
		e.state, e.partial[0], e.nPartial = inRune, p[0], 1
		return 1
	}
	e.print(r)
	return size
}

// printRun is the fast way to print. It writes characters that stand alone and
// fit on the row, and returns how many bytes it took. The rest is left to print.
func (e *native) printRun(p []byte) int {
	line := e.lines[e.y]
	all := line.edit(e.cols, 0)
	cells, start := all[:e.rightEdge()+1], e.x
	splits := cells[start]&cellTail != 0
	ink, x, i := e.ink, start, 0
	for i < len(p) && x < len(cells) {
		b := p[i]
		if b-' ' < del-' ' {
			cells[x] = ink | cell(b)
			x, i = x+1, i+1
			if i < len(p) && p[i]-' ' < del-' ' { // not just the space between two words of another script
				n := copyASCII(cells[x:], p[i:], ink)
				x, i = x+n, i+n
			}
			continue
		}
		if b < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRune(p[i:])
		class := classOf(r)
		width := int(class & classWidth)
		if size == 1 || width == 0 || x+width > len(cells) {
			break
		}
		if e.is(modeGraphemes) && (class&classJoins != 0 || x == start) {
			break
		}
		if width == 2 {
			cells[x], cells[x+1] = ink|cellWide|cell(r), ink|cellTail
		} else {
			cells[x] = ink | cell(r)
		}
		x, i = x+width, i+size
	}
	if x == start {
		return 0
	}
	if splits {
		all[start-1] = e.blank()
	}
	if x < len(all) && all[x]&cellTail != 0 {
		all[x] = e.blank()
	}
	last := cells[x-1]
	if last&cellTail != 0 {
		last = cells[x-2]
	}
	e.last, line.used = rune(last&valueMask), max(line.used, x)
	e.advanceTo(x, len(cells))
	return i
}

// copyASCII writes the printable ASCII at the start of p, as far as it fits, and returns how much that was.
func copyASCII(cells []cell, p []byte, ink cell) int {
	const ones = 0x0101010101010101
	n := min(len(cells), len(p))
	cells, p = cells[:n], p[:n]
	i := 0
	for ; i+8 <= n; i += 8 {
		from, to := (*[8]byte)(p[i:]), (*[8]cell)(cells[i:])
		// A byte's top bit comes out set if it is below ' ' or above '~'.
		if w := binary.LittleEndian.Uint64(from[:]); ((w-' '*ones)|(w+ones)|w)&(0x80*ones) != 0 {
			break
		}
		to[0], to[1], to[2], to[3] = ink|cell(from[0]), ink|cell(from[1]), ink|cell(from[2]), ink|cell(from[3])
		to[4], to[5], to[6], to[7] = ink|cell(from[4]), ink|cell(from[5]), ink|cell(from[6]), ink|cell(from[7])
	}
	for ; i < n && p[i]-' ' < del-' '; i++ {
		cells[i] = ink | cell(p[i])
	}
	return i
}

// advanceTo puts the cursor after text that ends before x. At the end of the
// row it stays on the last cell, and the wrap waits for the next character.
func (e *native) advanceTo(x, end int) {
	e.x, e.pending = min(x, end-1), x == end
}

// print writes any one rune.
func (e *native) print(r rune) {
	if r >= 0x80 && r < 0xa0 { // C1 controls
		return
	}
	r = e.charsets.translate(r)
	class := classOf(r)
	if r >= utf8.RuneSelf && e.join(r, class) {
		return
	}
	e.last = r
	e.put(cell(r)|e.ink, int(class&classWidth))
}

// put writes a character at the cursor, wrapping first if it must.
func (e *native) put(c cell, width int) {
	if e.pending && e.is(modeWrap) {
		e.wrap()
	}
	if width == 2 && e.x == e.rightEdge() {
		if !e.is(modeWrap) || e.left == e.right {
			return
		}
		e.write(c&inkMask&^stampMask|cellPad, 1)
		e.wrap()
	}
	if e.is(modeInsert) {
		e.shiftRight(e.lines[e.y], e.x, e.rightEdge()+1, width)
	}
	e.write(c, width)
}

// write puts a character that fits at the cursor, and moves past it.
func (e *native) write(c cell, width int) {
	end := e.x + width
	cells := e.lines[e.y].edit(e.cols, end)
	if cells[e.x]&cellTail != 0 || cells[end-1]&cellWide != 0 {
		cut(cells, e.x, e.blank())
		cut(cells, end, e.blank())
	}
	if width == 2 {
		cells[e.x+1] = c&inkMask | cellTail
		c |= cellWide
	}
	cells[e.x] = c
	e.advanceTo(end, e.rightEdge()+1)
}

func (e *native) wrap() {
	// Below the scroll region the last row starts over, and continues nowhere.
	if e.fullWidth() && (e.y < e.rows-1 || e.y == e.bottom) {
		e.lines[e.y].wrapped = true
	}
	e.index()
	e.x = e.left
}

// join adds r to the character before the cursor if it belongs there, and says
// whether r is dealt with. Runes without width always join. In mode 2027 so does
// all that continues a grapheme cluster, which may make the character wide.
func (e *native) join(r rune, class class) bool {
	zero := class&classWidth == 0
	if !zero && !e.is(modeGraphemes) {
		return false
	}
	e.sweep()
	line, x := e.lines[e.y], e.x
	if !e.pending {
		x--
	}
	if x < 0 || x >= line.used {
		return zero
	}
	if line.cells[x]&cellTail != 0 {
		x--
	}
	c := line.cells[x]
	if c&contentMask == 0 || !zero && c&cellCluster == 0 && (class|classOf(rune(c&valueMask)))&classJoins == 0 {
		return zero
	}
	text := utf8.AppendRune(e.tab.appendText(e.cluster[:0], line.cells[x:x+1]), r)
	e.cluster = text
	if !zero && !oneCluster(text) {
		return false
	}
	if len(text) > maxCluster {
		return true
	}
	c = c&^(valueMask|stampMask) | cellCluster | cell(e.tab.textID(text)) | e.stamp
	if line.edit(e.cols, 0)[x] = c; c&cellWide != 0 {
		line.cells[x+1] = c&inkMask | cellTail
	}
	if e.is(modeGraphemes) && c&cellWide == 0 && displaywidth.Bytes(text) > 1 {
		e.widen(x, c)
	}
	return true
}

// widen prints the narrow character c at column x again as a wide one, if there is room.
func (e *native) widen(x int, c cell) {
	was := e.cursor
	e.x, e.pending = x, false
	if x == e.rightEdge() && (!e.is(modeWrap) || e.left == e.right) {
		e.cursor = was
		return
	}
	if e.is(modeInsert) {
		e.shiftLeft(e.lines[e.y], x, e.rightEdge()+1, 1)
	}
	e.put(c, 2)
}

// repeat is REP.
func (e *native) repeat(n int) {
	if e.last == 0 {
		return
	}
	width := int(classOf(e.last) & classWidth)
	for range n {
		e.put(cell(e.last)|e.ink, width)
	}
}
