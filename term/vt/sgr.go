package vt

import (
	"fmt"
	"math/bits"
	"strings"
)

// attrCodes gives the SGR number that sets each attribute, in the order of their bits.
var attrCodes = [...]string{"1", "2", "3", "4", "5", "7", "8", "9", "53", "4:2", "4:3", "4:4", "4:5"}

// selectGraphics is SGR.
func (e *native) selectGraphics() {
	fg, bg, attr := e.pen.fg(), e.pen.bg(), e.pen.attr()
	params := e.params[:e.count]
	for i := 0; i < len(params); i++ {
		code := params[i]
		subs := min(bits.TrailingZeros64(^(e.colons >> (i + 1))), len(params)-i-1)
		switch code {
		case 0:
			fg, bg, attr, e.pen.under = 0, 0, 0, 0
		case 1:
			attr |= Bold
		case 2:
			attr |= Faint
		case 3:
			attr |= Italic
		case 4:
			shape := uint16(1)
			if subs > 0 {
				shape = params[i+1]
			}
			attr = attr&^anyUnderline | underline(shape)
		case 5, 6:
			attr |= Blink
		case 7:
			attr |= Inverse
		case 8:
			attr |= Hidden
		case 9:
			attr |= Strike
		case 21:
			attr = attr&^anyUnderline | underline(2)
		case 22:
			attr &^= Bold | Faint
		case 23:
			attr &^= Italic
		case 24:
			attr &^= anyUnderline
		case 25:
			attr &^= Blink
		case 27:
			attr &^= Inverse
		case 28:
			attr &^= Hidden
		case 29:
			attr &^= Strike
		case 30, 31, 32, 33, 34, 35, 36, 37:
			fg = Palette(uint8(code - 30))
		case 38:
			fg, subs = extendedColor(params[i+1:], subs, fg)
		case 39:
			fg = 0
		case 40, 41, 42, 43, 44, 45, 46, 47:
			bg = Palette(uint8(code - 40))
		case 48:
			bg, subs = extendedColor(params[i+1:], subs, bg)
		case 49:
			bg = 0
		case 53:
			attr |= Overline
		case 55:
			attr &^= Overline
		case 58:
			e.pen.under, subs = extendedColor(params[i+1:], subs, e.pen.under)
		case 59:
			e.pen.under = 0
		case 90, 91, 92, 93, 94, 95, 96, 97:
			fg = Palette(uint8(code - 90 + 8))
		case 100, 101, 102, 103, 104, 105, 106, 107:
			bg = Palette(uint8(code - 100 + 8))
		}
		i += subs
	}
	e.pen.look = packLook(fg, bg, attr)
	e.loadPen()
	e.sweep()
}

// underline returns the attributes for SGR 4:shape.
func underline(shape uint16) Attr {
	switch shape {
	case 0:
		return 0
	case 2, 3, 4, 5:
		return Underline | DoubleUnderline<<(shape-2)
	}
	return Underline
}

// extendedColor reads the parameters after SGR 38, 48 or 58, of which subs are
// joined by colons. It returns the colour, or old if there is none, and how many it took.
func extendedColor(p []uint16, subs int, old Color) (Color, int) {
	if subs > 0 {
		p = p[:subs]
	}
	switch {
	case len(p) >= 2 && p[0] == 5:
		return Palette(uint8(p[1])), max(subs, 2)
	case subs >= 5 && p[0] == 2: // with a colour space, which nobody reads
		return RGB(uint8(p[2]), uint8(p[3]), uint8(p[4])), subs
	case len(p) >= 4 && p[0] == 2:
		return RGB(uint8(p[1]), uint8(p[2]), uint8(p[3])), max(subs, 4)
	case len(p) == 0 || p[0] == 2 || p[0] == 5:
		return old, len(p)
	}
	return old, max(subs, 1)
}

// sgr returns the SGR parameters that select p.
func (p pen) sgr() string {
	var s strings.Builder
	s.WriteString("0")
	for bit, code := range attrCodes {
		if p.attr()&(1<<bit) != 0 {
			s.WriteString(";" + code)
		}
	}
	return s.String() + colorSGR(30, p.fg()) + colorSGR(40, p.bg()) + colorSGR(50, p.under)
}

func colorSGR(base int, c Color) string {
	if r, g, b, ok := c.RGB(); ok {
		return fmt.Sprintf(";%d:2::%d:%d:%d", base+8, r, g, b)
	}
	switch i, ok := c.Index(); {
	case !ok:
		return ""
	case i >= 16 || base == 50:
		return fmt.Sprintf(";%d:5:%d", base+8, i)
	default:
		return fmt.Sprintf(";%d", base+int(i%8)+int(i/8)*60)
	}
}
