// Package listen applies the lines of a Ghostty-format spool to a terminal. It is
// what "skhost serve" and Lua's t:listen have in common.
package listen

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// readPatience is how long a READ lets the program react to the input before it.
const readPatience = 100 * time.Millisecond

// Options configure Serve.
type Options struct {
	// Report, which may be nil, is called on another goroutine with the failure of input that a
	// busy program held up for so long that it was acknowledged. Any other goes to the watcher's Report.
	Report func(error)
	// EnterDelay is the pause between the text of a PROMPT and its Enter. By default it is
	// the fork's quarter of a second, unless the program is sure to have no use for it.
	EnterDelay *time.Duration
}

// ParseEnterDelay reads the milliseconds of spool.GhosttyEnterDelayEnv. It returns nil for "".
func ParseEnterDelay(ms string) (*time.Duration, error) {
	if ms == "" {
		return nil, nil
	}
	n, err := strconv.ParseUint(ms, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("the delay before Enter must be from 0 to 65535 milliseconds, not %q", ms)
	}
	return new(time.Duration(n) * time.Millisecond), nil
}

// Serve applies w's files to t, and answers their requests with screens that have
// t's secrets redacted. It runs none of t's standing handlers.
//
// It blocks until ctx ends, w is closed or the program exits, and returns ctx's
// error or nil. The program's exit closes w, as End does, so that files not yet claimed
// stay in the spool; the requests in hand are still answered. Otherwise the caller closes
// both w and t.
func Serve(ctx context.Context, w *spool.Watcher, t *term.Terminal, options Options) error {
	t = t.WithoutHandlers()
	s := &server{terminal: t, keyboard: newKeyboard(ctx, t, options)}
	defer s.keyboard.close()

	served := make(chan struct{})
	var closer sync.WaitGroup
	defer closer.Wait()
	defer close(served)
	closer.Go(func() {
		select {
		case <-t.Done():
			End(w, t)
		case <-served:
		}
	})
	return w.ServeRequests(ctx, s.handle)
}

type server struct {
	terminal *term.Terminal
	keyboard *keyboard
	typed    bool // since the last READ; WAITFOR, which runs alongside, leaves it alone
}

func (s *server) handle(ctx context.Context, r spool.Request) (reply spool.Reply, err error) {
	switch r.Verb {
	case spool.Read:
		reply = s.read(ctx, r)
	case spool.WaitFor:
		reply, err = s.waitFor(ctx, r)
		s.describe(&reply)
	default:
		s.typed = true
		err = s.keyboard.enter(ctx, r)
	}
	return reply, brief(err)
}

func (s *server) read(ctx context.Context, r spool.Request) (reply spool.Reply) {
	if s.typed && s.keyboard.catchUp(ctx, readPatience) {
		// A program that is still at work is read as it is.
		_, _, _ = s.terminal.Settle(ctx, term.SettleOptions{Timeout: readPatience})
	}
	s.typed = false
	// The state comes first, so that the screen of a program that waits or has ended is its last.
	s.describe(&reply)
	if r.All || r.Lines > 0 {
		reply.Surface = history(s.terminal, r.Lines)
		return reply
	}
	screen := s.terminal.Screen()
	if reply.Surface = surface(s.terminal, screen); r.Drawing {
		reply.Drawing = drawing(s.terminal, screen)
	}
	return reply
}

// describe says in a reply what the program is doing.
func (s *server) describe(reply *spool.Reply) {
	behind := s.keyboard.behind()
	state, _ := s.terminal.State()
	reply.State = string(state)
	if exit, exited := s.terminal.Exit(); exited {
		reply.State, reply.ExitStatus = spool.StateExited, new(exit.Status())
	} else if behind {
		reply.State = "busy"
	}
}

// brief leaves the screen out of a terminal's error, since a report is one line.
func brief(err error) error {
	if failure, ok := errors.AsType[*term.Error](err); ok {
		return &term.Error{Kind: failure.Kind, Message: failure.Message}
	}
	return err
}
