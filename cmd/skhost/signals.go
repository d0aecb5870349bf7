package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
)

const (
	// stuckAfter is how long a command may take to notice a signal before its hosts are
	// torn down without it. Only a write to a full pipe, or the like, takes that long.
	stuckAfter = 2 * time.Second
	// deferredLimit is how long deferred functions, all together, may put that off.
	deferredLimit = 30 * time.Second
	// teardownLimit is how long after the teardown begins the process exits, whatever is left.
	teardownLimit = 8 * time.Second
)

// A stopSignal is the cause of the context that commands run under.
type stopSignal syscall.Signal

const brokenPipe = stopSignal(syscall.SIGPIPE)

func (s stopSignal) Error() string { return "stopped by SIG" + term.SignalName(syscall.Signal(s)) }
func (s stopSignal) status() int   { return 128 + int(s) }

// worthReporting is true of an error that says where the script was, or that has another cause.
func (s stopSignal) worthReporting(err error) bool {
	_, inScript := errors.AsType[*host.Error](err)
	caused := errors.Is(err, context.Canceled) || errors.Is(err, s) || errors.Is(err, syscall.EPIPE)
	return !caused || inScript && s != brokenPipe
}

// A supervisor turns signals into an orderly end.
type supervisor struct {
	mu          sync.Mutex
	onInterrupt func()
	hosts       []*host.Host
	catch       func() // returns once signals are caught
}

type supervisorKey struct{}

func supervisorOf(ctx context.Context) *supervisor { return ctx.Value(supervisorKey{}).(*supervisor) }

// watchSignals returns a context that INT, TERM, HUP or a closed standard output ends.
// Further signals change nothing, so that none can cut the teardown short. Catching them takes
// new threads and a tenth of a short run, so it begins only with catchSignals.
func watchSignals() context.Context {
	s := new(supervisor)
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), supervisorKey{}, s))
	signals := make(chan os.Signal, 8)
	wanted := []os.Signal{syscall.SIGPIPE}
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) { // as under nohup
			wanted = append(wanted, sig)
		}
	}
	s.catch = sync.OnceFunc(func() { signal.Notify(signals, wanted...) })
	go func() {
		stop := s.await(signals)
		cancel(stop)
		s.awaitStuck()
		exit := func() { os.Exit(stop.status()) }
		time.AfterFunc(teardownLimit, exit)
		if s.releaseHosts() {
			time.AfterFunc(stuckAfter/4, exit) // a command that was merely slow still has its say
		}
	}()
	return ctx
}

// catchSignals must come before anything that needs an orderly end.
func catchSignals(ctx context.Context) { supervisorOf(ctx).catch() }

func (s *supervisor) await(signals <-chan os.Signal) stopSignal {
	for {
		sig := (<-signals).(syscall.Signal)
		s.mu.Lock()
		onInterrupt := s.onInterrupt
		s.mu.Unlock()
		if sig == syscall.SIGINT && onInterrupt != nil {
			onInterrupt()
		} else if sig != syscall.SIGPIPE || outputIsBroken() { // other pipes break too
			return stopSignal(sig)
		}
	}
}

// awaitStuck returns once no deferred function has run for stuckAfter.
func (s *supervisor) awaitStuck() {
	began := time.Now()
	for active := began; time.Since(active) < stuckAfter && time.Since(began) < deferredLimit; time.Sleep(stuckAfter / 20) {
		s.mu.Lock()
		if slices.ContainsFunc(s.hosts, func(h *host.Host) bool { return h.API().Deferring() }) {
			active = time.Now()
		}
		s.mu.Unlock()
	}
}

// releaseHosts reports whether there were any.
func (s *supervisor) releaseHosts() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hosts {
		_ = h.API().Release() // the output may be what is stuck, so there is nowhere to report
	}
	return len(s.hosts) > 0
}

// supervise has a host torn down after a signal even if its script is stuck.
func supervise(ctx context.Context, h *host.Host) {
	s := supervisorOf(ctx)
	s.catch()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hosts = append(s.hosts, h)
}

// handleInterrupts makes SIGINT call handle, on another goroutine, instead of ending the command; nil undoes that.
func handleInterrupts(ctx context.Context, handle func()) {
	s := supervisorOf(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onInterrupt = handle
}

// outputIsBroken reports whether standard output is a pipe that nobody reads any more.
func outputIsBroken() bool {
	fds := []unix.PollFd{{Fd: 1, Events: unix.POLLOUT}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
