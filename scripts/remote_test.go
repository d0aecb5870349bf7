package scripts_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// links each lead to the prompt of a shell, and return the globals of remote_test.lua.
var links = map[string]func(*testing.T) map[string]any{
	"ssh": func(t *testing.T) map[string]any {
		s := sshtest.Start(t)
		return map[string]any{"COMMAND": s.Command("exec sh"), "DROP": s.Drop}
	},
	"telnet": func(t *testing.T) map[string]any {
		l, err := sshtest.Listen(0, telnetd(t))
		termtest.Must(t, err)
		t.Cleanup(l.Close)
		return map[string]any{"ADDRESS": fmt.Sprint("telnet://127.0.0.1:", l.Port), "DROP": l.Drop}
	},
	"far": func(t *testing.T) map[string]any {
		termtest.Need(t, "socat")
		l, err := sshtest.Listen(20*time.Millisecond, sshtest.Inetd("socat", "-", "EXEC:sh,pty,stderr,setsid,ctty"))
		termtest.Must(t, err)
		t.Cleanup(l.Close)
		return map[string]any{"ADDRESS": fmt.Sprint("tcp://127.0.0.1:", l.Port), "DROP": l.Drop}
	},
	"serial": func(t *testing.T) map[string]any {
		path, unplug := serialLine(t, "EXEC:sh,pty,stderr,setsid,ctty")
		return map[string]any{"ADDRESS": path, "DROP": unplug}
	},
}

// serialLine returns a pty that socat joins to an address, and a function that takes it away.
func serialLine(t *testing.T, address string) (path string, unplug func()) {
	path = filepath.Join(t.TempDir(), "tty")
	socat := exec.Command(termtest.Need(t, "socat"), "PTY,rawer,link="+path, address)
	termtest.Must(t, socat.Start())
	unplug = func() { _ = socat.Process.Kill() } // it may have ended
	t.Cleanup(func() { unplug(); _ = socat.Wait() })
	for {
		if _, err := os.Stat(path); err == nil {
			return path, unplug
		}
		time.Sleep(time.Millisecond)
	}
}

func TestAttach(t *testing.T) {
	for link, open := range links {
		for _, shell := range []string{"bash --norc", "zsh -f", "dash", "fish --no-config", "busybox sh"} {
			program := strings.Fields(shell)[0]
			t.Run(link+"/"+program, func(t *testing.T) {
				t.Parallel()
				termtest.Need(t, program)
				globals := open(t)
				globals["SHELL"], globals["HOME"] = shell, t.TempDir()
				runLua(t, "remote_test.lua", globals)
			})
		}
	}
}

func TestSSH(t *testing.T) {
	s := sshtest.Start(t)
	runLua(t, "ssh_test.lua", map[string]any{"CONFIG": s.Config, "DIR": s.Dir, "PORT": s.Port, "CLOSED_PORT": closedPort(t), "DROP": s.Drop})
}

func TestPasswords(t *testing.T) {
	termtest.Need(t, "sudo")
	const password = "it's a p@ss wörd!"
	s := sshtest.Start(t, sshtest.Options{Password: password})
	runLua(t, "password_test.lua", map[string]any{"CONFIG": s.Config, "DIR": s.Dir, "PORT": s.Port, "PASSWORD": password})
}

func TestConnect(t *testing.T) {
	termtest.Need(t, "socat")
	hex := func(conn *net.TCPConn) {
		for b := make([]byte, 1); ; fmt.Fprintf(conn, "%x.", b) {
			if _, err := conn.Read(b); err != nil {
				return
			}
		}
	}
	runLua(t, "connect_test.lua", map[string]any{"TELNET": listen(t, 0, telnetd(t)), "RAW": listen(t, 0, hex), "CLOSED": fmt.Sprint("127.0.0.1:", closedPort(t))})
}

func TestConnectIsDeniedInTheSandbox(t *testing.T) {
	h, err := host.New(host.Config{Sandbox: true, Args: []string{fmt.Sprint("tcp://127.0.0.1:", closedPort(t))}})
	termtest.Must(t, err)
	defer h.Close()
	termtest.Must(t, h.RunString(t.Context(), "sandboxed", `assert(select(2, pcall(sk.connect, arg[1])).kind == "denied")`))
}

func telnetd(t *testing.T) func(*net.TCPConn) {
	return sshtest.Inetd(termtest.Need(t, "/usr/sbin/telnetd"), "--no-hostinfo", "--exec-login", "/bin/sh")
}

func closedPort(t *testing.T) int {
	l, err := sshtest.Listen(0, nil)
	termtest.Must(t, err)
	l.Close()
	return l.Port
}
