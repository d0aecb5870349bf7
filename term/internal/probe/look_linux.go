package probe

import (
	"bytes"
	"errors"
	"hash"
	"hash/fnv"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/proc"
)

// memory is what a probe keeps from one look to the next.
type memory struct {
	peers    peers
	focus    focus
	sessions map[int]*members
	started  uint64 // the leader's Start
}

// A walk is one pass over the processes of one terminal: ours, or one that a relay keeps.
type walk struct {
	*Probe
	leader int
	tty    string
	Query
	Evidence
	rank    int // of Evidence.Name
	turns   hash.Hash64
	seen    []int       // all the processes
	counted []int       // those that do the foreground's work
	sockets []socket    // what they wait for
	masters []master    // and likewise
	leaders []proc.Info // their children that have another terminal
	server  bool        // the walk has gone on to a relay's server
	peeked  bool        // the memory of the current thread was read
	buf     []byte
}

// How much a process explains.
const (
	asleep = iota
	reading
	running
)

func (p *Probe) look(q Query) Evidence { return p.walk(p.leader, p.tty, q, 0) }

func (p *Probe) walk(leader int, tty string, q Query, depth int) Evidence {
	w := walk{Probe: p, leader: leader, tty: tty, Query: q, turns: fnv.New64a()}
	if w.process(leader, false); !w.Running {
		w.followOrphans()
	}
	if !w.Running && !Closed {
		w.followServers()
	}
	w.Reading = w.Reading || w.wantsKnock(q.Line) && knock(tty)
	if w.Turns = w.turns.Sum64(); !w.Running {
		w.followTerminals(q, depth)
	}
	return w.Evidence
}

func (w *walk) read(dir, name string) ([]byte, error) {
	data, err := proc.ReadFile(dir+name, w.buf[:0])
	if err == nil {
		w.buf = data
	}
	return data, err
}

// fail notes why a thread could not be read. One that has gone was at work just now.
func (w *walk) fail(pid int, err error) {
	gone := errors.Is(err, unix.ESRCH) || errors.Is(err, fs.ErrNotExist) && errors.Is(unix.Kill(pid, 0), unix.ESRCH)
	w.Running, w.Hidden = w.Running || gone, w.Hidden || !gone
}

func (w *walk) process(pid int, parentCounts bool) {
	info, err := proc.Stat(pid)
	if err != nil {
		w.fail(pid, err)
		return
	}
	if w.seen = append(w.seen, pid); w.started == 0 {
		w.started = info.Start
	}
	// Behind a closed relay, such as sudo, all that can be known of its program is whether that runs.
	if info.Session == pid && pid != w.leader && info.TTY != 0 && !w.Hidden {
		w.leaders = append(w.leaders, info)
		return
	}
	counts := w.counts(info, parentCounts)
	if counts {
		w.counted = append(w.counted, pid)
		w.name(info, asleep)
	}
	threads := []int{pid}
	if info.Threads > 1 {
		threads = proc.Numbered(dirOf(pid) + "task")
	}
	var children []int
	for _, tid := range threads {
		dir := dirOf(pid) + "task/" + strconv.Itoa(tid) + "/"
		if counts {
			w.thread(thread{info, tid, dir})
		}
		list, err := w.read(dir, "children")
		if err != nil {
			w.fail(tid, err)
		}
		for field := range bytes.FieldsSeq(list) {
			child, _ := strconv.Atoi(string(field))
			children = append(children, child)
		}
	}
	for _, child := range children {
		w.process(child, counts)
	}
}

// counts reports whether a process works for the foreground. A shell's background
// jobs do not; a helper that a program put in a group or session of its own does.
func (w *walk) counts(p proc.Info, parentCounts bool) bool {
	switch {
	case p.Dead() || p.State == 'T':
		return false
	case p.Group == w.Foreground:
		return true
	case !parentCounts || p.Session != w.leader:
		return parentCounts
	case Closed:
		return false
	}
	out := link(p.Pid, 1)
	return link(p.Pid, 0) != w.tty && (strings.HasPrefix(out, "pipe:") || strings.HasPrefix(out, "socket:"))
}

func (w *walk) name(p proc.Info, rank int) {
	if rank >= w.rank {
		w.Name, w.rank = p.Name, rank
	}
}

type thread struct {
	process proc.Info
	id      int
	dir     string
}

func (w *walk) thread(t thread) {
	w.Threads++
	turns := w.turnsOf(t)
	w.turns.Write([]byte(turns + t.dir))

	line, err := []byte(nil), error(unix.EPERM)
	if !Closed {
		line, err = w.read(t.dir, "syscall")
	}
	switch {
	case err != nil:
		w.fail(t.id, err)
		w.Waiter = t.process.Name
		w.stateOnly(t)
	case bytes.HasPrefix(line, []byte("running")):
		w.run(t)
	default:
		reading, masters := w.Reading, len(w.masters)
		w.peeked = false
		w.blocked(t, parseCall(line))
		// A thread seems to wait for a terminal also while it is being woken, and while its poll waits for the kernel's worker.
		if t.id == t.process.Pid && working(t.process) {
			w.run(t)
		} else if t.id != t.process.Pid && (w.Reading != reading || len(w.masters) > masters) {
			w.stateOnly(t)
		}
		// A thread that has woken meanwhile may have reused the memory that held its timeout.
		if w.peeked && w.turnsOf(t) != turns {
			w.run(t)
		}
	}
}

// turnsOf returns a text that changes whenever the thread runs. Where the kernel has none, two looks still agree on the states.
func (w *walk) turnsOf(t thread) string {
	turns, _ := w.read(t.dir, "schedstat")
	return string(turns)
}

func (w *walk) run(t thread) {
	w.Running = true
	w.name(t.process, running)
}

// stateOnly judges a thread whose system call says nothing: all but an interruptible sleep is work.
func (w *walk) stateOnly(t thread) {
	if info, err := proc.Stat(t.id); err != nil || working(info) {
		w.run(t)
	}
}

func working(p proc.Info) bool { return p.State == 'R' || p.State == 'D' }

func (w *walk) timer(t thread, d time.Duration) {
	if w.Poll == (Poll{t.id, d}) {
		w.Polling = true
	} else if d <= w.Horizon && d >= w.Timer {
		w.Timer, w.Timed, w.Waiter = max(d, 1), t.id, t.process.Name
	}
}

func (w *walk) outside(pid int) {
	info, _ := proc.Stat(pid)
	w.Outside, w.Waiter = true, info.Name
}

func dirOf(pid int) string { return "/proc/" + strconv.Itoa(pid) + "/" }

// link returns what a descriptor refers to, such as "/dev/pts/3" or "pipe:[812]".
func link(pid, fd int) string {
	var buf [64]byte
	n, err := unix.Readlink(dirOf(pid)+"fd/"+strconv.Itoa(fd), buf[:])
	if err != nil {
		return ""
	}
	return string(buf[:n])
}
