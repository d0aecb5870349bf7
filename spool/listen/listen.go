// Package listen applies the lines of a Ghostty-format spool to a terminal. It is
// what "skhost serve" and Lua's t:listen have in common.
package listen

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// readPatience is how long a READ lets the program react to the input before it.
const readPatience = 100 * time.Millisecond

// Serve applies w's files to t, and answers their requests with screens that have
// t's secrets redacted. It runs none of t's standing handlers.
//
// It blocks until ctx ends, w is closed or the program exits, and returns ctx's
// error or nil. The program's exit closes w, so that files not yet claimed stay in
// the spool; the requests in hand are still answered. Otherwise the caller closes
// both w and t.
//
// A line that fails goes to w's Report. Input that a busy program held up for
// long has been acknowledged already, so its failure goes to report instead,
// which may be nil and is called on another goroutine.
func Serve(ctx context.Context, w *spool.Watcher, t *term.Terminal, report func(error)) error {
	t = t.WithoutHandlers()
	s := &server{terminal: t, keyboard: newKeyboard(ctx, t, report)}
	defer s.keyboard.close()

	served := make(chan struct{})
	var closer sync.WaitGroup
	defer closer.Wait()
	defer close(served)
	closer.Go(func() {
		select {
		case <-t.Done():
			w.Close()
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
		reply.Surface = s.read(ctx, r)
	case spool.WaitFor:
		reply, err = s.waitFor(ctx, r)
	default:
		s.typed = true
		err = s.keyboard.enter(ctx, r)
	}
	return reply, brief(err)
}

func (s *server) read(ctx context.Context, r spool.Request) string {
	if s.typed && s.keyboard.catchUp(ctx, readPatience) {
		// A program that is still at work is read as it is.
		_, _, _ = s.terminal.Settle(ctx, term.SettleOptions{Timeout: readPatience})
	}
	s.typed = false
	if !r.All && r.Lines == 0 {
		return s.surface(s.terminal.Screen())
	}
	lines, _ := s.terminal.History(term.HistoryOptions{Lines: r.Lines})
	return s.terminal.Secrets().Redact(strings.Join(lines, "\n"))
}

func (s *server) surface(screen *term.Screen) string {
	return strings.TrimRight(s.terminal.Secrets().RedactScreen(screen).Text(), "\n")
}

// brief leaves the screen out of a terminal's error, since a report is one line.
func brief(err error) error {
	if failure, ok := errors.AsType[*term.Error](err); ok {
		return &term.Error{Kind: failure.Kind, Message: failure.Message}
	}
	return err
}
