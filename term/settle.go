package term

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skhost/skhost/term/vt"
)

// Settled says on what grounds a program counts as settled.
type Settled string

// The grounds.
const (
	Idle   Settled = "idle"   // the kernel shows that it waits for input
	Quiet  Settled = "quiet"  // its screen has been still for long enough
	Exited Settled = "exited" // it has ended
)

// quietWindow is how long a screen must be still where the kernel gives no proof.
const quietWindow = 200 * time.Millisecond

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
	o := option(options)
	w := t.wait(ctx, o.Timeout)
	defer t.watch(&watcher{waiter: w})()
	defer t.reportWait(w, "settle", Pattern{}, WaitOptions{Timeout: o.Timeout}, &err)
	j := judge{quiet: o.Quiet, ignore: o.Ignore}
	if j.quiet == 0 && !o.Ignore.empty() {
		j.quiet = quietWindow
	}
	for {
		l := t.look()
		why := j.consider(l)
		switch {
		case t.isClosed():
			return nil, "", t.gone("settle")
		case why != "" && !w.handlers.pending():
			t.markSettled(l, &j, why)
			return frozen(l.screen), why, nil
		case w.expired():
			return nil, "", t.timedOut(w, t.name+" to settle", j.advice())
		}
		if err := w.poll(); err != nil {
			return nil, "", err
		}
	}
}

func (t *Terminal) markSettled(l look, j *judge, why Settled) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.traffic.settled != l.traffic.count {
		t.emit(Event{Kind: EventSettled, Grounds: why, Screen: frozen(l.screen)})
	}
	if l.calm() {
		t.traffic.settled = l.traffic.count
	}
	switch {
	case l.idle():
		t.traffic.tick = 0
	case j.longest > 0:
		t.traffic.tick = j.longest
	}
}

// A judge decides from a series of looks when a program has settled.
type judge struct {
	quiet  time.Duration // stillness that counts even for a busy program, or 0
	weak   time.Duration // stillness that counts without proof, if not quiet or the default
	ignore Mask

	screen  *vt.Screen
	input   uint64
	changed time.Time // the last change of the screen, or input
	rows    []int     // the rows that changed in the latest changes
	calm    time.Time // the first calm look after that, or zero

	longest    time.Duration // of all the timers seen
	timer      time.Duration // the one that is being waited out
	timerSeen  time.Time
	timerTurns uint64
	poller     int
}

// consider returns the grounds on which the program has settled, or "".
func (j *judge) consider(l look) Settled {
	now := time.Now()
	j.follow(l, now)
	switch {
	case l.over:
		return Exited
	case l.idle():
		return Idle
	case j.quiet > 0 && now.Sub(j.changed) >= j.quiet && !l.updating:
		return Quiet
	case !l.calm():
		return ""
	}
	if j.calm.IsZero() {
		j.calm = now
	}
	window, again := quietWindow, l.traffic.settled == l.traffic.count
	switch {
	case l.Hidden, l.relaying():
		window = max(window, j.weak)
	case l.Reading:
		// A timer is pending. If it is a one-off, the program will be idle once it has fired.
		// If it is a ticker, a program that has begun to answer finishes by the next tick.
		if !j.timerPassed(l, now) && !again {
			return ""
		}
		if l.traffic.answered() {
			window = 3 * timerSlack
		}
	case l.polling() && (l.Timed == j.poller || again):
	default:
		j.calm, j.poller = time.Time{}, l.Timed
		return ""
	}
	if j.quiet == 0 && (again || now.Sub(j.calm) >= window) {
		return Quiet
	}
	return ""
}

// timerSlack allows for a timer that fires late, and for the work that follows it.
const timerSlack = 10 * time.Millisecond

// timerPassed reports whether the longest timer since the last change has been seen to fire.
func (j *judge) timerPassed(l look, now time.Time) bool {
	// A ticker shows the time to its next tick, so its period is best known from last time.
	if j.timer == 0 || l.Timer > j.timer+timerSlack {
		j.timer, j.timerSeen, j.timerTurns = max(l.Timer, l.traffic.tick), now, l.Turns
	}
	j.longest = max(j.longest, l.Timer)
	return now.Sub(j.timerSeen) >= j.timer+timerSlack && l.Turns != j.timerTurns
}

// follow restarts the clocks when the screen has changed or there has been input.
func (j *judge) follow(l look, now time.Time) {
	previous := j.screen
	j.screen = l.screen
	if previous == nil {
		j.input, j.changed = l.traffic.input, l.traffic.last
		return
	}
	rows := changedRows(previous, l.screen, j.ignore)
	if len(rows) == 0 && j.input == l.traffic.input {
		return
	}
	if len(rows) > 0 {
		j.rows = rows
	}
	j.input, j.changed, j.calm, j.timer = l.traffic.input, now, time.Time{}, 0
}

// advice says what to do about a program that did not settle.
func (j *judge) advice() string {
	if len(j.rows) == 0 || time.Since(j.changed) > max(time.Second/2, j.quiet) {
		return "The screen is still. To take that as settled while the program is busy, give a quiet window."
	}
	rows := fmt.Sprintf("Row %d keeps", j.rows[0])
	if len(j.rows) > 1 {
		rows = fmt.Sprintf("%d rows, from row %d to row %d, keep", len(j.rows), j.rows[0], slices.Max(j.rows))
	}
	return rows + " changing. If that is a clock or a spinner, ignore it by region or by pattern."
}
