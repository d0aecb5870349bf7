package term

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/skhost/skhost/term/key"
)

// Mouse sends mouse events in the protocol that the program turned on. It is an error if there is none,
// unless an earlier one of the events has made the program turn the mouse off or exit, as a press on "Quit" may.
func (t *Terminal) Mouse(ctx context.Context, events ...key.Mouse) error {
	return t.withInput(ctx, "use the mouse", func(in *input) error {
		for i, e := range events {
			if err := in.await(); err != nil {
				return err
			}
			if err := in.mouse(e); i > 0 && (errors.Is(err, key.ErrNoMouse) || IsKind(err, KindExited)) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

func (in *input) mouse(e key.Mouse) error {
	if err := in.gone(in.action); err != nil {
		return err
	}
	if err := frozen(in.seen.Screen).checkPosition(Position{e.Row, e.Col}); err != nil {
		return err
	}
	data, err := e.Encode(in.modes())
	if err != nil {
		failure := in.fail(KindInput, fmt.Sprintf("cannot %s: %v", in.action, err))
		failure.Err = err
		return failure
	}
	in.keyboard.pointer = Position{e.Row, e.Col}
	in.tell(Event{Action: "mouse", Mouse: e})
	return in.put(data)
}

func (s *Screen) checkPosition(at Position) error {
	if at.Row < 1 || at.Row > s.Rows || at.Col < 1 || at.Col > s.Cols {
		return failf(KindUsage, "row %d, column %d is outside the screen of %d rows and %d columns", at.Row, at.Col, s.Rows, s.Cols)
	}
	return nil
}

// ClickOptions choose the button, by default the left one, and the keys that are held.
type ClickOptions struct {
	Button key.Button
	Mods   key.Mods
}

// Click presses and releases a mouse button at a position, such as that of a Match.
func (t *Terminal) Click(ctx context.Context, at Position, options ...ClickOptions) error {
	o := option(options)
	press := key.Mouse{Action: key.Press, Button: o.Button, Mods: o.Mods, Row: at.Row, Col: at.Col}
	release := press
	release.Action = key.Release
	return t.Mouse(ctx, press, release)
}

// Drag presses a mouse button at one position, moves cell by cell to another, and releases it there.
func (t *Terminal) Drag(ctx context.Context, from, to Position, options ...ClickOptions) error {
	o, s := option(options), t.Screen()
	if err := cmp.Or(s.checkPosition(from), s.checkPosition(to)); err != nil { // so that the button is not left down
		return err
	}
	at := func(action key.Action, row, col int) key.Mouse {
		return key.Mouse{Action: action, Button: o.Button, Mods: o.Mods, Row: row, Col: col}
	}
	rows, cols := to.Row-from.Row, to.Col-from.Col
	events := []key.Mouse{at(key.Press, from.Row, from.Col)}
	for i, steps := 1, max(rows, -rows, cols, -cols); i <= steps; i++ {
		events = append(events, at(key.Move, from.Row+rows*i/steps, from.Col+cols*i/steps))
	}
	return t.Mouse(ctx, append(events, at(key.Release, to.Row, to.Col))...)
}

// Focus tells the program that its window has gained or lost the focus. It is an error if it has not asked to be told.
func (t *Terminal) Focus(ctx context.Context, focused bool) error {
	return t.withInput(ctx, "report the focus", func(in *input) error {
		if err := cmp.Or(in.await(), in.gone(in.action)); err != nil {
			return err
		}
		if !in.modes().Focus {
			return in.fail(KindInput, "cannot report the focus: the program has not asked for focus reports")
		}
		report := []byte("\x1b[O")
		if focused {
			report = []byte("\x1b[I")
		}
		in.tell(Event{Action: "send", Data: report})
		return in.put(report)
	})
}

// Scroll turns the wheel by n notches, down if n is positive. The pointer is
// where the last mouse event left it, or else in the middle of the screen.
func (t *Terminal) Scroll(ctx context.Context, n int) error {
	e := key.Mouse{Action: key.Press, Button: key.WheelDown}
	if n < 0 {
		e.Button, n = key.WheelUp, -n
	}
	return t.withInput(ctx, "scroll", func(in *input) error {
		for range n {
			if err := in.await(); err != nil {
				return err
			}
			at, s := in.keyboard.pointer, in.seen.Screen
			if at.Row == 0 || at.Row > s.Rows || at.Col > s.Cols {
				at = Position{(s.Rows + 1) / 2, (s.Cols + 1) / 2}
			}
			e.Row, e.Col = at.Row, at.Col
			if err := in.mouse(e); err != nil {
				return err
			}
		}
		return nil
	})
}
