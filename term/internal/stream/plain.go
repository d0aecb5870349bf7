package stream

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/skhost/skhost/term/vt"
)

// plain turns output into text, in the order in which it was written:
//
//   - sequences and controls are removed, and REP repeats;
//   - a move to the right is spaces, and a move to another row ends the line;
//   - writing after a backspace or a step to the left takes back what stood from there on;
//   - writing after CR, or after a move to a given column on the left, starts with "\r".
type plain struct {
	cursor
	midLine  bool // the line has text
	end      int  // the column at which that text ends
	blanks   int  // how many spaces it ends with
	tail     rune // its last character that has a width, or 0 if that is not known
	returned bool // the cursor left the end of the text for a given column, or moved on an empty line
	cut      bool // the last line was ended by a move
	// undo is how many columns of text are to be taken back before any more is made.
	undo int
	// overstruck is set if that is a space or an underline under the next character, which nobody was meant to read.
	overstruck bool
	// rewrote is set once the text may differ from the lines as they finally read.
	rewrote bool
}

// append adds the text of src to dst, and returns how many bytes it took.
// It stops early when undo is set, and after a long REP.
func (p *plain) append(dst, src []byte) ([]byte, int) {
	i := 0
	for i < len(src) && p.undo == 0 {
		if p.syntax == ground && p.col == p.end && !p.returned && !p.drawsLines() && src[i] != esc {
			var n int
			before := len(dst)
			dst, n = appendRun(dst, src[i:])
			p.wrote(dst[before:])
			if i += n; i == len(src) {
				break
			}
		}
		if p.syntax == ground && printable(src[i]) {
			var n int
			dst, n = p.print(dst, src[i:])
			i += n
			continue
		}
		t, n := p.next(src[i:])
		e, count := p.obey(t)
		if e == repeat {
			// What it writes over is taken back first, so its last byte is read again.
			if dst = p.reach(dst); p.undo > 0 {
				p.syntax = control
				return dst, i + n - 1
			}
			text := p.repeated(count)
			if dst = append(dst, text...); len(text) > 0 {
				p.wrote(text)
			}
			if len(text) > vt.MaxCols {
				return dst, i + n
			}
		} else if e != nothing {
			dst = p.follow(dst, e, count)
			p.overstruck = p.undo == 1 && t == token{ground, '\b'} && i+n < len(src) && printable(src[i+n])
		}
		i += n
	}
	return dst, i
}

// print writes at a cursor that has moved.
func (p *plain) print(dst, src []byte) ([]byte, int) {
	if back := p.end - p.col; p.midLine && !p.returned && back > 0 && p.tail != 0 && !p.drawsLines() {
		// Bold, on a printer, is a character struck twice.
		if r, n := utf8.DecodeRune(src); r == p.tail && r != utf8.RuneError && back == vt.RuneWidth(r) {
			p.col = p.end
			return dst, n
		}
	}
	if dst = p.reach(dst); p.undo > 0 || !p.drawsLines() {
		return dst, 0
	}
	text, n := p.shown(src)
	p.wrote(text)
	return append(dst, text...), n
}

// reach makes the text end at the cursor, or sets undo to do so.
func (p *plain) reach(dst []byte) []byte {
	switch {
	case !p.midLine && p.returned:
		dst = p.pad(dst, p.col)
	case !p.midLine || p.col >= p.end:
	case p.returned:
		p.rewrote, p.blanks = true, 0
		dst = p.pad(append(dst, '\r'), p.col)
	default:
		p.undo = p.end - p.col
		p.overstruck = p.undo == 1 && p.tail == '_'
	}
	p.end, p.returned = p.col, false
	return dst
}

const spaces = "                                                                "

func (p *plain) pad(dst []byte, n int) []byte {
	if n > 0 {
		p.midLine, p.blanks, p.tail = true, p.blanks+n, ' '
	}
	for ; n > 0; n -= len(spaces) {
		dst = append(dst, spaces[:min(n, len(spaces))]...)
	}
	return dst
}

// follow makes the text for an effect.
func (p *plain) follow(dst []byte, e effect, n int) []byte {
	p.rewrote = p.rewrote || e != lineFeed && (e != column || p.col > 0)
	switch e {
	case step, column:
		switch back := p.end - p.col; {
		case !p.midLine:
			p.returned = true
		case back <= 0:
			dst = p.pad(dst, -back)
			p.end, p.returned = p.col, false
		case e == column:
			p.returned = true
		case !p.returned && back <= p.blanks:
			dst = p.reach(dst)
		}
	case lineFeed:
		dst = p.endLine(dst, 1)
		p.returned, p.cut = false, false
	case down:
		dst, p.cut = p.endLine(dst, n), false
	case up, jump:
		dst = p.leaveRow(dst)
	case scroll:
		// A device that ends its lines by moving away and scrolling makes an empty one by scrolling again.
		if p.midLine || !p.cut {
			dst = p.endLine(dst, 1)
		}
		p.cut = false
	case eraseRight, eraseBelow, deleteCells:
		if p.midLine && !p.returned && p.col < p.end && p.col+n >= p.end {
			dst, p.overstruck = p.reach(dst), false
		}
	}
	return dst
}

func (p *plain) leaveRow(dst []byte) []byte {
	if p.midLine {
		p.cut = true
		return p.endLine(dst, 1)
	}
	return p.endLine(dst, 0)
}

func (p *plain) endLine(dst []byte, newlines int) []byte {
	p.midLine, p.end, p.blanks, p.tail, p.returned = false, p.col, 0, 0, true
	for range newlines {
		dst = append(dst, '\n')
	}
	return dst
}

// wrote moves over text that was just made, in which each newline stands for CR and LF.
func (p *plain) wrote(text []byte) {
	if len(text) == 0 {
		return
	}
	for i := bytes.IndexByte(text, '\n'); i >= 0; i = bytes.IndexByte(text, '\n') {
		if p.staysOnRow() {
			i = bytes.LastIndexByte(text, '\n')
			if r, n := utf8.DecodeLastRune(bytes.TrimRight(text[:i], "\t\n")); n > 0 {
				p.last = r
			}
		} else {
			p.pass(text[:i])
			p.descend(1)
		}
		text = text[i+1:]
		p.col, p.nPartial, p.midLine, p.blanks, p.cut = 0, 0, false, 0, false
	}
	p.pass(text)
	if p.end, p.tail = p.col, 0; len(text) == 0 {
		return
	}
	solid := len(text)
	for solid > 0 && text[solid-1] == ' ' {
		solid--
	}
	if solid > 0 {
		p.blanks = 0
	}
	p.midLine, p.blanks = true, p.blanks+len(text)-solid
	if p.tail = p.last; p.nPartial > 0 || text[len(text)-1] == '\t' {
		p.tail = 0
	}
}

// takeBack carries out undo on the text so far. It stops at a tab, whose width is no longer known.
func (p *plain) takeBack(text []byte) []byte {
	left := p.undo
	for left > 0 && len(text) > 0 && text[len(text)-1] >= ' ' {
		r, n := utf8.DecodeLastRune(text)
		text, left = text[:len(text)-n], left-vt.RuneWidth(r)
	}
	p.blanks, p.undo, p.tail, p.overstruck = max(p.blanks-p.undo, 0), 0, 0, false
	return p.pad(text, -left) // for half of a wide character
}

// finish adds a last CR, which was held until the next character would show what it is.
func (p *plain) finish(dst []byte) []byte {
	if p.midLine && p.returned && p.col == 0 {
		return p.reach(dst)
	}
	return dst
}

const (
	ones    = 0x0101010101010101 // repeats a byte through a word, when that is multiplied by it
	topBits = 0x80 * ones
)

// controlBytes sets the top bit of each byte that is below a space, or DEL.
func controlBytes(w uint64) uint64 {
	next := (w&^topBits + ones) &^ topBits // DEL becomes 0
	return ^(next + (del-' ')*ones | w) & topBits
}

// appendRun is the fast way through most output. It copies characters, makes a newline of
// CR and LF, and passes over what only sets colours or erases past the text. It returns how
// many bytes it took before something else came.
func appendRun(dst, src []byte) ([]byte, int) {
	dst = slices.Grow(dst, len(src))
	out, i, n := dst[len(dst):len(dst)+len(src)], 0, 0
	for i < len(src) {
		for i+16 <= len(src) {
			from := (*[16]byte)(src[i:])
			*(*[16]byte)(out[n:]) = *from
			low, high := controlBytes(binary.LittleEndian.Uint64(from[:8])), controlBytes(binary.LittleEndian.Uint64(from[8:]))
			if low|high != 0 {
				// Without a branch, since no processor can predict where a run ends.
				first := bits.TrailingZeros64(low) / 8
				first += bits.TrailingZeros64(high) / 8 & -(first / 8)
				i, n = i+first, n+first
				break
			}
			i, n = i+16, n+16
		}
		rest := src[i:]
		switch {
		case len(rest) == 0:
		case rest[0] == esc:
			length := unseenSequence(rest)
			if length == 0 {
				return dst[:len(dst)+n], i
			}
			i += length
		case rest[0] == '\r' && len(rest) > 1 && rest[1] == '\n':
			out[n] = '\n'
			i, n = i+2, n+1
		case printable(rest[0]):
			out[n] = rest[0]
			i, n = i+1, n+1
		default:
			return dst[:len(dst)+n], i
		}
	}
	return dst[:len(dst)+n], i
}

// unseenSequence returns the length of the SGR or the plain EL that src starts with, or 0.
func unseenSequence(src []byte) int {
	if len(src) < 2 || src[1] != '[' {
		return 0
	}
	for i := 2; i+8 <= len(src); i += 8 {
		// Parameters are the bytes from "0" to "?".
		if others := binary.LittleEndian.Uint64(src[i:])&(0xf0*ones) ^ '0'*ones; others != 0 {
			i += bits.TrailingZeros64(others) / 8
			if src[i] == 'm' || src[i] == 'K' && i == 2 {
				return i + 1
			}
			break
		}
	}
	return 0
}
