package term

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/timing"
)

// Glance returns the screen once the program has settled, or as it is after a second or the given time.
// It works on a closed terminal too.
func (t *Terminal) Glance(ctx context.Context, most ...time.Duration) (*Screen, error) {
	s, _, err := t.Settle(ctx, SettleOptions{Timeout: cmp.Or(option(most), timing.Glance)})
	if IsKind(err, KindTimeout) || IsKind(err, KindClosed) {
		return t.Screen(), nil
	}
	return s, err
}

// IsKind reports whether a call on a terminal failed in this way itself. It is false of an error that came through a handler.
func IsKind(err error, kind Kind) bool {
	e, ok := err.(*Error) //nolint:errorlint // see above
	return ok && e.Kind == kind
}

// TargetOptions adjust Target.
type TargetOptions struct {
	Timeout time.Duration
	Region  Region
	Style   Style
	Nth     int // which of several matches, from 1
}

// Target waits for a pattern, and returns where it is once the program wants input: the place to Click.
// Several matches are an error that lists them, unless Nth chooses one.
func (t *Terminal) Target(ctx context.Context, p Pattern, options ...TargetOptions) (*Match, error) {
	o := option(options)
	c, err := t.conditionsOf(p, WaitOptions{Timeout: o.Timeout, Region: o.Region, Style: o.Style, atLeast: max(o.Nth, 1)})
	for w := t.wait(ctx, o.Timeout); err == nil; c.Timeout = max(time.Until(w.deadline), 1) {
		var m *Match
		if m, err = t.Wait(ctx, p, c.WaitOptions); err == nil && m.Col == 0 {
			return nil, failf(KindUsage, "the end of output and the timeout have no place on the screen")
		} else if err != nil {
			break
		}
		// What is drawn first may yet move, or turn out to be one of several.
		var all []*Match
		err = t.withInput(ctx, "use the mouse", func(in *input) error {
			err := in.await()
			all = c.matches(t.Screen())
			return err
		})
		if len(all) > 1 && o.Nth == 0 && err == nil {
			var s *Screen
			if s, err = t.Glance(ctx); err == nil {
				all = c.matches(s)
			}
		}
		switch {
		case err != nil, len(all) < c.atLeast:
		case len(all) > 1 && o.Nth == 0:
			return nil, t.fail(KindInput, fmt.Sprintf("%s is on the screen of %s %s; choose one by nth, region or style", c.describe(), t.name, times(len(all))), t.listPlaces(all)...)
		default:
			all[c.atLeast-1].Terminal = t.owner
			return all[c.atLeast-1], nil
		}
	}
	return nil, err
}

// KeyUntilOptions adjust KeyUntil.
type KeyUntilOptions struct {
	Timeout time.Duration // for each settling
	Region  Region
	Style   Style
	Limit   int  // the most presses; 100
	Ignore  Mask // what may keep changing, as for Settle
}

// KeyUntil presses a chord until the settled screen matches, which it may do from the start.
// It fails once a press changes nothing.
func (t *Terminal) KeyUntil(ctx context.Context, chord string, p Pattern, options ...KeyUntilOptions) (*Match, error) {
	o := option(options)
	c, err := t.conditionsOf(p, WaitOptions{Region: o.Region, Style: o.Style})
	if _, bad := key.Parse(chord); bad != nil {
		err = failf(KindUsage, "%w", bad)
	}
	if err != nil {
		return nil, err
	}
	giveUp := func(s *Screen, why string) error {
		notes := c.notes(s)
		if notes == nil {
			notes = t.screenNotes(p, c.WaitOptions)
		}
		return t.fail(KindTimeout, fmt.Sprintf("%s did not bring %s to the screen of %s: %s", chord, c.describe(), t.name, why), notes...)
	}
	var before *Screen
	for presses := 0; ; presses++ {
		s, changed, err := t.settleAfter(ctx, before, SettleOptions{Timeout: o.Timeout, Ignore: o.Ignore})
		if err != nil {
			return nil, err
		}
		switch m := s.Find(p, FindOptions{Region: o.Region, Style: c.style}); {
		case m != nil:
			m.Terminal = t.owner
			return m, nil
		case !changed:
			return nil, giveUp(s, fmt.Sprintf("press %d changed nothing", presses))
		case presses >= cmp.Or(o.Limit, 100):
			return nil, giveUp(s, fmt.Sprintf("the limit of %d presses was reached", presses))
		}
		if before, err = s, t.Key(ctx, chord); err != nil {
			return nil, err
		}
	}
}

// settleAfter is Settle that also says whether the screen or its cursor has changed. It is slow to say no, since the answer may be late.
func (t *Terminal) settleAfter(ctx context.Context, before *Screen, o SettleOptions) (s *Screen, changed bool, err error) {
	differs := func(s *Screen) bool {
		return before == nil || s.Cursor != before.Cursor || len(o.Ignore.changedRows(before.Screen, s.Screen)) > 0
	}
	if s, _, err = t.Settle(ctx, o); err != nil || differs(s) {
		return s, true, err
	}
	_, err = t.WaitFunc(ctx, func(s *Screen) (bool, error) { return differs(s), nil }, WaitOptions{Timeout: timing.Glance})
	if IsKind(err, KindTimeout) {
		return s, false, nil
	} else if err == nil {
		s, _, err = t.Settle(ctx, o)
	}
	return s, err == nil && differs(s), err
}
