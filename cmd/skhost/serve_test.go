package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestServeScripts(t *testing.T) { runScripts(t, "testdata/serve") }

// A served is a folder with a spool, whose server ends with the test.
type served struct {
	*testing.T
	home, dir string
}

func newServed(t *testing.T) served {
	t.Parallel()
	home := t.TempDir()
	s := served{t, home, filepath.Join(home, "spool")}
	s.must(spool.Create(s.dir))
	t.Cleanup(func() { _ = exec.Command("skhost", "serve", "--dir", s.dir, "--stop").Run() })
	return s
}

func (s served) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s served) spawn(script string) *term.Terminal {
	t, err := term.Spawn([]string{"sh", "-c", script}, term.Options{
		Dir: s.home, Cols: 200, Keep: true, Timeout: time.Minute, Env: map[string]string{spool.GhosttyDirEnv: s.dir, "PS1": "$ ", "ENV": ""},
	})
	s.must(err)
	s.Cleanup(func() { t.Close() })
	return t
}

// sh runs a script on a terminal that then goes away, and checks its status and a part of its output.
func (s served) sh(script string, status int, text string) string {
	s.Helper()
	t := s.spawn(script)
	exit, err := t.WaitExit(s.Context())
	s.must(err)
	out, _ := t.Read()
	if s.must(t.Close()); exit.Status() != status || !strings.Contains(out, text) {
		s.Fatalf("%s\n%v, want %d and %q:\n%s", script, exit, status, text, out)
	}
	return strings.TrimSpace(out)
}

// startTree has the served shell start a process that ignores polite signals.
func (s served) startTree() {
	s.sh(`skhost sendkeys prompt '(trap "" HUP TERM; exec sleep 1000) & echo $$ $! > pids; echo $((6*7))x'
		skhost sendkeys waitfor --contains 42x`, 0, `"matched": true`)
}

func (s served) wantGone(pids string) {
	s.Helper()
	s.sh(`for pid in `+pids+`; do case $(ps -o stat= -p $pid) in ''|*Z*) ;; *) exit 1;; esac; done`, 0, "")
}

func TestServeDetached(t *testing.T) {
	s := newServed(t)
	// The substitution ends only once every copy of its pipe is closed.
	pid := s.sh(`pid=$(skhost serve --detach --cols 50 --rows 7 -- sh 2>&1 3>&1 9>&1); echo $pid`, 0, "")
	if owner, err := spool.Listener(s.dir); err != nil || strconv.Itoa(owner.PID) != pid {
		t.Fatalf("it printed %q, but the listener is %+v, %v", pid, owner, err)
	}
	s.sh(`skhost sendkeys prompt 'echo $(stty size) "[$SKHOST_DETACHED]"'; skhost sendkeys waitfor --contains '7 50 []'`, 0, `"matched": true`)

	s.sh(`skhost serve -- touch ran`, 1, "already has a listener")
	s.sh(`skhost serve --detach -- touch ran || test ! -e ran`, 0, "pid "+pid)
	s.sh(`printf '\nKEY:nokey' > spool/.t; mv spool/.t spool/0.txt; skhost sendkeys read; cat spool/.skhost-serve.log`, 0, "spool/0.txt:2: ")

	s.startTree()
	s.sh(`skhost serve --stop`, 0, "")
	s.wantGone(pid + " $(cat pids)")
	s.sh(`skhost serve --detach -- sh`, 0, "")
}

func TestServeExplainsAFailedStart(t *testing.T) {
	s := newServed(t)
	s.sh(`skhost serve --detach -- sh -c 'echo no config; exit 5'`, 5, "sh exited with code 5 as it started\n  no config")
}

func TestServeKeepsTheLastScreen(t *testing.T) {
	s := newServed(t)
	s.sh(`skhost serve --detach -- sh -c 'read x; echo "bye $x"; exit 3'; skhost sendkeys read`, 0, `"verb": "read"`)
	s.sh(`skhost sendkeys prompt now; skhost sendkeys waitfor --contains never`, 1, "sh exited with code 3 before it showed")
	s.sh(`skhost sendkeys read`, 0, `"surface": "now\nbye now",`+"\n"+`  "state": "exited",`+"\n"+`  "exit_status": 3`)
	s.sh(`skhost sendkeys read --lines 1`, 0, `"surface": "bye now"`)
	s.sh(`skhost sendkeys waitfor --contains bye`, 0, `"matched": true`)
	s.sh(`skhost sendkeys screenshot last.txt --pid 1 && cat last.txt`, 0, "screenshot: last.txt\nnow\nbye now")
	s.sh(`skhost sendkeys prompt 'touch ran'`, 1, "cannot type: sh exited with code 3")
}

func TestInputForOneProgramNeverReachesTheNext(t *testing.T) {
	s := newServed(t)
	s.sh(`skhost sendkeys send 'PROMPT:touch first'; skhost serve --detach -- sh`, 0, "running 1 file of input")
	s.sh(`skhost sendkeys prompt 'echo $((6*7))'; skhost sendkeys waitfor --contains 42; skhost serve --stop; test -e first`, 0, "")
	s.sh(`skhost sendkeys send 'PROMPT:touch second'`, 0, "warning: the program behind the spool has ended")
	s.sh(`skhost serve --detach -- sh`, 0, "set aside 1 file of input")
	s.sh(`skhost sendkeys prompt 'echo $((6*7))'; skhost sendkeys waitfor --contains 42; test ! -e second && cat spool/.rejected-*`, 0, "touch second")
}

func TestAClientHearsThatItsServerWasKilled(t *testing.T) {
	s := newServed(t)
	server := s.spawn("exec skhost serve -- sh")
	s.sh(`skhost sendkeys read`, 0, "")
	client := s.spawn(`skhost sendkeys type 'echo in hand'; skhost sendkeys push; exec skhost sendkeys waitfor --contains never --timeout-ms 600000`)
	s.sh(`skhost sendkeys waitfor --contains 'in hand'`, 0, `"matched": true`)
	s.must(server.Signal(syscall.SIGKILL))
	_, err := client.Expect(t.Context(), term.Text("its listener was killed"))
	s.must(err)
	s.sh(`skhost sendkeys read --timeout-ms 600000`, 2, "its listener was killed")
	s.sh(`skhost sendkeys send 'PROMPT:touch ran'; skhost serve --detach -- sh`, 0, "set aside 1 file")
}

func TestReadSaysThatTheProgramIsBusy(t *testing.T) {
	s := newServed(t)
	s.sh(`skhost serve --detach -- sh -c 'while :; do :; done'; skhost sendkeys read; skhost serve --stop`, 0, `"state": "busy"`)
}

// The program takes an Enter that comes within 0.1 s of text for part of a paste, as agents' TUIs do.
func TestPromptPausesBeforeEnter(t *testing.T) {
	termtest.Need(t, "python3")
	s := newServed(t)
	s.must(os.WriteFile(filepath.Join(s.home, "tui.py"), []byte(`import os, time, tty
tty.setraw(0)
os.write(1, b"ready ")
while True:
    before = time.time()
    if os.read(0, 1) == b"\r":
        os.write(1, b"submitted " if time.time() - before > 0.1 else b"pasted ")
`), 0o600))
	s.sh(`skhost serve --detach -- python3 tui.py; skhost sendkeys waitfor --contains ready
		skhost sendkeys prompt hello; skhost sendkeys waitfor --contains 'ed'`, 0, "ready submitted")
	s.sh(`GHOSTTY_SENDKEYS_ENTER_DELAY_MS=soon skhost serve -- sh`, 2, "from 0 to 65535 milliseconds")
}

func TestServeSignalsEndTheTree(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		t.Run(term.SignalName(sig), func(t *testing.T) {
			s := newServed(t)
			server := s.spawn("exec skhost serve -- sh")
			s.sh("skhost sendkeys read", 0, "")
			s.startTree()
			s.must(server.Signal(sig))
			if exit, err := server.WaitExit(t.Context()); err != nil || exit.Code != 128+int(sig) || strings.TrimSpace(server.Screen().Text()) != "" {
				t.Errorf("%v, %v\n%s", exit, err, server.Screen().Text())
			}
			s.wantGone("$(cat pids)")
		})
	}
}

func TestServeStopSparesStrangers(t *testing.T) {
	s := newServed(t)
	stranger := s.spawn("exec sleep 1000")
	w, err := spool.Watch(s.dir, spool.Options{Lock: "an editor"})
	s.must(err)
	s.sh("skhost serve --stop", 1, `is "an editor"`)
	s.must(w.Close())

	// A killed server left its lock behind, and its pid has a new owner.
	lock, err := os.Create(filepath.Join(s.dir, ".skhost-listener"))
	s.must(err)
	defer lock.Close()
	fmt.Fprintf(lock, `{"pid":%d,"name":"skhost serve: sh"}`, stranger.Pid())
	s.sh("skhost serve --stop", 1, "nothing is listening")

	if runtime.GOOS == "linux" { // the lock is held, but from another pid namespace
		s.must(unix.Flock(int(lock.Fd()), unix.LOCK_EX))
		s.sh("skhost serve --stop", 1, "container")
	}
	if !stranger.Alive() {
		t.Error("the stranger was signalled")
	}
}

func TestServeAttached(t *testing.T) {
	s := newServed(t)
	person := s.spawn(`before=$(stty -g); skhost serve --attach -- sh; status=$?; test "$(stty -g)" = "$before" && exit $status`)
	s.sh(`printf 'KEY:nokey' > spool/.t; mv spool/.t spool/0.txt; skhost sendkeys prompt 'stty size'`, 0, "")
	_, err := person.Wait(t.Context(), term.Text("24 200"))
	s.must(err)
	s.must(person.Line(t.Context(), "echo $((6*7))"))
	s.sh(`skhost sendkeys waitfor --contains 42`, 0, `"matched": true`)
	s.must(person.Line(t.Context(), "exit 6"))
	if exit, err := person.WaitExit(t.Context()); err != nil || exit.Code != 6 || strings.Contains(person.Screen().Text(), "nokey") {
		t.Errorf("%v, %v\n%s", exit, err, person.Screen().Text())
	}
}
