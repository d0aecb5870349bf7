package vt

import (
	"encoding/binary"
	"math/bits"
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
	i := copyASCII(cells[start:], p, e.ink)
	x := start + i
	// In mode 2027 a first rune may continue the character before it.
	if i < len(p) && p[i] >= utf8.RuneSelf && (i > 0 || !e.is(modeGraphemes)) {
		var refuse class
		if e.is(modeGraphemes) {
			refuse = classJoins
		}
		written, taken := copyRunes(cells[x:], p[i:], e.ink, refuse)
		x, i = x+written, i+taken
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

// ones repeats a byte through a word, when that is multiplied by it.
const ones = 0x0101010101010101

// copyASCII writes the printable ASCII at the start of p, as far as it fits, and returns how much that was.
func copyASCII(cells []cell, p []byte, ink cell) int {
	n := min(len(cells), len(p))
	cells, p = cells[:n], p[:n]
	i := 0
	for ; i+8 <= n; i += 8 {
		from, to := (*[8]byte)(p[i:]), (*[8]cell)(cells[i:])
		// A byte's top bit comes out set if it is below ' ' or above '~'.
		w := binary.LittleEndian.Uint64(from[:])
		if stops := ((w - ' '*ones) | (w + ones) | w) & (0x80 * ones); stops != 0 {
			// Each byte before the stop is stored, and the rest go over it again, so that there is no loop to mispredict.
			last := uint(bits.TrailingZeros64(stops)) / 8
			kept := to[last%8]
			to[0] = ink | cell(from[0])
			to[min(1, last)%8] = ink | cell(from[1])
			to[min(2, last)%8] = ink | cell(from[2])
			to[min(3, last)%8] = ink | cell(from[3])
			to[min(4, last)%8] = ink | cell(from[4])
			to[min(5, last)%8] = ink | cell(from[5])
			to[min(6, last)%8] = ink | cell(from[6])
			to[last%8] = kept
			return i + int(last)
		}
		to[0], to[1], to[2], to[3] = ink|cell(from[0]), ink|cell(from[1]), ink|cell(from[2]), ink|cell(from[3])
		to[4], to[5], to[6], to[7] = ink|cell(from[4]), ink|cell(from[5]), ink|cell(from[6]), ink|cell(from[7])
	}
	for ; i < n && p[i]-' ' < del-' '; i++ {
		cells[i] = ink | cell(p[i])
	}
	return i
}

// copyRunes is copyASCII for any script, and returns the cells written and the
// bytes taken. It stops at whatever needs more than a look-up: a class to refuse
// or not yet loaded, no width, invalid UTF-8, or the last bytes of p. It decodes
// in place because a call in this loop slows all of it.
func copyRunes(cells []cell, p []byte, ink cell, refuse class) (x, i int) {
	for i+utf8.UTFMax <= len(p) && x < len(cells) {
		w := binary.LittleEndian.Uint32(p[i : i+utf8.UTFMax])
		if byte(w)-' ' < del-' ' {
			cells[x] = ink | cell(byte(w))
			x, i = x+1, i+1
			continue
		}
		var r uint32
		var size int
		switch {
		case w&0xc0c0f0 == 0x8080e0:
			if r, size = w&0x0f<<12|w>>2&0xfc0|w>>16&0x3f, 3; r < 0x800 || r-0xd800 < 0x800 {
				return x, i
			}
		case w&0xc0e0 == 0x80c0:
			if r, size = w&0x1f<<6|w>>8&0x3f, 2; r < 0xa0 {
				return x, i
			}
		case w&0xc0c0c0f8 == 0x808080f0:
			if r, size = w&0x07<<18|w&0x3f00<<4|w>>10&0xfc0|w>>24&0x3f, 4; r < 0x10000 || r > utf8.MaxRune {
				return x, i
			}
		default:
			return x, i
		}
		page := classPages[r/pageSize].Load()
		if page == nil {
			break
		}
		switch class := page[r%pageSize] & (classWidth | refuse); {
		case class == 1:
			cells[x] = ink | cell(r)
			x++
		case class == 2 && x+1 < len(cells):
			cells[x], cells[x+1] = ink|cellWide|cell(r), ink|cellTail
			x += 2
		default:
			return x, i
		}
		i += size
	}
	return x, i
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
