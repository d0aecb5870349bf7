package socket

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// LongestText is the most bytes of text that one command carries. JSON may make six of each.
const LongestText = 8 << 20

const longestMessage = 8 * LongestText

// The exit statuses of a command.
const (
	Failed    = 1
	Misused   = 2
	NoSession = 3
)

// The requests that are not steps. Describe, and the step that stops a session, work between any two versions.
const (
	Describe = "describe"
	Attach   = "attach"
)

// A Request is the first message of a connection. It gets one Reply.
type Request struct {
	Version string         `json:"version"`
	Step    string         `json:"step"`
	Args    jsontext.Value `json:"args,omitzero"`
	JSON    bool           `json:"json,omitzero"`

	// Package shortcut sends only these: the session's name and a command line, and its place.Binary.
	Words  []string `json:"words,omitzero"`
	Binary string   `json:"binary,omitzero"`
}

// A Reply is what a command prints, and its exit status. Its texts are printable, and hold no secrets.
type Reply struct {
	Output string `json:"output,omitzero"`
	Error  string `json:"error,omitzero"`
	Status int    `json:"status,omitzero"`
	Info   *Info  `json:"info,omitzero"`
}

// Info describes a session.
type Info struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	ExitCode *int   `json:"exit_code,omitzero"`
	Owner    string `json:"owner"` // "start", "mcp" or "script"
	Command  string `json:"command"`
	Pid      int    `json:"pid,omitzero"`
	OwnerPid int    `json:"owner_pid,omitzero"`
}

// After the reply to Attach, a viewer sends Inputs, and gets strings for the person's terminal, until either side has had enough.
// An Input is a read of their keyboard, or the size of their window.
type Input struct {
	Keys []byte `json:"keys,omitzero"`
	Cols int    `json:"cols,omitzero"`
	Rows int    `json:"rows,omitzero"`
}

// A Conn carries messages. One goroutine may send while another receives.
type Conn struct {
	*net.UnixConn
	*Reader
}

func newConn(socket *net.UnixConn) *Conn { return &Conn{socket, NewReader(socket)} }

// Send writes a message.
func (c *Conn) Send(message any) error {
	line, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = c.Write(append(line, '\n'))
	}
	return err
}

// SendPrinted answers a request of package shortcut's that has been carried out.
func (c *Conn) SendPrinted(reply Reply) error {
	if reply.Error != "" {
		reply.Error = "skhost: " + reply.Error + "\n"
	}
	_, err := fmt.Fprintf(c, "%d%s\x00%s\x00", reply.Status, reply.Output, reply.Error)
	return err
}

// A Reader reads messages.
type Reader struct{ lines *bufio.Scanner }

// NewReader returns a reader of the messages in r.
func NewReader(r io.Reader) *Reader {
	lines, searched := bufio.NewScanner(r), 0
	lines.Buffer(nil, longestMessage)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { // ScanLines would search a long line again after each read
		n, _, _ := bufio.ScanLines(data[searched:], false)
		if n == 0 {
			searched = len(data)
			return 0, nil, nil
		}
		n, searched = searched+n, 0
		return n, data[:n], nil
	})
	return &Reader{lines}
}

// ErrMalformed is the error of a message that cannot be read. It quotes nothing, since there may be a secret.
var ErrMalformed = fmt.Errorf("the message is over %d MiB, or is not one of skhost's", longestMessage>>20)

// Receive reads the next message. At the end it returns io.EOF.
func (r *Reader) Receive(message any) error {
	if !r.lines.Scan() && !errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return cmp.Or(r.lines.Err(), io.EOF)
	} else if r.lines.Err() != nil || json.Unmarshal(r.lines.Bytes(), message) != nil {
		return ErrMalformed
	}
	return nil
}

// Ask makes the request of the session that has this name, and waits for the reply or for ctx.
func (c *Conn) Ask(ctx context.Context, name string, request Request) (reply Reply, err error) {
	defer context.AfterFunc(ctx, func() { c.Close() })()
	_ = c.Send(request) // a session that has refused it says why
	switch err = c.Receive(&reply); {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, ErrMalformed):
		err = fmt.Errorf("session %q is of another version of skhost: %w", name, err)
	default:
		err = hungUp(name)
	}
	return reply, err
}

// hungUp explains a connection that has ended without a reply.
func hungUp(name string) error {
	// A process that is killed closes its descriptors one by one.
	for range 10 {
		conn, err := Dial(name)
		if err != nil {
			return err
		}
		conn.Close()
		time.Sleep(5 * time.Millisecond)
	}
	return fmt.Errorf("session %q hung up without a reply", name)
}
