package term

import (
	"context"
	"time"
)

// typist is what one input leaves for the next to know.
type typist struct {
	// ahead is set while input goes as type-ahead, and queued once the kernel counts some of it as unread.
	ahead, queued bool
	column        int  // bytes since the last line end, which canonical mode limits
	midLine       bool // the last input did not end a line, so it started nothing slow
	poller        int  // the thread that was found to poll the terminal
	pointer       Position
	at            time.Time // of the last input
	// editing is the look that found the program waiting for the canonical line that is being typed.
	editing *look
}

const (
	// readerGrace is how long input waits for the other threads of a program whose reader is waiting already.
	readerGrace = 50 * time.Millisecond
	// keyGap separates keys for a program that the kernel shows nothing of.
	keyGap = 10 * time.Millisecond
	// remoteEscape outlasts the half second for which tmux, readline and Node wait after Escape.
	remoteEscape = 550 * time.Millisecond
)

// ready waits, for at most Options.Ready, until the program wants input. It returns
// its last look. If the time runs out the input goes as type-ahead, and later input
// does not wait again until the program has read.
func (t *Terminal) ready(ctx context.Context) (look, error) {
	if l, ok := t.stillEditing(); ok {
		return l, nil
	}
	w := newWaiter(ctx, t.opts.Ready, nil)
	defer t.watch(&watcher{waiter: w})()
	r := readiness{typist: &t.typist, escape: judge{weak: remoteEscape}}
	for {
		l := t.look()
		if t.typist.queued && l.unread == 0 {
			t.typist.ahead, t.typist.queued = false, false
		}
		switch {
		case l.over, r.wanted(l):
			t.typist.ahead, t.typist.queued = false, false
			if l.canonical && l.idle() {
				t.typist.editing = &l
			}
			return l, nil
		case t.typist.ahead && !l.Reading, w.expired():
			t.typist.ahead = true
			return l, nil
		}
		if err := w.poll(); err != nil {
			return l, err
		}
	}
}

// stillEditing spares a look at a program that cannot have seen the last input, since
// the kernel keeps a canonical line until it ends. It takes in the echo.
func (t *Terminal) stillEditing() (look, bool) {
	l := t.typist.editing
	if l == nil {
		return look{}, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit != nil || t.closed || t.pty.discipline() != l.discipline {
		t.typist.editing = nil
		return look{}, false
	}
	t.catchUp()
	l.traffic, l.screen = t.traffic, t.visible()
	return *l, true
}

// readiness decides from a series of looks when a program wants input.
type readiness struct {
	*typist
	escape  judge
	reading time.Time // since when a thread has been waiting for input
	sleeper int       // the thread that seems to poll, and since when
	slept   time.Time
}

func (r *readiness) wanted(l look) bool {
	if l.unread > 0 {
		return false
	}
	// What follows too soon on Escape is taken for one sequence with it.
	if since := time.Since(l.traffic.escapeAt); since < escapeHorizon && !l.canonical && l.traffic.settled != l.traffic.count {
		return r.escape.consider(l) != ""
	}
	switch {
	case l.Reading:
		if r.reading.IsZero() {
			r.reading = time.Now()
		}
		return l.calm() || time.Since(r.reading) >= readerGrace
	case !l.calm():
		return false
	case l.relaying():
		return true
	case l.Hidden && r.midLine:
		return time.Since(l.traffic.last) >= keyGap
	case l.Hidden:
		return l.traffic.answered() && time.Since(l.traffic.last) >= quietWindow
	case !l.polling():
		return false
	case l.Timed != r.sleeper:
		r.sleeper, r.slept = l.Timed, time.Now()
	case time.Since(r.slept) >= quietWindow:
		r.poller = l.Timed
	}
	return l.Timed == r.poller
}

// asleep waits, for a bounded time, until the program has stopped working, whatever it then waits for.
func (t *Terminal) asleep(ctx context.Context, most time.Duration) (look, error) {
	w := newWaiter(ctx, most, nil)
	for {
		l := t.look()
		if l.over || !l.Running && !l.stirred || w.expired() {
			return l, nil
		}
		if err := w.poll(); err != nil {
			return l, err
		}
	}
}
