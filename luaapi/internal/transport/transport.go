// Package transport opens what a terminal can be attached to: TCP and Unix sockets, telnet, and serial ports.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Kind is a way to connect.
type Kind string

// The kinds of address.
const (
	TCP    Kind = "tcp"
	Telnet Kind = "telnet"
	Unix   Kind = "unix"
	Serial Kind = "serial"
)

// An Address says where to connect.
type Address struct {
	Kind Kind
	// Place is host:port, or a path.
	Place string
}

// Parse reads tcp://host:port, telnet://host[:port], unix:PATH, or the path of a serial device.
// Its errors do not quote the address, which may hold a password.
func Parse(address string) (Address, error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok && path != "" {
		return Address{Unix, strings.TrimPrefix(path, "//")}, nil
	}
	scheme, _, isURL := strings.Cut(address, "://")
	switch kind := Kind(strings.ToLower(scheme)); {
	case !isURL && strings.Contains(address, "/"):
		return Address{Serial, address}, nil
	case isURL && kind == "ssh":
		return Address{}, errors.New(`for ssh, use require "sk.ssh"`)
	case isURL && (kind == TCP || kind == Telnet):
		u, err := url.Parse(address)
		if err != nil || u.Hostname() == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" && u.RequestURI() != "/" {
			return Address{}, fmt.Errorf("it must be %s://host:port, with nothing more", kind)
		}
		port := u.Port()
		if kind == Telnet {
			port = cmp.Or(port, "23")
		}
		if n, _ := strconv.Atoi(port); n < 1 || n > 65535 {
			return Address{}, fmt.Errorf("it needs a port from 1 to 65535, as in %s://host:2001", kind)
		}
		return Address{kind, net.JoinHostPort(u.Hostname(), port)}, nil
	}
	return Address{}, errors.New("it must be tcp://host:port, telnet://host, unix:PATH, or the path of a serial device, such as /dev/ttyUSB0")
}

// Options adjust Open.
type Options struct {
	Cols, Rows int // what a telnet server is told
	Line       Line
}

// An Error is a failure to connect.
type Error struct {
	// Reason is "refused", "unreachable", "missing", "busy" or "denied", or "" for any other cause.
	Reason  string
	Message string
	Err     error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Err }

// Open connects to an address. Closing the connection ends any Read or Write that is blocked. The error is an *Error.
func Open(ctx context.Context, a Address, o Options) (io.ReadWriteCloser, error) {
	conn, err := open(ctx, a, o)
	if err == nil {
		return conn, nil
	}
	reason, cause := explain(err)
	return nil, &Error{reason, fmt.Sprintf("cannot connect to %s: %s", a.Place, cause), err}
}

func open(ctx context.Context, a Address, o Options) (io.ReadWriteCloser, error) {
	switch a.Kind {
	case Serial:
		return openSerial(a.Place, o.Line)
	case Telnet:
		return dialTelnet(ctx, a.Place, o.Cols, o.Rows)
	}
	return new(net.Dialer).DialContext(ctx, string(a.Kind), a.Place)
}

func explain(err error) (reason, cause string) {
	cause = err.Error()
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		cause = errno.Error()
	}
	dns, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case unresolved:
		return "unreachable", "the name cannot be resolved: " + dns.Err
	case errors.Is(err, context.DeadlineExceeded), os.IsTimeout(err):
		return "unreachable", "no answer before the timeout"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused", cause
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTDOWN):
		return "unreachable", cause
	case errors.Is(err, syscall.EBUSY):
		return "busy", "it is busy: another program, or another terminal of this one, has it open"
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENXIO), errors.Is(err, syscall.ENODEV):
		return "missing", cause
	case errors.Is(err, fs.ErrPermission):
		return "denied", cause
	}
	return "", cause
}
