package term

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/vt"
)

// readSize is more than a pty gives in one read.
const readSize = 16 << 10

// readBuffers are shared, so that an idle terminal holds none.
var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// readOutput takes in the output until no process has the terminal open, or it is closed.
func (t *Terminal) readOutput() {
	_ = t.pty.conn.Read(func(uintptr) bool { // an error means that Close has come
		for {
			t.mu.Lock()
			n, open := t.readOnce()
			t.mu.Unlock()
			if n == 0 {
				return !open
			}
		}
	})
	<-t.child.Done()
	t.hangUp()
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
	for total := 0; total < ptyHolds; {
		n, _ := t.readOnce()
		if n == 0 {
			return
		}
		total += n
	}
}

func (t *Terminal) absorb(p []byte) {
	t.traffic.count++
	t.traffic.last = time.Now()
	t.records.output(p)
	if t.person != nil {
		_, _ = t.person.Write(p) // if that terminal has gone, Interact finds out when it reads
	}
	t.feed(t.followEchoes(p))
	t.reply(t.emu.Replies())
	t.limitHold()
	t.announce()
}

func (t *Terminal) feed(p []byte) {
	t.emu.Feed(p)
	t.stream.Append(p)
}

// announce runs the searches over what is new, and wakes the waits that it concerns.
// The searches run here, before the stream is trimmed, so that a flood can never outrun them.
func (t *Terminal) announce() {
	for _, w := range t.watchers {
		if w.concerned(t.stream) || t.exit != nil || t.closed {
			w.wake()
		}
	}
	if t.nextHandler() != nil {
		t.opts.Handlers.post(t)
	}
	t.stream.Trim()
}

// longestHold bounds how long synchronized output can keep a screen back.
const longestHold = time.Second

// heldScreen tracks the synchronized update that is open.
type heldScreen struct {
	screen *vt.Screen
	since  time.Time
	timer  *time.Timer
}

func (t *Terminal) limitHold() {
	held := t.emu.Held()
	if held == t.held.screen {
		return
	}
	t.held.screen, t.held.since = held, t.traffic.last
	if held != nil && t.held.timer == nil {
		t.held.timer = time.AfterFunc(longestHold, t.endHold)
	}
}

func (t *Terminal) endHold() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if left := longestHold - time.Since(t.held.since); t.held.screen != nil && left > 0 {
		t.held.timer.Reset(left)
		return
	}
	t.emu.Release()
	t.held = heldScreen{}
	t.announce()
}

// visible returns the screen that a person would see.
func (t *Terminal) visible() *vt.Screen {
	if held := t.emu.Held(); held != nil {
		return held
	}
	return t.emu.Screen()
}
