package session

import (
	"errors"
	"strings"
	"sync"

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
	s.planner.Look()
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
	err := do()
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
	trigger := s.trigger
	switch s.trigger = ""; {
	case method == "on": // it counts only if the handler goes on to send input
		s.trigger = args[0]
	case step.Err != nil, method == "secret", method == "frames":
		p.Salvage()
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

func (s *transcript) export() (script string, variables []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free() {
		s.planner.Conclude()
	}
	return s.script.Text()
}

// newLocalSession returns a session whose exported script begins with what start writes.
func newLocalSession(t *term.Terminal, name string, start func(*replay.Script) *replay.Program) *session {
	l := &local{terminal: t, passive: t.WithoutHandlers()}
	l.steps.script.Secrets = t.Secrets()
	l.steps.planner = replay.Follow(t, start(&l.steps.script))
	return &session{driver: l, local: l, name: name, command: name}
}
