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

// A walk is one pass over the process tree.
type walk struct {
	*Probe
	Query
	Evidence
	rank    int // of Evidence.Name
	turns   hash.Hash64
	counted []int    // the processes that do the foreground's work
	sockets []uint32 // the inodes of those that they wait for
	peeked  bool     // the memory of the current thread was read
	buf     []byte
}

// How much a process explains.
const (
	asleep = iota
	reading
	running
)

func (p *Probe) look(q Query) Evidence {
	w := walk{Probe: p, Query: q, turns: fnv.New64a()}
	w.process(p.leader, false)
	w.Turns = w.turns.Sum64()
	w.Outside = w.Outside || !w.Running && p.peers.anyOutside(w.sockets, w.counted)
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

	line, err := w.read(t.dir, "syscall")
	switch {
	case err != nil:
		w.fail(t.id, err)
		w.stateOnly(t)
	case bytes.HasPrefix(line, []byte("running")):
		w.run(t)
	default:
		w.peeked = false
		w.blocked(t, parseCall(line))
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
	if info, err := proc.Stat(t.id); err != nil || info.State == 'R' || info.State == 'D' {
		w.run(t)
	}
}

func (w *walk) timer(t thread, d time.Duration) {
	if d <= w.Horizon && d >= w.Timer {
		w.Timer, w.Timed = max(d, 1), t.id
	}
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
