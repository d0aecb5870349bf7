package backend

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/timing"
)

// A Pty is a program on a pseudo-terminal.
type Pty struct {
	*proc.Child
	*probe.Probe
	master  *os.File
	conn    syscall.RawConn // the master's
	initial *unix.Termios
	final   atomic.Pointer[unix.Termios]

	mu sync.Mutex
	// The slave stays open while the program runs: only it can tell how much
	// input is unread, and macOS discards pending output when it closes.
	slave   *os.File
	slaveFD int      // -1 once closed
	parked  *os.File // the handle on which Park sleeps
	hungUp  bool
}

// Start runs a command on a new pty. The caller must call Wait and Close.
func Start(cmd proc.Command, cols, rows int, echo bool) (*Pty, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	// Both are in the runtime's poller, and are put back in blocking mode by each call
	// of Fd (creack/pty#174). Duplicates made in that mode are free of both troubles.
	p := new(Pty)
	if p.slave, err = duplicate(slave.Fd(), slave.Name()); err == nil {
		p.master, err = duplicate(master.Fd(), master.Name())
	}
	master.Close()
	slave.Close()
	if err == nil {
		p.slaveFD, cmd.TTY = int(p.slave.Fd()), p.slave
		p.conn, _ = p.master.SyscallConn() // fails only for a nil file
		err = errors.Join(unix.SetNonblock(int(p.master.Fd()), true), p.Resize(cols, rows), p.configure(echo))
	}
	if err == nil {
		p.Child, err = proc.Start(cmd)
	}
	if err != nil {
		p.HangUp()
		return nil, err
	}
	p.Probe = probe.New(p.Pid, slave.Name())
	return p, nil
}

// duplicate returns another handle on a descriptor. It joins the runtime's poller if the descriptor is non-blocking.
func duplicate(fd uintptr, name string) (*os.File, error) {
	other, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(other), name), nil
}

func (p *Pty) configure(echo bool) error {
	settings, err := unix.IoctlGetTermios(p.slaveFD, probe.GetTermios)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8
	if !echo {
		settings.Lflag &^= unix.ECHO
	}
	p.initial = settings
	return unix.IoctlSetTermios(p.slaveFD, setTermios, settings)
}

// control makes a system call on the master, unless that is closed.
func (p *Pty) control(call func(fd int) error) (err error) {
	if closed := p.conn.Control(func(fd uintptr) { err = call(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

func again(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

func (p *Pty) Read(buf []byte) (n int, open bool) {
	err := p.control(func(fd int) (err error) { n, err = unix.Read(fd, buf); return err })
	return max(n, 0), n > 0 || again(err) // Linux reports the end as EIO
}

func (p *Pty) Write(data []byte) (n int, err error) {
	p.Writing(data, func() int {
		err = p.control(func(fd int) (err error) { n, err = unix.Write(fd, data); return err })
		return n
	})
	if again(err) {
		p.await(unix.POLLOUT, timing.FullQueue)
		err = nil
	}
	return max(n, 0), err
}

func (p *Pty) Await(most time.Duration) bool { return p.await(unix.POLLIN, most) }

// await blocks its thread until the master is ready or closed, or most has passed, and reports whether it did not time out.
func (p *Pty) await(events int16, most time.Duration) (ready bool) {
	if p.control(func(fd int) (err error) { ready, err = awaitFD(fd, events, -1, most); return err }) != nil {
		Nap(min(most, time.Millisecond))
		return most > 0
	}
	return ready
}

// Park sleeps in the runtime's poller. The pty is in that only meanwhile, since there each write by the program would wake a thread.
func (p *Pty) Park() {
	p.mu.Lock()
	err := p.control(func(fd int) (err error) { p.parked, err = duplicate(uintptr(fd), "pty"); return err })
	handle, hungUp := p.parked, p.hungUp
	p.mu.Unlock()
	defer handle.Close()
	if err != nil || hungUp { // out of descriptors, or closed
		p.Await(timing.Burst)
		return
	}
	conn, _ := handle.SyscallConn() // fails only for a nil file
	woken := false
	_ = conn.Read(func(uintptr) bool { // an error means that HangUp has come
		done := woken || p.Await(0)
		woken = true
		return done
	})
}

func (p *Pty) Resize(cols, rows int) error {
	return p.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows),
			Xpixel: uint16(cols * key.CellWidth), Ypixel: uint16(rows * key.CellHeight)})
	})
}

func (p *Pty) Line() (line probe.Line) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.control(func(fd int) error { line = probe.ReadLine(fd, p.slaveFD); return nil }) // after a hang-up it is zero
	return line
}

func (p *Pty) Nap(d time.Duration) { Nap(d) }

// Nap sleeps for less than the millisecond to which the runtime rounds an idle process's timers.
func Nap(d time.Duration) {
	if d > 0 {
		timeout := unix.NsecToTimeval(int64(d))
		_, _ = unix.Select(0, nil, nil, nil, &timeout) // an interruption only makes it shorter
	}
}

// Wait does not wait for an end of file, which a background job could put off. All that the program wrote is in the pty once it is reaped.
func (p *Pty) Wait(ended func(End)) {
	p.Child.Wait(func(status syscall.WaitStatus) {
		end := End{Code: status.ExitStatus()}
		if status.Signaled() {
			end.Signal = status.Signal()
		}
		p.final.Store(p.termios())
		ended(end)
		p.closeSlave()
	})
}

func (p *Pty) closeSlave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slaveFD = -1
	p.slave.Close()
}

// HangUp sends SIGHUP to a program that still has the pty.
func (p *Pty) HangUp() {
	p.closeSlave()
	p.mu.Lock()
	parked := p.parked
	p.hungUp = true
	p.mu.Unlock()
	parked.Close() // outside the lock, since it waits for Park
	p.master.Close()
}

func (p *Pty) Close() error { return p.End(p.HangUp) }

// SignalName returns a name such as "TERM", or the number of a signal that has none.
func SignalName(sig syscall.Signal) string {
	return cmp.Or(strings.TrimPrefix(unix.SignalName(sig), "SIG"), strconv.Itoa(int(sig)))
}
