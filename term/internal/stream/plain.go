package stream

import "bytes"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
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
	case b > 0x7f:
		return ground, true
	case b < '0' && s != control:
		return intermediate, false
	case b < '@' && s == control, b == 0x7f:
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

// plain turns output into text. It removes escape sequences, and the CRs that
// move nothing: those before an LF, after one, or after another CR.
type plain struct {
	syntax  syntax
	midLine bool // there is text since the last LF
	cr      bool // a CR is held until the next character shows what it is
}

func (p *plain) append(dst, src []byte) []byte {
	for len(src) > 0 {
		if p.syntax == ground {
			n := bytes.IndexByte(src, esc)
			if n < 0 {
				return p.text(dst, src)
			}
			dst, src = p.text(dst, src[:n]), src[n:]
		}
		var kept [stretch]byte
		n := min(len(src), stretch)
		dst, src = p.text(dst, p.strip(&kept, src[:n])), src[n:]
	}
	return dst
}

// stretch is how many bytes strip takes at a time.
const stretch = 512

// steps is syntax.after as a table. The entry for a byte has eight bits for each
// place: where in the next entry the next place has its own, and stepText.
var steps = func() (table [256]uint64) {
	for b := range table {
		for s := range opaque + 1 {
			next, text := s.after(byte(b))
			step := 8 * uint64(next)
			if text {
				step |= stepText
			}
			table[b] |= step << (8 * s)
		}
	}
	return table
}()

const stepText = 0x80

// strip returns the bytes of src that are no part of a sequence. It does not
// branch on them, since sequences start and end where no processor can predict.
func (p *plain) strip(kept *[stretch]byte, src []byte) []byte {
	step, n := 8*uint64(p.syntax), uint64(0)
	for _, b := range src {
		step = steps[b] >> (step % 64)
		kept[n%stretch] = b
		n += step / stepText % 2
	}
	p.syntax = syntax(step % 64 / 8)
	return kept[:n]
}

// text appends bytes that hold no escape sequence.
func (p *plain) text(dst, src []byte) []byte {
	for len(src) > 0 {
		n := bytes.IndexByte(src, '\r')
		if n < 0 {
			n = len(src)
		}
		if n > 0 {
			if p.cr && src[0] != '\n' {
				dst = append(dst, '\r')
			}
			dst = append(dst, src[:n]...)
			p.cr, p.midLine = false, src[n-1] != '\n'
		}
		if n == len(src) {
			break
		}
		p.cr, src = p.midLine, src[n+1:]
	}
	return dst
}
