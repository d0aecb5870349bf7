package vt

import (
	"testing"

	"github.com/skhost/skhost/term/key"
)

func TestVT10x(t *testing.T) {
	e := mustNew(t, Config{Engine: "vt10x", Cols: 5, Rows: 3})
	for _, b := range []byte("\x1b[7;31m─\x1b[mbcdef\x1b]2;123456\a\x1b[?1;1002;1006h\x1b[6n") {
		e.Feed([]byte{b})
	}
	equal(t, picture(e), "─bcde>f 2,2")
	equal(t, e.Screen().Cell(1, 1).Style, Style{Fg: Palette(1), Attr: Inverse})
	equal(t, e.Screen().Title, "123456")
	equal(t, e.Modes(), key.Modes{AppCursor: true, Mouse: key.TrackButton, MouseFormat: key.FormatSGR})
	equal(t, string(e.Replies()), "\x1b[2;2R")

	e.Mark()
	feed(e, "g\r\n\nh")
	equal(t, freshText(e), ".g\n\nh")
}

func TestVT10xSurvives(t *testing.T) {
	for _, bad := range []string{"^[-9@", "^[-9P", "^[999999999999999999I", "^[99999999\n9999999999Z"} {
		e := mustNew(t, Config{Engine: "vt10x", Cols: 5, Rows: 3})
		feed(e, bad+"^[Hok")
		equal(t, e.Screen().Line(1), "ok")
	}
}
