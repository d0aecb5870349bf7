package vt

import (
	"fmt"
	"strconv"
)

// Color is a palette index, a direct colour or, when zero, the terminal's default.
type Color uint32

const (
	colorPalette Color = 1 << 8
	colorRGB     Color = 1 << 24
	colorBits          = 25
	colorMask          = 1<<colorBits - 1
)

// Palette returns the colour at an index of the 256-colour palette.
func Palette(i uint8) Color { return colorPalette | Color(i) }

// RGB returns a direct colour.
func RGB(r, g, b uint8) Color { return colorRGB | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the index of a palette colour.
func (c Color) Index() (uint8, bool) {
	if c&^0xff != colorPalette {
		return 0, false
	}
	return uint8(c), true
}

// RGB returns the parts of a direct colour.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	if c&colorRGB == 0 {
		return 0, 0, 0, false
	}
	return uint8(c >> 16), uint8(c >> 8), uint8(c), true
}

// String returns "default", a palette index or "#rrggbb".
func (c Color) String() string {
	if c&colorRGB != 0 {
		return fmt.Sprintf("#%06x", uint32(c&^colorRGB))
	}
	if i, ok := c.Index(); ok {
		return strconv.Itoa(int(i))
	}
	return "default"
}

// Attr is a set of text attributes.
type Attr uint16

// The attributes. Underline is set for every shape of underline, with at most
// one of the four shapes beside it.
const (
	Bold Attr = 1 << iota
	Faint
	Italic
	Underline
	Blink
	Inverse
	Hidden
	Strike
	Overline
	DoubleUnderline
	CurlyUnderline
	DottedUnderline
	DashedUnderline

	anyUnderline = Underline | DoubleUnderline | CurlyUnderline | DottedUnderline | DashedUnderline
)

// Style is how a cell looks. It is comparable, and zero for plain text.
type Style struct {
	Fg, Bg         Color
	UnderlineColor Color
	Attr           Attr
	Link           string // the target of an OSC 8 hyperlink
}

// ShowsOnBlank says whether a space in this style can be told from a plain one.
func (s Style) ShowsOnBlank() bool {
	return s.Bg != 0 || s.Attr&(Inverse|Underline|Strike|Overline) != 0
}

// pen is a Style without pointers, small enough to hash at every SGR.
type pen struct {
	look  uint64 // foreground, background and attributes
	under Color
	link  uint32 // an index into tables.texts
}

func packLook(fg, bg Color, attr Attr) uint64 {
	return uint64(fg) | uint64(bg)<<colorBits | uint64(attr)<<(2*colorBits)
}

func (p pen) fg() Color  { return Color(p.look & colorMask) }
func (p pen) bg() Color  { return Color(p.look >> colorBits & colorMask) }
func (p pen) attr() Attr { return Attr(p.look >> (2 * colorBits)) }
