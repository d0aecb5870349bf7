package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	xterm "golang.org/x/term"

	"github.com/skhost/skhost/cmd/skhost/internal/session/viewer"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
)

// attach is a window on a session. When the program ends, it leaves the last screen behind.
func (in *invocation) attach() error {
	conn, err := in.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return errors.New("attaching needs a person at a terminal; skhost screen prints the screen")
	}
	if reply, err := conn.Ask(in.Context.Context, in.name, socket.Request{Version: versionName(), Step: socket.Attach}); err != nil {
		return err
	} else if reply.Status != 0 {
		return in.print(reply)
	}
	if left, err := showSession(in.Context.Context, conn); err != nil {
		return err
	} else if left {
		return in.print(socket.Reply{Output: fmt.Sprintf("[%s: left running]\n", in.name)})
	}
	in.step = "read_screen"
	err = in.takeStep()
	if told, ok := errors.AsType[cli.ExitCoder](err); !errors.Is(err, socket.ErrNone) && (!ok || told.ExitCode() != socket.NoSession) {
		return err
	}
	return in.print(socket.Reply{Output: fmt.Sprintf("[%s: closed]\n", in.name)})
}

// showSession shows frames and sends keys until the person leaves or the frames end. Leaving needs
// nothing of the session. The reading of the keyboard goes on, so the process must end soon.
func showSession(ctx context.Context, conn *socket.Conn) (left bool, err error) {
	saved, err := xterm.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return false, err
	}
	restore := func() { _ = xterm.Restore(int(os.Stdin.Fd()), saved) } // it fails only if the terminal has gone
	defer restore()
	defer context.AfterFunc(ctx, func() { restore(); conn.Close() })() // also if a write to either is stuck
	fmt.Print(viewer.Enter)
	defer fmt.Print(viewer.Leave)

	painted, keys := make(chan struct{}), make(chan []byte)
	go func() {
		defer close(painted)
		for frame := ""; conn.Receive(&frame) == nil; {
			_, _ = io.WriteString(os.Stdout, frame) // if the terminal has gone, so has the keyboard
		}
	}()
	defer func() {
		// The session hangs up once it has dealt with the keys.
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(time.Second / 2))
		<-painted
	}()
	go func() {
		defer close(keys)
		for buffer := make([]byte, 32<<10); ; {
			n, err := os.Stdin.Read(buffer)
			before, _, leaving := bytes.Cut(buffer[:n], []byte(viewer.LeaveKey))
			if keys <- bytes.Clone(before); leaving || err != nil {
				return
			}
		}
	}()
	resized := make(chan os.Signal, 1)
	resized <- syscall.SIGWINCH
	signal.Notify(resized, syscall.SIGWINCH, syscall.SIGCONT)
	defer signal.Stop(resized)
	for {
		var input socket.Input
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-painted:
			return false, ctx.Err()
		case <-resized:
			if input.Cols, input.Rows, _ = xterm.GetSize(int(os.Stdout.Fd())); input.Cols == 0 || input.Rows == 0 {
				input.Cols, input.Rows = 80, 24 // as on a serial line
			}
		case typed, open := <-keys:
			if input.Keys = typed; !open {
				return true, nil
			}
		}
		_ = conn.SetWriteDeadline(time.Now().Add(stuckAfter * 8)) // more than the session gives a program to read
		if err := conn.Send(input); errors.Is(err, os.ErrDeadlineExceeded) {
			return false, errors.New("the session takes no more input")
		}
	}
}
