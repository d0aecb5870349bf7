package proc_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/termtest"
)

// tree starts processes of each kind, and prints each one's kind and pid once it is in place.
const tree = `
import os, signal, socket, time
signal.signal(signal.SIGHUP, signal.SIG_IGN)
def start(kind, leaves, listens=None, then=lambda: None):
    if os.fork(): return
    if leaves: os.setsid()
    if listens:
        s = socket.socket(listens)
        s.bind(kind if listens == socket.AF_UNIX else ("127.0.0.1", 0))
        s.listen()
    then()
    pair = socket.socketpair()
    os.write(1, f"{kind} {os.getpid()}\n".encode())
    time.sleep(600)
start("unix", True, socket.AF_UNIX, lambda: start("worker", True))
start("tcp", True, socket.AF_INET)
start("daemon", True)
start("job", False, socket.AF_INET)
time.sleep(600)
`

type terminal struct{ master, tty *os.File }

func openTTY(t *testing.T) terminal {
	master, tty, err := pty.Open()
	termtest.Must(t, err)
	t.Cleanup(func() { master.Close(); tty.Close() })
	return terminal{master, tty}
}

func start(t *testing.T, cmd proc.Command) (*proc.Child, *os.File) {
	on := openTTY(t)
	cmd.TTY, cmd.Env = on.tty, os.Environ()
	child, err := proc.Start(cmd)
	termtest.Must(t, err)
	go child.Wait(func(syscall.WaitStatus) {})
	return child, on.master
}

func TestEndSparesServices(t *testing.T) {
	python := termtest.Need(t, "python3")
	for _, sparing := range []bool{true, false} {
		t.Run(fmt.Sprint("sparing=", sparing), func(t *testing.T) {
			t.Parallel()
			kinds := map[int]string{}
			var named, alive []string
			cmd := proc.Command{Path: python, Args: []string{python, "-c", tree}, Dir: t.TempDir()}
			if sparing {
				cmd.Spare = func(service proc.Info) { named = append(named, kinds[service.Pid]) }
			}
			child, master := start(t, cmd)
			for lines := bufio.NewScanner(master); len(kinds) < 5 && lines.Scan(); {
				kind, number, _ := strings.Cut(lines.Text(), " ")
				pid, err := strconv.Atoi(number)
				termtest.Must(t, err)
				kinds[pid] = kind
			}
			termtest.Must(t, child.End(func() { master.Close() }))
			for pid, kind := range kinds {
				if info, err := proc.Stat(pid); err == nil && !info.Dead() {
					alive = append(alive, kind)
					termtest.Must(t, syscall.Kill(pid, syscall.SIGKILL))
				}
			}
			slices.Sort(named)
			slices.Sort(alive)
			want := map[bool]string{true: "[tcp unix] [tcp unix worker]", false: "[] []"}[sparing]
			if got := fmt.Sprint(named, alive); got != want {
				t.Errorf("named and left running: %s, want %s", got, want)
			}
		})
	}
}

func TestScriptWithoutAnInterpreterLine(t *testing.T) {
	dir := t.TempDir()
	termtest.Must(t, os.WriteFile(filepath.Join(dir, "setup"), []byte(`echo "installing $1"`), 0o700))
	child, master := start(t, proc.Command{Path: "./setup", Args: []string{"setup", "now"}, Dir: dir})
	if line, err := bufio.NewReader(master).ReadString('\n'); line != "installing now\r\n" {
		t.Errorf("got %q, %v", line, err)
	}
	<-child.Done()

	termtest.Must(t, os.WriteFile(filepath.Join(dir, "foreign"), []byte("MZ\x00\x00\ntouch ran"), 0o700))
	if _, err := proc.Start(proc.Command{Path: "./foreign", Args: []string{"foreign"}, Dir: dir, TTY: openTTY(t).tty}); !errors.Is(err, syscall.ENOEXEC) {
		t.Errorf("a program for another system gave %v", err)
	}
}
