package render

import (
	"strconv"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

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
		p.WriteString(Printable(c.Text))
	}
	p.setStyle(vt.Style{})
}

var sgrAttrs = [...]struct {
	attr vt.Attr
	code string
}{
	{vt.Bold, ";1"}, {vt.Faint, ";2"}, {vt.Italic, ";3"}, {vt.Underline, ";4"}, {vt.Blink, ";5"},
	{vt.Inverse, ";7"}, {vt.Hidden, ";8"}, {vt.Strike, ";9"}, {vt.Overline, ";53"},
	{vt.DoubleUnderline, ";4:2"}, {vt.CurlyUnderline, ";4:3"}, {vt.DottedUnderline, ";4:4"}, {vt.DashedUnderline, ";4:5"},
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
	p.color(style.UnderlineColor, 50)
	p.WriteByte('m')
}

// color writes the parameters of a colour; base is 30 for text, 40 for the
// background and 50 for underlines.
func (p *pen) color(c vt.Color, base int) {
	if r, g, b, ok := c.RGB(); ok {
		p.params(base+8, 2, int(r), int(g), int(b))
		return
	}
	switch i, ok := c.Index(); {
	case !ok:
	case i >= 16 || base == 50:
		p.params(base+8, 5, int(i))
	case i >= 8:
		p.params(base + 60 + int(i) - 8)
	default:
		p.params(base + int(i))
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
		p.WriteString("\x1b]8;;" + Printable(link) + "\x1b\\")
	}
}

func (p *pen) moveTo(row, col int) {
	p.WriteString("\x1b[")
	p.number(row)
	p.params(col)
	p.WriteByte('H')
}
