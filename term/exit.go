package term

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/suggest"
	"github.com/skhost/skhost/term/timing"
)

// Exit is how a program ended.
type Exit struct {
	Code   int            // -1 after a signal
	Signal syscall.Signal // 0 unless a signal killed the program
}

// Status returns the number that a shell would report: the code, or 128 plus the signal.
func (e Exit) Status() int {
	if e.Signal != 0 {
		return 128 + int(e.Signal)
	}
	return e.Code
}

// String completes a sentence that starts with the program's name.
func (e Exit) String() string {
	if e.Signal != 0 {
		return "was killed by signal " + SignalName(e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// SignalName returns a name such as "TERM", or the number of a signal that has none.
func SignalName(sig syscall.Signal) string { return backend.SignalName(sig) }

// ParseSignal reads a name such as "TERM", "SIGTERM" or "term", or a number.
func ParseSignal(name string) (syscall.Signal, error) {
	const highest = 64
	short := strings.TrimPrefix(strings.ToUpper(name), "SIG")
	var known []string
	for sig := syscall.Signal(1); sig <= highest; sig++ {
		if known = append(known, SignalName(sig)); short == SignalName(sig) || name == strconv.Itoa(int(sig)) {
			return sig, nil
		}
	}
	return 0, failf(KindUsage, "unknown signal %q%s", name, suggest.Hint(short, known))
}

// exited runs once the other end has ended, and all that it wrote can be read.
func (t *Terminal) exited(end backend.End) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pressure.ending = true
	t.catchUp()
	t.exit, t.broken = &Exit{Code: end.Code, Signal: end.Signal}, end.Err
	t.emu.Release()
	t.echoes.Reset()
	t.stream.Finish()
	t.emit(Event{Kind: EventExit, Exit: *t.exit})
	t.announce()
}

// ending says how the program ended, which it has.
func (t *Terminal) ending() string {
	switch exit, _ := t.Exit(); {
	case t.broken != nil:
		return fmt.Sprintf("%s broke (%v)", t.name, t.broken)
	case t.conn != nil:
		return t.name + " ended"
	default:
		return t.name + " " + exit.String()
	}
}

// Alive reports whether the program is still running.
func (t *Terminal) Alive() bool {
	_, done := t.Exit()
	return !done
}

// Exit returns how the program ended, if it has.
func (t *Terminal) Exit() (Exit, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit == nil {
		return Exit{}, false
	}
	return *t.exit, true
}

// Done is closed soon after the program has ended and its output is read.
func (t *Terminal) Done() <-chan struct{} { return t.backend.Done() }

// WaitExit waits until the program has ended and all its output is read. It takes a timeout, by default the terminal's.
func (t *Terminal) WaitExit(ctx context.Context, timeout ...time.Duration) (_ Exit, err error) {
	w := t.wait(ctx, option(timeout))
	defer t.reportWait(w, "wait_exit", Pattern{}, WaitOptions{}, &err)
	defer t.watch(&watcher{waiter: w, exitOnly: true})()
	for {
		if exit, done := t.Exit(); done {
			return exit, w.runHandlers()
		}
		if w.expired() {
			return Exit{}, t.timedOut(w, t.name+" to exit")
		}
		if err := w.pause(Forever); err != nil {
			return Exit{}, err
		}
	}
}

// Signal sends a signal to the program, and not to its children.
func (t *Terminal) Signal(sig syscall.Signal) error {
	action := "send " + SignalName(sig)
	if err := t.noteInput(action, nil, ready.Observation{}); err != nil {
		return err
	}
	t.report(Event{Kind: EventInput, Action: "signal", Text: SignalName(sig)})
	switch err := t.backend.Signal(sig); {
	case errors.Is(err, os.ErrProcessDone):
		<-t.Done()
		return t.gone(action)
	case err != nil:
		return failf(KindIO, "cannot %s to %s: %w", action, t.name, err)
	}
	return nil
}

// Terminate sends SIGTERM, and SIGKILL if the program outlasts the grace period,
// by default half a second. A connection is hung up. It returns as WaitExit does.
func (t *Terminal) Terminate(ctx context.Context, grace ...time.Duration) (Exit, error) {
	if t.conn != nil {
		t.backend.HangUp()
	}
	// What could not be signalled has either exited or will be reported by the last wait.
	_, _ = t.backend.Signal(syscall.SIGTERM), t.backend.Signal(syscall.SIGCONT)
	timer := time.NewTimer(cmp.Or(option(grace), timing.Terminate))
	defer timer.Stop()
	select {
	case <-t.Done():
	case <-ctx.Done():
	case <-timer.C:
		_ = t.backend.Signal(syscall.SIGKILL)
	}
	return t.WaitExit(ctx, max(t.Timeout(), timing.Timeout/2))
}

// Close ends the program and, unless Options.Keep is set, all its descendants but services. It
// takes bounded time. The error names any process that could not be ended, and any
// fault in writing a log or a cast. Later calls do nothing; the screen stays readable.
func (t *Terminal) Close() (err error) {
	t.closing.Do(func() {
		t.mu.Lock()
		t.catchUp()
		t.closed = true
		t.dropHandlers()
		t.resumeReading()
		t.announce()
		t.mu.Unlock()

		err = t.backend.Close()
		if !t.Alive() {
			t.workers.Wait()
		}
		t.report(Event{Kind: EventClose})
		if err = errors.Join(err, t.records.finish()); err != nil {
			err = failf(KindIO, "closing %s: %w", t.name, err)
		} else {
			err = t.Violation()
		}
	})
	return err
}

// CloseAll closes terminals side by side, so that their grace periods do not add up.
func CloseAll(terminals ...*Terminal) error {
	if len(terminals) == 1 {
		return terminals[0].Close()
	}
	errs := make([]error, len(terminals))
	var group sync.WaitGroup
	for i, t := range terminals {
		group.Go(func() { errs[i] = t.Close() })
	}
	group.Wait()
	return errors.Join(errs...)
}
