package term

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A device is both ends of a pty. The slave stays open while the program runs:
// only it can tell how much input is unread, and macOS discards pending output
// when it closes. The owner's lock guards all but master and conn.
type device struct {
	master  *os.File
	conn    syscall.RawConn
	fd      int // the master's; -1 once it may be closed
	slave   *os.File
	slaveFD int // -1 once closed
}

func openDevice(cols, rows int, echo bool) (*device, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	// Both are in the runtime's poller, and are put back in blocking mode by each call
	// of Fd (creack/pty#174). Duplicates made in that mode are free of both troubles.
	defer master.Close()
	defer slave.Close()
	d := &device{}
	if d.slave, err = duplicate(int(slave.Fd()), slave.Name()); err != nil {
		return nil, err
	}
	if d.master, err = duplicate(int(master.Fd()), master.Name()); err != nil {
		d.slave.Close()
		return nil, err
	}
	d.fd, d.slaveFD = int(d.master.Fd()), int(d.slave.Fd())
	d.conn, _ = d.master.SyscallConn() // fails only for a nil file
	if err = errors.Join(unix.SetNonblock(d.fd, true), d.resize(cols, rows), d.configure(echo)); err != nil {
		d.closeSlave()
		d.master.Close()
		return nil, err
	}
	return d, nil
}

// duplicate returns another handle on a descriptor. It joins the runtime's poller if the descriptor is non-blocking.
func duplicate(fd int, name string) (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// What a descriptor can be ready for.
const (
	readable = unix.POLLIN
	writable = unix.POLLOUT
)

// await blocks its thread until the master is ready or closed, or most has passed, and reports whether it did not time out.
func (d *device) await(events int16, most time.Duration) (ready bool) {
	err := d.conn.Control(func(fd uintptr) {
		var err error
		if ready, err = awaitFD(int(fd), events, -1, most); err != nil {
			nap(min(most, time.Millisecond))
			ready = most > 0
		}
	})
	return ready || err != nil
}

func (d *device) configure(echo bool) error {
	settings, err := unix.IoctlGetTermios(d.slaveFD, getTermios)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8
	if !echo {
		settings.Lflag &^= unix.ECHO
	}
	return unix.IoctlSetTermios(d.slaveFD, setTermios, settings)
}

func (d *device) resize(cols, rows int) error {
	return unix.IoctlSetWinsize(d.fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
}

func (d *device) closeSlave() {
	if d.slaveFD >= 0 {
		d.slaveFD = -1
		d.slave.Close()
	}
}

// discipline is the state of the kernel's side of the terminal.
type discipline struct {
	canonical   bool // the kernel edits lines, and the program reads them whole
	echo        bool
	eof         byte
	readTimeout time.Duration
	foreground  int
	// unread counts the input that the program could read now; in canonical mode that is whole lines only.
	unread int
}

// discipline reads the state. What cannot be read, as after a hang-up, is left zero.
func (d *device) discipline() discipline {
	var s discipline
	// Input crosses the pty in a kernel worker. A poll that finds none waits for that worker.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(d.slaveFD), Events: unix.POLLIN}}, 0)
	s.unread, _ = unix.IoctlGetInt(d.slaveFD, inputQueue)
	s.foreground, _ = unix.IoctlGetInt(d.fd, unix.TIOCGPGRP)
	if settings, err := unix.IoctlGetTermios(d.fd, getTermios); err == nil {
		s.canonical, s.echo = settings.Lflag&unix.ICANON != 0, settings.Lflag&unix.ECHO != 0
		s.eof = settings.Cc[unix.VEOF]
		if !s.canonical && settings.Cc[unix.VMIN] == 0 {
			s.readTimeout = time.Duration(settings.Cc[unix.VTIME]) * time.Second / 10
		}
	}
	return s
}
