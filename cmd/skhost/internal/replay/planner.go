// Package replay writes what was done to programs as a short Lua script that does it again.
// The REPL, the recorder and sessions share it.
//
// A [Planner] follows a terminal's events, and keeps each action with the pause before it.
// It writes them to a [Program] with the waits that stand for those pauses (waits.go). What
// a person typed is first decoded (person.go), and its passwords are taken out (answers.go).
//
// Nothing here is safe across goroutines, but a terminal may be used from any while it is followed.
package replay

import (
	"slices"
	"sync"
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

// mostHeld is how many actions of one piece of Lua are kept in case it fails.
const mostHeld = 400

// A Planner turns the events of one terminal into the steps of a script.
type Planner struct {
	// Program gets the steps. Its script's Secrets must be the terminal's.
	*Program
	terminal *term.Terminal
	stop     func()
	secrets  *term.Secrets
	pacer

	mu         sync.Mutex // guards the rest, which events change. Do not call the terminal with it
	held       []action   // not written yet
	pause      *pause     // the one that is going on
	call       time.Time  // when the call that sent the last input began
	scripted   bool
	ahead      bool        // it went to a busy program
	personTurn *personTurn // while a person types
}

// Follow returns a planner for what is done to a terminal from now on.
func Follow(t *term.Terminal, program *Program) *Planner {
	p := &Planner{Program: program, terminal: t.WithoutHandlers(), secrets: t.Secrets(), pause: &pause{began: time.Now(), screen: t.Screen()}}
	p.settles = true
	_, p.stop = t.Listen(p.listen)
	return p
}

func (p *Planner) listen(e term.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, since := p.pause, e.Time.Sub(p.pause.began)
	switch e.Kind { //nolint:exhaustive // the others take no step
	case term.EventOutput:
		if now.bursts == 0 || since/burst != now.printed/burst {
			now.bursts++
		}
		now.printed = since
	case term.EventSettled:
		if now.settled == "" {
			now.settled, now.settling, now.rested = e.Grounds, since, e.Screen
		}
	case term.EventResize:
		p.hold(e, action{kind: resized, cols: e.Cols, rows: e.Rows})
	case term.EventSecret:
		a := action{kind: answered, text: e.Text}
		if e.Pattern.Len() > 0 {
			if m := e.Screen.Find(e.Pattern); m != nil {
				a.prompt = m.Text
			}
		}
		p.hold(e, a)
	case term.EventInput:
		switch {
		case e.Action == "person" || e.Action == sent && p.personTurn != nil:
			p.hold(e, p.personTurn.decode(e)...)
		case e.Action == pointed || len(e.Data) == 0:
			p.hold(e, action{kind: e.Action, text: e.Text, mouse: e.Mouse})
		default: // such as a report of focus
			p.hold(e, action{kind: sent, text: string(e.Data)})
		}
	case term.EventWait:
		if e.Err != nil || p.personTurn != nil || e.Action == "settle" && !p.scripted {
			return
		}
		settled, earlier := now.settled, now.began.Add(now.settling).Before(e.Began)
		if p.hold(e, action{kind: awaited, text: e.Action}); settled == term.Idle || settled != "" && earlier {
			p.pause.settled, p.pause.reached, p.pause.rested = settled, true, e.Screen
		}
		if !earlier { // the wait has seen to it
			now.settled = ""
		}
	}
}

// hold ends the pause with the actions of an event.
func (p *Planner) hold(e term.Event, actions ...action) {
	if len(actions) == 0 {
		return
	}
	before, ahead := p.pause, false
	before.length, before.screen = e.Time.Sub(before.began), e.Screen
	if e.State != "" {
		before.state, before.password = e.State, e.WantsSecret
	}
	sameCall := len(p.held) > 0 && e.Kind == term.EventInput && !e.Began.IsZero() && e.Began.Equal(p.call)
	if sameCall {
		before = p.held[len(p.held)-1].pause
	}
	for i, a := range actions {
		a.pause, a.hurried, a.ahead = before, i > 0 || sameCall, ahead
		if ahead = ahead || a.entersLine(); p.scripted && p.personTurn == nil && len(p.held) > mostHeld {
			p.held = p.held[:mostHeld]
		}
		p.held = append(p.held, a)
	}
	p.pause, p.call = &pause{began: e.Time, screen: e.Screen}, e.Began
	if e.Kind == term.EventInput && !sameCall {
		p.ahead = e.State == term.Busy && !interrupts(actions[0])
	}
	if p.personTurn != nil {
		p.personTurn.sent()
		p.learnSecrets()
	}
}

// Look notes what the program is doing. Call it before a step that does not wait for the program by itself.
// It is safe across goroutines.
func (p *Planner) Look() {
	began := time.Now()
	state, _ := p.terminal.State()
	screen, password := p.terminal.Screen(), p.terminal.WantsSecret()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pause.length, p.pause.screen, p.pause.state, p.pause.password = time.Since(p.pause.began), screen, state, password
	p.pause.looked = began.Sub(p.pause.began)
}

// Shown notes a screen that was shown to whoever chooses the steps. It is safe across goroutines.
func (p *Planner) Shown(s *term.Screen) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pause.rested != nil {
		p.pause.seen = s
	}
}

// TypedAhead reports, once, that the last input went to a program that was busy. It is safe across goroutines.
func (p *Planner) TypedAhead() (ahead bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ahead, p.ahead = p.ahead, false
	return ahead
}

// Scripted says whether Lua has the terminal, so that a settle is a step and not just a look. It is safe across goroutines.
func (p *Planner) Scripted(is bool) {
	p.mu.Lock()
	// One that has been waiting in silence since the last look needs no other, so idle terminals cost a line of Lua nothing.
	unchanged := p.pause.state == term.Waiting && p.pause.printed < p.pause.looked
	if p.scripted = is; is && unchanged {
		p.pause.length = time.Since(p.pause.began)
	}
	p.mu.Unlock()
	if is && (!unchanged || !p.terminal.Alive()) {
		p.Look()
	}
}

// take returns the actions that are held, and a copy of the pause after them. It returns
// false while a person types, since what they have begun may yet turn out to be a password.
func (p *Planner) take() ([]action, *pause, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.personTurn != nil {
		return nil, nil, false
	}
	held := p.held
	p.held = nil
	return held, new(*p.pause), true
}

// Flush writes the actions so far. A wait that ends them is held back, for its caller to Replace.
func (p *Planner) Flush() {
	held, _, _ := p.take()
	n := len(held)
	for n > 0 && held[n-1].kind == awaited {
		n--
	}
	p.write(held[:n], n)
	p.putBack(held[n:])
}

func (p *Planner) putBack(actions []action) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = slices.Concat(actions, p.held)
}

// Salvage writes the actions of Lua that cannot stand in the script, as far as the events tell them.
func (p *Planner) Salvage() {
	held, _, _ := p.take()
	p.salvage(held)
}

func (p *Planner) salvage(held []action) {
	if len(held) > mostHeld {
		p.script.Comment("Lua that failed is left out here, though it sent input.")
	} else {
		p.write(held, len(held))
	}
}

// A Split is where a script has the first inputs of a call during which others were made, as by a handler.
type Split struct {
	// At is when the first of them was sent.
	At   time.Time
	step int
}

// FlushBefore writes the input that was sent before a time, for a caller that has the words only for
// what came since. It returns false if there was none.
func (p *Planner) FlushBefore(t time.Time) (Split, bool) {
	held, _, _ := p.take()
	first, n := -1, 0
	for i, a := range held {
		if a.kind != awaited && a.time().Before(t) {
			if n = i + 1; first < 0 {
				first = i
			}
		}
	}
	defer p.putBack(held[n:])
	if n == 0 {
		return Split{}, false
	}
	p.waitBefore(action{kind: looked, pause: held[first].pause})
	p.Break()
	split := Split{held[first].time(), len(p.script.steps)}
	held[first].hurried = true
	p.salvage(held[first:n])
	return split, true
}

// DiscardAt adds the dropping of the unread stream just before the inputs of a split.
func (p *Planner) DiscardAt(split Split) {
	if p.script.admit("") {
		p.script.steps = slices.Insert(p.script.steps, split.step, step{program: p.Program, method: "discard"})
	}
}

// Drop leaves the actions so far out of the script.
func (p *Planner) Drop() { p.take() }

// Replace is for a caller that writes the actions so far in its own words, next. It writes the waits that must
// come before those, and returns how long the last of the actions was in coming. Unless direct
// is set, the caller's words may read the screen before they do anything else.
func (p *Planner) Replace(direct bool) time.Duration {
	held, now, ok := p.take()
	if len(held) == 0 {
		if ok && now.ready() {
			p.reach(now)
		}
		return 0
	}
	first := held[0]
	if !direct && first.ready() {
		first.kind = looked
	}
	p.waitBefore(first)
	for _, a := range held {
		p.did(a)
	}
	return held[len(held)-1].length
}

// reach writes the waits for the pause that is going on, so far.
func (p *Planner) reach(now *pause) {
	if now.state == "" && now.settled == "" { // nobody has looked
		return
	}
	p.waitBefore(action{kind: looked, pause: now})
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pause.began.Equal(now.began) && now.ready() && now.state != term.Ended {
		p.pause.reached, p.pause.rested, p.pause.seen = true, now.screen, nil
	}
}

// Conclude makes the script wait for what its last step set going, which its end would
// cut short. If the program has ended, the script checks that it ends in the same way.
func (p *Planner) Conclude() {
	if p.stop == nil {
		return
	}
	p.Look()
	held, now, ok := p.take()
	if !ok {
		return
	}
	p.write(held, len(held))
	p.reach(now)
	if exit, ended := p.terminal.Exit(); ended {
		p.WaitExit(exit, p.work)
		p.Stop()
	}
}

// Stop ends the following, so that an exit that comes later is no part of the script.
func (p *Planner) Stop() {
	if p.stop != nil {
		p.stop()
	}
	p.stop = nil
}
