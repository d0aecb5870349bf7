package probe

import (
	"cmp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/proc"
)

// members knows the processes of a session, so that those whose parent has gone can be found.
type members struct {
	last int // the newest pid that has been asked about
	pids []int
}

// update asks about the processes that are new, which is cheap since pids are given out in order.
func (m *members) update(session int) {
	const few = 512
	note := func(pid int) {
		if id, _ := unix.Getsid(pid); id == session && !slices.Contains(m.pids, pid) {
			m.pids = append(m.pids, pid)
		}
	}
	from := cmp.Or(m.last, session)
	if m.last = proc.LastPid(); m.last < from || m.last > from+few {
		for _, pid := range proc.Numbered("/proc") {
			note(pid)
		}
		return
	}
	for pid := from + 1; pid <= m.last; pid++ {
		note(pid)
	}
}

// followOrphans adds the foreground processes that the walk from the leader did not reach.
func (w *walk) followOrphans() {
	const mostSessions = 256
	if w.sessions == nil || len(w.sessions) > mostSessions {
		w.sessions = map[int]*members{}
	}
	m := w.sessions[w.leader]
	if m == nil {
		m = new(members)
		w.sessions[w.leader] = m
	}
	m.update(w.leader)
	m.pids = slices.DeleteFunc(m.pids, func(pid int) bool {
		if slices.Contains(w.seen, pid) {
			return false
		}
		info, err := proc.Stat(pid)
		if err != nil || info.Session != w.leader || info.Thread {
			return true
		}
		if info.Group == w.Foreground {
			w.process(pid, false)
		}
		return false
	})
}
