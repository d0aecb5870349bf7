package term

import (
	"sync"
	"time"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/timing"
)

// Who reads the pty, and how it sleeps, decides the speed of a dialogue and of a
// flood. The runtime's poller costs no thread, but each wake-up through it takes
// two. So it serves only a terminal that has gone silent. While output is flowing,
// the reader sleeps in a system call of its own; and while Expect is waiting for a
// prompt answer it reads for itself, and the background reader stands back.

const (
	// floodReads is how many reads in quick succession are worth a thread.
	floodReads = 8
	// readSize is more than a pty gives in one read.
	readSize = 16 << 10
)

// reading is how the background reader and Expect share the backend.
type reading struct {
	direct backend.Direct // nil if only the background reader can sleep on it
	calls  int            // of Expect, that are reading
	until  time.Time      // the background reader stands back until then, for the next such call
	resume chan struct{}  // cuts that short
}

func newReading(b backend.Backend) reading {
	r := reading{resume: make(chan struct{}, 1)}
	if r.direct, _ = b.(backend.Direct); r.direct != nil {
		r.until = after(timing.Burst)
	}
	return r
}

// readBuffers are shared, so that an idle terminal holds none.
var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// readOutput takes in the output until no more can come.
func (t *Terminal) readOutput() {
	timer := time.NewTimer(timing.Burst)
	defer timer.Stop()
	for streak, open := 0, true; open; {
		n := 0
		t.mu.Lock()
		last := t.traffic.Last
		standBack := !t.closed && (t.reading.calls > 0 || time.Now().Before(t.reading.until) || t.full())
		if !standBack {
			n, open = t.readOnce()
		}
		t.mu.Unlock()
		switch {
		case standBack:
			timer.Reset(timing.Burst)
			select {
			case <-timer.C:
			case <-t.reading.resume:
			}
			timer.Stop()
		case n > 0:
			if streak++; streak <= floodReads && time.Since(last) > timing.Burst {
				streak = 0
			}
		case open && (streak < floodReads || t.reading.direct == nil || !t.reading.direct.Await(timing.Burst)):
			streak = 0
			t.mu.Lock()
			t.endFlood()
			t.mu.Unlock()
			t.backend.Park()
		}
	}
	<-t.Done()
	t.backend.HangUp()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.records.close()
}

// resumeReading makes the background reader take over at once. It runs under t.mu.
func (t *Terminal) resumeReading() {
	if !t.reading.until.IsZero() {
		t.reading.until = time.Time{}
		backend.Notify(t.reading.resume)
	}
}

// readFor reads on a waiter's own goroutine for as long as a burst of output lasts, and
// reports whether the waiter has reason to look up.
func (t *Terminal) readFor(w *waiter) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reading.calls++
	defer func() { t.reading.calls-- }()
	for n, open := 0, t.reading.direct != nil; open; n, open = t.readOnce() {
		now := time.Now()
		t.reading.until = now.Add(timing.Burst)
		if w.interrupted(now) {
			return true
		}
		if n == 0 && now.Sub(t.traffic.Last) >= timing.Burst {
			break
		}
		t.mu.Unlock() // also in a flood, for the other goroutines
		if n < readSize/8 {
			t.reading.direct.Await(timing.Burst)
		}
		t.mu.Lock()
	}
	return false
}

// readOnce takes in one read of output without blocking. It runs under t.mu, so
// that any goroutine can catch up with the program and the order still holds.
func (t *Terminal) readOnce() (n int, open bool) {
	if t.full() {
		return 0, true
	}
	buf := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buf)
	if n, open = t.backend.Read(buf[:]); n > 0 {
		t.absorb(buf[:n])
	}
	return n, open
}

// catchUp takes in the output that the program has written so far, or as much as a pty can hold.
func (t *Terminal) catchUp() {
	const ptyHolds = 256 << 10
	defer t.endFlood()
	for total := 0; total < ptyHolds; {
		n, _ := t.readOnce()
		if n == 0 {
			return
		}
		total += n
	}
}
