package session

import (
	"fmt"
	"strings"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// mostSpans bounds the selected spans of a view.
const mostSpans = 24

// A view is a session at one moment, free of secrets.
type view struct {
	SessionID string     `json:"session_id"`
	State     term.State `json:"state"`
	Detail    string     `json:"detail,omitempty"` // what the state means for the next call
	ExitCode  *int       `json:"exit_code,omitempty"`
	Screen    string     `json:"screen"`
	Cursor    *cursor    `json:"cursor,omitempty"`
	Selected  []span     `json:"selected,omitempty"`
	Title     string     `json:"title,omitempty"`
	Truncated string     `json:"truncated,omitempty"`
	History   []string   `json:"history,omitempty"` // the lines above the screen

	of     *local       // nil behind a spool
	screen *term.Screen // whole
	whole  bool         // a command prints more than the lines that are new
}

func (v *view) shown() *view { return v }

type cursor struct {
	Row    int  `json:"row"`
	Col    int  `json:"col"`
	Hidden bool `json:"hidden,omitempty"`
}

type span struct {
	Row  int    `json:"row"`
	Col  int    `json:"col"`
	Text string `json:"text"`
}

// setScreen takes text that has been redacted.
func (v *view) setScreen(text string) {
	var cut bool
	if v.Screen, cut = clip(strings.TrimRight(text, " \n"), textLimit); cut {
		v.Truncated = fmt.Sprintf("The screen is cut at %d bytes: read_from_session gives the rest. ", textLimit)
	}
}

func (v *view) show(s *term.Screen, secrets *term.Secrets) {
	s = secrets.RedactScreen(s)
	v.screen = s
	v.setScreen(s.Text())
	v.Cursor, v.Title = &cursor{s.Cursor.Row, s.Cursor.Col, !s.Cursor.Visible}, label(secrets, s.Title)
	if v.Selected = selected(s.Screen); len(v.Selected) > mostSpans {
		v.Truncated += fmt.Sprintf("Only %d of %d selected spans are given.", mostSpans, len(v.Selected))
		v.Selected = v.Selected[:mostSpans]
	}
}

// A ground is what text stands on.
type ground struct {
	color   vt.Color
	inverse bool
}

// selected returns the text that stands out, as a menu's choice does: it is in
// inverse video, or on another background than most of the text on the screen.
func selected(s *vt.Screen) []span {
	type stretch struct {
		span
		ground ground
	}
	var stretches []stretch
	var usual ground
	amount := map[ground]int{}
	for row := 1; row <= s.Rows; row++ {
		for run := range s.Runs(row) {
			g := ground{color: run.Style.Bg}
			if run.Style.Attr&vt.Inverse != 0 {
				g = ground{inverse: true}
			} else if amount[g] += len(run.Text) - strings.Count(run.Text, " "); amount[g] > amount[usual] {
				usual = g
			}
			if last := len(stretches) - 1; last >= 0 && stretches[last].Row == row && stretches[last].ground == g {
				stretches[last].Text += run.Text
			} else {
				stretches = append(stretches, stretch{span{row, run.Col, run.Text}, g})
			}
		}
	}
	var spans []span
	for _, st := range stretches {
		// Text on the terminal's own background is plain, however little of it there is.
		if text := strings.TrimLeft(st.Text, " "); text != "" && st.ground != usual && st.ground != (ground{}) {
			shown, _ := clip(strings.TrimRight(text, " "), textLimit/mostSpans)
			spans = append(spans, span{st.Row, st.Col + len(st.Text) - len(text), shown})
		}
	}
	return spans
}
