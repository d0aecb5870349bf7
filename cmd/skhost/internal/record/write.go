package record

import (
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// Write adds the recording to a script, whose Secrets must be the terminal's. from is the
// screen that the steps so far lead to, or nil if they have only started the program.
func (r *Recording) Write(p *luagen.Program, from *term.Screen) {
	w := writer{p: p, pacer: pacer{p: p, secrets: r.secrets, early: r.early, base: from, settles: true}}
	actions := dropTypos(r.actions, r.end)
	spare := len(actions)
	for r.exit != nil && spare > 1 && isImpatient(actions[spare-1], actions[spare-2]) {
		spare--
	}
	for i := 0; i < len(actions); {
		a := actions[i]
		if !a.hurried {
			w.between(a.pause, &a)
		}
		if i < spare {
			i += w.write(actions[i:])
		} else {
			p.TryKey(a.text)
			i++
		}
		w.did(a)
	}
	w.between(r.end, nil)
	if r.exit != nil {
		p.WaitExit(*r.exit, w.owed)
	}
}

// isImpatient reports whether an action is one more Enter or interrupt for a busy program.
// If that then ends, it may do so in a replay before it gets the key.
func isImpatient(a, before action) bool {
	return !a.ready() && (interrupts(a) && interrupts(before) || a.is("enter") && before.kind == pressed && (a.length > slow || !before.ready()))
}

// dropTypos leaves out each Backspace that the screen shows to have taken back the character
// typed before it, and that character. Any other Backspace stays, since it may be a command.
func dropTypos(actions []action, end *pause) (kept []action) {
	for i, a := range actions {
		after := end
		if i+1 < len(actions) {
			after = actions[i+1].pause
		}
		if last := len(kept) - 1; a.is("backspace") && !a.hurried && last >= 0 && kept[last].kind == typed && !kept[last].hurried {
			typo := &kept[last]
			_, size := utf8.DecodeLastRuneInString(typo.text)
			left, rest := leftOfCursor(typo.screen), typo.text[:len(typo.text)-size]
			if leftOfCursor(a.screen) == left+typo.text && leftOfCursor(after.screen) == left+rest && erased(a.screen, after.screen, typo.text) {
				if typo.text = rest; rest == "" {
					kept = kept[:last]
					if i+1 < len(actions) { // the next input now ends the pause that the typo did
						next := actions[i+1].pause
						resumed := *typo.pause
						resumed.screen = next.screen
						*next = resumed
					}
				}
				continue
			}
		}
		kept = append(kept, a)
	}
	return kept
}

// erased tells a deletion from a move of the cursor.
func erased(before, after *term.Screen, text string) bool {
	row := before.Cursor.Row
	return after.Cursor.Row == row && (after.Line(row) != before.Line(row) || strings.HasSuffix(text, " ") && len(after.Line(row)) <= len(leftOfCursor(after)))
}

type writer struct {
	pacer
	p       *luagen.Program
	pointer term.Position // where the script has left the mouse
}

// write adds the first of the actions, and returns how many that has dealt with.
func (w *writer) write(actions []action) int {
	switch a := actions[0]; a.kind {
	case typed:
		w.p.Type(a.text)
	case pressed:
		w.p.Key(a.text)
	case pasted:
		w.p.Paste(a.text)
	case sent:
		w.p.Send(a.text)
	case answered:
		w.p.Secret(a.text, a.prompt)
	case resized:
		w.p.Resize(a.cols, a.rows)
	case pointed:
		return w.mouse(actions)
	}
	return 1
}

func (w *writer) mouse(actions []action) int {
	e := actions[0].mouse
	at, from := term.Position{Row: e.Row, Col: e.Col}, w.pointer
	w.pointer = at
	var next *key.Mouse
	if len(actions) > 1 && actions[1].kind == pointed {
		next = &actions[1].mouse
	}
	switch {
	case e.Mods == 0 && (e.Button == key.WheelDown || e.Button == key.WheelUp):
		if at != from {
			w.p.Mouse(key.Mouse{Action: key.Move, Button: key.NoButton, Row: e.Row, Col: e.Col})
		}
		if e.Button == key.WheelDown {
			w.p.Scroll(1)
		} else {
			w.p.Scroll(-1)
		}
	case next != nil && e.Action == key.Move && next.Action == key.Move: // of a drag, only the last place is kept
	case next != nil && e.Action == key.Press && next.Action == key.Release && next.Row == e.Row && next.Col == e.Col:
		w.p.Click(at, term.ClickOptions{Button: e.Button, Mods: e.Mods})
		return 2
	default:
		w.p.Mouse(e)
	}
	return 1
}

// interrupts reports whether a replay sends the action without waiting for the program to want input.
func interrupts(a action) bool {
	if a.kind != pressed {
		return false
	}
	chord, err := key.Parse(a.text)
	return err == nil && chord.Interrupts()
}

// isGesture reports whether a mouse action is one of a series: a notch of the wheel, or part of a drag.
func (a action) isGesture() bool {
	return a.mouse.Action == key.Move || a.mouse.Button >= key.WheelUp && a.mouse.Button <= key.WheelRight
}
