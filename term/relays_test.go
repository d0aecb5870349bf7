package term_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/devicetest"

	"github.com/creack/pty"
	xterm "golang.org/x/term"
)

func TestWaitsSeeThroughLocalRelays(t *testing.T) {
	t.Parallel()
	const shell = `env PS1='me$ ' bash --norc`
	for name, command := range map[string]string{
		"screen":               `mkdir -m 700 s; SCREENDIR=$PWD/s screen -c /dev/null ` + shell,
		"script":               `script -qc ./shell /dev/null`,
		"sudo":                 `sudo -n ` + shell,
		"nvim":                 `nvim --clean -c 'terminal ./shell' -c startinsert`,
		"tmux with two panes":  `tmux -S socket -f /dev/null new cat \; split-window -h ./shell`,
		"tmux above a pane":    `tmux -S socket -f /dev/null new 'seq 5; cat' \; split-window -b ./shell`,
		"tmux beside a pane":   `tmux -S socket -f /dev/null new 'seq 15; cat' \; split-window -hb -l 60 ./shell`,
		"tmux with any prompt": `tmux -S socket -f /dev/null new "PS1='me$ ~/src ' bash --norc"`,
		"tmux with a title":    `tmux -S socket -f /dev/null new "PS1='me$' PS0='\e]2;sleep 1; echo DONE\a' bash --norc"`,
		"tmux with a clock":    `tmux -S socket -f /dev/null new ./shell \; set status-interval 1 \; set status-right %T`,
		"zellij": `printf 'show_startup_tips false\nshow_release_notes false\nsession_serialization false\ndefault_shell "%s/shell"\n' $PWD > config
			ZELLIJ_SOCKET_DIR=. zellij -c config -s z`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, dir := strings.Fields(name)[0], t.TempDir()
			if program == "sudo" && os.Getuid() != 0 || program == "script" && runtime.GOOS != "linux" {
				t.Skip("this needs root on Linux")
			}
			termtest.Need(t, program)
			termtest.Must(t, os.WriteFile(filepath.Join(dir, "shell"), []byte("#!/bin/sh\nexec "+shell+"\n"), 0o700))
			s := bash(t, command, term.Options{Dir: dir, Timeout: 30 * time.Second, Ready: 30 * time.Second})
			s.logTrafficOnFailure()
			s.wait("me$")
			s.line("sleep 1; echo DONE")
			if screen := s.wait("DONE").Screen; screen.Find(term.MustRegexp(`(^|│)DONE`)) == nil {
				t.Fatalf("the wait took the echo:\n%v", screen)
			}
			s.line("echo begun; sleep 1; echo $((6 * 700))")
			if screen, _ := s.settle(); !strings.Contains(screen.Text(), "4200") {
				t.Fatalf("it settled before the result:\n%v", screen)
			}
			s.line("exit")
		})
	}
}

func TestTmuxIsProvedIdle(t *testing.T) {
	t.Parallel()
	termtest.NeedOpen(t)
	s := start(t, []string{"tmux", "-S", "socket", "-f", "/dev/null", "new", "PS1='me$ ' sh"}, patient)
	s.line("echo $((6 * 700))")
	s.wait("4200")
	_, why := s.settle()
	equal(t, why, term.Idle)
}

// The server here pauses before it draws, ten times over, so that a look is sure to find it at that.
func TestPauseOfARelaysServerIsWaitedOut(t *testing.T) {
	t.Parallel()
	termtest.NeedOpen(t)
	const relay = `import os, pty, select, socket, sys, tty
listener = socket.create_server("socket", family=socket.AF_UNIX)
if os.fork() == 0:
    os.setsid()
    if os.fork(): sys.exit()
    open("/proc/self/comm", "w").write(sys.argv[1])
    pid, inner = pty.fork()
    if pid == 0: os.execlp("cat", "cat")
    client = listener.accept()[0]
    while keys := client.recv(99):
        os.write(inner, keys)
        shown = os.read(inner, 99)
        for _ in range(10): select.poll().poll(int(sys.argv[2]))
        client.send(shown)
    sys.exit()
listener.close()
os.wait()
server = socket.socket(socket.AF_UNIX)
server.connect("socket")
tty.setraw(0)
while True:
    if 0 in select.select([0, server], [], [])[0]: server.send(os.read(0, 99))
    else: os.write(1, server.recv(99))`
	for name, pause := range map[string]string{"server": "15", "tmux: server": "1"} {
		s := start(t, python(t, "-c", relay, name, pause), patient)
		for _, typed := range []string{"a", "ab", "abc"} {
			s.key(typed[len(typed)-1:])
			screen, why := s.settle()
			equal(t, text(screen)+" "+string(why), typed+" idle")
		}
	}
}

// A program that also waits on another tty proves nothing about the device there.
func TestDeviceOnASerialLine(t *testing.T) {
	t.Parallel()
	for program, command := range map[string]string{"socat": `socat -,rawer $0,rawer`, "picocom": `picocom -q --noreset $0`} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			termtest.Need(t, program)
			device, line, err := pty.Open()
			termtest.Must(t, err)
			_, err = xterm.MakeRaw(int(line.Fd()))
			termtest.Must(t, err)
			done := make(chan struct{})
			go func() {
				defer close(done)
				devicetest.Device{Login: true, Silent: true, Echo: 5 * time.Millisecond}.Serve(device)
			}()
			t.Cleanup(func() {
				termtest.Must(t, line.Close())
				<-done
				termtest.Must(t, device.Close())
			})
			s := start(t, []string{"sh", "-c", "exec " + command, line.Name()}, patient)
			s.line("")
			s.expect("Username: ")
			s.line("admin")
			s.secret(devicetest.Password)
			equal(t, s.WantsSecret(), false)
			s.refusesSecret()
			reply, err := s.Ask(t.Context(), "show clock", term.Text("R1>"))
			s.ok(err)
			equal(t, reply, "12:00:00 UTC")
			s.line("show clock")
			screen, _ := s.settle()
			equal(t, strings.Count(screen.Text(), "UTC"), 2)
		})
	}
}

func TestSettleWaitsForTheEscapeThatTmuxHoldsBack(t *testing.T) {
	t.Parallel()
	termtest.NeedOpen(t)
	termtest.Need(t, "vim")
	s := start(t, []string{"tmux", "-S", "socket", "-f", "/dev/null", "new", "vim --clean"}, patient)
	for _, pause := range []time.Duration{0, 100 * time.Millisecond, 200 * time.Millisecond} {
		s.key("i")
		s.wait("INSERT")
		s.ok(s.KeyEvery(t.Context(), pause, "x", "escape")) // at another phase of tmux's own timer
		if screen, _ := s.settle(); screen.Find(term.Text("INSERT")) != nil {
			t.Fatalf("settled before vim had the key:\n%v", screen)
		}
	}
}

// With the mouse on, screen passes an Escape on only with the next key, and vim reads once more as it exits.
func TestALineWaitsForVimToLeaveUnderScreen(t *testing.T) {
	t.Parallel()
	termtest.NeedOpen(t)
	termtest.Need(t, "screen")
	termtest.Need(t, "vim")
	s := bash(t, `mkdir -m 700 s; SCREENDIR=$PWD/s screen -c /dev/null env PS1='me$ ' bash --norc`, term.Options{Dir: t.TempDir(), Timeout: 30 * time.Second})
	for _, name := range []string{"one", "two", "three"} {
		s.line("vim --clean " + name)
		s.ok(s.Type(t.Context(), "iin "+name))
		s.key("escape")
		s.line(":wq")
		reply, err := s.Ask(t.Context(), "cat "+name, term.Text("me$ "))
		s.ok(err)
		equal(t, reply, "in "+name)
	}
	s.line("exit")
}
