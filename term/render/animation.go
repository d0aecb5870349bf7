package render

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/skhost/skhost/term/vt"
)

// mostRemembered bounds the lines that an Animation can use again without writing them again.
const mostRemembered = 1 << 14

// An Animation writes frames as an SVG that loops, with no script, so that it plays inside an <img>.
// Each line is written when it leaves the screen, with the time for which it showed. A viewer that
// does not animate shows the last frame.
type Animation struct {
	out     *bufio.Writer
	doc     svgDoc
	now     time.Duration
	theme   *vt.Theme
	showing []shownLine
	since   time.Duration // when the theme came
	ids     map[[sha256.Size]byte]int
	count   int
	backs   string // the backdrops of themes that have gone
}

type shownLine struct {
	line
	since time.Duration
}

// NewAnimation returns an animation that writes to w. It needs at least one frame, and Close.
func (p *Picture) NewAnimation(w io.Writer) *Animation {
	return &Animation{out: bufio.NewWriter(w), doc: svgDoc{picture: p}}
}

// Add shows a frame for a time.
func (a *Animation) Add(f Frame, d time.Duration) error {
	lines, theme := a.doc.picture.lines(f), a.doc.picture.theme(f.Screen)
	if a.theme == nil {
		a.doc.fg, _ = plain(theme)
		fmt.Fprintln(a.out, a.doc.opening()+`<use href="#backdrop"/>`)
		a.showing, a.theme = make([]shownLine, len(lines)), theme
	}
	themed := *theme != *a.theme
	if themed {
		a.backs += "<g" + a.timing(a.since, false) + a.doc.picture.svgBackdrop(a.theme) + "</g>\n"
		a.theme, a.since = theme, a.now
	}
	for i, l := range lines {
		if themed || !l.same(a.showing[i].line) {
			a.write(a.showing[i], false)
			a.showing[i] = shownLine{l, a.now}
		}
	}
	a.now += d
	_, err := a.out.Write(nil) // an error stays
	return err
}

// timing ends a start tag, and shows the element from since until now.
func (a *Animation) timing(since time.Duration, last bool) string {
	switch {
	case last && since == 0:
		return ">"
	case last:
		return fmt.Sprintf(`><set attributeName="display" to="none" begin="loop.begin" dur="%dms"/>`, since.Milliseconds())
	}
	return fmt.Sprintf(` display="none"><set attributeName="display" to="inline" begin="loop.begin+%dms" dur="%dms"/>`,
		since.Milliseconds(), a.now.Milliseconds()-since.Milliseconds())
}

func (a *Animation) write(l shownLine, last bool) {
	if l.screen == nil {
		return
	}
	y := l.at.Y
	l.at = image.Pt(l.at.X, 0)
	a.doc.line(l.line)
	content := a.doc.take()
	if content == "" {
		return
	}
	sum := sha256.Sum256([]byte(content))
	id, known := a.ids[sum]
	if !known {
		if a.ids == nil || len(a.ids) == mostRemembered {
			a.ids = map[[sha256.Size]byte]int{}
		}
		a.count++
		id, a.ids[sum] = a.count, a.count
		fmt.Fprintf(a.out, "<defs><g id=\"l%d\">%s</g></defs>", id, content)
	}
	fmt.Fprintf(a.out, "<use href=\"#l%d\" y=\"%d\"%s</use>\n", id, y, a.timing(l.since, last))
}

// Close finishes the document.
func (a *Animation) Close() error {
	for _, l := range a.showing {
		a.write(l, true)
	}
	fmt.Fprintf(a.out, "<defs><g id=\"backdrop\">%s<g%s%s</g></g></defs>\n%s", a.backs, a.timing(a.since, true), a.doc.picture.svgBackdrop(a.theme), a.doc.definitions())
	fmt.Fprintf(a.out, `<g><animate id="loop" attributeName="opacity" from="1" to="1" begin="0s;loop.end" dur="%dms"/></g>`+"\n</svg>\n", a.now.Milliseconds())
	return a.out.Flush()
}
