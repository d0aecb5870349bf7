package proc

import (
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/watchdog"
)

// guard tells the watchdog how to find the child's descendants. It runs under c.mu.
func (c *Child) guard() {
	entry := watchdog.Entry{Marker: c.marker, Since: c.since, EndServices: c.spare == nil}
	if !c.reaped {
		entry.Session = c.Pid
	}
	if c.keep {
		entry = watchdog.Entry{Kill: entry.Session}
	}
	var unguard func()
	if entry != (watchdog.Entry{}) {
		unguard = watchdog.Add(entry)
	}
	c.unguard()
	c.stopGuard = unguard
}

func (c *Child) unguard() {
	if c.stopGuard != nil {
		c.stopGuard()
		c.stopGuard = nil
	}
}

// EndLeft ends what a process that was killed had started.
func EndLeft(entries []watchdog.Entry) {
	var ending sync.WaitGroup
	for _, e := range entries {
		if e.Kill != 0 {
			_ = syscall.Kill(e.Kill, syscall.SIGKILL) // it may have gone
			continue
		}
		// The child is no child of this process, so it counts as a descendant of none.
		c := &Child{Pid: -1, session: e.Session, marker: e.Marker, since: e.Since, reaped: true, done: make(chan struct{}), known: map[int]uint64{}}
		if close(c.done); !e.EndServices {
			c.spare = func(Info) {}
		}
		ending.Go(func() {
			for pid := range allPids() {
				if session, _ := unix.Getsid(pid); session == e.Session && session > 0 {
					if info, err := Stat(pid); err == nil {
						c.known[pid] = info.Start
					}
				}
			}
			c.descendants(false)
			_ = c.End(func() {}) // there is nobody to tell
		})
	}
	ending.Wait()
}
