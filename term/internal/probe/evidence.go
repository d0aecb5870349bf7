// Package probe asks the kernel what the processes on a terminal are doing. It
// gathers evidence and draws no conclusion. Only Linux gives any.
package probe

import "time"

// Evidence is one look at the foreground processes and their helpers.
type Evidence struct {
	// Hidden is set if some of them cannot be seen into: a setuid program, a closed
	// /proc, an unknown way of waiting, or a system other than Linux.
	Hidden bool
	// Running is set if a thread is on a processor, wants one, or waits for a disk.
	Running bool
	// Reading is set if a thread is asleep until the terminal has input.
	Reading bool
	// Outside is set if a thread also waits for work that is done where we cannot
	// see it: behind a socket to another process, or on another pty.
	Outside bool
	// Timer is the longest timeout, up to the horizon, on which a thread sleeps, and Timed is that thread.
	Timer time.Duration
	Timed int
	// Name is the process that explains the most: a running one, else the reader, else the newest.
	Name string
	// Threads counts the threads that were seen, and Turns changes whenever one of them has run.
	Threads int
	Turns   uint64
}

// A Query says what to look at.
type Query struct {
	Line
	// Horizon is the longest timeout that counts as a timer; longer ones count as none.
	Horizon time.Duration
}

// A Probe looks at the processes of one terminal. It is safe across goroutines.
type Probe struct {
	leader int
	tty    string
	peers  peers
}

// New returns a probe for the session that leader leads on the terminal at the path tty.
func New(leader int, tty string) *Probe { return &Probe{leader: leader, tty: tty} }

// Look gathers evidence. Threads are read one after another, so work could hop
// between them unseen; where there are several it looks twice, and calls them
// running unless none has run in between.
func (p *Probe) Look(q Query) Evidence {
	e := p.look(q)
	if e.Running || e.Threads <= 1 {
		return e
	}
	again := p.look(q)
	again.Running = again.Running || again.Turns != e.Turns
	return again
}
