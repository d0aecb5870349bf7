package term

import (
	"fmt"
	"slices"

	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
)

// A guard looks for text that must not appear.
type guard struct {
	pattern Pattern
	where   FindOptions
	// The stream shows what is drawn and erased within one read. It has neither regions nor styles.
	reader *stream.Reader
	scan   *stream.Scan
}

// guards are those of a terminal. One that is broken is removed, and leaves its error to be reported once.
type guards struct {
	standing []*guard
	broken   []*Error
}

// Never adds a standing guard. If the pattern is on the screen now, or is printed or drawn later however briefly,
// the current or next wait fails, or else Close does. With a Region or a Style, it sees the screen after each read.
func (t *Terminal) Never(p Pattern, options ...FindOptions) (remove func(), err error) {
	g := &guard{pattern: p, where: option(options)}
	switch {
	case p.Len() == 0, p.IndexOf(match.EOF) >= 0, p.IndexOf(match.Timeout) >= 0, p.CanBeEmpty():
		return nil, failf(KindUsage, "a guard's pattern must match some text, and nothing else")
	case t.isClosed():
		return nil, t.gone("add a guard")
	}
	if err := t.Screen().CheckRegion(g.where.Region); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if g.where.Region == (Region{}) && g.where.Style == nil {
		// Until the first input, all the output is the program's start, which a guard cannot be too late for.
		if g.reader = t.unread.Fork(); t.traffic.Input > 1 {
			g.reader.Discard()
		}
		g.scan = g.reader.Scan(p, false)
	}
	t.guards.standing = append(t.guards.standing, g)
	t.announce()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.catchUp()
		t.guards.standing = slices.DeleteFunc(t.guards.standing, func(other *guard) bool { return other == g && g.release() })
	}, nil
}

func (g *guard) release() bool {
	if g.scan != nil {
		g.scan.Close()
		g.reader.Close()
	}
	return true
}

// checkGuards follows each change of the screen.
func (t *Terminal) checkGuards() {
	if len(t.guards.standing) == 0 || t.closed {
		return
	}
	s := frozen(t.visible())
	t.guards.standing = slices.DeleteFunc(t.guards.standing, func(g *guard) bool {
		var note string
		if m := s.Find(g.pattern, g.where); m != nil {
			note = fmt.Sprintf("This is the screen at that moment: %q is at row %d, column %d.", m.Text, m.Row, m.Col)
		} else if hit := g.printed(); hit != nil {
			note = fmt.Sprintf("%q was printed, and was gone again by the time of this screen.", hit.Text)
		} else {
			return false
		}
		message := fmt.Sprintf("%s must never appear on the screen of %s, but it did", g.pattern, t.name)
		t.guards.broken = append(t.guards.broken, &Error{Kind: KindAssertion, Message: message, Screen: s, Notes: []string{note}})
		return g.release()
	})
}

func (g *guard) printed() *stream.Hit {
	if g.scan == nil {
		return nil
	}
	return g.scan.Advance()
}

// Violation takes the error of a guard that was broken and that no wait has reported, or returns nil.
func (t *Terminal) Violation() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.takeViolation()
}

func (t *Terminal) takeViolation() error {
	if len(t.guards.broken) == 0 {
		return nil
	}
	e, secrets := t.guards.broken[0], t.opts.Secrets
	t.guards.broken = t.guards.broken[1:]
	e.Message, e.Notes[0], e.Screen = secrets.Redact(e.Message), secrets.Redact(e.Notes[0]), secrets.RedactScreen(e.Screen)
	return e
}
