package replay

import (
	"fmt"
	"slices"
	"time"

	"github.com/skhost/skhost/term"
)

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
		p.script.Comment(fmt.Sprintf("A run of more than %d inputs is left out here.", mostHeld))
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
	if n == 0 {
		p.putBack(held)
		return Split{}, false
	}
	p.waitBefore(action{kind: looked, pause: held[first].pause})
	p.Break()
	split := Split{held[first].time(), len(p.script.steps)}
	if held[first].hurried = true; len(held) > mostHeld && held[mostHeld-1].time().Before(t) { // some of them have been dropped
		first, n = 0, len(held)
	}
	p.salvage(held[first:n])
	p.putBack(held[n:])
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
	p.salvage(held)
	p.reach(now)
	if exit, ended := p.terminal.Exit(); ended {
		p.WaitExit(exit, p.work)
		p.Stop()
	}
}
