package listen

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// waitFor runs the wait for text and the wait for stillness side by side.
func (s *server) waitFor(ctx context.Context, r spool.Request) (spool.Reply, error) {
	if r.Text == "" && r.Settle == 0 {
		return spool.Reply{}, errors.New("WAITFOR needs a text or a settle time")
	}
	waiting, stop := context.WithTimeout(ctx, r.Timeout)
	defer stop()
	var found *term.Match
	var still bool
	var waits sync.WaitGroup
	if r.Text != "" {
		waits.Go(func() {
			defer stop()
			// What the screen shows now is no answer to input that has yet to be typed.
			if found = s.findText(waiting, r.Text); found != nil && s.keyboard.behind() {
				s.keyboard.drain(waiting)
				found = s.findText(waiting, r.Text)
			}
		})
	}
	if r.Settle > 0 {
		waits.Go(func() {
			defer stop()
			still = s.keyboard.drain(waiting) && s.awaitStillness(waiting, r.Settle)
		})
	}
	waits.Wait()

	// However the waits ended, the screen gets a last look, at which an echo is still no answer.
	if found == nil && r.Text != "" {
		found, _ = s.terminal.Wait(ctx, term.Text(r.Text), term.WaitOptions{Timeout: time.Nanosecond})
	}
	exit, exited := s.terminal.Exit()
	screen := s.terminal.Screen()
	if found == nil && r.Text != "" && exited { // the terminal may be closed by now
		found = screen.Find(term.Text(r.Text))
	}
	reason := spool.ReasonTimeout
	switch {
	case found != nil:
		reason, screen = spool.ReasonContains, found.Screen
	case still, exited && r.Settle > 0:
		reason = spool.ReasonSettled
	case exited:
		return spool.Reply{}, fmt.Errorf("%s %v before it showed %q", s.terminal.Name(), exit, s.terminal.Secrets().Redact(r.Text))
	case ctx.Err() != nil:
		return spool.Reply{}, ctx.Err()
	}
	return spool.Reply{Reason: reason, Surface: surface(s.terminal, screen)}, nil
}

// findText returns nil if ctx or the program ends first.
func (s *server) findText(ctx context.Context, text string) *term.Match {
	found, _ := s.terminal.Wait(ctx, term.Text(text), term.WaitOptions{Timeout: term.Forever})
	return found
}

// awaitStillness reports whether the screen stayed the same for a whole window. It
// does not take the kernel's word that the program is idle: the producer named a
// time, and may be waiting for a background job.
func (s *server) awaitStillness(ctx context.Context, window time.Duration) bool {
	pace := min(window, 10*time.Millisecond)
	for frame, err := range s.terminal.Frames(ctx, term.FrameOptions{MinInterval: pace, Quiesce: pace, MaxInterval: window, Timeout: term.Forever}) {
		if err == nil && frame.Reason == term.FrameHeartbeat {
			return true
		}
	}
	return false
}
