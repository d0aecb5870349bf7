package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/termtest"
)

func TestParse(t *testing.T) {
	for address, want := range map[string]Address{
		"tcp://console:2001":        {TCP, "console:2001"},
		"TCP://[::1]:7/":            {TCP, "[::1]:7"},
		"telnet://r1":               {Telnet, "r1:23"},
		"telnet://r1:2323":          {Telnet, "r1:2323"},
		"unix:qemu monitor.sock":    {Unix, "qemu monitor.sock"},
		"unix:///run/a":             {Unix, "/run/a"},
		"/dev/serial/by-path/a:0:1": {Serial, "/dev/serial/by-path/a:0:1"},
		"./tty":                     {Serial, "./tty"},
	} {
		if got, err := Parse(address); got != want || err != nil {
			t.Errorf("%s: got %v, %v", address, got, err)
		}
	}
	for address, want := range map[string]string{
		"": "tcp://", "r1:23": "tcp://", "unix:": "unix:PATH", "http://r1/": "tcp://", "ssh://r1": "sk.ssh", "tcp://r1": "a port",
		"tcp://r1:65536": "a port", "tcp://:1": "host:port", "telnet://me:word@r1": "nothing more", "tcp://r1:1/a": "nothing more",
	} {
		if _, err := Parse(address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", address, err, want)
		}
	}
}

func TestUnreachable(t *testing.T) {
	for _, err := range []error{
		&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.EHOSTUNREACH)},
		&net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host"}},
		&net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded},
		context.DeadlineExceeded,
	} {
		if reason, _ := explain(err); reason != "unreachable" {
			t.Errorf("%v: the reason is %q", err, reason)
		}
	}
}

// device returns a pty that stands for a serial port, and the far end of its line.
func device(t *testing.T) (port, far *os.File) {
	far, port, err := pty.Open()
	termtest.Must(t, err)
	t.Cleanup(func() { far.Close(); port.Close() })
	return port, far
}

func reasonFor(t *testing.T, path string) string {
	conn, err := Open(t.Context(), Address{Serial, path}, Options{})
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Reason
	}
	termtest.Must(t, conn.Close())
	return "opened"
}

func TestBusyPort(t *testing.T) {
	port, _ := device(t)
	check := func(what, want string) {
		t.Helper()
		if got := reasonFor(t, port.Name()); got != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	first, err := openSerial(port.Name(), Line{})
	termtest.Must(t, err)
	check("while we have it", "busy")
	termtest.Must(t, first.Close())
	check("once we have closed it", "opened")

	fd := int(port.Fd())
	termtest.Must(t, unix.Flock(fd, unix.LOCK_EX))
	check("under flock", "busy")
	termtest.Must(t, unix.Flock(fd, unix.LOCK_UN))
	if runtime.GOOS == "linux" {
		termtest.Must(t, unix.IoctlSetInt(fd, unix.TIOCEXCL, 0))
		check("in exclusive mode", "busy")
		termtest.Must(t, unix.IoctlSetInt(fd, unix.TIOCNXCL, 0))
	}

	defer func(was string) { lockFolder = was }(lockFolder)
	lockFolder = t.TempDir()
	for pid, want := range map[int]string{os.Getpid(): "busy", 1<<31 - 1: "opened"} {
		termtest.Must(t, os.WriteFile(filepath.Join(lockFolder, "LCK.."+filepath.Base(port.Name())), fmt.Appendf(nil, "%10d\n", pid), 0o600))
		check(fmt.Sprint("with a lock file of process ", pid), want)
	}
}

func TestCloseEndsABlockedReadAndWrite(t *testing.T) {
	port, far := device(t)
	p, err := openSerial(port.Name(), Line{})
	termtest.Must(t, err)
	ended := make(chan error)
	go func() { _, err := p.Read(make([]byte, 1)); ended <- err }()
	go func() { _, err := p.Write(make([]byte, 1<<20)); ended <- err }()
	_, err = io.ReadFull(far, make([]byte, 1))
	termtest.Must(t, errors.Join(err, p.Close()))
	for range 2 {
		if err := <-ended; !errors.Is(err, os.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}
