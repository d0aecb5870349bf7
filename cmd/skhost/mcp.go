package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/cmd/skhost/internal/mcp"
	"github.com/skhost/skhost/cmd/skhost/internal/session"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:        "mcp",
		Usage:       "serve terminals to an AI agent, by MCP on standard input and output",
		UsageText:   "skhost mcp [--spool DIR]...",
		Description: "The agent can run any command, as you and with your environment. Every program ends when the client goes away.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "spool", Usage: "offer the Ghostty or skhost serve that listens on `DIR` as a session", KeepSpace: true},
		},
		Action: runMCP,
	}
}

func runMCP(c *cli.Context) (err error) {
	if c.Args().Present() {
		return usageError(c, "mcp takes no arguments, and got %q", c.Args().First())
	}
	cfg, err := hostConfig(c)
	if err != nil {
		return err
	}
	sessions, err := session.New(session.Config{Host: cfg, Spools: c.StringSlice("spool"), Version: versionName(), Listed: true})
	if err != nil {
		return err
	}
	supervise(c.Context, sessions.Host())
	defer func() { err = errors.Join(err, sessions.Close()) }()
	in, err := setAside(os.Stdin)
	if err != nil {
		return err
	}
	out, err := setAside(os.Stdout)
	if err != nil {
		return err
	}
	return mcp.Serve(c.Context, sessions, versionName(), in, out)
}

// setAside moves a standard stream to a descriptor that no child inherits, and leaves the null
// device in its place. Then not even a script that opens /dev/stdout can disturb the protocol.
func setAside(stream *os.File) (*os.File, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	fd, err := unix.FcntlInt(stream.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err == nil {
		err = unix.Dup2(int(null.Fd()), int(stream.Fd()))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take over %s: %w", stream.Name(), err)
	}
	return os.NewFile(uintptr(fd), stream.Name()), nil
}
