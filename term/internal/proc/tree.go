package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// Info describes a process or a thread.
type Info struct {
	Pid, Parent, Group, Session int
	Name                        string
	State                       byte // as ps shows it; on macOS only 'Z' is told apart
	Threads                     int
	Start                       uint64 // with Pid, tells one process from every other
	Thread                      bool   // not the first thread of its process
	TTY, Foreground             int    // its terminal as a device number or 0, and on Linux the foreground group there
	id, forkedBy                uint64 // on macOS, numbers that outlast the parent; else 0
}

// Dead reports whether only the exit status is left.
func (i Info) Dead() bool { return (i.State == 'Z' || i.State == 'X') && i.Threads <= 1 }

// descendants returns the child's live descendants, and remembers them. A process
// is one if it is in the child's session, has the marker, was
// seen before, or is the child of such a process. The session's id is only
// trusted while it cannot have been reused: justReaped, or with a known member.
func (c *Child) descendants(justReaped bool) []Info {
	if c.keep {
		return nil
	}
	suspects := c.suspects()
	c.mu.Lock()
	defer c.mu.Unlock()
	ours := map[int]bool{c.Pid: !c.reaped}
	sessions := map[int]bool{c.Pid: !c.reaped || justReaped}
	var found []Info
	for grew, first := true, true; grew; first = false {
		grew = false
		for _, p := range suspects {
			start, seen := c.known[p.Pid]
			related := sessions[p.Session] || ours[p.Parent] || p.forkedBy != 0 && c.knownIDs[p.forkedBy]
			if !ours[p.Pid] && (seen && start == p.Start || related || first && c.marked(p)) {
				ours[p.Pid], grew = true, true
				// A server can start a process with our marker in a session that is its own.
				sessions[p.Session] = sessions[p.Session] || p.Session == p.Pid || p.Session == c.Pid
				found = append(found, p)
			}
		}
	}
	if c.known == nil {
		c.known = map[int]uint64{}
	}
	for _, p := range found {
		if c.known[p.Pid] = p.Start; c.knownIDs != nil {
			c.knownIDs[p.id] = true
		}
	}
	return found
}

func (c *Child) marked(p Info) bool {
	marker := []byte(c.markerText())
	if bytes.Contains(limits(p.Pid), marker) {
		return true
	}
	for entry := range bytes.SplitSeq(environ(p.Pid), []byte{0}) {
		if bytes.HasPrefix(entry, []byte(MarkerVariable+"=")) && bytes.Contains(entry, marker) {
			return true
		}
	}
	return false
}

// finished reports whether the child has been reaped without any descendant ever being seen.
func (c *Child) finished() bool {
	select {
	case <-c.done:
	default:
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.known) == 0
}

// End ends the child and its descendants in bounded time: hangUp, which must close
// the terminal, and SIGHUP; then SIGTERM; then SIGKILL. The error names any that are left.
func (c *Child) End(hangUp func()) error {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unguard()
	}()
	if c.finished() {
		hangUp()
		return nil
	}
	left := c.withoutServices(c.descendants(false)) // before parents die and the links to them are lost
	hangUp()
	steps := []struct {
		signal syscall.Signal
		grace  time.Duration
	}{
		{syscall.SIGHUP, 100 * time.Millisecond},
		{syscall.SIGTERM, 400 * time.Millisecond},
		// What forks while it is being killed takes several rounds.
		{syscall.SIGKILL, 100 * time.Millisecond},
		{syscall.SIGKILL, 100 * time.Millisecond},
		{syscall.SIGKILL, 300 * time.Millisecond},
		{syscall.SIGKILL, 2 * time.Second},
	}
	for i, step := range steps {
		var errs []error
		if i > 0 { // the hang-up has signalled the child
			errs = append(errs, c.Signal(step.signal))
		}
		for _, p := range left {
			errs = append(errs, p.signal(step.signal), p.signal(syscall.SIGCONT))
		}
		refused := step.signal == syscall.SIGKILL && errors.Is(errors.Join(errs...), os.ErrPermission)
		exited := c.await(left, step.grace)
		if c.finished() {
			return nil
		}
		if left = c.withoutServices(c.descendants(false)); exited && len(left) == 0 {
			return nil
		}
		if refused {
			break
		}
	}
	if leader, err := Stat(c.Pid); err == nil && !errors.Is(c.Signal(0), os.ErrProcessDone) {
		left = append(left, leader)
	}
	return survivors(left)
}

func survivors(left []Info) error {
	if len(left) == 0 {
		return nil
	}
	names := make([]string, len(left))
	for i, p := range left {
		names[i] = fmt.Sprintf("%q (pid %d)", p.Name, p.Pid)
		if errors.Is(p.signal(0), os.ErrPermission) {
			names[i] += ", which belongs to another user"
		}
	}
	return fmt.Errorf("could not end %s", strings.Join(names, "; "))
}

// await waits for the child and the others to go, and reports whether the child went.
func (c *Child) await(others []Info, most time.Duration) bool {
	deadline := time.Now().Add(most)
	timer := time.NewTimer(most)
	defer timer.Stop()
	select {
	case <-c.done:
	case <-timer.C:
		return false
	}
	// Only a parent is told of an exit, so the others have to be looked at.
	for pause := time.Millisecond; len(others) > 0 && time.Now().Before(deadline); {
		if !others[0].alive() {
			others = others[1:]
			continue
		}
		time.Sleep(pause)
		pause = min(2*pause, 20*time.Millisecond)
	}
	return true
}

func (i Info) alive() bool {
	now, err := Stat(i.Pid)
	return err == nil && now.Start == i.Start && !now.Dead()
}

func (i Info) signal(sig syscall.Signal) error {
	if !i.alive() {
		return nil
	}
	return syscall.Kill(i.Pid, sig)
}
