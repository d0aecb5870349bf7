package probe

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/timing"
)

// A master is a descriptor of a pty's near end, on which a thread waits.
type master struct{ pid, fd, index int }

// An inner is one look at a terminal that a relay keeps.
type inner struct {
	Evidence
	line   Line
	leader proc.Info
}

// A focus knows which of a relay's terminals have our input: those that were reading when it
// went and have run since, or that are new. Where none has run, it stays as it was.
type focus struct {
	input        uint64
	before, last map[int]inner // by leader: at the last look before that input, and at the last of all
	leaders      []int
	// kept is set if the input before that reached no terminal, though each was reading keys. The program then has
	// a line of its own, as a REPL does, and what it goes on to start in a terminal is no wait of ours.
	kept, aside bool
}

func (f *focus) choose(all []inner, input, since uint64, server bool) []inner {
	if input != f.input {
		f.kept = len(f.last) > 0 && !server
		for pid, t := range f.last {
			was := f.before[pid]
			f.kept = f.kept && was.Reading && !was.line.Canonical && !t.Running && t.Turns == was.Turns
		}
		f.input, f.before = input, f.last
	}
	f.last = make(map[int]inner, len(all))
	var took []int
	for _, t := range all {
		was, known := f.before[t.leader.Pid]
		if f.last[t.leader.Pid] = t; !known && t.leader.Start >= since || was.Reading && (t.Running || t.Turns != was.Turns) {
			took = append(took, t.leader.Pid)
		}
	}
	if took != nil {
		f.leaders, f.aside = took, f.kept
	}
	return slices.DeleteFunc(all, func(t inner) bool {
		return f.aside && !t.Reading || len(f.last) > 1 && !slices.Contains(f.leaders, t.leader.Pid)
	})
}

// followServers adds the work of each server that the processes are clients of, if it keeps terminals.
func (w *walk) followServers() {
	servers, outside := w.peers.follow(w.sockets, w.counted)
	if w.Name == "screen" && !w.Reading { // its client waits for signals, and has no socket
		if pid := w.peers.ttyHolder(w.tty, w.counted); pid != 0 {
			servers = append(servers, pid)
		}
	}
	if outside != 0 {
		w.outside(outside)
	}
	// A server has clocks and other clients of its own. Only its pause before drawing, and after Escape, is ours.
	w.server = len(servers) > 0
	for _, pid := range servers {
		switch info, _ := proc.Stat(pid); {
		case w.Horizon >= timing.EscapeHorizon:
		case strings.HasPrefix(info.Name, "tmux"):
			w.Horizon = timing.TmuxHorizon
		default:
			w.Horizon = timing.RelayHorizon
		}
		w.process(pid, true)
	}
}

// followTerminals adds the evidence of the terminals that have our input, and judges them as our own.
func (w *walk) followTerminals(q Query, depth int) {
	var all []inner
	for _, m := range w.masters {
		i := slices.IndexFunc(w.leaders, func(p proc.Info) bool { return ptyIndex(p.TTY) == m.index })
		if i >= 0 && slices.ContainsFunc(all, func(t inner) bool { return t.leader.Pid == w.leaders[i].Pid }) {
			continue
		}
		if t, ok := w.lookInside(m, i, q, depth); ok {
			all = append(all, t)
		} else if !w.server {
			w.outside(m.pid)
		}
	}
	if len(all) == 0 {
		return
	}
	w.Relayed, w.RelayReading = true, w.Reading
	if depth == 0 {
		// The server of screen is its client's child at first, and may keep an Escape until the next key.
		all = w.focus.choose(all, q.Input, w.started, w.server || w.Name == "screen")
	}
	for _, t := range all {
		if !w.Running && (w.Reading || t.Running) {
			w.Name, w.Bytewise, w.Inner = cmp.Or(t.Name, w.Name), t.Bytewise, t.line
		}
		if t.Relayed && w.Inner == t.line {
			w.Inner = t.Inner
		}
		if t.Timer > w.Timer {
			w.Timer, w.Timed = t.Timer, t.Timed
		}
		w.Hidden, w.Outside, w.Unproven = w.Hidden || t.Hidden, w.Outside || t.Outside, w.Unproven || t.Unproven
		w.Running, w.Reading, w.Waiter = w.Running || t.Running, w.Reading && t.Reading, cmp.Or(t.Waiter, w.Waiter)
		w.Polling = w.Polling || t.Polling
		w.Inner.Unread = max(w.Inner.Unread, t.line.Unread)
		w.Threads, w.Turns = w.Threads+t.Threads, w.Turns+t.Turns
	}
}

// lookInside keeps the order of a look at our own terminal: the input queue, the threads, the output.
func (w *walk) lookInside(m master, leader int, q Query, depth int) (t inner, ok bool) {
	const deepest = 4
	if leader < 0 || depth >= deepest {
		return t, false
	}
	t.leader = w.leaders[leader]
	tty := "/dev/pts/" + strconv.Itoa(m.index)
	slave, err := openTTY(dirOf(m.pid) + "root" + tty)
	if err != nil {
		return t, false
	}
	defer unix.Close(slave)
	q.Line = ReadLine(slave, slave)
	t.line = q.Line
	q.Foreground = t.leader.Foreground
	t.Evidence = w.walk(t.leader.Pid, tty, q, depth+1)
	pending, err := outputPending(m)
	t.Running, t.Unproven = t.Running || pending || ReadLine(slave, slave) != t.line, t.Unproven || err != nil
	return t, true
}

// outputPending borrows a relay's master. Output crosses a pty in a kernel worker, which only a poll of that end waits for.
func outputPending(m master) (bool, error) {
	process, err := unix.PidfdOpen(m.pid, 0)
	if err != nil {
		return false, err
	}
	defer unix.Close(process)
	fd, err := unix.PidfdGetfd(process, m.fd, 0)
	if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err = unix.Poll(fds, 0)
	return fds[0].Revents&unix.POLLIN != 0, err
}

// ptyIndex returns N for the device number of /dev/pts/N, and -1 for any other.
func ptyIndex(device int) int {
	const firstMajor, majors = 136, 8
	major := int(unix.Major(uint64(device))) - firstMajor
	if major < 0 || major >= majors {
		return -1
	}
	return major<<8 + int(unix.Minor(uint64(device)))
}

// knock reports whether a thread is blocked in a read of the terminal. It then holds a lock, for which a read of no bytes cannot wait.
func knock(tty string) bool {
	fd, err := openTTY(tty)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	_, err = unix.Read(fd, nil)
	return errors.Is(err, unix.EAGAIN)
}

// holder finds a process, other than this one and those that are excluded, with a descriptor for target. The newest come first.
func holder(target string, excluded []int) (pid, fd int) {
	for _, pid := range slices.Backward(proc.Numbered("/proc")) {
		if pid != os.Getpid() && !slices.Contains(excluded, pid) {
			if fd := descriptor(pid, func(link string) bool { return link == target }); fd >= 0 {
				return pid, fd
			}
		}
	}
	return 0, 0
}

// descriptor returns one of a process's descriptors whose link is wanted, or -1.
func descriptor(pid int, wanted func(string) bool) int {
	for _, fd := range proc.Numbered(dirOf(pid) + "fd") {
		if wanted(link(pid, fd)) {
			return fd
		}
	}
	return -1
}

func isMaster(link string) bool { return strings.HasSuffix(link, "/ptmx") }
