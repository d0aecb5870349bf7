// Package socket is how a command finds a session and talks to it: a Unix socket for each name, in a
// folder that only its user can enter, and a line of JSON for each message.
package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
)

const (
	longestName = 48
	longestPath = 103 // that macOS can bind
)

// The errors of a name that has no session, or has one already.
var (
	ErrNone  = errors.New("there is no session")
	ErrDied  = errors.New("has died, and its screen is lost: its process was killed")
	ErrTaken = errors.New("exists already")
)

// A folder is that of the sockets, open and known to be private.
type folder struct{ *os.File }

func openFolder() (folder, error) {
	dir, err := place.Open()
	return folder{dir}, err
}

// lock is held to make or remove a socket, until the folder is closed. A socket that is being made refuses connections, as a dead one does.
func (f folder) lock() error { return unix.Flock(int(f.Fd()), unix.LOCK_EX) }

func (f folder) path(name string) string { return filepath.Join(f.Name(), name) }

// address works only while the folder is open.
func (f folder) address(name string) *net.UnixAddr {
	path := f.path(name)
	if len(path) > longestPath && runtime.GOOS == "linux" {
		path = fmt.Sprintf("/proc/self/fd/%d/%s", f.Fd(), name)
	}
	return &net.UnixAddr{Net: "unix", Name: path}
}

// dial removes a socket on which nobody listens, for which it needs the lock.
func (f folder) dial(name string, locked bool) (*Conn, error) {
	conn, err := net.DialUnix("unix", nil, f.address(name))
	switch {
	case err == nil:
		return newConn(conn), nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w %q", ErrNone, name)
	case !errors.Is(err, unix.ECONNREFUSED):
		return nil, fmt.Errorf("cannot reach session %q: %w", name, err)
	case !locked:
		if err := f.lock(); err != nil {
			return nil, err
		}
		return f.dial(name, true)
	}
	if info, err := os.Lstat(f.path(name)); err == nil && info.Mode().Type() == fs.ModeSocket {
		os.Remove(f.path(name))
	}
	return nil, fmt.Errorf("session %q %w", name, ErrDied)
}

// CheckName returns an error for what cannot be the name of a session.
func CheckName(name string) error {
	if name == "" || name != NameFor(name) {
		return fmt.Errorf("%q cannot name a session: use up to %d letters, digits, and . _ - + or @ after the first", name, longestName)
	}
	return nil
}

// NameFor makes a name of that of a program.
func NameFor(program string) string {
	name := strings.Map(func(r rune) rune {
		if r < 0x80 && ('0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' || strings.ContainsRune("._-+@", r)) {
			return r
		}
		return '_'
	}, filepath.Base(program))
	if name = strings.TrimLeft(name, ".-+@"); name == "" {
		return "session"
	}
	return name[:min(len(name), longestName)]
}

// Names lists the sockets, sorted. Their sessions may have died.
func Names() (names []string, err error) {
	f, err := openFolder()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSocket {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return names, err
}

// Dial connects to a session. It clears one that has died away, and says so.
func Dial(name string) (*Conn, error) {
	f, err := openFolder()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %q", ErrNone, name)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.dial(name, false)
}

// A Listener is a session's socket. It is safe across goroutines.
type Listener struct {
	Name     string
	listener *net.UnixListener
	path     string
	file     fs.FileInfo // to tell it from a later one of that name
	close    sync.Once
}

// Listen takes a name. If that is taken, it fails with ErrTaken or, with numbered, tries NAME-2 and so on.
// The listener's first connection is the one that is returned, which the caller must close.
func Listen(name string, numbered bool) (*Listener, *Conn, error) {
	if err := os.Mkdir(place.Dir(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, nil, fmt.Errorf("cannot make the sessions' folder: %w", err)
	}
	f, err := openFolder()
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if err := f.lock(); err != nil {
		return nil, nil, err
	}
	for n, stem := 2, name[:min(len(name), longestName-5)]; ; n++ {
		conn, err := f.dial(name, true)
		if errors.Is(err, ErrNone) || errors.Is(err, ErrDied) {
			break
		} else if err != nil {
			return nil, nil, err
		} else if conn.Close(); !numbered {
			return nil, nil, fmt.Errorf("session %q %w", name, ErrTaken)
		}
		name = stem + "-" + strconv.Itoa(n)
	}
	listener, err := net.ListenUnix("unix", f.address(name))
	if err != nil {
		return nil, nil, err
	}
	l := adopt(name, listener)
	first, err := f.dial(name, true)
	if err != nil {
		l.Close()
	}
	return l, first, err
}

func adopt(name string, listener *net.UnixListener) *Listener {
	listener.SetUnlinkOnClose(false)
	l := &Listener{Name: name, listener: listener, path: filepath.Join(place.Dir(), name)}
	l.file, _ = os.Lstat(l.path) // without it, the listener is Lost
	return l
}

// HandOver returns the socket as a file for another process to Inherit, and lets go of it.
func (l *Listener) HandOver() (*os.File, error) {
	defer l.listener.Close()
	return l.listener.File()
}

// Inherit takes the file of HandOver, and closes it.
func Inherit(name string, file *os.File) (*Listener, error) {
	defer file.Close()
	listener, err := net.FileListener(file)
	if socket, ok := listener.(*net.UnixListener); ok {
		return adopt(name, socket), nil
	}
	return nil, errors.Join(errors.New("only skhost start can start a session"), err)
}

// Lost reports whether the socket's file has gone, so that nobody can connect any more.
func (l *Listener) Lost() bool {
	now, err := os.Lstat(l.path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, l.file)
}

// Accept returns the next connection of this user's. Those of other users get an error, and are closed.
func (l *Listener) Accept() (*Conn, error) {
	for {
		socket, err := l.listener.AcceptUnix()
		if err != nil {
			return nil, err
		}
		conn, uid := newConn(socket), -1
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { uid = peerUser(int(fd)) }) // a failure leaves the user unknown
		}
		if uid == os.Geteuid() {
			return conn, nil
		}
		_ = conn.Send(Reply{Status: Failed, Error: "the session belongs to another user"}) // it is short, so this does not block
		conn.Close()
	}
}

// Close frees the name. Connections that were accepted stay open.
func (l *Listener) Close() {
	l.close.Do(func() {
		if !l.Lost() {
			os.Remove(l.path)
		}
		l.listener.Close()
	})
}
