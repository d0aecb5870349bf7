package term

import (
	"slices"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// A look is everything that can be known of the program at one moment.
type look struct {
	probe.Evidence
	discipline
	traffic traffic
	screen  *vt.Screen
	// stirred is set if bytes moved during the look, are about to, or are part of an unfinished update.
	stirred  bool
	echoing  bool // the echo of a line that was sent is still to come
	updating bool // a synchronized update is open
	over     bool // the program has exited, or the terminal is closed
}

const (
	// horizon is the longest timer that is taken to be part of a reaction to input.
	horizon = 300 * time.Millisecond
	// escapeHorizon replaces it after a bare Escape, for which programs wait up to a second.
	escapeHorizon = 1100 * time.Millisecond
	// longestPoll is the longest sleep of a program that polls the terminal without ever blocking on it.
	longestPoll = 100 * time.Millisecond
)

// look gathers the evidence in an order that leaves no gap: the input queue is
// empty, then the threads are asleep, then no output has come in the meantime.
func (t *Terminal) look() look {
	t.mu.Lock()
	l := look{discipline: t.pty.discipline(), stirred: t.replying}
	t.catchUp()
	before, over := t.traffic, t.exit != nil || t.closed
	t.mu.Unlock()

	if !over {
		q := probe.Query{Foreground: l.foreground, Horizon: horizon, ReadTimeout: l.readTimeout}
		if time.Since(before.escapeAt) < escapeHorizon {
			q.Horizon = escapeHorizon
		}
		l.Evidence = t.probe.Look(q)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	// The settings may have changed just before the program went to sleep.
	settings := t.pty.discipline()
	t.catchUp()
	l.updating = t.emu.Held() != nil
	l.stirred = l.stirred || t.replying || l.updating || t.traffic.count != before.count || settings != l.discipline
	l.discipline, l.traffic, l.screen, l.over = settings, t.traffic, t.visible(), t.exit != nil || t.closed
	if l.idle() {
		t.dropSentEchoes()
	}
	l.echoing = slices.ContainsFunc(t.echoes.pending, (*echo).sent)
	return l
}

// calm reports whether nothing is happening at this instant.
func (l look) calm() bool { return !l.stirred && !l.Running && l.unread == 0 }

// idle reports whether the kernel proves that only input can make the program go on.
func (l look) idle() bool { return l.calm() && l.Reading && !l.Hidden && !l.Outside && l.Timer == 0 }

// relaying reports whether the terminal is served by something out of sight, as with ssh or a tmux client.
func (l look) relaying() bool { return l.Outside && (l.Reading || !l.canonical) }

// prompting reports whether the answer to the last input has left the cursor in the middle of a row, as a prompt does.
func (l look) prompting() bool { return l.traffic.answered() && !l.echoing && l.screen.Cursor.Col > 1 }

// polling reports whether the program may be taking input between short sleeps, as games do.
func (l look) polling() bool {
	return !l.Reading && !l.canonical && l.Timer > 0 && l.Timer <= longestPoll
}

// State is what a program is doing.
type State string

// The states.
const (
	Waiting State = "waiting" // for input
	Busy    State = "busy"
	Unknown State = "unknown" // the kernel does not show
	Ended   State = "exited"
)

func (l look) state() State {
	switch {
	case l.Running, l.stirred:
		return Busy
	case l.Hidden, l.relaying():
		return Unknown
	case l.Reading:
		return Waiting
	}
	return Busy
}

// State takes one look at the program, and says what it is doing in a word and in a sentence.
func (t *Terminal) State() (State, string) {
	l := t.look()
	// A program with a timer is caught running now and then.
	for range 3 {
		if l.Running || l.stirred {
			nap(200 * time.Microsecond)
			l = t.look()
		}
	}
	if exit, done := t.Exit(); done {
		return Ended, t.name + " " + exit.String() + "."
	}
	if l.over {
		return Ended, t.name + " is being closed."
	}
	name := render.Printable(l.Name)
	if name == "" {
		name = t.name
	}
	switch {
	case l.Running:
		return Busy, name + " is running."
	case l.stirred:
		return Busy, name + " is still writing."
	case l.Hidden:
		return Unknown, "The kernel does not show what " + name + " is waiting for."
	case l.relaying():
		return Unknown, name + " is waiting for input, or for something outside this terminal."
	case l.Reading:
		return Waiting, name + " is in the foreground, waiting for input."
	case l.Threads == 0:
		return Busy, name + " is stopped."
	}
	return Busy, name + " is running, and is not reading the terminal."
}
