package render

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/term/vt"
)

// Row returns one row at its full width, styled with SGR sequences only. It
// starts and ends in the default style. A row outside the screen is "".
func Row(s *vt.Screen, row int) string {
	var p pen
	p.row(s, row, 0)
	return p.String()
}

// pen writes styled text, and remembers the style that the terminal is in.
type pen struct {
	strings.Builder
	style vt.Style // without its link
	link  string
}

// row writes a whole row, with the cell at column cursor, if any, inverted.
func (p *pen) row(s *vt.Screen, row, cursor int) {
	for col := 1; col <= s.Cols; col++ {
		c := s.Cell(row, col)
		if c.Width == 0 {
			continue
		}
		if cursor >= col && cursor < col+c.Width {
			c.Attr ^= vt.Inverse
		}
		p.setStyle(c.Style)
		p.WriteString(printable(c.Text))
	}
	p.setStyle(vt.Style{})
}

var sgrAttrs = [...]struct {
	attr vt.Attr
	code string
}{
	{vt.Bold, ";1"}, {vt.Faint, ";2"}, {vt.Italic, ";3"}, {vt.Underline, ";4"}, {vt.Blink, ";5"},
	{vt.Inverse, ";7"}, {vt.Hidden, ";8"}, {vt.Strike, ";9"},
}

// setStyle starts each change from a reset, so that one style always has one
// spelling and a diff of styled rows shows only what differs.
func (p *pen) setStyle(style vt.Style) {
	style.Link = ""
	if style == p.style {
		return
	}
	p.style = style
	p.WriteString("\x1b[0")
	for _, a := range sgrAttrs {
		if style.Attr&a.attr != 0 {
			p.WriteString(a.code)
		}
	}
	p.color(style.Fg, 30)
	p.color(style.Bg, 40)
	p.WriteByte('m')
}

// color writes the parameters of a colour; base is 30 for text and 40 for the background.
func (p *pen) color(c vt.Color, base int) {
	if r, g, b, ok := c.RGB(); ok {
		p.params(base+8, 2, int(r), int(g), int(b))
		return
	}
	switch i, ok := c.Index(); {
	case !ok:
	case i < 8:
		p.params(base + int(i))
	case i < 16:
		p.params(base + 60 + int(i) - 8)
	default:
		p.params(base+8, 5, int(i))
	}
}

func (p *pen) params(numbers ...int) {
	for _, n := range numbers {
		p.WriteByte(';')
		p.number(n)
	}
}

func (p *pen) number(n int) {
	var digits [20]byte
	p.Write(strconv.AppendInt(digits[:0], int64(n), 10))
}

func (p *pen) setLink(link string) {
	if link != p.link {
		p.link = link
		p.WriteString("\x1b]8;;" + printable(link) + "\x1b\\")
	}
}

func (p *pen) moveTo(row, col int) {
	p.WriteString("\x1b[")
	p.number(row)
	p.params(col)
	p.WriteByte('H')
}

// prologue clears the screen and undoes the modes that would bend a repaint:
// style, link, character set, insert, origin, no autowrap, and margins.
const prologue = "\x1b[?25l\x1b[0m\x1b]8;;\x1b\\\x1b(B\x0f\x1b[4l\x1b[?6l\x1b[?7h\x1b[r\x1b[H\x1b[2J"

// VT returns escape sequences that repaint the screen: fed to an emulator of the
// same size, they give the same cells, soft wraps and cursor. They also suit a
// real terminal of that size or larger, and ask it nothing.
func VT(s *vt.Screen) string {
	var p pen
	p.Grow(s.Rows*s.Cols + 2*len(prologue))
	p.WriteString(prologue)
	for row := 1; row <= s.Rows; row++ {
		p.paint(s, row)
	}
	p.setStyle(vt.Style{})
	p.setLink("")
	p.moveTo(s.Cursor.Row, s.Cursor.Col)
	if s.Cursor.Visible {
		p.WriteString("\x1b[?25h")
	}
	return p.String()
}

func (p *pen) paint(s *vt.Screen, row int) {
	end := s.Cols
	wraps := s.Wrapped(row) && row < s.Rows
	if !wraps {
		end = lastUsed(s, row)
	}
	placed := false
	for col := 1; col <= end; col++ {
		c := s.Cell(row, col)
		if c.Width == 0 {
			continue
		}
		if !placed {
			p.moveTo(row, col)
		}
		p.setStyle(c.Style)
		p.setLink(c.Link)
		placed = p.cell(c)
	}
	if wraps {
		p.setStyle(vt.Style{})
		p.setLink("")
		p.WriteByte(' ')
	}
}

func (p *pen) cell(c vt.Cell) bool {
	text := printable(c.Text)
	_, size := utf8.DecodeRuneInString(text)
	if size == len(text) {
		p.WriteString(text)
		return true
	}
	p.WriteString("\x1b[?2027h" + text + "\x1b[?2027l")
	return true
}

// lastUsed returns the last column of a row that is not a plain blank, or 0.
func lastUsed(s *vt.Screen, row int) int {
	col := s.Cols
	for col > 0 && s.Cell(row, col) == (vt.Cell{Text: " ", Width: 1}) {
		col--
	}
	return col
}
