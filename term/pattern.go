package term

import (
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
)

// A Pattern is what a wait looks for. Make one with Text, Regexp, Any, EOF or Timeout.
type Pattern = match.Pattern

// Text matches s literally.
func Text(s string) Pattern { return match.Text(s) }

// Regexp matches an RE2 expression in which ^ and $ match at each line.
func Regexp(expr string) (Pattern, error) {
	p, err := match.Regexp(expr)
	if err != nil {
		return p, failf(KindUsage, "%w", err)
	}
	return p, nil
}

// MustRegexp is Regexp for an expression that is known to be right. It panics on any other.
func MustRegexp(expr string) Pattern {
	p, err := Regexp(expr)
	if err != nil {
		panic(err)
	}
	return p
}

// Any matches whichever pattern appears first. Ties go to the earlier in the list.
func Any(patterns ...Pattern) Pattern { return match.Any(patterns...) }

// EOF matches the end of the program's output, which would otherwise be a failure.
func EOF() Pattern { return match.On(match.EOF) }

// Timeout matches the end of a wait's time, which would otherwise be a failure.
func Timeout() Pattern { return match.On(match.Timeout) }

// A Position is a cell of the screen.
type Position struct{ Row, Col int }

// A Match is what a wait or a search found.
type Match struct {
	Text string
	// Index is the place in the list of the pattern that matched, from 0.
	Index int
	// Groups are the captures of a regular expression, from its first.
	Groups []match.Group
	// Position and Screen are set for a match on a screen. Rows of the scrollback count down from 0.
	Position
	Screen *Screen
	// Terminal is where the match was made, or nil for Screen.Find.
	Terminal *Terminal

	hit *stream.Hit
}

// FromStream reports whether the match was made in the stream, and so has a Before.
func (m *Match) FromStream() bool { return m.hit != nil }

// Before returns the unread output that preceded a match in the stream. It is an
// error if some of that was dropped for exceeding Options.Buffer.
func (m *Match) Before() (string, error) {
	switch {
	case m.hit == nil:
		return "", nil
	case m.hit.Dropped > 0:
		return "", failf(KindIO, "the output before this match is incomplete: %s", m.Terminal.dropNote(m.hit.Dropped))
	}
	return m.hit.Before(), nil
}

// Group returns the capture with this name, or "".
func (m *Match) Group(name string) string {
	for _, g := range m.Groups {
		if g.Name == name && g.Matched {
			return g.Text
		}
	}
	return ""
}

func (t *Terminal) streamMatch(hit *stream.Hit) *Match {
	return &Match{Text: hit.Text, Index: hit.Index, Groups: hit.Groups, Terminal: t.owner, hit: hit}
}
