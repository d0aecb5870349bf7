package term

import (
	"context"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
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
// soft wraps. Text that is new since the last input matches at once. Older text, even
// if it is painted again, may be left over, so it matches only once the program has dealt
// with that input. The echo of a line matches only once the program is back from it.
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
	history, echoOnly := historySearch{pattern: p}, false
	goal.notes = func() []string {
		if echoOnly {
			return []string{"It is on the screen only as the echo of a typed line, and the program has not come back from that."}
		}
		return t.screenNotes(p, o)
	}
	if o.Gone {
		goal.what = c.describe() + " to leave the screen of " + t.name
	}
	goal.test = func(s *Screen) (*Match, bool, error) {
		flat := s.Flatten(o.Region)
		accept := c.accepts(s, flat)
		news := t.news(s)
		answer := func(start, end int) bool { return accept(start, end) && (o.Gone || !news.Echo(flat, start, end)) }
		if m := s.find(flat, p, func(start, end int) bool { return answer(start, end) && news.New(flat, start, end) }); m != nil {
			return m, true, nil
		}
		m := s.find(flat, p, answer)
		echoOnly = m == nil && s.find(flat, p, accept) != nil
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

// news describes a screen of the terminal that was taken just now.
func (t *Terminal) news(s *Screen) *prompt.News {
	t.mu.Lock()
	defer t.mu.Unlock()
	return &prompt.News{Now: prompt.Moment{Screen: s.Screen, Scrolled: t.now().Scrolled}, Before: t.before, Commands: t.commands, EchoSeen: t.echoes.Seen}
}

func (t *Terminal) waitScreen(ctx context.Context, timeout time.Duration, goal screenGoal) (_ *Match, err error) {
	w := t.wait(ctx, timeout)
	defer t.reportWait(w, "wait", goal.events, goal.options, &err)
	defer t.watch(&watcher{waiter: w})()
	var (
		tested   *vt.Screen
		lines    int // that were not over then
		m        *Match
		fresh    bool
		standing ready.Standing
		absence  = ready.Absence{Seen: goal.gone && t.wasThere(goal)}
	)
	for retest := false; ; retest = false {
		if err := w.runHandlers(); err != nil {
			return nil, err
		}
		expired := w.expired()
		t.mu.Lock()
		if expired {
			t.catchUp()
		}
		t.commands.Adopt(t.visible())
		o := ready.Observation{Screen: t.visible(), Traffic: t.traffic, Commands: t.commands, Over: t.exit != nil}
		closed, echoing := t.closed, t.stream.Holding()
		t.mu.Unlock()
		if closed {
			return nil, t.endedFirst(w, goal.what)
		}
		if o.Screen != tested || lines != len(o.Commands.Lines) {
			if m, fresh, err = goal.test(frozen(o.Screen)); err != nil {
				return nil, err
			}
			tested, lines = o.Screen, len(o.Commands.Lines)
			if there := m != nil; goal.gone {
				if absence.Note(there, o, time.Now()); there {
					m = nil
				} else {
					m = &Match{Screen: frozen(o.Screen)}
				}
			}
		}
		if goal.gone {
			fresh = absence.Lasted(time.Now())
		}

		switch {
		case m == nil:
			// Text that is only an echo for now will count once the program is back.
			if standing.Restart(); lines > 0 && !o.Over {
				retest = len(t.observe().Commands.Lines) == 0
			}
		case fresh && !echoing && !o.Over && !expired && !goal.gone:
			return t.finishDrawing(w, goal, m)
		case fresh && (!echoing || expired), o.Over:
			m.Terminal = t.owner
			return m, w.runHandlers()
		default:
			o = t.observe()
			why, stands := standing.Step(o, time.Now())
			if stands && !w.handlers.pending() && (o.Screen == tested || why == "") || expired && ready.StandsAtTimeout(o, goal.gone && !absence.Seen, time.Now()) {
				if m.Terminal = t.owner; why != "" {
					t.markSettled(o, &standing.Settle, why)
				}
				return m, nil
			}
			if retest = why != "" && o.Screen != tested && !expired; expired {
				goal.notes = func() []string { return []string{ready.WhyNotStanding(goal.gone)} }
			}
		}
		switch {
		case retest:
		case expired || o.Over && m == nil:
			return t.missed(w, goal, o)
		case m == nil && lines == 0:
			err = w.pace(Forever)
		default:
			err = w.poll()
		}
		if err != nil {
			return nil, err
		}
	}
}

// wasThere reports whether a pattern was on the screen at the last input.
func (t *Terminal) wasThere(goal screenGoal) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.before.Screen != nil && frozen(t.before.Screen).Find(goal.events) != nil
}

// finishDrawing gives a program that is in the middle of a redraw a moment to
// finish, and moves the match to the finished screen if it is there too.
func (t *Terminal) finishDrawing(w *waiter, goal screenGoal, m *Match) (*Match, error) {
	l, err := t.until(w.ctx, timing.Redraw, asleep)
	if err == nil && !l.Screen.Same(m.Screen.Screen) {
		var later *Match
		if later, _, err = goal.test(frozen(l.Screen)); later != nil && later.Index == m.Index && (later.Text == m.Text || later.Position == m.Position) {
			m = later
		}
	}
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.traffic.Awaited = l.Traffic.Input
	t.mu.Unlock()
	m.Terminal = t.owner
	return m, w.runHandlers()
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
