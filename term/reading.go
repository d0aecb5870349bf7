package term

import (
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Who reads the pty, and how it sleeps, decides the speed of a dialogue and of a
// flood. The runtime's poller costs no thread, but each wake-up through it takes
// two. So it serves only a terminal that has gone silent. While output is flowing,
// the reader sleeps in a system call of its own; and while Expect is waiting for a
// prompt answer it reads for itself, and the background reader stands back.

const (
	// lively is how soon after the last traffic more is likely.
	lively = 2 * time.Millisecond
	// floodReads is how many reads in quick succession are worth a thread.
	floodReads = 8
	// readSize is more than a pty gives in one read.
	readSize = 16 << 10
)

// reading is how the background reader and Expect share the pty.
type reading struct {
	direct int           // the calls of Expect that are reading
	until  time.Time     // the background reader stands back until then, for the next such call
	resume chan struct{} // cuts that short
	parked *os.File      // the handle on which it sleeps in the runtime's poller
}

// readBuffers are shared, so that an idle terminal holds none.
var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// readOutput takes in the output until no process has the terminal open, or it is closed.
func (t *Terminal) readOutput() {
	timer := time.NewTimer(lively)
	defer timer.Stop()
	for streak, open := 0, true; open; {
		n := 0
		t.mu.Lock()
		last := t.traffic.last
		standBack := t.pty.fd >= 0 && (t.reading.direct > 0 || time.Now().Before(t.reading.until))
		if !standBack {
			n, open = t.readOnce()
		}
		t.mu.Unlock()
		switch {
		case standBack:
			timer.Reset(lively)
			select {
			case <-timer.C:
			case <-t.reading.resume:
			}
			timer.Stop()
		case n > 0:
			if streak++; streak <= floodReads && time.Since(last) > lively {
				streak = 0
			}
		case open && (streak < floodReads || !t.pty.await(readable, lively)):
			streak = 0
			t.park()
		}
	}
	<-t.child.Done()
	t.hangUp()
}

// park sleeps in the runtime's poller until there may be output. The pty is in the
// poller only meanwhile, since there each write by the program would wake a thread.
func (t *Terminal) park() {
	t.mu.Lock()
	t.endFlood()
	handle, err := duplicate(t.pty.fd, "pty")
	t.reading.parked = handle
	t.mu.Unlock()
	if err != nil { // out of descriptors, or closed
		t.pty.await(readable, 10*lively)
		return
	}
	defer handle.Close()
	conn, _ := handle.SyscallConn() // fails only for a nil file
	woken := false
	_ = conn.Read(func(uintptr) bool { // an error means that hangUp has come
		done := woken || t.pty.await(readable, 0)
		woken = true
		return done
	})
}

// resumeReading makes the background reader take over at once. It runs under t.mu.
func (t *Terminal) resumeReading() {
	if !t.reading.until.IsZero() {
		t.reading.until = time.Time{}
		notify(t.reading.resume)
	}
}

// readFor reads on a waiter's own goroutine for as long as the output is lively, and
// reports whether the waiter has reason to look up.
func (t *Terminal) readFor(w *waiter) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reading.direct++
	defer func() { t.reading.direct-- }()
	for n, open := 0, true; open; n, open = t.readOnce() {
		now := time.Now()
		t.reading.until = now.Add(lively)
		if w.interrupted(now) {
			return true
		}
		if n == 0 && now.Sub(t.traffic.last) >= lively {
			break
		}
		t.mu.Unlock() // also in a flood, for the other goroutines
		if n < readSize/8 {
			t.pty.await(readable, lively)
		}
		t.mu.Lock()
	}
	return false
}

// readOnce takes in one read of output without blocking. It runs under t.mu, so
// that any goroutine can catch up with the program and the order still holds.
func (t *Terminal) readOnce() (n int, open bool) {
	if t.pty.fd < 0 {
		return 0, false
	}
	buf := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buf)
	n, err := unix.Read(t.pty.fd, buf[:])
	for errors.Is(err, unix.EINTR) {
		n, err = unix.Read(t.pty.fd, buf[:])
	}
	if n <= 0 {
		return 0, errors.Is(err, unix.EAGAIN) // Linux reports the end as EIO
	}
	t.absorb(buf[:n])
	return n, true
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
