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
	"slices"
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
	output *bufio.Reader // of stdout
	stderr strings.Builder
	pids   [3]int
	temp   string
}

func startTree(t *testing.T, then string) *treeRun {
	r := newTreeRun(t, treeScript+then)
	r.start(t, &r.pids[0], &r.pids[1], &r.pids[2], &r.temp)
	return r
}

func newTreeRun(t *testing.T, args ...string) *treeRun {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs setsid and /proc")
	}
	termtest.Need(t, "bash")
	// env undoes an ignored INT or HUP, which skhost would inherit and respect.
	r := &treeRun{Cmd: exec.CommandContext(t.Context(), "env", append([]string{"--default-signal", "skhost", "-e"}, args...)...)}
	r.Stderr = &r.stderr
	return r
}

// start returns once the script has printed a word for each of printed.
func (r *treeRun) start(t *testing.T, printed ...any) {
	var err error
	if r.stdout, err = r.StdoutPipe(); err == nil {
		err = r.Start()
	}
	if err == nil {
		r.output = bufio.NewReader(r.stdout)
		_, err = fmt.Fscan(r.output, printed...)
	}
	if err != nil {
		t.Fatal(err, r.Wait(), r.stderr.String())
	}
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

// Each item prints the pid of its program, and its deferred function still has that program to talk to.
const mapScript = `
sk.defer(function() print "script" end)
sk.map({ 1, 2, 3, 4 }, function(n)
  local t = sk.spawn { "sh", "-c", [[trap "" HUP; exec cat]] }
  sk.defer(function() t:line("bye " .. n); print(t:expect(sk.re[[bye \d]]).text) end)
  if n == 1 then sk.defer(function() sk.sleep(tonumber(arg[1])) end) end
  print(t.pid)
  pcall(t.expect, t, "never", 600)
  print "went on"
end, { limit = 3 })
`

func TestSignalDuringMapRunsEachDeferredFunction(t *testing.T) {
	// The slow cleanup outlasts stuckAfter.
	for sig, cleanup := range map[syscall.Signal]string{syscall.SIGINT: "0", syscall.SIGTERM: "600"} {
		t.Run(term.SignalName(sig), func(t *testing.T) {
			r := newTreeRun(t, mapScript, cleanup)
			r.start(t, &r.pids[0], &r.pids[1], &r.pids[2])
			_ = r.Process.Signal(sig)
			rest, _ := io.ReadAll(r.output)
			r.wantCleanExit(t, 128+int(sig))
			lines := strings.Split(strings.TrimSpace(string(rest)), "\n")
			if slices.Sort(lines[:len(lines)-1]); !slices.Equal(lines, []string{"bye 1", "bye 2", "bye 3", "script"}) {
				t.Errorf("it printed %q and %q", rest, &r.stderr)
			}
			if strings.Contains(r.stderr.String(), "a deferred function was stopped after 5 s") != (cleanup != "0") {
				t.Errorf("it reported %q", &r.stderr)
			}
		})
	}
}

func TestSignalStopsATaskThatNeverWaits(t *testing.T) {
	r := startTree(t, `sk.task(function() print "busy" while true do end end):wait()`)
	if _, err := fmt.Fscan(r.output, new(string)); err != nil {
		t.Fatal(err)
	}
	_ = r.Process.Signal(syscall.SIGINT)
	if r.wantCleanExit(t, 130); !strings.Contains(r.stderr.String(), "stopped by SIGINT") {
		t.Errorf("it printed %q", &r.stderr)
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
