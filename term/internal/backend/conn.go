package backend

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/timing"
)

// connBuffer is how much output, and how much input, a Conn holds.
const connBuffer = 64 << 10

// A Conn is any connection. Its reads and writes may block, so goroutines of its own make them.
type Conn struct {
	rw            io.ReadWriteCloser
	arrived, room chan struct{} // signal a change of output
	free          chan struct{} // holds a token while no write is under way
	closed, done  chan struct{}
	hangUp        func() error

	mu      sync.Mutex
	output  bytes.Buffer
	ended   bool
	sending int
	err     error // of the last write
}

// Connect makes a backend of a connection. The caller must call Wait and Close.
func Connect(rw io.ReadWriteCloser) *Conn {
	c := &Conn{rw: rw, arrived: make(chan struct{}, 1), room: make(chan struct{}, 1), free: make(chan struct{}, 1),
		closed: make(chan struct{}), done: make(chan struct{})}
	c.hangUp = sync.OnceValue(func() error { close(c.closed); return rw.Close() })
	Notify(c.free)
	return c
}

// Notify makes a channel with room for one ready, if it is not yet.
func Notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *Conn) Wait(ended func(End)) {
	defer close(c.done)
	result := make(chan End, 1)
	go func() { result <- c.receive() }()
	end := End{Code: -1, Signal: syscall.SIGHUP}
	select {
	case end = <-result:
	case <-c.closed: // not every Close ends a Read
	}
	c.mu.Lock()
	c.ended = true
	c.mu.Unlock()
	Notify(c.arrived)
	ended(end)
}

func (c *Conn) receive() End {
	for buf := make([]byte, 8<<10); ; {
		n, err := c.rw.Read(buf)
		c.mu.Lock()
		c.output.Write(buf[:n])
		full := c.output.Len() >= connBuffer
		c.mu.Unlock()
		Notify(c.arrived)
		if errors.Is(err, io.EOF) {
			return End{}
		} else if err != nil {
			return End{Code: 1, Err: err}
		}
		if full {
			select {
			case <-c.room:
			case <-c.closed:
				return End{}
			}
		}
	}
}

func (c *Conn) Read(p []byte) (n int, open bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n, _ = c.output.Read(p); n > 0 {
		Notify(c.room)
	}
	return n, n > 0 || !c.ended
}

func (c *Conn) Park() { <-c.arrived }

// Write returns once the connection has taken the bytes, or is slow to.
func (c *Conn) Write(p []byte) (int, error) {
	slow := time.NewTimer(timing.FullQueue)
	defer slow.Stop()
	select {
	case <-c.free:
	case <-slow.C:
		return 0, nil
	}
	data, sent := bytes.Clone(p[:min(len(p), connBuffer)]), make(chan struct{})
	c.mu.Lock()
	c.sending = len(data)
	c.mu.Unlock()
	go func() {
		_, err := c.rw.Write(data)
		c.mu.Lock()
		c.sending, c.err = 0, err
		c.mu.Unlock()
		close(sent)
		Notify(c.free)
	}()
	select {
	case <-sent:
	case <-slow.C:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(data), c.err
}

func (c *Conn) Resize(cols, rows int) error {
	if r, ok := c.rw.(interface{ Resize(cols, rows int) error }); ok {
		return r.Resize(cols, rows)
	}
	return nil
}

func (c *Conn) Signal(syscall.Signal) error { return errors.New("a connection has no process") }

func (c *Conn) Line() probe.Line {
	c.mu.Lock()
	defer c.mu.Unlock()
	return probe.Line{Unread: c.sending}
}

// Look knows only that the work is done elsewhere. It names no process.
func (c *Conn) Look(probe.Query) probe.Evidence { return probe.Evidence{Reading: true, Outside: true} }

func (c *Conn) Nap(d time.Duration)   { time.Sleep(d) }
func (c *Conn) Done() <-chan struct{} { return c.done }
func (c *Conn) HangUp()               { _ = c.hangUp() } // Close reports the error

func (c *Conn) Close() error {
	err := c.hangUp()
	<-c.done
	return err
}
