package term

import (
	"cmp"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/timing"
)

// look gathers the evidence in an order that leaves no gap: the input queue is
// empty, then the threads are asleep, then no output has come in the meantime.
func (t *Terminal) look() ready.Observation {
	t.mu.Lock()
	o := ready.Observation{Line: t.backend.Line(), Moving: t.replying}
	t.catchUp()
	before, over := t.traffic, t.over()
	t.mu.Unlock()

	if !over {
		o.Evidence = t.backend.Look(probe.Query{Line: o.Line, Horizon: before.Horizon(time.Now()), Poll: before.Poll, Input: before.Input})
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	// The settings may have changed just before the program went to sleep.
	line := t.backend.Line()
	t.catchUp()
	o.Updating = t.emu.Held() != nil
	o.Moving = o.Moving || t.replying || t.full() || o.Updating || t.traffic.Count != before.Count || line != o.Line
	o.Line, o.Traffic, o.Screen, o.Over, o.EchoDue = line, t.traffic, t.visible(), t.over(), t.echoes.Due()
	o.Commands, o.Draft, o.Scrolled = t.commands, t.draft, t.now().Scrolled
	return o
}

// observe is look for a wait. It also takes note of a program that is back, from which no echo will come.
func (t *Terminal) observe() ready.Observation {
	o := t.look()
	if !o.EchoDue && !o.Commands.Open() {
		return o
	}
	t.filter(func() {
		now, current := time.Now(), t.traffic.Count == o.Traffic.Count
		if o.EchoDue && current {
			t.echoes.Review(o, now)
			o.EchoDue = t.echoes.Due()
		}
		if t.traffic.Input == o.Traffic.Input {
			o.Commands = t.commands
			o.FollowCommands(now)
			t.commands = o.Commands
		}
	})
	return o
}

// filter makes a change to the echo filter, which may let output go.
func (t *Terminal) filter(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	holding := t.stream.Holding()
	if change(); holding || t.stream.Holding() {
		t.announce()
	}
}

// over runs under t.mu.
func (t *Terminal) over() bool { return t.exit != nil || t.closed }

// State is what a program is doing.
type State string

// The states.
const (
	Waiting State = "waiting" // for input
	Busy    State = "busy"
	Unknown State = "unknown" // the kernel does not show
	Ended   State = "exited"
)

// State takes one look at the program, and says what it is doing in a word and in a sentence.
func (t *Terminal) State() (State, string) {
	o := t.look()
	// A program with a timer is caught running now and then.
	for range 3 {
		if o.Running || o.Moving {
			t.backend.Nap(5 * timing.FirstLook)
			o = t.look()
		}
	}
	if !t.Alive() {
		return Ended, t.ending() + "."
	}
	return t.describe(o)
}

func (t *Terminal) describe(o ready.Observation) (State, string) {
	name := cmp.Or(render.Printable(o.Name), t.name)
	switch waiter := cmp.Or(render.Printable(o.Waiter), name); {
	case o.Over:
		return Ended, t.name + " is being closed."
	case o.Running:
		return Busy, name + " is running."
	case o.Moving:
		return Busy, name + " is still writing."
	case o.Unseen() && o.Commands.Prompted() && o.Return(time.Now()) == prompt.Away:
		return Busy, name + " has shown no prompt since the last line."
	case o.Hidden && o.Unseen():
		hidden := "The kernel does not show what " + waiter + " is waiting for: " + probe.WhyClosed + "."
		if o.Reader().Canonical && !prompt.At(o.Screen) { // it did not answer the knock
			return Busy, name + " shows no sign of reading the terminal. " + hidden
		}
		return Unknown, hidden
	case o.Unseen() && waiter != name:
		return Unknown, name + " is waiting for input, and its helper " + waiter + " for something outside this terminal."
	case o.Unseen():
		return Unknown, name + " is waiting for input, or for something outside this terminal."
	case o.Reading && o.Timer > 0 && waiter != name:
		return Waiting, name + " is in the foreground, waiting for input, and its helper " + waiter + " has a timer running."
	case o.Reading:
		return Waiting, name + " is in the foreground, waiting for input."
	case o.Threads == 0:
		return Busy, name + " is stopped."
	default:
		return Busy, name + " is running, and is not reading the terminal."
	}
}
