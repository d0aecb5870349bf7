package sshtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// A machine starts the server's processes. As root on Linux they share a mount
// namespace in which /etc, /run and the logs are their own, so they leave no trace.
type machine struct {
	private bool
	calls   chan func() // run on the thread that is in the namespace
}

func newMachine() (*machine, error) {
	m := &machine{private: runtime.GOOS == "linux" && os.Geteuid() == 0, calls: make(chan func())}
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		for call := range m.calls {
			call()
		}
	}()
	if !m.private {
		return m, nil
	}
	if m.do(unshareMounts) != nil {
		return m, &MissingError{"the right to make a mount namespace"}
	}
	return m, m.script("", `mount --make-rprivate /
		for dir in /run /var/log /var/lib/sudo; do [ ! -d $dir ] || mount -t tmpfs -o mode=755 tmpfs $dir; done
		mkdir /run/sshd`)
}

func (m *machine) close() { close(m.calls) }

func (m *machine) do(call func() error) error {
	result := make(chan error)
	m.calls <- func() { result <- call() }
	return <-result
}

func (m *machine) script(input, source string, args ...string) error {
	cmd := exec.Command("sh", append([]string{"-ec", source, "sh"}, args...)...)
	cmd.Stdin, cmd.Env = strings.NewReader(input), []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}
	return m.do(func() error {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot prepare the server: %w: %s", err, out)
		}
		return nil
	})
}

func (m *machine) addAccount(name, password, home string) error {
	if !m.private {
		return &MissingError{"root on Linux, for a throwaway account,"}
	}
	// The hosts file keeps sudo from asking a name server, root gets an empty home, and a wrong password costs no pause.
	return m.script(name+":"+password, `cp -a /etc /run/etc; mount --bind /run/etc /etc; mount -t tmpfs tmpfs /root
		echo "127.0.0.1 localhost $(uname -n)" >/etc/hosts
		sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
		useradd --no-log-init --no-create-home --home-dir "$2" --shell /bin/bash "$1"; chown "$1" "$2"; chpasswd
		mkdir -p /etc/sudoers.d; echo "$1 ALL=(ALL) ALL" >"/etc/sudoers.d/$1"`, name, home)
}

// Inetd returns a function for Listen that runs a program on each connection, as inetd does.
func Inetd(argv ...string) func(*net.TCPConn) { return inetd((*exec.Cmd).Start, argv...) }

func (m *machine) start(cmd *exec.Cmd) error { return m.do(cmd.Start) }

func inetd(start func(*exec.Cmd) error, argv ...string) func(*net.TCPConn) {
	return func(conn *net.TCPConn) {
		socket, err := conn.File()
		if err != nil {
			return
		}
		defer socket.Close()
		cmd := exec.Command(argv[0], argv[1:]...)
		if cmd.Stdin, cmd.Stdout = socket, socket; start(cmd) == nil {
			_ = cmd.Wait() // the client sees how it went
		}
	}
}
