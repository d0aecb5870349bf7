package stream

import "math"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

// A syntax is a place in the grammar of escape sequences.
type syntax uint8

const (
	ground syntax = iota
	escape
	intermediate // ESC and a byte such as "("
	control      // CSI
	command      // OSC, which BEL also ends
	opaque       // DCS, SOS, PM and APC
)

// after returns the place that a byte leads to, and whether the byte is no part
// of a sequence. Control characters take effect even in the middle of one.
func (s syntax) after(b byte) (next syntax, text bool) {
	switch {
	case b == esc:
		return escape, false
	case s == ground:
		return ground, true
	case b == can, b == sub, b == bel && s == command:
		return ground, false
	case s >= command:
		return s, false
	case b < ' ':
		return s, true
	case b > del:
		return ground, true
	case b < '0' && s != control:
		return intermediate, false
	case b < '@' && s == control, b == del:
		return s, false
	case s != escape:
		return ground, false
	case b == '[':
		return control, false
	case b == ']':
		return command, false
	case b == 'P', b == 'X', b == '^', b == '_':
		return opaque, false
	}
	return ground, false
}

// printable reports whether a byte outside any sequence is part of a character. A tab counts as one.
func printable(b byte) bool { return b >= ' ' && b != del || b == '\t' }

// A parser finds the controls and sequences in output. It may stop at any byte.
type parser struct {
	syntax syntax
	marker byte // the private marker or intermediate byte, such as "?" or "("
	count  uint8
	params [3]uint16 // nothing that moves or erases has more than two; the last takes all others
}

// A token is a control character (in ground), or the last byte of an escape or control sequence.
// The zero token, which is NUL, does nothing.
type token struct {
	in    syntax
	final byte
}

// next reads up to the end of a token, a printable byte or src, and returns how many bytes that took.
func (p *parser) next(src []byte) (token, int) {
	for i := 0; i < len(src); i++ {
		if src[i] == esc && i+2 < len(src) && src[i+1] == '[' {
			*p, i = parser{syntax: control}, i+2
		}
		b, was := src[i], p.syntax
		switch {
		case was != control:
		case b-'0' <= 9:
			n := &p.params[p.count]
			*n = uint16(min(10*uint32(*n)+uint32(b-'0'), math.MaxUint16))
			continue
		case b == ';':
			p.count = min(p.count+1, uint8(len(p.params)-1))
			continue
		case b-'@' < del-'@':
			p.syntax = ground
			return token{control, b}, i + 1
		}
		var text bool
		switch p.syntax, text = was.after(b); {
		case text && (b > del || was == ground && printable(b)):
			return token{}, i
		case text:
			return token{ground, b}, i + 1
		case b == esc:
			*p = parser{syntax: escape}
		case was >= command || b == can || b == sub:
		case p.syntax == ground:
			return token{was, b}, i + 1
		case b < '@':
			p.marker = b
		}
	}
	return token{}, len(src)
}

// number returns a parameter in which 0 means 1.
func (p *parser) number(i int) int { return max(int(p.params[i]), 1) }
