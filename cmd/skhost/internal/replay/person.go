package replay

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// A personTurn is a person's turn at a terminal.
type personTurn struct {
	partial []byte // the start of a sequence or a paste
	input   chan struct{}
	writeAt int // how many actions may be held before the older ones are written
}

// decode finds no actions outside a turn: that is Lua's own t:interact.
func (turn *personTurn) decode(e term.Event) (actions []action) {
	if turn != nil {
		actions, turn.partial = decode(append(turn.partial, e.Data...), e.Screen.Modes)
	}
	return actions
}

func (turn *personTurn) sent() {
	select {
	case turn.input <- struct{}{}:
	default:
	}
}

// endsLine reports whether an action leaves nothing of a line to be entered.
func (a action) endsLine() bool {
	return a.entersLine() || interrupts(a) || a.kind == pasted && strings.HasSuffix(a.text, "\n")
}

// learnSecrets adds the answer that a person is entering at a password prompt to the secrets, before the program can show it. It needs mu.
func (p *Planner) learnSecrets() {
	if last := p.held[len(p.held)-1]; last.password && last.endsLine() {
		start := len(p.held) - 1
		for start > 0 && !p.held[start-1].endsLine() {
			start--
		}
		findSecrets(p.held[start:], last.pause, p.secrets)
	}
}

// MidLine reports whether a person has begun a password, or has typed part of any line just now.
func (p *Planner) MidLine() bool {
	const justNow = 2 * time.Second
	password := p.terminal.WantsSecret()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range slices.Backward(p.held) {
		if a.kind != awaited {
			return p.personTurn != nil && !a.endsLine() && (password || time.Since(p.pause.began) < justNow)
		}
	}
	return false
}

// Interact is t.Interact, whose OnInput and OnResize it sets. What the person does is
// written even when there is an error.
func (p *Planner) Interact(ctx context.Context, o term.InteractOptions) error {
	defer p.ByHand()()
	o.OnInput, o.OnResize = func([]byte) { p.BeforeKeys() }, func(int, int) { p.Look() }
	return p.terminal.Interact(ctx, o)
}

// ByHand takes the bytes that are sent from now on for a person's keyboard, until done writes what they
// did. Call BeforeKeys before each. What was typed at a password prompt is added to the terminal's secrets.
func (p *Planner) ByHand() (done func()) {
	p.Salvage()
	turn := &personTurn{input: make(chan struct{}, 1), writeAt: 2 * undecided}
	turn.sent()
	p.mu.Lock()
	p.personTurn = turn
	p.mu.Unlock()
	// It settles as a replay would, and so learns whether a replay can.
	ctx, cancel := context.WithCancel(context.Background())
	var settling sync.WaitGroup
	settling.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-turn.input:
				_ = p.terminal.Type(ctx, "") // its turn comes once the input has gone
				_, _, _ = p.terminal.Settle(ctx, term.SettleOptions{Timeout: term.Forever})
			}
		}
	})
	return func() {
		cancel()
		settling.Wait()
		p.Look()
		p.mu.Lock()
		p.personTurn = nil
		p.mu.Unlock()
		actions, end, _ := p.take()
		p.person = true
		p.writeKeys(actions, end)
		p.reach(end)
		p.person = false
	}
}

// writeKeys writes what a person did before a pause, without their secrets and their typos.
func (p *Planner) writeKeys(actions []action, end *pause) {
	actions, early := findSecrets(actions, end, p.secrets)
	actions, p.early = dropTypos(actions, end), append(p.early, early...)
	sure := len(actions)
	for end.state == term.Ended && sure > 1 && isImpatient(actions[sure-1], actions[sure-2]) {
		sure--
	}
	p.write(actions, sure)
}

// undecided is how many of a person's last actions are held in any case, since they may turn out to be a password.
const undecided = 256

// BeforeKeys is Look for a read of a person's keyboard. Now and then it also writes
// the older actions of their turn, each of which holds on to its screens until then.
func (p *Planner) BeforeKeys() {
	if actions, end := p.takeDecided(); len(actions) > 0 {
		p.person = true
		p.writeKeys(actions, end)
		p.person = false
	}
	p.Look()
}

func (p *Planner) takeDecided() (actions []action, end *pause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.personTurn == nil || len(p.held) < p.personTurn.writeAt {
		return nil, nil
	}
	n := decided(p.held)
	actions, p.held = p.held[:n], slices.Clone(p.held[n:])
	p.personTurn.writeAt = 2 * len(p.held)
	return actions, p.held[0].pause
}

// decided returns how many of the first actions can be written without a sight of those after them.
func decided(actions []action) int {
	last := max(len(actions)-undecided, 0)
	for last > 0 && actions[last].hurried {
		last--
	}
	for n := last; n > 0; n-- {
		if before := actions[n-1]; !actions[n].hurried && before.kind == pressed && !edits(before) && !moves(before) {
			return n
		}
	}
	// They are all one line, as the j's in a pager are. It can be cut if the screen shows that it is no secret.
	from, to := actions[0].screen, actions[last].screen
	if _, hidden := masks(from, to); hidden && rowsChanged(from, to, from.Cursor.Row) < 2 ||
		slices.ContainsFunc(actions, func(a action) bool { return a.password }) {
		return 0
	}
	return last
}

const escape = "\x1b"

// decode returns the actions in what a terminal sent, and the rest if that ends in the
// middle of one. Replies to queries, key releases and a hovering mouse are no actions.
func decode(input []byte, modes key.Modes) (actions []action, rest []byte) {
	for len(input) > 0 {
		e, n := key.Decode(input, modes)
		if isBareEscape(input, e, n, modes) {
			actions, input = append(actions, action{kind: pressed, text: "escape"}), input[1:]
			continue
		}
		if n == 0 {
			return actions, input
		}
		switch e.Kind {
		case key.TextEvent:
			actions = append(actions, action{kind: typed, text: e.Text})
		case key.ChordEvent:
			if e.Text != "" {
				actions = append(actions, action{kind: typed, text: e.Text})
			} else if !e.Release && !isModifier(e.Chord) {
				actions = append(actions, action{kind: pressed, text: e.Chord.String()})
			}
		case key.PasteEvent:
			actions = append(actions, action{kind: pasted, text: e.Text})
		case key.MouseEvent:
			if e.Mouse.Action != key.Move || e.Mouse.Button != key.NoButton {
				actions = append(actions, action{kind: pointed, mouse: e.Mouse})
			}
		case key.UnknownEvent:
			actions = append(actions, action{kind: sent, text: string(input[:n])})
		case key.ReportEvent:
		}
		input = input[n:]
	}
	return actions, nil
}

// isModifier reports whether a chord is Shift or its like going down, as the Kitty protocol can tell.
func isModifier(c key.Chord) bool {
	name := c.String()
	return (strings.HasSuffix(name, "_left") || strings.HasSuffix(name, "_right")) && !strings.Contains(name, "numpad_")
}

// isBareEscape reports whether input starts with an Escape from a terminal that lacks the
// keyboard mode that the program asked for. With a key close behind, that reads as an Alt
// chord, which a replay would encode in a way that the program takes for something else.
func isBareEscape(input []byte, e key.Event, n int, modes key.Modes) bool {
	if string(input) == escape {
		return true
	}
	if e.Kind != key.ChordEvent || !bytes.HasPrefix(input, []byte(escape)) || n < 2 || n > 2 && (input[1] == '[' || input[1] == 'O') {
		return false
	}
	press, _ := e.Chord.Encode(modes)
	return !bytes.Equal(press, input[:n])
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
