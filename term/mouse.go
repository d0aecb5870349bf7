package term

import (
	"context"
	"fmt"

	"github.com/skhost/skhost/term/key"
)

// Mouse sends mouse events in the protocol that the program turned on. It is an error if there is none.
func (t *Terminal) Mouse(ctx context.Context, events ...key.Mouse) error {
	return t.withInput(ctx, "use the mouse", func(in *input) error {
		for _, e := range events {
			if err := in.await(); err != nil {
				return err
			}
			if err := in.mouse(e); err != nil {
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
	if s := in.seen.Screen; e.Row < 1 || e.Row > s.Rows || e.Col < 1 || e.Col > s.Cols {
		return failf(KindUsage, "row %d, column %d is outside the screen of %d rows and %d columns", e.Row, e.Col, s.Rows, s.Cols)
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
