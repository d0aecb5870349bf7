package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

const (
	// detachedEnv tells a copy of skhost that it is the server which --detach started.
	// It then has a pipe as descriptor 3, on which it writes startedWord and any notice, or why it failed.
	detachedEnv = "SKHOST_DETACHED"
	startedWord = "started:"
)

// detachServer runs the same command line again in a session of its own, and
// waits to hear that it has started.
func detachServer(c *cli.Context) error {
	news, tell, err := os.Pipe()
	if err != nil {
		return err
	}
	defer news.Close()
	server, err := startDetached(os.Args[1:], tell, detachedEnv+"=1")
	if tell.Close(); err != nil {
		return fmt.Errorf("cannot start the server: %w", err)
	}
	keep := context.AfterFunc(c.Context, func() { _ = server.Process.Signal(syscall.SIGTERM) })
	said, _ := io.ReadAll(news) // a failure to read is a failure to start
	if notice, started := strings.CutPrefix(string(said), startedWord); started && keep() {
		printNotice(notice)
		_, err := fmt.Fprintln(c.App.Writer, server.Process.Pid)
		return err
	}
	ended := server.Wait()
	if err := c.Err(); err != nil {
		return err
	}
	return cli.Exit(cmp.Or(string(said), fmt.Sprint("the server ended as it started: ", ended)), max(server.ProcessState.ExitCode(), 1))
}

// serveDetached is the other side of detachServer.
func serveDetached(c *cli.Context) error {
	const descriptor = 3
	syscall.CloseOnExec(descriptor)
	caller := os.NewFile(descriptor, "caller")
	say := func(news string) {
		_, _ = caller.WriteString(news) // it fails if the caller has gone, or has been told already
		caller.Close()
	}
	err := os.Unsetenv(detachedEnv)
	if err == nil {
		err = serve(c, func(notice string) { say(startedWord + notice) })
	}
	if err != nil {
		say(err.Error())
	}
	return err
}
