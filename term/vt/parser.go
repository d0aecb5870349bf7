package vt

import "unicode/utf8"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

const (
	maxParams = 32    // a control sequence with more keeps these
	maxParam  = 65535 // a greater number counts as this
	maxString = 8192  // a longer OSC or DCS string is skipped
)

type state uint8

const (
	inGround state = iota
	inRune         // part of a UTF-8 sequence has come
	inEscape
	inCSI
	inOSC
	inDCS
	inSkipped // APC, PM or SOS, which have no meaning here
)

// parser is the state of the DEC parser, which may stop at any byte. Controls
// are 7-bit only, since the stream is UTF-8.
type parser struct {
	state   state
	private byte   // the marker that a control sequence began with, such as '?'
	inter   byte   // the intermediate byte, or malformed
	started bool   // the control sequence has had a parameter byte
	count   int    // the index of the parameter being read; at dispatch, how many there are
	colons  uint64 // bit i is set if parameter i follows a colon
	params  [maxParams + 1]uint16

	partial  [utf8.UTFMax]byte
	nPartial int
	str      []byte
}

// malformed is an intermediate byte that no sequence has.
const malformed = 0xff

func (e *native) Feed(p []byte) {
	if len(p) > 0 {
		e.screen = nil
	}
	for len(p) > 0 {
		switch e.state {
		case inGround:
			p = e.ground(p)
		case inRune:
			p = e.finishRune(p)
		case inEscape:
			e.escapeByte(p[0])
			p = p[1:]
		case inCSI:
			p = p[e.csiBytes(p):]
		default:
			p = e.stringBytes(p)
		}
	}
}

// ground handles text and controls, and returns what is left when the state changes.
func (e *native) ground(p []byte) []byte {
	for len(p) > 0 && e.state == inGround {
		switch b := p[0]; {
		case b >= ' ' && b != del:
			p = p[e.text(p):]
		case b == esc && len(p) > 1 && p[1] == '[':
			p = p[2+e.csi(p[2:]):]
		default:
			e.control(b)
			p = p[1:]
		}
	}
	return p
}

// finishRune takes one more byte of a character that is split or invalid. The
// longest run of bytes that could have begun a character gives one U+FFFD.
func (e *native) finishRune(p []byte) []byte {
	e.partial[e.nPartial] = p[0]
	e.nPartial++
	if !utf8.FullRune(e.partial[:e.nPartial]) {
		return p[1:]
	}
	r, size := utf8.DecodeRune(e.partial[:e.nPartial])
	e.state = inGround
	e.print(r)
	if size < e.nPartial {
		return p
	}
	return p[1:]
}

// control runs a C0 control, which also acts in the middle of a sequence.
func (e *native) control(b byte) {
	switch b {
	case '\r':
		e.carriageReturn()
	case '\n', '\v', '\f':
		e.index()
		if e.is(modeNewline) {
			e.carriageReturn()
		}
	case esc:
		e.state, e.inter = inEscape, 0
	case '\b':
		e.moveLeft(1)
	case '\t':
		e.tabForward(1)
	case bel:
		e.bells++
	case 0x0e: // SO
		e.charsets.active = 1
	case 0x0f: // SI
		e.charsets.active = 0
	case can, sub:
		e.state = inGround
	}
}

func (p *parser) intermediate(b byte) {
	if p.inter != 0 {
		b = malformed
	}
	p.inter = b
}

func (e *native) escapeByte(b byte) {
	switch {
	case b < ' ' || b == del:
		e.control(b)
	case b < '0':
		e.intermediate(b)
	default:
		e.state = inGround
		e.dispatchEscape(b)
	}
}

func (p *parser) beginCSI() {
	p.state, p.private, p.inter, p.started = inCSI, 0, 0, false
	p.count, p.colons, p.params[0] = 0, 0, 0
}

// csiBytes reads a control sequence as far as p holds it, and returns how many bytes it took.
func (e *native) csiBytes(p []byte) int {
	count := e.count
	value := uint32(e.params[count])
	for i, b := range p {
		switch {
		case b-'0' <= 9:
			value = min(value*10+uint32(b-'0'), maxParam)
			e.started = true
		case b-'@' < del-'@':
			e.params[count] = uint16(value)
			e.count, e.state = min(count+1, maxParams), inGround
			if b == 'm' && e.private|e.inter == 0 {
				e.selectGraphics()
			} else {
				e.dispatchCSI(b, p[i+1:])
			}
			return i + 1
		case b == ';' || b == ':':
			e.params[count] = uint16(value)
			count, value, e.started = min(count+1, maxParams), 0, true
			if b == ':' {
				e.colons |= 1 << count
			}
		case b < ' ' || b == del:
			if e.control(b); e.state != inCSI {
				return i + 1
			}
		case b < '0':
			e.intermediate(b)
		case b < '@' && !e.started && e.private|e.inter == 0:
			e.private = b
		default:
			e.inter = malformed
		}
	}
	e.count, e.params[count] = count, uint16(value)
	return len(p)
}

// param returns parameter i, or 0 if it is absent.
func (p *parser) param(i int) int {
	if i >= p.count {
		return 0
	}
	return int(p.params[i])
}

// paramOr returns parameter i, or fallback if it is absent or 0.
func (p *parser) paramOr(i, fallback int) int {
	if n := p.param(i); n != 0 {
		return n
	}
	return fallback
}

func (p *parser) beginString(s state) { p.state, p.str = s, p.str[:0] }

// stringBytes reads an OSC, DCS or other string up to its next control, and returns the rest.
func (e *native) stringBytes(p []byte) []byte {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	if e.overflows(p[:n]) {
		// A skipped OSC must still end at BEL, so it is spoilt and not made inSkipped.
		e.str = append(e.str[:0], malformed)
	} else if e.state != inSkipped && (len(e.str) == 0 || e.str[0] != malformed) {
		e.str = append(e.str, p[:n]...)
	}
	if n == len(p) {
		return nil
	}
	switch b := p[n]; {
	case b == bel && e.state == inOSC:
		e.state = inGround
		e.dispatchOSC("\a")
	case b == esc:
		switch e.state {
		case inOSC:
			e.dispatchOSC(st)
		case inDCS:
			e.dispatchDCS()
		}
		e.control(b)
	case b == can || b == sub:
		e.control(b)
	}
	return p[n+1:]
}
