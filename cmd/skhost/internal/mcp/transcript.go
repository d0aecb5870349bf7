package mcp

import (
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
}

// step does something to the terminal and, if that works, writes it down: as the events
// tell it, or else by write.
func (s *transcript) step(do func() error, write func(*replay.Planner)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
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
	write(s.planner)
}

// luaStep writes down a call that run_lua made on the terminal. It runs on Lua's goroutine.
func (s *transcript) luaStep(step luaapi.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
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
	s.planner.Conclude()
	return s.script.Text()
}

// newLocalSession returns a session whose exported script begins with what start writes.
func newLocalSession(t *term.Terminal, name string, start func(*replay.Script) *replay.Program) *session {
	l := &local{terminal: t, passive: t.WithoutHandlers()}
	l.steps.script.Secrets = t.Secrets()
	l.steps.planner = replay.Follow(t, start(&l.steps.script))
	return &session{driver: l, local: l, name: name}
}
