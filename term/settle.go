package term

import (
	"cmp"
	"context"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/timing"
)

// Settled says on what grounds a program counts as settled.
type Settled = ready.Grounds

// The grounds.
const (
	Idle   Settled = ready.Idle   // the kernel shows that it waits for input
	Quiet  Settled = ready.Quiet  // its screen has been still for long enough
	Exited Settled = ready.Exited // it has ended
)

// SettleOptions adjust Settle.
type SettleOptions struct {
	Timeout time.Duration
	// Quiet is how long the screen must be still where the kernel gives no proof; 0.2 s.
	// If it is set, that much stillness also counts while the kernel shows a busy program.
	Quiet time.Duration
	// Ignore covers what may keep changing, such as a clock. It implies Quiet.
	Ignore Mask
}

// Settle waits until the program has read its input, drawn the result, and wants more.
func (t *Terminal) Settle(ctx context.Context, options ...SettleOptions) (_ *Screen, _ Settled, err error) {
	opts := option(options)
	w := t.wait(ctx, opts.Timeout)
	defer t.watch(&watcher{waiter: w})()
	defer t.reportWait(w, "settle", Pattern{}, WaitOptions{Timeout: opts.Timeout}, &err)
	decider := ready.Settle{Quiet: opts.Quiet}
	if !opts.Ignore.empty() {
		decider.Quiet, decider.Changes = cmp.Or(opts.Quiet, timing.Quiet), opts.Ignore.changedRows
	}
	for {
		o := t.observe()
		why := decider.Step(o, time.Now())
		switch {
		case t.isClosed():
			return nil, "", t.gone("settle")
		case why != "" && !w.handlers.pending():
			t.markSettled(o, &decider, why)
			return frozen(o.Screen), why, nil
		case w.expired():
			return nil, "", t.timedOut(w, t.name+" to settle", decider.Advice(o, time.Now()))
		}
		if err := w.poll(); err != nil {
			return nil, "", err
		}
	}
}

func (t *Terminal) markSettled(o ready.Observation, decider *ready.Settle, why Settled) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.traffic.Settled != o.Traffic.Count && len(t.listeners) > 0 {
		t.emit(Event{Kind: EventSettled, Grounds: why, Screen: frozen(o.Screen)})
	}
	if decider.Remember(o, &t.traffic); t.traffic.Input == o.Traffic.Input && o.Commands.Waiting() {
		t.commands.End(prompt.Likely)
	}
}

// until looks at the program again and again, for at most limit, and returns the first look that enough accepts or else the last.
func (t *Terminal) until(ctx context.Context, limit time.Duration, enough func(ready.Observation, time.Time) bool) (ready.Observation, error) {
	w := t.waiter(ctx, limit)
	for watching := false; ; watching = true {
		expired, o := w.expired(), t.observe()
		if enough(o, time.Now()) || o.Over || expired {
			return o, nil
		}
		if !watching {
			defer t.watch(&watcher{waiter: w, brief: true})()
		}
		if err := w.poll(); err != nil {
			return o, err
		}
	}
}

// asleep accepts a program that has stopped working, whatever it then waits for.
func asleep(o ready.Observation, _ time.Time) bool { return !o.Running && !o.Moving }
