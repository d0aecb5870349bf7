package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/skhost/skhost/spool"
)

// stopServer ends the server that holds a spool's lock, and waits for it.
func stopServer(ctx context.Context, dir string) error {
	owner, err := spool.Listener(dir)
	if err != nil {
		return err
	}
	// On Linux this is a handle, so the checks below hold for the process that gets the signal.
	server, err := os.FindProcess(owner.PID)
	if err != nil {
		return err
	}
	holdsLock := func() bool {
		now, err := spool.Listener(dir)
		return err == nil && now.PID == owner.PID
	}
	switch {
	case !strings.HasPrefix(owner.Name, serverName):
		return fmt.Errorf("the listener on %s is %q (pid %d), and not skhost serve", dir, owner.Name, owner.PID)
	case !holdsLock():
		return nil
	case !mayHaveOpen(owner.PID, dir):
		return fmt.Errorf("the server of %s is not pid %d here; if it runs in a container, stop it from there", dir, owner.PID)
	}
	if err := server.Signal(syscall.SIGTERM); err != nil && holdsLock() {
		return fmt.Errorf("cannot stop pid %d: %w", owner.PID, err)
	}
	_ = server.Signal(syscall.SIGCONT) // in case it was suspended; it may have gone already

	if !outlast(ctx, stuckAfter+teardownLimit+time.Second, holdsLock) {
		return fmt.Errorf("the server of %s (pid %d) has not stopped", dir, owner.PID)
	}
	// Only its exit remains. One that its parent has not collected still takes signals, but has nothing open.
	outlast(ctx, 250*time.Millisecond, func() bool {
		open, known := openFiles(owner.PID)
		return server.Signal(syscall.Signal(0)) == nil && (len(open) > 0 || !known)
	})
	return nil
}

// openFiles returns paths that lead to what a process has open, if the kernel shows that.
func openFiles(pid int) (paths []string, known bool) {
	paths, _ = filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	_, err := os.Stat("/proc/self/fd")
	return paths, err == nil
}

// mayHaveOpen is false if the kernel shows that a process does not have dir open. A
// pid that was written in another pid namespace names a stranger in this one.
func mayHaveOpen(pid int, dir string) bool {
	open, known := openFiles(pid)
	want, err := os.Stat(dir)
	return !known || err == nil && slices.ContainsFunc(open, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, want)
	})
}

// outlast reports whether lasts turned false within the limit.
func outlast(ctx context.Context, limit time.Duration, lasts func() bool) bool {
	for deadline := time.Now().Add(limit); lasts(); time.Sleep(2 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
