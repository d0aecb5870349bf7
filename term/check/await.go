package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/timing"
)

// missed says how a wait for a match went wrong.
type missed struct {
	when    string // the end of a sentence
	briefly bool   // some screen matched on the way
}

func (c *comparison) timeout() time.Duration { return cmp.Or(c.Timeout, c.Terminal.Timeout()) }

// await waits for a screen that matches and is at rest. Without one it returns the last screen, and says so.
func (c *comparison) await(ctx context.Context) (*term.Screen, missed, error) {
	t, began := c.Terminal, time.Now()
	left := func() time.Duration { return max(c.timeout()-time.Since(began), 1) }
	for seen := false; ; seen = true {
		limit := left()
		if limit < c.hold()+timing.Glance && c.matches(t.Screen()) { // a match that comes late still gets its time
			limit = c.hold() + timing.Glance
		}
		s, briefly, err := c.rest(ctx, limit)
		if err == nil && c.matches(s) {
			return s, missed{}, nil
		}
		if err == nil && time.Since(began) < c.timeout() {
			if _, err = t.WaitFunc(ctx, func(s *term.Screen) (bool, error) { return c.matches(s), nil }, term.WaitOptions{Timeout: left()}); err == nil {
				continue
			}
		}
		switch {
		case term.IsKind(err, term.KindExited):
			return t.Screen(), missed{" and the program has ended", seen || briefly}, nil
		case err == nil, term.IsKind(err, term.KindTimeout):
			return t.Screen(), missed{fmt.Sprintf(" after %g s", c.timeout().Round(time.Millisecond).Seconds()), seen || briefly}, nil
		}
		return nil, missed{}, err
	}
}

// hold is how long the compared part must stand still in a program that does not settle.
func (c *comparison) hold() time.Duration { return cmp.Or(c.Quiet, timing.Ticking) }

// rest returns the screen once the program has settled. If it does not, the stillness of the compared part
// counts while some other part is ticking, or where Quiet asks for that, or at the limit. matched says
// whether any screen on the way was seen to match.
func (c *comparison) rest(ctx context.Context, limit time.Duration) (s *term.Screen, matched bool, err error) {
	settling, stop := context.WithCancel(ctx)
	defer stop()
	var (
		still   stillness
		sampler sync.WaitGroup
	)
	sampler.Go(func() {
		ticker := time.NewTicker(timing.Sample)
		defer ticker.Stop()
		for !still.lasted(c.hold()) || !still.ticked && c.Quiet == 0 {
			select {
			case <-settling.Done():
				return
			case <-ticker.C:
				still.see(c.Terminal.Screen(), c.lines)
				matched = matched || sameLines(c.want, still.lines)
			}
		}
		stop()
	})
	s, _, err = c.Terminal.Settle(settling, term.SettleOptions{Timeout: limit, Quiet: c.Quiet})
	stop()
	sampler.Wait()
	if stopped := ctx.Err() == nil && errors.Is(err, context.Canceled); (stopped || term.IsKind(err, term.KindTimeout)) && still.lasted(c.hold()) {
		return still.screen, matched, nil
	}
	return s, matched, err
}

// stillness follows the compared part through a series of screens.
type stillness struct {
	screen      *term.Screen
	lines       []string
	since, last time.Time
	ticked      bool // since then, something else has changed
}

func (st *stillness) see(s *term.Screen, describe func(*term.Screen) ([]string, error)) {
	before := st.screen
	if st.screen, st.last = s, time.Now(); before != nil && s.Looks(before) {
		return
	}
	lines, _ := describe(s)
	if st.ticked = before != nil && sameLines(st.lines, lines); !st.ticked {
		st.lines, st.since = lines, st.last
	}
}

func (st *stillness) lasted(d time.Duration) bool {
	return st.screen != nil && st.last.Sub(st.since) >= d
}

// lasting returns a screen that is fit to store: one that is at rest, and then stays. A blank one is passed over unless it is wanted.
func (c *comparison) lasting(ctx context.Context) (*term.Screen, error) {
	t, began := c.Terminal, time.Now()
	for {
		s, _, err := c.rest(ctx, max(c.timeout()-time.Since(began), c.hold()+timing.Glance))
		if err != nil {
			return nil, err
		}
		lines, _ := c.lines(s)
		stay, empty := cmp.Or(c.Quiet, timing.Lasting), isBlank(s.Region(c.Region)) && !c.Blank
		if empty {
			stay = max(stay, c.timeout()-time.Since(began))
		}
		var changed []string
		_, err = t.WaitFunc(ctx, func(s *term.Screen) (bool, error) {
			if now, _ := c.lines(s); !sameLines(lines, now) {
				changed = now
				return false, errChanged
			}
			return false, nil
		}, term.WaitOptions{Timeout: stay})
		switch {
		case term.IsKind(err, term.KindTimeout), term.IsKind(err, term.KindExited):
			return s, nil
		case !errors.Is(err, errChanged):
			return nil, err
		case time.Since(began) >= c.timeout():
			return nil, c.failure(t.Screen(), "no screen lasted %g s, so none was stored; mask what moves\n%s", stay.Seconds(), difference(lines, changed))
		}
	}
}

var errChanged = errors.New("the screen has changed")
