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
	promptless    bool // the program behind a relay has taken a line without showing a prompt
	poller        int  // the thread that was found to poll the terminal
	pointer       Position
	at            time.Time // of the last input
	// editing is the look that found the program waiting for the canonical line that is being typed.
	editing *look
	// draft is the echo of the text that was typed last, if that is all of a line but its Enter.
	draft *echo
}

const (
	// readerGrace is how long input waits for the other threads of a program whose reader is waiting already.
	readerGrace = 50 * time.Millisecond
	// keyGap separates keys for a program that the kernel shows nothing of.
	keyGap = 10 * time.Millisecond
	// pasteGap separates keys behind a relay. tmux takes those within a millisecond for a paste, and skips their bindings.
	pasteGap = 2 * time.Millisecond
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
		r.late = w.expired()
		switch {
		case l.over, r.wanted(l):
			t.typist.ahead, t.typist.queued = false, false
			if l.canonical && l.idle() {
				t.typist.editing = &l
			}
			return l, nil
		case t.typist.ahead && !l.Reading, r.late:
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
	late    bool      // the time is up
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
	case l.relaying() && !r.remoteWants(l):
		return false
	case l.Reading:
		if r.reading.IsZero() {
			r.reading = time.Now()
		}
		return l.calm() || time.Since(r.reading) >= readerGrace
	case !l.calm():
		return false
	case l.relaying():
		return true
	case l.Hidden && (r.midLine || !l.canonical && l.prompting()):
		return time.Since(l.traffic.last) >= keyGap
	case l.Hidden:
		return r.restful(l)
	case !l.polling():
		return false
	case l.Timed != r.sleeper:
		r.sleeper, r.slept = l.Timed, time.Now()
	case time.Since(r.slept) >= quietWindow:
		r.poller = l.Timed
	}
	return l.Timed == r.poller
}

// remoteWants judges the program behind a relay, which takes input whether or not that
// program does. A line that overtakes its prompt is echoed twice, or flushed.
func (r *readiness) remoteWants(l look) bool {
	switch {
	case l.canonical: // the relay is only a program with a socket
		return true
	case r.midLine:
		return l.traffic.answered() || time.Since(l.traffic.last) >= keyGap
	case l.prompting():
		r.promptless = false
	case r.promptless, l.traffic.settled == l.traffic.count:
	case r.restful(l), r.late:
		r.promptless = true
	default:
		return false
	}
	return true
}

// restful reports whether a program has been still for the quiet window. One that has
// neither written nor been typed at is taken to be still starting.
func (r *readiness) restful(l look) bool {
	return time.Since(l.traffic.last) >= quietWindow && (l.traffic.answered() || !r.at.IsZero())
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
