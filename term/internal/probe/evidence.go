// Package probe asks the kernel what the processes on a terminal are doing. It gathers
// evidence and draws no conclusion. Linux shows what an open process waits for. Of a
// closed one, as all are on macOS, it shows only whether it runs, and whether it answers a knock.
package probe

import (
	"bytes"
	"sync"
	"time"
)

// Evidence is one look at the foreground processes and their helpers. Behind a local
// relay, such as tmux, those of the terminal that it passes our input to are among them.
type Evidence struct {
	// Hidden is set if some of them are closed: a setuid program, another user's, one
	// of another architecture, an unknown way of waiting, or a system other than Linux.
	Hidden bool
	// Running is set if a thread is on a processor, wants one, or waits for a disk, or if bytes are on their way within a relay.
	Running bool
	// Reading is set if a thread is asleep until the terminal has input. Behind a relay both it and its program are.
	Reading bool
	// Outside is set if a thread also waits for work that is done where we cannot
	// see it: behind a socket to another process, or on another tty.
	Outside bool
	// Timer is the longest timeout, up to the horizon, on which a thread sleeps, and Timed is that thread.
	Timer time.Duration
	Timed int
	// Polling is set if a thread sleeps on the Query's Poll, which is then no Timer.
	Polling bool
	// Name is the process that explains the most: a running one, else the reader, else the newest.
	Name string
	// Waiter is the process that has the timer, is closed, or waits for the outside.
	Waiter string
	// Bytewise is set if the reader asks for one byte at a time.
	Bytewise bool
	// Threads counts the threads that were seen, and Turns changes whenever one of them has run.
	Threads int
	Turns   uint64

	// Relayed is set behind a local relay. Inner is then the terminal of its program, and
	// RelayReading says that the relay itself takes keys. Unproven is set if the kernel
	// would not show whether that program's output has all reached the relay.
	Relayed, RelayReading, Unproven bool
	Inner                           Line
}

// A Query says what to look at.
type Query struct {
	Line
	// Horizon is the longest timeout that counts as a timer; longer ones count as none.
	Horizon time.Duration
	// Poll is a timeout on which one thread was found to sleep again and again, to no effect.
	Poll Poll
	// Input changes with each input.
	Input uint64
}

// A Poll is a thread and the timeout of its loop.
type Poll struct {
	Thread  int
	Timeout time.Duration
}

// A Probe looks at the processes of one terminal. It is safe across goroutines.
type Probe struct {
	leader int
	tty    string

	mu sync.Mutex // held for a look
	memory
	route route

	writing sync.Mutex
	midLine bool // part of a canonical line may be pending
}

// New returns a probe for the session that leader leads on the terminal at the path tty.
func New(leader int, tty string) *Probe { return &Probe{leader: leader, tty: tty} }

// Look gathers evidence. Threads are read one after another, so work could hop
// between them unseen; where there are several, or may have been, it looks twice,
// and calls them running unless none has run in between.
func (p *Probe) Look(q Query) Evidence {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.look(q)
	if !e.Running && (e.Threads > 1 || !e.Reading) {
		turns := e.Turns
		e = p.look(q)
		e.Running = e.Running || e.Turns != turns
	}
	return p.route.complete(e, q.Foreground)
}

// A route is where a foreground group passed its input on to, when it was last asleep.
type route struct {
	foreground       int
	outside, relayed bool
	inner            Line
}

// complete learns the route from a look, or adds it to one that caught a thread running. Such a
// look does not show it, and would pass ssh or tmux off as the program itself.
func (r *route) complete(e Evidence, foreground int) Evidence {
	if !e.Running || r.foreground != foreground {
		*r = route{foreground, e.Outside && e.Reading, e.Relayed, e.Inner}
		r.inner.Unread = 0
	}
	if e.Outside = e.Outside || r.outside; r.relayed && !e.Relayed {
		e.Relayed, e.Inner, e.RelayReading, e.Reading = true, r.inner, e.Reading, false
	}
	return e
}

// Writing makes a write of input at a time when no knock can discard it.
func (p *Probe) Writing(data []byte, write func() int) {
	p.writing.Lock()
	defer p.writing.Unlock()
	if n := write(); n > 0 {
		p.midLine = !bytes.ContainsAny(data[n-1:n], "\r\n")
	}
}

// wantsKnock reports whether a knock could add to the evidence. In raw mode it proves nothing, since a relay reads all the time.
func (e Evidence) wantsKnock(l Line) bool {
	return e.Hidden && !e.Reading && !e.Running && l.Canonical && l.Unread == 0
}
