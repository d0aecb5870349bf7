package render

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

// SVG returns the screen as a standalone picture. Text is text, in the viewer's
// monospace font and held to its columns; lines, blocks, Braille and Powerline
// separators are shapes, and so are the icons that a font here has. Only web and mail links are live.
func SVG(s *vt.Screen) string { return still(s).svg(s) }

func (p *Picture) svg(s *vt.Screen) string {
	d := svgDoc{picture: p}
	d.fg, _ = plain(p.theme(s))
	for _, l := range p.lines(Frame{Screen: s}) {
		d.line(l)
	}
	var b strings.Builder
	b.Grow(d.back.Len() + d.front.Len() + 2048)
	b.WriteString(d.opening())
	if s.Title != "" {
		b.WriteString("<title>" + markup(s.Title) + "</title>\n")
	}
	b.WriteString(d.definitions() + p.svgBackdrop(p.theme(s)) + d.take() + "</svg>\n")
	return b.String()
}

// svgDoc keeps backgrounds apart, so that none covers a glyph that leans out of its cell.
type svgDoc struct {
	picture     *Picture
	fg          rgb // of text that names no colour
	back, front svgLayer
	shapes      []rune
}

func (d *svgDoc) opening() string {
	p := d.picture
	size := p.Size()
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" `+
		`font-family="%s" font-size="%g" fill="%s" style="font-variant-ligatures:none">`+"\n", size.X, size.Y, p.size.X, p.size.Y, p.family, fontSize, d.fg)
}

// definitions returns the shapes that the lines so far have used.
func (d *svgDoc) definitions() string {
	var b strings.Builder
	b.WriteString("<defs>\n")
	for _, r := range d.shapes {
		if isShape(r) {
			writeSVGShape(&b, r)
		} else {
			b.WriteString(`<path id="` + shapeID(r) + `" d="` + d.picture.glyphs.iconPath(r) + "\"/>\n")
		}
	}
	return b.String() + "</defs>\n"
}

// take returns the lines since the last take.
func (d *svgDoc) take() string {
	text := d.front.String()
	if d.back.Len() > 0 {
		text = "<g shape-rendering=\"crispEdges\">\n" + d.back.String() + "</g>\n" + text
	}
	d.back.Reset()
	d.front.Reset()
	return text
}

// svgBackdrop draws all that lies behind the lines.
func (p *Picture) svgBackdrop(theme *vt.Theme) string {
	var b strings.Builder
	for _, s := range p.backdrop(theme) {
		b.WriteString("<rect")
		if s.Min != (image.Point{}) {
			fmt.Fprintf(&b, ` x="%d" y="%d"`, s.Min.X, s.Min.Y)
		}
		if s.radius > 0 {
			fmt.Fprintf(&b, ` rx="%d"`, s.radius)
		}
		fmt.Fprintf(&b, ` width="%d" height="%d" fill="%s"/>`+"\n", s.Dx(), s.Dy(), s.color)
	}
	return b.String()
}

type svgLayer struct{ bytes.Buffer }

func (l *svgLayer) attr(name string, value int) {
	b := append(append(append(l.AvailableBuffer(), ' '), name...), `="`...)
	l.Write(append(strconv.AppendInt(b, int64(value), 10), '"'))
}

func (l *svgLayer) rect(r image.Rectangle, c rgb) {
	l.WriteString("<rect")
	l.attr("x", r.Min.X)
	l.attr("y", r.Min.Y)
	l.attr("width", r.Dx())
	l.attr("height", r.Dy())
	l.WriteString(` fill="` + c.String() + "\"/>\n")
}

func (d *svgDoc) line(l line) {
	_, bg := plain(l.theme)
	for st := range l.stretches() {
		if st.bg != bg {
			d.back.rect(st.bounds(l), st.bg)
		}
		d.stretch(l, st)
	}
}

func (d *svgDoc) stretch(l line, st stretch) {
	if st.has(vt.Hidden) {
		return
	}
	link := href(st.Link)
	if link != "" {
		d.front.WriteString(`<a href="` + link + `" rel="noopener noreferrer">`)
	}
	for cells := st.cells; len(cells) > 0; {
		n := 1
		switch p := cells[0]; {
		case p.text == " ":
		case isShape(p.char()), isIcon(p.char()) && d.picture.glyphs.iconPath(p.char()) != "":
			n = d.shape(l.corner(p.col), cells, st.fg)
		default:
			n = d.text(l.corner(p.col), cells, st.look)
		}
		cells = cells[n:]
	}
	st.rules(l, d.front.rect)
	if link != "" {
		d.front.WriteString("</a>\n")
	}
}

// text writes text from the start of cells, and returns how many it took.
func (d *svgDoc) text(at image.Point, cells []piece, l look) int {
	b := &d.front
	x, y := at.X, at.Y
	text, n := group(cells, piece.flows)
	b.WriteString("<text")
	if n == 0 {
		text, n = cells[0].text, 1
		x += cells[0].cols * cellWidth / 2
		b.WriteString(` text-anchor="middle"`)
	} else {
		trimmed := strings.TrimRight(text, " ")
		b.attr("textLength", (n-len(text)+len(trimmed))*cellWidth)
		if text = trimmed; strings.Contains(text, "  ") {
			b.WriteString(` xml:space="preserve"`)
		}
	}
	b.attr("x", x)
	b.attr("y", y+baseline)
	if l.fg != d.fg {
		b.WriteString(` fill="` + l.fg.String() + `"`)
	}
	if l.has(vt.Bold) {
		b.WriteString(` font-weight="bold"`)
	}
	if l.has(vt.Italic) {
		b.WriteString(` font-style="italic"`)
	}
	b.WriteString(">" + markup(text) + "</text>\n")
	return n
}

// shape places the shape at the start of cells, and returns how many it took.
func (d *svgDoc) shape(at image.Point, cells []piece, fg rgb) int {
	r, n := cells[0].char(), 1
	if !slices.Contains(d.shapes, r) {
		d.shapes = append(d.shapes, r)
	}
	b := &d.front
	x, y := at.X, at.Y
	b.WriteString(`<use href="#` + shapeID(r) + `" fill="` + fg.String() + `"`)
	// These are the same all the way across, so a run of them is one, stretched.
	if strings.ContainsRune("─━═▀▁▂▃▄▅▆▇█▔░▒▓", r) {
		_, n = group(cells, func(p piece) bool { return p.text == cells[0].text })
		fmt.Fprintf(b, ` transform="matrix(%d 0 0 1 %d %d)"`, n, x, y)
	} else {
		b.attr("x", x)
		b.attr("y", y)
	}
	b.WriteString("/>\n")
	return n
}

// shapeID depends on the character alone, so that pictures can share a page.
func shapeID(r rune) string { return "sk" + strconv.FormatInt(int64(r), 16) }

func writeSVGShape(b *strings.Builder, r rune) {
	s := shapeOf(r)
	b.WriteString(`<path id="` + shapeID(r) + `" d="`)
	square := true
	var digits [32]byte
	for _, poly := range s.polygons {
		command := byte('M')
		for i, p := range poly {
			b.WriteByte(command)
			b.Write(strconv.AppendFloat(digits[:0], p.x, 'g', 3, 32))
			b.WriteByte(',')
			b.Write(strconv.AppendFloat(digits[:0], p.y, 'g', 3, 32))
			next := poly[(i+1)%len(poly)]
			command, square = ' ', square && (p.x == next.x || p.y == next.y)
		}
		b.WriteByte('z')
	}
	b.WriteByte('"')
	if square {
		b.WriteString(` shape-rendering="crispEdges"`) // no seams at any zoom
	}
	if s.alpha != 255 {
		fmt.Fprintf(b, ` opacity="%.2f"`, float64(s.alpha)/255)
	}
	b.WriteString("/>\n")
}
