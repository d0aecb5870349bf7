package replay

import (
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// write adds actions and their waits. Those after the first sure ones are keys that a replay may be too late for.
func (p *Planner) write(actions []action, sure int) {
	for i := 0; i < len(actions); i++ {
		a := actions[i]
		if !a.hurried {
			p.waitBefore(a)
		}
		switch a.kind {
		case typed:
			p.Type(a.text)
		case pressed:
			if i < sure {
				p.Key(a.text)
			} else {
				p.TryKey(a.text)
			}
		case answered:
			p.Secret(a.text, a.prompt)
		case resized:
			p.Resize(a.cols, a.rows)
		case pointed:
			i += p.mouse(actions[i:]) - 1
		case awaited: // its pattern may be a function, or one of several
			p.Wait(p.cue(a.pause), a.length)
			p.SettleQuiet(started, a.length)
		default:
			p.Method(a.kind, luaapi.Quote(a.text))
		}
		p.did(a)
	}
}

// mouse adds the first of the actions, and returns how many that has dealt with.
func (p *Planner) mouse(actions []action) int {
	e := actions[0].mouse
	at, from := term.Position{Row: e.Row, Col: e.Col}, p.pointer
	p.pointer = at
	var next *key.Mouse
	if len(actions) > 1 && actions[1].kind == pointed {
		next = &actions[1].mouse
	}
	switch {
	case e.Action == key.Release && actions[0].isGesture():
	case e.Mods == 0 && (e.Button == key.WheelDown || e.Button == key.WheelUp):
		if at != from {
			p.Mouse(key.Mouse{Action: key.Move, Button: key.NoButton, Row: e.Row, Col: e.Col})
		}
		if e.Button == key.WheelDown {
			p.Scroll(1)
		} else {
			p.Scroll(-1)
		}
	case next != nil && e.Action == key.Move && next.Action == key.Move: // of a drag, only the last place is kept
	case next != nil && e.Action == key.Press && next.Action == key.Release && next.Row == e.Row && next.Col == e.Col:
		p.Click(at, term.ClickOptions{Button: e.Button, Mods: e.Mods})
		return 2
	default:
		p.Mouse(e)
	}
	return 1
}

// interrupts reports whether a replay sends the action without waiting for the program to want input.
func interrupts(a action) bool {
	chord, err := key.Parse(a.text)
	return a.kind == "signal" || a.kind == pressed && err == nil && chord.Interrupts()
}

// isGesture reports whether a mouse action is one of a series: a notch of the wheel, or part of a drag.
func (a action) isGesture() bool {
	return a.mouse.Action == key.Move || a.mouse.Button >= key.WheelUp && a.mouse.Button <= key.WheelRight
}
