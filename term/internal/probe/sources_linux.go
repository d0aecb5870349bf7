package probe

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// readable is the bits of poll and epoll that ask for input.
const readable = unix.POLLIN | unix.EPOLLRDNORM

// source notes that a thread waits for a descriptor to be readable, and reports
// whether that is the terminal. depth counts the epoll sets that it lies within.
func (w *walk) source(t thread, fd, depth int) bool {
	if fd < 0 {
		return false
	}
	target := link(t.process.Pid, fd)
	switch inode, isSocket := socketInode(target); {
	case target == w.tty, target == "/dev/tty" && t.process.Session == w.leader:
		w.Reading = true
		w.name(t.process, reading)
		return true
	case isSocket:
		w.sockets = append(w.sockets, socket{inode, t.process.Pid})
	case isMaster(target):
		_, index, _ := strings.Cut(w.fdinfo(t, fd), "tty-index:")
		m := master{t.process.Pid, fd, -1}
		_, _ = fmt.Sscan(index, &m.index) // without one, it leads outside
		w.masters = append(w.masters, m)
	case !w.server && (strings.HasPrefix(target, "/dev/pts/") || strings.HasPrefix(target, "/dev/tty") || strings.HasPrefix(target, "/dev/rfcomm")):
		w.outside(t.process.Pid)
	case target == "anon_inode:[eventpoll]":
		w.epollSet(t, fd, depth+1)
	case target == "anon_inode:[timerfd]":
		w.timerFD(t, fd)
	}
	return false
}

func socketInode(target string) (uint32, bool) {
	number, ok := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:[")
	inode, _ := strconv.ParseUint(number, 10, 32)
	return uint32(inode), ok
}

func (w *walk) fdinfo(t thread, fd int) string {
	data, err := w.read(t.dir, "fdinfo/"+strconv.Itoa(fd))
	if err != nil {
		w.run(t) // it has closed the descriptor since
	}
	return string(data)
}

func (w *walk) epollSet(t thread, fd, depth int) {
	const deepest = 4 // the kernel's own limit
	if depth > deepest {
		return
	}
	for line := range strings.Lines(w.fdinfo(t, fd)) {
		// tfd: 5 events: 19 data: ...
		if f := strings.Fields(line); len(f) >= 4 && f[0] == "tfd:" {
			member, _ := strconv.Atoi(f[1])
			if events, _ := strconv.ParseUint(f[3], 16, 32); events&readable != 0 {
				w.source(t, member, depth)
			}
		}
	}
}

func (w *walk) timerFD(t thread, fd int) {
	_, value, _ := strings.Cut(w.fdinfo(t, fd), "it_value:")
	var seconds, nanos int32
	if _, err := fmt.Sscanf(value, " (%d, %d)", &seconds, &nanos); err == nil && seconds|nanos != 0 {
		w.timer(t, time.Duration(seconds)*time.Second+time.Duration(nanos))
	}
}
