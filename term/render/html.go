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
func HTML(s *vt.Screen) string {
	var b strings.Builder
	b.Grow(2*s.Rows*s.Cols + 512)
	// The newline after <pre> is one that parsers drop, so a blank first row stays.
	fmt.Fprintf(&b, `<pre class="skhost-screen" dir="ltr" style="box-sizing:content-box;width:%dch;height:%dpx;margin:0;padding:%dpx;`+
		`font:%gpx/%dpx %s;font-variant-ligatures:none;white-space:pre;text-align:left;overflow:hidden;color:%s;background:%s">`+"\n",
		s.Cols, s.Rows*cellHeight, margin, fontSize, cellHeight, fontFamily, defaultFg, defaultBg)
	for row := 1; row <= s.Rows; row++ {
		if row > 1 {
			b.WriteByte('\n')
		}
		for st := range stretches(s, row) {
			writeHTMLStretch(&b, st, st.col+st.cols > s.Cols)
		}
	}
	b.WriteString("</pre>")
	return b.String()
}

// page returns a whole document that shows the screen.
func page(s *vt.Screen) string {
	return fmt.Sprintf("<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>%s</title>\n</head>\n"+
		"<body style=\"margin:0;background:%s\">\n%s\n</body>\n</html>\n", markup(cmp.Or(s.Title, "Screen")), defaultBg, HTML(s))
}

func writeHTMLStretch(b *strings.Builder, st stretch, last bool) {
	style, link := st.css(), href(st.Link)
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
	cols, extra := n, ""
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

func (l look) css() string {
	css := ""
	if l.fg != defaultFg {
		css += "color:" + l.fg.String() + ";"
	}
	if l.bg != defaultBg {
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
	if l.has(vt.Underline) && l.underlineColor() != l.fg {
		decoration += " " + l.underlineColor().String()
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
