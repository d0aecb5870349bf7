package replay

import (
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// An action is one thing that was done to a program.
type action struct {
	kind       string // one of those below, or else a method that takes text
	text       string // also the name of a chord
	mouse      key.Mouse
	cols, rows int
	prompt     string // of a secret, if t:secret would not know it
	// pause is what came before the call or the read that brought this action. If another action came first in that, hurried is set.
	*pause
	hurried bool
	ahead   bool // an Enter came first in that read, so the pause says nothing of what this action answers
}

// The kinds of action.
const (
	typed    = "type"
	pressed  = "key"
	pasted   = "paste"
	pointed  = "mouse"
	sent     = "send"
	answered = "secret"
	resized  = "resize"
	awaited  = "wait"
	looked   = "look" // Lua that may read the screen, or the end of the script
)

func (a action) is(chord string) bool { return a.kind == pressed && a.text == chord }

// time is when the action was done, or the first of its call.
func (a action) time() time.Time { return a.began.Add(a.length) }

func (a action) entersLine() bool { return a.is("enter") || a.is("ctrl+j") }

// A pause is the time from one action to the next, and how it ended.
type pause struct {
	began    time.Time
	length   time.Duration
	settled  term.Settled  // "" if the program was not seen to settle
	settling time.Duration // until it was
	reached  bool          // the script has waited for that already
	bursts   int           // of output
	printed  time.Duration // when the last output came
	looked   time.Duration // when the last Look began

	rested, seen *term.Screen // when it settled, and when it was last shown since
	screen       *term.Screen
	state        term.State // "" if nobody looked
	password     bool       // the program seemed to ask for one
}

// ready reports whether the program wanted the input that ended the pause, for all that is known.
func (p *pause) ready() bool { return p.settled != "" || p.state != term.Busy }
