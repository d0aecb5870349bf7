package session

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A transcript is the script of a session's steps. It is safe across goroutines.
type transcript struct {
	// mu is held from an input until it is written, so that no step of Lua's takes it for its own.
	mu      sync.Mutex
	script  replay.Script
	planner *replay.Planner
	trigger string // the pattern, as source, of a handler that has just fired
	// split is where the script has the start of a call of Lua's that has not returned yet, or nil.
	split *replay.Split
	// endTurn writes down what a person has typed since the last step. It is nil if they have not.
	endTurn func()
}

var errPersonTypes = errors.New("a person has taken over and is typing, so nothing was sent: wait for what they are doing, or try again")

// byPerson sends a read of a person's keyboard.
func (s *transcript) byPerson(send func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endTurn == nil {
		s.endTurn = s.planner.ByHand()
	}
	s.planner.BeforeKeys()
	return send()
}

func (s *transcript) personLeft() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endTurn != nil {
		s.endTurn()
	}
	s.endTurn = nil
}

// free ends a person's turn, and returns false if they are in the middle of a line. It needs mu.
func (s *transcript) free() bool {
	if s.endTurn != nil && !s.planner.MidLine() {
		s.endTurn()
		s.endTurn = nil
	}
	return s.endTurn == nil
}

// step does something to the terminal and, if that works, writes it down: as the events
// tell it, or else by write.
func (s *transcript) step(do func() error, write func(*replay.Planner)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.free() {
		return errPersonTypes
	}
	s.catchUp(time.Now())
	err := s.planner.KeepAll(do)
	if err != nil {
		s.planner.Drop()
	} else {
		write(s.planner)
	}
	return err
}

func (s *transcript) input(send func() error) error { return s.step(send, (*replay.Planner).Flush) }

func (s *transcript) write(write func(*replay.Planner)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free() {
		s.catchUp(time.Now())
		write(s.planner)
	}
}

// luaStep writes down a call that run_lua made on the terminal. It runs on Lua's goroutine.
func (s *transcript) luaStep(step luaapi.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// During a person's turn the events stand for Lua's input too.
	if turn := s.endTurn != nil; !s.free() || turn && !step.IsWait() {
		return
	}
	p := s.planner
	method, isMethod := strings.CutPrefix(step.Name, "t:")
	args, written := luaapi.Source(step.Given...)
	if method == "on" { // it counts only if the handler goes on to send input
		s.trigger = args[0]
		return
	}
	trigger, split := s.trigger, s.splitOf(step)
	switch s.trigger = ""; {
	case step.Err != nil, method == "secret", method == "frames", split != nil && !step.IsWait():
		p.Salvage()
	case split != nil && method == "ask" && written: // its line is in the script already
		if later, ok := p.FlushBefore(time.Now()); ok {
			split = &later
		}
		p.DiscardAt(*split)
		p.Replace(true)
		p.Method("expect", args[1:]...)
	case method == "read", method == "discard":
		p.Look()
		p.Replace(false)
		p.Discard()
	case !isMethod || !written:
		s.script.Comment("In place of a " + step.Name + " whose arguments cannot be written out:")
		p.Salvage()
	default:
		if took := p.Replace(true); trigger != "" && !step.IsWait() {
			p.WaitPattern(trigger, took, "history = true")
		}
		if p.Method(method, args...); method == "close" || method == "terminate" || method == "wait_exit" {
			p.Stop()
		}
	}
}

// catchUp writes the earlier input of a call that is still under way, as a t:ask is during a handler's steps. It needs mu.
func (s *transcript) catchUp(before time.Time) {
	if outer, ok := s.planner.FlushBefore(before); ok {
		s.split = &outer
	}
}

// splitOf catches up with the calls around a step. If the step is itself one whose start has
// been written, it returns where that stands. It needs mu.
func (s *transcript) splitOf(step luaapi.Step) *replay.Split {
	own := step.Start // from then on, input may be the step's own
	if slices.Contains([]string{"t:wait", "t:expect", "t:settle", "t:wait_exit"}, step.Name) {
		own = time.Now()
	}
	s.catchUp(own)
	split := s.split
	if split == nil || step.Start.After(split.At) || step.IsWait() && step.Name != "t:ask" {
		return nil
	}
	s.split = nil
	return split
}

// export returns also the script's Err.
func (s *transcript) export() (script string, variables []string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free() {
		s.catchUp(time.Now())
		s.planner.Conclude()
	}
	script, variables = s.script.Text()
	return script, variables, s.script.Err()
}

// newLocalSession returns a session whose exported script begins with what start writes.
func newLocalSession(t *term.Terminal, name string, start func(*replay.Script) *replay.Program) *session {
	l := &local{terminal: t, passive: t.WithoutHandlers()}
	l.steps.script.Secrets = t.Secrets()
	l.steps.planner = replay.Follow(t, start(&l.steps.script))
	return &session{driver: l, local: l, name: name, command: name}
}
