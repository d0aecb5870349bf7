package transport

import (
	"context"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

// A TelnetConn is a telnet session whose Read and Write carry the data alone.
type TelnetConn struct {
	conn    net.Conn
	writing sync.Mutex // keeps what is encoded in order

	mu       sync.Mutex // guards the rest, and is never held over the socket
	nvt      nvt
	replying bool
}

func dialTelnet(ctx context.Context, address string, cols, rows int) (*TelnetConn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	// After an interrupt a server sends a command with one byte marked urgent, which would otherwise be left out.
	err = control(conn.(*net.TCPConn), func(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_OOBINLINE, 1) })
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &TelnetConn{conn: conn, nvt: nvt{cols: cols, rows: rows}}, nil
}

// negotiate changes the protocol's state, and sends what that makes due. Another
// goroutine writes it, since the reader must not block on a server that is blocked on it.
func (c *TelnetConn) negotiate(change func(*nvt)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if change(&c.nvt); len(c.nvt.replies) > 0 && !c.replying {
		c.replying = true
		go c.Write(nil) //nolint:errcheck // Read sees a broken connection too
	}
}

func (c *TelnetConn) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		n, err = c.conn.Read(p)
		c.negotiate(func(v *nvt) { n = len(v.decode(p[:n])) })
	}
	return n, err
}

func (c *TelnetConn) Write(data []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	encoded := c.nvt.encode(data)
	c.replying = false
	c.mu.Unlock()
	if _, err := c.conn.Write(encoded); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Resize tells the server of a new size, if it asked to know. It does not block.
func (c *TelnetConn) Resize(cols, rows int) error {
	c.negotiate(func(v *nvt) { v.resize(cols, rows) })
	return nil
}

// Break sends telnet's BREAK, which a console server passes on to its serial line. It does not block,
// and goes before any later Write.
func (c *TelnetConn) Break() error {
	c.negotiate(func(v *nvt) { v.reply(iac, cmdBreak) })
	return nil
}

// Close ends the connection.
func (c *TelnetConn) Close() error { return c.conn.Close() }
