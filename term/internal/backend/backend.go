// Package backend is what a terminal is connected to: a program on a pty, or any
// connection. A terminal's system calls are here and in the packages below.
package backend

import (
	"syscall"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
)

// A Backend carries a terminal's bytes. Its methods are safe across goroutines.
type Backend interface {
	// Read takes output that has come, and never blocks. open is false once no more can come.
	Read(p []byte) (n int, open bool)
	// Park sleeps until there may be output, or none can come.
	Park()
	// Write returns how much there was room for. If that is nothing, it has waited a little.
	Write(p []byte) (int, error)
	Resize(cols, rows int) error
	Signal(sig syscall.Signal) error

	// Line and Look are the evidence of what the other end is doing. Nap sleeps between two looks, for under a millisecond.
	Line() probe.Line
	Look(q probe.Query) probe.Evidence
	Nap(d time.Duration)

	// Wait blocks until the other end has ended and all its output can be read, and calls ended. Done is closed after that.
	Wait(ended func(End))
	Done() <-chan struct{}
	// HangUp lets go of the connection. Close also ends what is behind it, in bounded time.
	HangUp()
	Close() error
}

// Direct is a backend for whose output a caller can sleep on its own thread, which wakes sooner than Park.
type Direct interface {
	// Await reports whether output came before most had passed.
	Await(most time.Duration) bool
}

// End is how the other end ended.
type End struct {
	Code   int // -1 after a signal
	Signal syscall.Signal
	Err    error // what broke a connection
}
