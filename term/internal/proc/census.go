package proc

import (
	"iter"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A census holds the processes that may descend from some child.
type census struct {
	led    map[int][]int // the pids in the session of each live Child, but for its own
	others []Info        // in any other session than those and ours
	taken  chan struct{} // closed once a shared one is complete
}

func (cs *census) take(pids iter.Seq[int]) {
	mine, _ := unix.Getsid(0)
	cs.led = map[int][]int{}
	for pid := range pids {
		session, err := unix.Getsid(pid)
		if err != nil || session == mine || session == 0 {
			continue
		}
		if _, led := leaders.Load(session); !led {
			cs.others = appendLive(cs.others, pid)
		} else if pid != session {
			cs.led[session] = append(cs.led[session], pid)
		}
	}
}

func appendLive(list []Info, pid int) []Info {
	if info, err := Stat(pid); err == nil && !info.Thread && !info.Dead() {
		return append(list, info)
	}
	return list
}

var shared struct {
	taking sync.Mutex
	mu     sync.Mutex // guards next
	next   *census    // the one that has not begun, if anybody wants it
}

// fullCensus returns a census of all processes that began after the call. Callers who come
// while one is being taken share the next, or closing n terminals at once would cost n².
func fullCensus() *census {
	shared.mu.Lock()
	cs := shared.next
	if cs != nil {
		shared.mu.Unlock()
		<-cs.taken
		return cs
	}
	cs = &census{taken: make(chan struct{})}
	shared.next = cs
	shared.mu.Unlock()

	shared.taking.Lock()
	defer shared.taking.Unlock()
	defer close(cs.taken)
	shared.mu.Lock()
	shared.next = nil
	shared.mu.Unlock()
	cs.take(allPids())
	return cs
}

// suspects returns live processes among which are all of the child's descendants.
func (c *Child) suspects() []Info {
	cs := new(census)
	if few := c.laterPids(); few != nil {
		cs.take(few)
	} else {
		cs = fullCensus()
	}
	list := slices.Clone(cs.others)
	for _, pid := range cs.led[c.Pid] {
		list = appendLive(list, pid)
	}
	return slices.DeleteFunc(list, func(p Info) bool { return p.Pid == c.Pid || p.Start < c.since })
}
