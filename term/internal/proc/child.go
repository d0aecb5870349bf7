// Package proc starts a program on a terminal, and finds and ends everything
// that it started. It never signals a process that is not one of those.
package proc

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term/lookup"
)

// MarkerVariable is inherited by all of a terminal's descendants, and finds those
// that leave its session and lose their parent. It lists the enclosing terminals too.
const MarkerVariable = "SKHOST_TERMINAL"

// A Command says what to start.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// TTY becomes the controlling terminal and all three standard streams.
	TTY *os.File
	// Keep lets descendants outlive the child.
	Keep bool
	// Spare, if set, makes End leave services running, and is told of each.
	Spare func(service Info)
}

// A Child leads a session of its own. Its methods are safe across goroutines.
type Child struct {
	Pid     int
	marker  uint64 // of 19 digits, so that no other holds it
	session int
	keep    bool
	spare   func(Info)
	born    time.Time
	since   uint64   // no descendant has an earlier Info.Start
	pidfd   *os.File // readable once the child has exited; nil where the system has none
	done    chan struct{}

	mu     sync.Mutex
	reaped bool
	known  map[int]uint64 // the start of each descendant that was seen, by pid
	// knownIDs holds their Info.id and the child's own, where the system has one.
	knownIDs  map[uint64]bool
	stopGuard func()

	sparedSessions map[int]bool // belongs to End
}

// leaders holds the pid of each live Child. Their sessions need no search when
// another child ends, which keeps the end of many terminals linear.
var leaders sync.Map

// Start starts the command. The caller must call Wait.
func Start(cmd Command) (*Child, error) {
	c := &Child{marker: 1<<62 | rand.Uint64()>>2, keep: cmd.Keep, spare: cmd.Spare, born: time.Now(), since: clock(), done: make(chan struct{})}
	markers := strings.TrimPrefix(os.Getenv(MarkerVariable)+":"+c.markerText(), ":")
	env := slices.DeleteFunc(slices.Clone(cmd.Env), func(e string) bool { return strings.HasPrefix(e, MarkerVariable+"=") })
	fd := cmd.TTY.Fd()
	attr := &syscall.ProcAttr{
		Dir:   cmd.Dir,
		Env:   append(env, MarkerVariable+"="+markers),
		Files: []uintptr{fd, fd, fd},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	defer catchIgnored()()
	err := c.start(cmd.Path, cmd.Args, attr)
	if script := lookup.Script(err, cmd.Path, cmd.Dir, cmd.Args[1:]); script != nil {
		err = c.start(script[0], script, attr)
	}
	if err != nil {
		return nil, err
	}
	c.session = c.Pid
	c.guard()
	leaders.Store(c.Pid, c)
	return c, nil
}

func (c *Child) markerText() string { return strconv.FormatUint(c.marker, 10) }

var dispositions sync.RWMutex

// catchIgnored makes this process catch the signals that it ignores, until undo
// is called. An ignored signal stays ignored across exec, and a caught one goes
// back to its default, so this is how a child gets a working Ctrl-C under nohup
// or in a shell's background job.
func catchIgnored() (undo func()) {
	find := func() []os.Signal {
		all := []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGTERM,
			syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGWINCH}
		return slices.DeleteFunc(all, func(s os.Signal) bool { return !ignored(s.(syscall.Signal)) })
	}
	dispositions.RLock()
	if len(find()) == 0 {
		return dispositions.RUnlock
	}
	dispositions.RUnlock()
	dispositions.Lock()
	signals := find()
	if len(signals) == 0 {
		return dispositions.Unlock
	}
	signal.Notify(make(chan os.Signal, 1), signals...)
	return func() {
		signal.Ignore(signals...)
		dispositions.Unlock()
	}
}

// Wait blocks until the child has exited, reaps it and calls exited. It then
// notes which descendants are left, while its session's id still means that session.
func (c *Child) Wait(exited func(syscall.WaitStatus)) {
	defer close(c.done)
	var status syscall.WaitStatus
	reap := func(options int) bool {
		pid, err := syscall.Wait4(c.Pid, &status, options, nil)
		return pid != 0 && !errors.Is(err, syscall.EINTR)
	}
	if c.pidfd != nil {
		// Waiting in the runtime's poller spares a thread for each terminal.
		if conn, err := c.pidfd.SyscallConn(); err == nil {
			_ = conn.Read(func(uintptr) bool { // on an error, the wait below takes over
				c.mu.Lock()
				defer c.mu.Unlock()
				c.reaped = reap(syscall.WNOHANG)
				return c.reaped
			})
		}
		c.pidfd.Close()
	}
	for !c.reaped {
		reaped := reap(0)
		c.mu.Lock()
		c.reaped = reaped
		c.mu.Unlock()
	}
	leaders.CompareAndDelete(c.Pid, c)
	exited(status)
	left := c.descendants(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(left) > 0 && c.stopGuard != nil {
		c.guard()
	} else {
		c.unguard()
	}
}

// Signal sends a signal to the child alone. It returns os.ErrProcessDone once the child has been reaped.
func (c *Child) Signal(sig syscall.Signal) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reaped {
		return os.ErrProcessDone
	}
	return syscall.Kill(c.Pid, sig)
}

// Done is closed when Wait has returned.
func (c *Child) Done() <-chan struct{} { return c.done }
