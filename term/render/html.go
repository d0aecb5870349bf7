package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

// HTML returns the screen as one <pre> element that needs no style sheet, script
// or download. Its text is the screen's, a line for each row. Only web and mail
// links are live.
func HTML(s *vt.Screen) string { return still(s).html(s) }

func (p *Picture) html(s *vt.Screen) string {
	var b strings.Builder
	b.Grow(2*s.Rows*s.Cols + 512)
	theme := p.theme(s)
	fg, bg := plain(theme)
	extra := ""
	if p.zoom != 1 {
		extra = fmt.Sprintf(";zoom:%.4g", p.zoom)
	}
	if p.window {
		extra += fmt.Sprintf(";border:1px solid %s;border-top:0;border-radius:0 0 %dpx %[2]dpx", barColor(theme), radius)
	}
	// The newline after <pre> is one that parsers drop, so a blank first row stays.
	fmt.Fprintf(&b, `<pre class="skhost-screen" dir="ltr" style="box-sizing:content-box;width:%dch;height:%dpx;margin:0;padding:%dpx;`+
		`font:%gpx/%dpx %s;font-variant-ligatures:none;white-space:pre;text-align:left;overflow:hidden;color:%s;background:%s%s">`+"\n",
		s.Cols, s.Rows*cellHeight, p.padding, fontSize, cellHeight, p.family, fg, bg, extra)
	for row := 1; row <= s.Rows; row++ {
		if row > 1 {
			b.WriteByte('\n')
		}
		for st := range (line{screen: s, row: row, cursor: cursorIn(s, row), theme: theme}).stretches() {
			writeHTMLStretch(&b, st, st.css(fg, bg), st.col+st.cols > s.Cols)
		}
	}
	b.WriteString("</pre>")
	return b.String()
}

// page returns a whole document that shows the screen.
func (p *Picture) page(s *vt.Screen) string {
	fg, bg := plain(p.theme(s))
	body := p.html(s)
	if p.window {
		var bar strings.Builder
		for _, c := range buttons {
			fmt.Fprintf(&bar, `<span style="color:%s">●</span> `, c)
		}
		body = fmt.Sprintf(`<div style="width:min-content;margin:%dpx"><div style="contain:inline-size;overflow:hidden;white-space:pre;padding:0 %[1]dpx;`+
			`border-radius:%[2]dpx %[2]dpx 0 0;zoom:%.4g;font:%gpx/%dpx %s;color:%s;background:%s">%s %s</div>%s</div>`,
			2*margin, radius, p.zoom, fontSize, barHeight, p.family, fg, barColor(p.theme(s)), &bar, markup(s.Title), body)
	}
	return fmt.Sprintf("<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>%s</title>\n</head>\n"+
		"<body style=\"margin:0;background:%s\">\n%s\n</body>\n</html>\n", markup(cmp.Or(s.Title, "Screen")), bg, body)
}

func writeHTMLStretch(b *strings.Builder, st stretch, style string, last bool) {
	link := href(st.Link)
	end := ""
	switch {
	case link != "":
		b.WriteString(`<a href="` + link + `" rel="noopener noreferrer" style="color:inherit;` + style + `">`)
		end = "</a>"
	case style != "":
		b.WriteString(`<span style="` + style + `">`)
		end = "</span>"
	}
	for cells := st.cells; len(cells) > 0; {
		text, n := group(cells, piece.flows)
		if n == 0 {
			n = writeHTMLBox(b, cells)
		} else if last && n == len(cells) && end == "" {
			text = strings.TrimRight(text, " ")
		}
		b.WriteString(markup(text))
		cells = cells[n:]
	}
	b.WriteString(end)
}

// inlineBox makes an element as tall as its row, whatever font it falls back to.
const inlineBox = "display:inline-block;vertical-align:top;height:19px;"

// writeHTMLBox writes the first of cells in a box as wide as its columns, so
// that the font cannot move what follows. It returns how many cells it took.
func writeHTMLBox(b *strings.Builder, cells []piece) int {
	// Lines and blocks come from one font, and would show seams between boxes.
	text, n := group(cells, func(p piece) bool { return isLine(p.char()) || isBlock(p.char()) })
	cols, extra := n, "text-decoration:inherit" // which does not reach into a box by itself
	if n == 0 {
		text, n, cols, extra = cells[0].text, 1, cells[0].cols, "text-align:center;text-decoration:inherit"
	}
	if r := cells[0].char(); isPowerline(r) { // few systems have these in a font
		var corners []string
		for _, p := range powerline(r) {
			corners = append(corners, fmt.Sprintf("%.0f%% %.0f%%", 100*p.x/cellWidth, 100*p.y/cellHeight))
		}
		extra = "background:currentColor;clip-path:polygon(" + strings.Join(corners, ",") + ")"
	}
	b.WriteString(`<span style="` + inlineBox + "width:" + strconv.Itoa(cols) + "ch;" + extra + `">` + markup(text) + "</span>")
	return n
}

// css returns how the look differs from unstyled text, whose colours are fg and bg.
func (l look) css(fg, bg rgb) string {
	css := ""
	if l.fg != fg {
		css += "color:" + l.fg.String() + ";"
	}
	if l.bg != bg {
		css += inlineBox + "background:" + l.bg.String() + ";"
	}
	if l.has(vt.Bold) {
		css += "font-weight:bold;"
	}
	if l.has(vt.Italic) {
		css += "font-style:italic;"
	}
	decoration := ""
	for _, d := range cssDecorations {
		if l.has(d.attr) && !l.has(vt.Hidden) {
			decoration += d.css
		}
	}
	if decoration == "" {
		return css
	}
	if l.has(vt.Underline) && l.underline != l.fg {
		decoration += " " + l.underline.String()
	}
	return css + "text-decoration:" + decoration[1:] + ";"
}

var cssDecorations = [...]struct {
	attr vt.Attr
	css  string
}{
	{vt.Underline, " underline"}, {vt.Strike, " line-through"}, {vt.Overline, " overline"},
	{vt.DoubleUnderline, " double"}, {vt.CurlyUnderline, " wavy"}, {vt.DottedUnderline, " dotted"}, {vt.DashedUnderline, " dashed"},
}
