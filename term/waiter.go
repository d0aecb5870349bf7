package term

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/timing"
)

// A waiter is one blocking call's deadline and means of sleeping.
type waiter struct {
	ctx       context.Context
	limit     time.Duration
	began     time.Time
	deadline  time.Time
	woken     chan struct{}
	nap       func(time.Duration) // sleeps for less than a timer can
	timer     *time.Timer
	handlers  *Handlers // those to run while waiting, or nil
	silence   *silence  // or nil
	extended  bool
	rounds    int
	signalled bool // the last pause was ended by a watcher
}

// after returns the time a duration from now, which may be Forever.
func after(d time.Duration) time.Time { return time.Now().Add(min(d, 100*365*24*time.Hour)) }

func newWaiter(ctx context.Context, limit time.Duration, nap func(time.Duration)) *waiter {
	return &waiter{ctx: ctx, limit: limit, began: time.Now(), deadline: after(limit), woken: make(chan struct{}, 1), nap: nap}
}

// waiter returns one that runs no handlers.
func (t *Terminal) waiter(ctx context.Context, limit time.Duration) *waiter {
	return newWaiter(ctx, limit, t.backend.Nap)
}

// wait returns the waiter of a call that the user made, which runs standing handlers.
func (t *Terminal) wait(ctx context.Context, timeout time.Duration) *waiter {
	w := t.waiter(ctx, cmp.Or(timeout, t.Timeout()))
	w.limitSilence(t)
	w.handlers = t.handlersFor(ctx)
	return w
}

// expired gives a wait that has slept through its deadline, as in a closed laptop, time to see what has happened meanwhile.
func (w *waiter) expired() bool {
	if w.silence != nil && !time.Now().Before(w.deadline) {
		w.deadline = w.silence.extend(w.deadline)
	}
	late := time.Since(w.deadline)
	if late >= timing.Suspended && !w.extended {
		w.deadline, w.extended = after(min(w.limit, timing.Suspended)), true
		return w.limit <= 0
	}
	return late >= 0
}

// pause sleeps until a watcher wakes it, most has passed or the deadline has come.
// It then runs the handlers that are due. Its error ends the wait.
func (w *waiter) pause(most time.Duration) error {
	most = min(most, time.Until(w.deadline))
	w.signalled = false
	if most < time.Millisecond {
		w.nap(most)
		return w.runHandlers()
	}
	if w.timer == nil {
		w.timer = time.NewTimer(most)
	} else {
		w.timer.Reset(most)
	}
	select {
	case <-w.woken:
		w.signalled = true
	case <-w.timer.C:
	case <-w.handlers.due():
	case <-w.ctx.Done():
	}
	w.timer.Stop()
	return w.runHandlers()
}

// interrupted reports, without blocking, whether a pause would have ended by now.
func (w *waiter) interrupted(now time.Time) bool {
	select {
	case <-w.woken:
		return true
	default:
		return w.ctx.Err() != nil || !now.Before(w.deadline) || w.handlers.pending()
	}
}

func (w *waiter) runHandlers() error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.handlers.run(w)
}

// poll pauses between two looks at the kernel, which tells nobody when a process
// goes to sleep. The looks thin out as the wait grows old.
func (w *waiter) poll() error { return w.pace(w.interval()) }

func (w *waiter) interval() time.Duration {
	return min(max(time.Since(w.began)/12, timing.FirstLook), timing.LastLook)
}

// pace is pause for a wait that does real work in each round: under a flood it
// goes round once a millisecond, and not once a read.
func (w *waiter) pace(most time.Duration) error {
	const freeRounds = 32
	if w.rounds++; w.rounds > freeRounds+int(time.Since(w.began)/time.Millisecond) {
		w.nap(min(most, time.Millisecond))
	}
	return w.pause(most)
}

// sleep waits for the deadline.
func (w *waiter) sleep() error {
	for {
		if err := w.pause(Forever); err != nil || w.expired() {
			return err
		}
	}
}

// A watcher asks a terminal to wake a waiter when the program ends, and also on
// any other change, unless it has a scan or exitOnly to narrow that.
type watcher struct {
	*waiter
	scan     *stream.Scan
	exitOnly bool
	brief    bool // it is part of another call, and no sign that the caller has turned from the stream
}

// concerned reports whether the output so far is reason to wake the waiter.
func (w *watcher) concerned(output *stream.Buffer) bool {
	if w.scan == nil {
		return !w.exitOnly
	}
	return w.scan.Advance() != nil || output.Holding()
}

// watch registers a watcher until stop is called.
func (t *Terminal) watch(w *watcher) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watchers = append(t.watchers, w)
	if w.scan == nil {
		if !w.brief {
			t.unread.Insist(false) // the caller has turned to the screen, or the exit
		}
		t.resumeReading()
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.watchers = slices.DeleteFunc(t.watchers, func(o *watcher) bool { return o == w })
		if w.scan != nil {
			w.scan.Close()
		}
	}
}
