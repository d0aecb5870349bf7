package video

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/redact"
	"github.com/skhost/skhost/term/vt"
)

// shortestPiece is how many characters of a secret are taken for it, where other text follows them.
const shortestPiece = 3

// withoutSecrets returns a redacted copy of the steps.
func withoutSecrets(recorded []*step, secrets *term.Secrets) (steps []*step) {
	var screens []**vt.Screen // in the order in which they showed
	for _, s := range recorded {
		s = new(*s)
		if s.echo != nil {
			s.echo = new(*s.echo)
			if screens = append(screens, &s.echo.before); s.typed() {
				screens = append(screens, &s.echo.screen)
			}
		}
		s.caption, s.shots = secrets.Redact(s.caption), slices.Clone(s.shots)
		if n := len(s.shots) - 1; n > 0 && secrets.Len() > 0 {
			s.shots = append(slices.DeleteFunc(s.shots[:n], func(s shot) bool { return midSecret(s.screen, secrets) }), s.shots[n])
		}
		for i := range s.shots {
			screens = append(screens, &s.shots[i].screen)
		}
		steps = append(steps, s)
	}
	if secrets.Len() > 0 {
		redactScreens(screens, secrets)
		redactKeys(steps, secrets)
	}
	return steps
}

// midSecret reports whether a screen may have been caught while a secret was being printed.
func midSecret(s *vt.Screen, secrets *term.Secrets) bool {
	flat := s.Flatten(vt.Region{})
	text := flat.Text[:max(flat.Cursor, 0)]
	stream := redact.Stream{Secrets: &secrets.Set}
	stream.Pass(text)
	return len(strings.TrimSpace(string(stream.Flush()))) >= shortestPiece
}

// redactScreens also hides the part of a secret that stood in its place before it was whole, or that stayed there after.
func redactScreens(screens []**vt.Screen, secrets *term.Secrets) {
	cells := make([][]vt.Region, len(screens))
	for i, s := range screens {
		cells[i] = secrets.Cells(*s)
	}
	spread := func(from, to int) {
		for _, r := range cells[from] {
			if r = remains(*screens[from], *screens[to], r); r.Cols > 0 && !slices.Contains(cells[to], r) {
				cells[to] = append(cells[to], r)
			}
		}
	}
	for i := len(screens) - 1; i > 0; i-- {
		spread(i, i-1)
	}
	for i := 1; i < len(screens); i++ {
		spread(i-1, i)
	}
	for i, s := range screens {
		*s = (*s).Starred(cells[i], secrets.Redact((*s).Title))
	}
}

// remains narrows a part of a row to the longest stretch in which both screens have the same text. It
// narrows it to nothing if that may be chance.
func remains(a, b *vt.Screen, r vt.Region) vt.Region {
	best, start := vt.Region{Row: r.Row, Rows: 1}, r.Col
	for col := r.Col; col < r.Col+r.Cols && col <= b.Cols && r.Row <= b.Rows; col++ {
		if cell := b.Cell(r.Row, col); cell.Text != a.Cell(r.Row, col).Text {
			start = col + 1
		} else if col+1-start > best.Cols && cell.Text != " " {
			best.Col, best.Cols = start, col+1-start
		}
	}
	if best.Cols < min(shortestPiece, r.Cols) && (best.Col != r.Col || b.Cell(r.Row, best.Col+best.Cols).Text != " ") {
		best.Cols = 0
	}
	return best
}

// redactKeys finds secrets in all the typed text and single characters together, since one may have been sent in pieces.
func redactKeys(steps []*step, secrets *term.Secrets) {
	var typed strings.Builder
	pieces := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool {
		return s.action != "type" && (s.action != "key" || utf8.RuneCountInString(s.text) > 1)
	})
	for _, s := range pieces {
		typed.WriteString(s.text)
	}
	hidden := secrets.Find(typed.String())
	for _, s := range pieces {
		s.private, hidden = s.private || slices.Contains(hidden[:len(s.text)], true), hidden[len(s.text):]
	}
}
