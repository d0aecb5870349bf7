// Package replay writes what was done to programs as a short Lua script that does it again.
// The REPL, the recorder and sessions share it.
//
// A [Planner] follows a terminal's events, and keeps each action with the pause before it.
// It writes them to a [Program] when asked (flush.go), with the waits that stand for those pauses (waits.go). What
// a person typed is first decoded (person.go), and its passwords are taken out (answers.go).
//
// Nothing here is safe across goroutines, but a terminal may be used from any while it is followed.
package replay

import (
	"sync"
	"time"

	"github.com/skhost/skhost/term"
)

// mostHeld is how many actions are kept for which nobody has asked yet: those of Lua in case it fails, or of a spool.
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
	keepsAll   bool        // held has no limit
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
		if ahead = ahead || a.entersLine(); !p.keepsAll && p.personTurn == nil && len(p.held) > mostHeld {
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

// KeepAll keeps every action of a call, however many, so that Flush can write them.
func (p *Planner) KeepAll(call func() error) error {
	keep := func(all bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.keepsAll = all
	}
	keep(true)
	defer keep(false)
	return call()
}

// Stop ends the following, so that an exit that comes later is no part of the script.
func (p *Planner) Stop() {
	if p.stop != nil {
		p.stop()
	}
	p.stop = nil
}
