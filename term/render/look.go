package render

import (
	"encoding/hex"
	"image"
	"iter"
	"unicode/utf8"

	"github.com/skhost/skhost/term/vt"
)

// The geometry of a picture, in units that are pixels at the default size. At this font size DejaVu Sans Mono and
// Menlo advance by one cell.
const (
	cellWidth  = 10
	cellHeight = 19
	baseline   = 15
	fontSize   = 16.6
	margin     = 8
	fontFamily = "'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace"
)

// rgb is a colour as 0xrrggbb.
type rgb uint32

// textBlue is the default theme's blue on a dark background. No one blue can both be read there and
// be a background for white and yellow, as installers and file managers need.
const textBlue rgb = 0x528bea

func newRGB(r, g, b uint8) rgb { return rgb(r)<<16 | rgb(g)<<8 | rgb(b) }

func (c rgb) parts() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

func (c rgb) String() string {
	r, g, b := c.parts()
	text := [7]byte{'#'}
	hex.Encode(text[1:], []byte{r, g, b})
	return string(text[:])
}

func (c rgb) isDark() bool { return vt.RGB(c.parts()).Brightness() < 90 }

// over mixes c into under; alpha runs from 0 to 255.
func (c rgb) over(under rgb, alpha uint8) rgb {
	mix := func(shift int) rgb {
		return ((c>>shift&0xff)*rgb(alpha) + (under>>shift&0xff)*rgb(255-alpha)) / 255 << shift
	}
	return mix(16) | mix(8) | mix(0)
}

// direct converts a direct colour.
func direct(c vt.Color) rgb {
	r, g, b, _ := c.RGB()
	return newRGB(r, g, b)
}

// plain returns the colours of a theme's unstyled text.
func plain(t *vt.Theme) (fg, bg rgb) { return direct(t.Foreground(0)), direct(t.Background(0)) }

// look is a style as it appears: its colours have faint, inverse, hidden and
// the cursor worked in.
type look struct {
	vt.Style
	fg, bg, underline rgb
}

// role is what, besides its style, decides the look of a cell.
type role struct {
	cursor bool
	tile   bool // a block or separator, which must match backgrounds of its colour
}

func lookOf(t *vt.Theme, style vt.Style, role role) look {
	l := look{Style: style, fg: direct(t.Foreground(style.Fg)), bg: direct(t.Background(style.Bg))}
	if i, ok := style.Fg.Index(); ok && i < 8 && !l.has(vt.Inverse) {
		switch {
		case l.has(vt.Bold) && (l.bg.isDark() || i == 7):
			// As in xterm, where that helps: htop's grey is bold black, and dialog's edges bold white.
			l.fg = direct(t.Foreground(vt.Palette(i + 8)))
		case i == 4 && t.Palette[4] == 0 && l.bg.isDark() && l.fg != l.bg && !role.tile:
			l.fg = textBlue
		}
	}
	if l.has(vt.Inverse) {
		l.fg, l.bg = l.bg, l.fg
	}
	if l.has(vt.Faint) {
		l.fg = l.fg.over(l.bg, 150)
	}
	if role.cursor && t.Cursor != 0 {
		l.fg, l.bg = direct(t.Background(0)), direct(t.Cursor)
	} else if role.cursor {
		l.fg, l.bg = l.bg, l.fg
	}
	if l.has(vt.Hidden) {
		l.fg = l.bg
	}
	if l.underline = l.fg; style.UnderlineColor != 0 {
		l.underline = direct(t.Foreground(style.UnderlineColor))
	}
	return l
}

func (l look) has(attr vt.Attr) bool { return l.Attr&attr != 0 }

// stretch is a longest part of a row that has one look.
type stretch struct {
	look
	col, cols int
	cells     []piece
}

// piece is the text of one cell, or of a wide character's two.
type piece struct {
	text      string
	col, cols int
}

// stretches covers a row. Each stretch's cells last until the next one is yielded.
func (l line) stretches() iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		s, row, cursor := l.screen, l.row, l.cursor
		if s == nil {
			return
		}
		st := stretch{cells: make([]piece, 0, s.Cols)}
		var current role
		for col := 1; col <= s.Cols; col++ {
			c := s.Cell(row, col)
			if c.Width == 0 {
				continue
			}
			p := piece{c.Text, col, c.Width}
			here := role{cursor: cursor >= col && cursor < col+c.Width}
			if c.Fg == vt.Palette(4) {
				here.tile = isBlock(p.char()) || isPowerline(p.char())
			}
			if st.cols == 0 || c.Style != st.Style || here != current {
				if st.cols > 0 && !yield(st) {
					return
				}
				current = here
				st = stretch{look: lookOf(l.theme, c.Style, here), col: col, cells: st.cells[:0]}
			}
			st.cells = append(st.cells, p)
			st.cols += c.Width
		}
		if st.cols > 0 {
			yield(st)
		}
	}
}

// char returns the piece's character, or 0 if it has several.
func (p piece) char() rune {
	if r, size := utf8.DecodeRuneInString(p.text); size == len(p.text) {
		return r
	}
	return 0
}

// flows reports whether any monospace font has the piece at the width of one
// cell. Such text can be left to a browser; anything else is placed by column.
func (p piece) flows() bool {
	r := p.char()
	return p.cols == 1 && (r >= ' ' && r < 0x7f || r >= 0xa0 && r < 0x180 && r != 0xad || r >= 0x391 && r < 0x460)
}

// group returns the text of the pieces at the start of cells that belong, and how many they are.
func group(cells []piece, belongs func(piece) bool) (text string, n int) {
	var buf [128]byte
	b := buf[:0]
	for ; n < len(cells) && belongs(cells[n]); n++ {
		b = append(b, cells[n].text...)
	}
	return string(b), n
}

// bounds returns the place of the stretch's cells in a picture.
func (st stretch) bounds(l line) image.Rectangle {
	at := l.corner(st.col)
	return image.Rectangle{at, at.Add(image.Pt(st.cols*cellWidth, cellHeight))}
}
