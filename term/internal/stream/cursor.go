package stream

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/skhost/skhost/term/vt"
)

// A cursor follows where output is being written, which decides what a movement means for the
// text. It keeps no cells, so it is cheap enough to copy with every place in the stream.
type cursor struct {
	parser
	size
	position
	saved  position
	margin int  // the row after the scroll region, or 0
	last   rune // the character that REP repeats
	// partial is the start of a character whose other bytes have not come.
	partial  [utf8.UTFMax]byte
	nPartial uint8
	// graphics says which of the two character sets is line drawing, and set which is in use.
	graphics [2]bool
	set      uint8
}

type size struct{ cols, rows int }

// A position counts from 0. After a character in the last column, col is cols.
type position struct{ row, col int }

// unknownRow is the row after output was passed over, until a sequence names one.
const unknownRow = -1

// An effect is what a token does to the text. Each comes with a number.
type effect uint8

const (
	nothing     effect = iota
	step               // along the row, from where the cursor was
	column             // to a given column of the row
	lineFeed           // down a row, as the end of a line
	down               // that many rows
	up                 // that many rows
	jump               // to a given row, or another screen
	scroll             // all rows move up
	repeat             // the last character, that many times
	eraseRight         // that many cells, from the cursor on
	eraseLeft          // through the cursor
	eraseRow           // all of it
	eraseBelow         // from the cursor on
	deleteCells        // that many, at the cursor
	insertCells        // that many, at the cursor
)

// obey moves the cursor as a token says.
func (c *cursor) obey(t token) (effect, int) {
	switch {
	case t.in == ground:
		return c.obeyControl(t.final)
	case t.in == intermediate && (c.marker == '(' || c.marker == ')'):
		c.graphics[c.marker-'('] = t.final == '0'
	case t.in == escape:
		return c.obeyEscape(t.final)
	case t.in == control && c.marker == 0:
		return c.obeySequence(t.final)
	case t.in == control && c.marker == '?' && (t.final == 'h' || t.final == 'l'):
		return c.switchScreen(t.final == 'h')
	}
	return nothing, 0
}

func (c *cursor) obeyControl(b byte) (effect, int) {
	const shiftOut, shiftIn = 0x0e, 0x0f
	switch b {
	case '\r':
		return c.toColumn(0)
	case '\n', '\v', '\f':
		c.descend(1)
		c.col = c.shownCol()
		return lineFeed, 1
	case '\b':
		c.col = max(c.col-1, 0)
		return step, 0
	case shiftOut, shiftIn:
		c.set = shiftIn - b
	}
	return nothing, 0
}

func (c *cursor) obeyEscape(final byte) (effect, int) {
	switch final {
	case 'D': // IND
		return c.obeyControl('\n')
	case 'E': // NEL
		c.col = 0
		return c.obeyControl('\n')
	case 'M': // RI
		if c.row == 0 {
			return jump, 0
		}
		return c.rise(1)
	case '7': // DECSC
		c.saved = c.position
	case '8': // DECRC
		return c.to(c.saved)
	case 'c': // RIS
		*c = cursor{size: c.size}
		return jump, 0
	}
	return nothing, 0
}

func (c *cursor) obeySequence(final byte) (effect, int) {
	n := c.number(0)
	switch final {
	case 'H', 'f': // CUP, HVP
		return c.to(position{n - 1, c.number(1) - 1})
	case 'd': // VPA
		return c.to(position{n - 1, c.col})
	case 'G', '`': // CHA, HPA
		return c.toColumn(n - 1)
	case 'C', 'a': // CUF, HPR
		c.col = min(c.col+n, c.cols-1)
		return step, 0
	case 'I': // CHT
		c.col = min(c.col&^7+8*n, c.cols-1)
		return step, 0
	case 'Z': // CBT
		return c.toColumn(max((c.shownCol()+7)&^7-8*n, 0))
	case 'D': // CUB. Going too far is a common way to say CR.
		if n > c.shownCol() {
			return c.toColumn(0)
		}
		c.col = c.shownCol() - n
		return step, 0
	case 'F': // CPL
		c.col = 0
		return c.rise(n)
	case 'A': // CUU
		return c.rise(n)
	case 'E': // CNL
		c.col = 0
		return c.sink(n)
	case 'B', 'e': // CUD, VPR
		return c.sink(n)
	case 's': // SCOSC
		c.saved = c.position
	case 'u': // SCORC
		return c.to(c.saved)
	case 'r': // DECSTBM
		c.margin = int(c.params[1])
		return c.to(position{})
	case 'S': // SU
		return scroll, 0
	case 'L', 'M', 'T': // IL, DL and SD put another row under the cursor.
		if final != 'T' {
			c.col = 0
		}
		if final == 'M' && c.row == 0 {
			return scroll, 0
		}
		return jump, 0
	case 'b': // REP
		return repeat, n
	case 'K': // EL
		return [...]effect{eraseRight, eraseLeft, eraseRow, nothing}[min(c.params[0], 3)], c.cols
	case 'J': // ED
		return [...]effect{eraseBelow, eraseLeft, jump, nothing}[min(c.params[0], 3)], c.cols
	case 'X': // ECH
		return eraseRight, n
	case 'P': // DCH
		return deleteCells, n
	case '@': // ICH
		return insertCells, n
	}
	return nothing, 0
}

// switchScreen follows the modes of the alternate screen.
func (c *cursor) switchScreen(on bool) (effect, int) {
	switch mode := c.params[0]; {
	case mode == 1049 && on:
		c.saved = c.position
	case mode == 1049:
		c.to(c.saved)
	case mode != 47 && mode != 1047:
		return nothing, 0
	}
	return jump, 0
}

// shownCol returns the column that the cursor is shown in.
func (c *cursor) shownCol() int { return min(c.col, c.cols-1) }

func (c *cursor) toColumn(col int) (effect, int) {
	c.col = min(col, c.cols-1)
	return column, 0
}

func (c *cursor) to(p position) (effect, int) {
	c.toColumn(p.col)
	if row := min(p.row, c.rows-1); row != c.row {
		c.row = row
		return jump, 0
	}
	return column, 0
}

func (c *cursor) rise(n int) (effect, int) {
	if c.row != unknownRow {
		n = min(n, c.row)
		c.row -= n
	}
	return c.crossed(up, n)
}

func (c *cursor) sink(n int) (effect, int) {
	if n = min(n, c.rows-1); c.row != unknownRow {
		n = min(n, c.lastRow()-c.row)
	}
	c.descend(n)
	return c.crossed(down, n)
}

// crossed returns the effect of a move over n rows, of which the edge of the screen may have left none.
func (c *cursor) crossed(e effect, n int) (effect, int) {
	if c.col = c.shownCol(); n <= 0 {
		return column, 0
	}
	return e, n
}

// lastRow returns the row at which going down scrolls.
func (c *cursor) lastRow() int {
	if c.row < c.margin {
		return min(c.margin, c.rows) - 1
	}
	return c.rows - 1
}

// staysOnRow reports whether further lines leave the row as it is.
func (c *cursor) staysOnRow() bool { return c.row == unknownRow || c.row >= c.lastRow() }

func (c *cursor) descend(n int) {
	if !c.staysOnRow() {
		c.row = min(c.row+n, c.lastRow())
	}
}

// drawsLines reports whether letters now show as line drawing.
func (c *cursor) drawsLines() bool { return c.graphics[c.set] }

// pass moves over printable bytes.
func (c *cursor) pass(text []byte) {
	for len(text) > 0 {
		var n int
		switch r, size := utf8.DecodeRune(text); {
		case c.nPartial > 0 || r == utf8.RuneError:
			var char []byte
			if char, n = c.character(text); char != nil {
				r, _ = utf8.DecodeRune(char)
				c.passRune(r)
			}
		case size > 1 || r == '\t':
			c.passRune(r)
			n = size
		default:
			n = 1 + simplePrefix(text[1:])
			if c.col, c.last = c.col+n, rune(text[n-1]); c.col > c.cols {
				c.descend((c.col - 1) / c.cols)
				c.col = (c.col-1)%c.cols + 1
			}
		}
		text = text[n:]
	}
}

// simplePrefix returns how many of the first bytes are ASCII characters one cell wide.
func simplePrefix(text []byte) (n int) {
	for ; n+8 <= len(text); n += 8 {
		if w := binary.LittleEndian.Uint64(text[n:]); controlBytes(w)|w&topBits != 0 {
			break
		}
	}
	for n < len(text) && text[n]-' ' < del-' ' {
		n++
	}
	return n
}

// character takes n bytes of text, and returns the character that they finish, or nil. An invalid byte is a character.
func (c *cursor) character(text []byte) (char []byte, n int) {
	if c.nPartial == 0 && utf8.FullRune(text) {
		_, n = utf8.DecodeRune(text)
		return text[:n], n
	}
	if c.nPartial == 0 || !utf8.RuneStart(text[0]) {
		c.partial[c.nPartial], n = text[0], 1
		if c.nPartial++; !utf8.FullRune(c.partial[:c.nPartial]) {
			return nil, 1
		}
	}
	char, c.nPartial = c.partial[:c.nPartial], 0
	return char, n
}

// passRune moves over one character. It returns the cells that it takes, and whether it wrapped first.
func (c *cursor) passRune(r rune) (width int, wrapped bool) {
	if r == '\t' {
		width = max(min(c.col&^7+8, c.cols-1)-c.col, 0)
	} else if width = min(vt.RuneWidth(r), c.cols); width > 0 {
		c.last = r
	}
	if wrapped = c.col+width > c.cols && width > 0; wrapped {
		c.descend(1)
		c.col = 0
	}
	c.col += width
	return width, wrapped
}

// shown returns the printable bytes at the start of src as they show, and how many of src that is.
func (c *cursor) shown(src []byte) (text []byte, n int) {
	for n < len(src) && printable(src[n]) {
		n++
	}
	if !c.drawsLines() {
		return src[:n], n
	}
	for _, b := range src[:n] {
		if b < del {
			text = utf8.AppendRune(text, vt.LineDrawing(rune(b)))
		} else {
			text = append(text, b)
		}
	}
	return text, n
}

// repeated returns the text of REP.
func (c *cursor) repeated(n int) []byte {
	if c.last == 0 {
		return nil
	}
	return bytes.Repeat([]byte(string(c.last)), n)
}
