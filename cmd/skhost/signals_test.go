package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// treeScript starts a program that ignores HUP, with a job and a daemon, and prints their pids and a temporary folder.
const treeScript = `
local t = sk.spawn { "bash", "-c", [[trap "" HUP; (setsid sleep 600 & echo $!); set -m; sleep 600 & echo $!; echo R; wait]] }
local m = t:expect(sk.re[[(\d+)\n(\d+)\nR]])
print(t.pid, m[1], m[2], sk.tempdir())
`

// A treeRun is skhost running treeScript and then more Lua.
type treeRun struct {
	*exec.Cmd
	stdout io.ReadCloser
	stderr strings.Builder
	pids   [3]int
	temp   string
}

func startTree(t *testing.T, then string) *treeRun {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs setsid and /proc")
	}
	termtest.Need(t, "bash")
	// env undoes an ignored INT or HUP, which skhost would inherit and respect.
	r := &treeRun{Cmd: exec.CommandContext(t.Context(), "env", "--default-signal", "skhost", "-e", treeScript+then)}
	r.Stderr = &r.stderr
	var err error
	if r.stdout, err = r.StdoutPipe(); err == nil {
		err = r.Start()
	}
	if err == nil {
		_, err = fmt.Fscan(bufio.NewReader(r.stdout), &r.pids[0], &r.pids[1], &r.pids[2], &r.temp)
	}
	if err != nil {
		t.Fatal(err, r.Wait(), r.stderr.String())
	}
	return r
}

func (r *treeRun) wantCleanExit(t *testing.T, status int) {
	t.Helper()
	if err := r.Wait(); r.ProcessState.ExitCode() != status {
		t.Errorf("got %v, want status %d\n%s", err, status, &r.stderr)
	}
	for _, pid := range r.pids {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil && !strings.Contains(string(stat), ") Z ") {
			t.Errorf("still running: %s", stat)
		}
	}
	if _, err := os.Stat(r.temp); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is still there", r.temp)
	}
}

func TestSignalsEndTheWholeTree(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(term.SignalName(sig), func(t *testing.T) {
			r := startTree(t, `while true do pcall(t.expect, t, "never") end`)
			for range 3 { // the later ones must not cut the teardown short
				_ = r.Process.Signal(sig)
			}
			r.wantCleanExit(t, 128+int(sig))
			if got := r.stderr.String(); !strings.HasPrefix(got, "(command line):") || !strings.HasSuffix(got, ": stopped by SIG"+term.SignalName(sig)+"\n") {
				t.Errorf("it printed %q", got)
			}
		})
	}
}

func TestExitEndsTheWholeTree(t *testing.T) { startTree(t, "os.exit(5)").wantCleanExit(t, 5) }

func TestClosedOutputEndsTheWholeTree(t *testing.T) {
	for _, write := range []string{`print "more"`, `pcall(print, "more")`, `io.write "more"`} {
		t.Run(write, func(t *testing.T) {
			r := startTree(t, "while true do "+write+" end")
			r.stdout.Close()
			if r.wantCleanExit(t, 141); r.stderr.Len() > 0 {
				t.Errorf("it printed %q", r.stderr.String())
			}
		})
	}
}

func TestSignalEndsAScriptThatIsStuckInAWrite(t *testing.T) {
	r := startTree(t, `io.write(("x"):rep(1e7))`)
	if _, err := io.CopyN(io.Discard, r.stdout, 1); err != nil { // the write has begun
		t.Fatal(err)
	}
	_ = r.Process.Signal(syscall.SIGTERM)
	r.wantCleanExit(t, 143)
}

func TestACommandMayHandleInterrupts(t *testing.T) {
	s, interrupts := new(supervisor), 0
	ctx := context.WithValue(t.Context(), supervisorKey{}, s)
	signals := make(chan os.Signal, 4)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGINT, syscall.SIGTERM, syscall.SIGINT} {
		signals <- sig
	}
	handleInterrupts(ctx, func() { interrupts++ })
	if stop := s.await(signals); stop.status() != 143 || interrupts != 2 {
		t.Errorf("%v after %d interrupts", stop, interrupts)
	}
	handleInterrupts(ctx, nil)
	if stop := s.await(signals); stop.status() != 130 {
		t.Error(stop)
	}
}

func TestKeyboard(t *testing.T) { runScripts(t, "testdata/keyboard") }
