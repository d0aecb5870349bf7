// Package record hands a terminal to a person, and writes what they did as a script.
//
// It works in three passes. While the person types, a listener notes each input with
// what the program was doing (this file). Afterwards the answers to password prompts
// are taken out (secrets.go), and the rest becomes steps (write.go) with the waits
// that a replay needs between them (waits.go).
package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// sampleEvery is how often the screen is checked for a change between inputs.
const sampleEvery = 50 * time.Millisecond

// A Recording is what a person did to one program.
type Recording struct {
	actions []action
	end     *pause
	exit    *term.Exit
	secrets *term.Secrets
	early   []string // pieces of secrets that the screen may show
}

// An action is one thing that the person did.
type action struct {
	kind       actionKind
	text       string // also the name of a chord
	mouse      key.Mouse
	cols, rows int
	prompt     string // of a secret, if t:secret would not know it
	// pause is what came before the read that brought this action. If another action came first in that read, hurried is set.
	*pause
	hurried bool
	ahead   bool // an Enter came first in that read, so the pause says nothing of what this action answers
}

type actionKind int

const (
	typed actionKind = iota
	pressed
	pasted
	pointed
	resized
	sent // bytes that no key is known to make
	answered
)

func (a action) is(chord string) bool { return a.kind == pressed && a.text == chord }

func (a action) entersLine() bool { return a.is("enter") || a.is("ctrl+j") }

// A pause is the time from one input to the next, and how it ended.
type pause struct {
	length   time.Duration
	settled  term.Settled  // "" if the program did not settle
	settling time.Duration // until it did
	busy     time.Duration // until the kernel last showed it at work
	changes  int           // how many samples of the screen differed from the one before
	changed  time.Duration // when the last of those was taken
	screen   *term.Screen
	state    term.State
	password bool // the program seemed to ask for one
}

// ready reports whether the program wanted the input that ended the pause, for all that is known.
func (p *pause) ready() bool { return p.settled != "" || p.state != term.Busy }

// Interact is t.Interact, whose OnInput and OnResize it sets. The recording is whole even
// when there is an error. What was typed at a password prompt is added to t.Secrets.
func Interact(ctx context.Context, t *term.Terminal, o term.InteractOptions) (*Recording, error) {
	l := &listener{terminal: t}
	l.watch()
	o.OnInput, o.OnResize = l.input, l.resize
	err := t.Interact(ctx, o)
	r := &Recording{end: l.stop(), secrets: t.Secrets()}
	if exit, done := t.Exit(); done {
		r.exit = &exit
	}
	r.actions, r.early = findSecrets(l.actions, r.end, r.secrets)
	return r, err
}

// A listener turns a person's input into actions as it comes.
type listener struct {
	terminal *term.Terminal

	mu      sync.Mutex // input and resize are called on different goroutines
	actions []action
	partial []byte        // the start of a sequence or a paste
	stop    func() *pause // ends the pause that is going on
}

// watch begins a pause. It settles as a replay would, and so learns whether a replay can.
func (l *listener) watch() {
	t, p, start := l.terminal.WithoutHandlers(), new(pause), time.Now()
	ctx, cancel := context.WithCancel(context.Background())
	var watchers sync.WaitGroup
	last := t.Screen()
	first, before := len(l.actions) == 0, last.Screen
	watchers.Go(func() {
		// The listener hears of an input before the program does, whose idleness until
		// then must not count. Sending it marks the screen, which makes that a new one.
		for sent := first; !sent; sent = !t.Screen().Same(before) {
			select {
			case <-time.After(inputLead):
			case <-ctx.Done():
				return
			}
		}
		if _, why, err := t.Settle(ctx, term.SettleOptions{Timeout: term.Forever}); err == nil {
			p.settled, p.settling = why, time.Since(start)
		}
	})
	watchers.Go(func() {
		tick := time.NewTicker(sampleEvery)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
			case <-ctx.Done():
				return
			}
			if now := t.Screen(); !now.Same(last.Screen) && rowsChanged(last, now, 0) > 0 {
				last, p.changes, p.changed = now, p.changes+1, time.Since(start)
			}
			// A program that has rested for a while is left in peace until it draws again.
			if time.Since(start) < max(p.busy, p.changed)+slow {
				if state, _ := t.State(); state == term.Busy {
					p.busy = time.Since(start)
				}
			}
		}
	})
	l.stop = func() *pause {
		cancel()
		watchers.Wait()
		p.state, _ = t.State()
		p.length, p.screen, p.password = time.Since(start), t.Screen(), t.WantsSecret()
		if rowsChanged(last, p.screen, 0) > 0 {
			p.changes, p.changed = p.changes+1, p.length
		}
		if p.state == term.Busy && p.changed > p.settling+slow { // it has gone back to work
			p.settled = ""
		}
		if p.state == term.Busy && p.settled == "" {
			p.busy = p.length
		}
		return p
	}
}

// inputLead allows for the write that follows OnInput.
const inputLead = 2 * time.Millisecond

func (l *listener) note(actions []action) {
	if len(actions) == 0 || !l.terminal.Alive() {
		return
	}
	p, ahead := l.stop(), false
	for i, a := range actions {
		a.pause, a.hurried, a.ahead = p, i > 0, ahead
		ahead = ahead || a.entersLine()
		l.actions = append(l.actions, a)
	}
	l.watch()
}

func (l *listener) resize(cols, rows int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.note([]action{{kind: resized, cols: cols, rows: rows}})
}

func (l *listener) input(data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var actions []action
	actions, l.partial = decode(append(l.partial, data...), l.terminal.Screen().Modes)
	l.note(actions)
}

// rowsChanged counts the rows whose text differs, but for one.
func rowsChanged(a, b *term.Screen, except int) (n int) {
	for row := 1; row <= b.Rows; row++ {
		if row != except && !b.SameRow(a.Screen, row) && a.Line(row) != b.Line(row) {
			n++
		}
	}
	return n
}

// Resized reports whether the person's terminal gave the program another size.
func (r *Recording) Resized() bool {
	return slices.ContainsFunc(r.actions, func(a action) bool { return a.kind == resized })
}
