package luaapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term"
)

func promptFunction() function {
	return function{
		name: "sk.prompt", unsafe: true,
		help: "Asks the person for a line on `/dev/tty`, so it works while the standard streams are redirected. It raises if there is no terminal, or at Ctrl-D. " +
			"Other tasks run meanwhile, and ask one after another.",
		params:  []param{arg("text", textKind, `The question, such as "Password: ".`)},
		options: []param{opt("secret", flagKind, "Do not echo the answer, and redact it as `sk.secret` does.")},
		returns: []result{{"string", "The answer, without the newline."}},
		run:     prompt,
	}
}

// asking is full while a question is open. A process has one person, however many scripts it runs.
var asking = make(chan struct{}, 1)

func prompt(c *call) (err error) {
	question, answer := Printable(c.secrets.Redact(c.text("text"))), ""
	defer c.state.HideStatus()()
	c.state.Blocking(func() {
		select {
		case asking <- struct{}{}:
			answer, err = askPerson(c.ctx, question, c.flag("secret"))
			<-asking
		case <-c.ctx.Done():
			err = c.ctx.Err()
		}
	})
	if err != nil && c.ctx.Err() == nil {
		return &Error{Kind: term.KindInput, Message: fmt.Sprintf("cannot ask %q: %v", strings.TrimSpace(question), err), Err: err}
	} else if err != nil {
		return err
	}
	if c.flag("secret") {
		c.secrets.Add(answer)
	}
	return c.push(lua.LString(answer))
}

// A tty is a non-blocking descriptor. It sleeps in poll, so that whatever drives this process sees it wait for
// input. macOS cannot poll /dev/tty, so there it is tried again and again.
type tty struct {
	ctx     context.Context
	fd      int
	stopped *os.File // is ready once ctx has ended
}

func (t tty) retry(transfer func(int, []byte) (int, error), event int16, p []byte) (int, error) {
	for {
		n, err := transfer(t.fd, p)
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return max(n, 0), err
		}
		fds := []unix.PollFd{{Fd: int32(t.fd), Events: event}, {Fd: int32(t.stopped.Fd()), Events: unix.POLLIN}}
		if _, err := unix.Poll(fds, -1); err != nil || fds[0].Revents&unix.POLLNVAL != 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if err := t.ctx.Err(); err != nil {
			return 0, err
		}
	}
}

func (t tty) print(text string) error {
	for rest := []byte(text); len(rest) > 0; {
		n, err := t.retry(unix.Write, unix.POLLOUT, rest)
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

func askPerson(ctx context.Context, question string, secret bool) (string, error) {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", fmt.Errorf("there is no terminal to ask on (/dev/tty: %w)", err)
	}
	defer unix.Close(fd)
	stopped, stop, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer stopped.Close()
	defer stop.Close()
	defer context.AfterFunc(ctx, func() { stop.Close() })()
	t := tty{ctx, fd, stopped}
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return "", err
	}
	during := *before
	during.Lflag, during.Iflag = during.Lflag|unix.ICANON|unix.ISIG|unix.ECHO, during.Iflag|unix.ICRNL
	if secret {
		during.Lflag = during.Lflag&^unix.ECHO | unix.ECHONL
	}
	if err := unix.IoctlSetTermios(fd, setTermios, &during); err != nil {
		return "", err
	}
	defer func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }() // it fails only if the terminal has gone
	if err := t.print(question); err != nil {
		return "", err
	}
	answer, err := t.readLine()
	if err != nil {
		_ = t.print("\n")
	}
	return answer, err
}

var errNoAnswer = fmt.Errorf("the input ended (%w)", io.EOF)

func (t tty) readLine() (string, error) {
	var line []byte
	for piece := make([]byte, longestLine); !bytes.HasSuffix(line, []byte("\n")); {
		n, err := t.retry(unix.Read, unix.POLLIN, piece)
		switch {
		case err != nil:
			return "", err
		case n == 0:
			return "", errNoAnswer
		case n == longestLine:
			return "", fmt.Errorf("the terminal cuts a line at %d bytes, and the answer reached that", longestLine-1)
		}
		line = append(line, piece[:n]...)
	}
	return string(line[:len(line)-1]), nil
}
