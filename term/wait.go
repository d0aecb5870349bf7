package term

import (
	"context"
	"time"

	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// WaitOptions adjust Wait.
type WaitOptions struct {
	Timeout  time.Duration
	Gone     bool     // wait for the pattern not to be there
	Region   Region   // search this part of the screen only
	History  bool     // search the scrollback too
	AtCursor bool     // the match must end at the cursor, but for blanks
	Style    Style    // that every cell of the match must have
	Count    int      // exactly how many matches there must be, once the program has settled; 0 for any number
	Title    *Pattern // that the window's title must match too; with the zero Pattern, the wait is for this alone

	atLeast int // matches
}

// Wait waits for a pattern on the screen, and consumes nothing. Matches run across
// soft wraps. Text that was drawn since the last input matches at once. Older text
// may be left over from before that input, so it matches only once the program has
// settled, or at the timeout.
func (t *Terminal) Wait(ctx context.Context, p Pattern, options ...WaitOptions) (*Match, error) {
	o := option(options)
	if p.Len() == 0 && o.Title == nil {
		return nil, failf(KindUsage, "there is no pattern to wait for")
	}
	c, err := t.conditionsOf(p, o)
	if err != nil {
		return nil, err
	}
	goal := screenGoal{events: p, options: o, what: c.describe() + " on the screen of " + t.name, gone: o.Gone}
	goal.notes = func() []string { return t.screenNotes(p, o) }
	if o.Gone {
		goal.what = c.describe() + " to leave the screen of " + t.name
	}
	history := historySearch{pattern: p}
	goal.test = func(s *Screen) (*Match, bool, error) {
		flat := s.Flatten(o.Region)
		accept := c.accepts(s, flat)
		if m := s.find(flat, p, func(start, end int) bool { return flat.Fresh(start, end) && accept(start, end) }); m != nil {
			return m, true, nil
		}
		m := s.find(flat, p, accept)
		if o.History && !o.AtCursor {
			if past, fresh := history.search(t, o.Gone); fresh || m == nil {
				return past, fresh, nil
			}
		}
		return m, false, nil
	}
	return t.waitScreen(ctx, o.Timeout, c.apply(goal))
}

// WaitFunc waits until test is true of the screen, or with Gone until it is false.
// With a Region, test sees that part alone. If nothing was drawn since the last
// input, the program has to settle first. An error from test ends the wait.
func (t *Terminal) WaitFunc(ctx context.Context, test func(*Screen) (bool, error), options ...WaitOptions) (*Screen, error) {
	o := option(options)
	if o.Title != nil {
		return nil, failf(KindUsage, "a title goes with Wait; a function can read it from the screen")
	}
	c, err := t.conditionsOf(Pattern{}, o)
	if err != nil {
		return nil, err
	}
	failed := false
	m, err := t.waitScreen(ctx, o.Timeout, c.apply(screenGoal{
		what:    "a condition on the screen of " + t.name,
		gone:    o.Gone,
		options: o,
		test: func(s *Screen) (*Match, bool, error) {
			ok, err := test(s.Region(o.Region))
			if failed = failed || !ok; !ok {
				return nil, false, err
			}
			flat := s.Flatten(o.Region)
			return &Match{Screen: s}, failed || flat.Fresh(0, len(flat.Text)), err
		},
	}))
	if err != nil {
		return nil, err
	}
	return m.Screen, nil
}

// A screenGoal is what a wait on the screen is for.
type screenGoal struct {
	// test returns the match, if any, and whether it can be trusted without the program settling.
	test    func(*Screen) (m *Match, fresh bool, err error)
	gone    bool
	events  Pattern
	options WaitOptions
	what    string
	notes   func() []string
}

func (t *Terminal) waitScreen(ctx context.Context, timeout time.Duration, goal screenGoal) (_ *Match, err error) {
	w := t.wait(ctx, timeout)
	defer t.reportWait(w, "wait", goal.events, goal.options, &err)
	defer t.watch(&watcher{waiter: w})()
	var (
		tested  *vt.Screen
		m       *Match
		fresh   bool
		settled ready.Settle
		absent  time.Time // since when the goal of a wait for Gone has been met
	)
	for {
		if err := w.runHandlers(); err != nil {
			return nil, err
		}
		expired := w.expired()
		t.mu.Lock()
		if expired {
			t.catchUp()
		}
		l := ready.Observation{Screen: t.visible(), Traffic: t.traffic, Over: t.exit != nil}
		closed, echoing := t.closed, t.stream.Holding()
		t.mu.Unlock()
		if closed {
			return nil, t.endedFirst(w, goal.what)
		}
		if l.Screen != tested {
			var err error
			if m, fresh, err = goal.test(frozen(l.Screen)); err != nil {
				return nil, err
			}
			if tested = l.Screen; goal.gone {
				m, absent = absence(m, l, absent)
			}
		}
		if goal.gone {
			// A program that redraws erases first, so a short absence proves nothing.
			fresh = !absent.IsZero() && time.Since(absent) >= timing.Quiet
		}

		pause := func() error { return w.pace(Forever) }
		switch {
		case m == nil && (l.Over || expired):
			return t.missed(w, goal, l)
		case m == nil:
		case fresh && !echoing && !l.Over && !expired && !goal.gone:
			return t.finishDrawing(w, goal, m)
		case fresh && !echoing, l.Over, expired:
			m.Terminal = t.owner
			return m, w.runHandlers()
		default:
			l = t.observe()
			if why := settled.Step(l, time.Now()); why != "" && l.Screen == tested && !w.handlers.pending() {
				t.markSettled(l, &settled, why)
				m.Terminal = t.owner
				return m, nil
			}
			pause = w.poll
		}
		if err := pause(); err != nil {
			return nil, err
		}
	}
}

// finishDrawing gives a program that is in the middle of a redraw a moment to
// finish, and moves the match to the finished screen if it is there too.
func (t *Terminal) finishDrawing(w *waiter, goal screenGoal, m *Match) (*Match, error) {
	l, err := t.until(w.ctx, timing.Redraw, asleep)
	if err == nil && !l.Screen.Same(m.Screen.Screen) {
		var later *Match
		if later, _, err = goal.test(frozen(l.Screen)); later != nil && later.Index == m.Index && later.Text == m.Text {
			m = later
		}
	}
	if err != nil {
		return nil, err
	}
	m.Terminal = t.owner
	return m, w.runHandlers()
}

// absence turns the result of a test into that of its opposite, and keeps the time since which that has held.
func absence(m *Match, l ready.Observation, since time.Time) (*Match, time.Time) {
	if m != nil {
		return nil, time.Time{}
	}
	if since.IsZero() && l.Traffic.Answered() {
		since = time.Now()
	}
	return &Match{Screen: frozen(l.Screen)}, since
}

// missed ends a wait whose goal was not met.
func (t *Terminal) missed(w *waiter, goal screenGoal, l ready.Observation) (*Match, error) {
	event, fail := match.Timeout, t.timedOut
	if l.Over {
		event, fail = match.EOF, t.endedFirst
	}
	if i := goal.events.IndexOf(event); i >= 0 {
		return &Match{Index: i, Screen: frozen(l.Screen), Terminal: t.owner}, nil
	}
	var notes []string
	if goal.notes != nil {
		notes = goal.notes()
	}
	return nil, fail(w, goal.what, notes...)
}
