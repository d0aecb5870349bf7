package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/session"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/term"
)

// serveSession is the command of the process that holds a session. It has the socket as descriptor 3.
const serveSession = "serve-session"

// start makes the socket, and leaves it to a process of its own. The program's command line goes through the socket.
func (in *invocation) start() error {
	program := os.Getenv("SHELL")
	if argv, ok := in.Parsed.Args["argv"].([]string); ok {
		program = argv[0]
	}
	name := cmp.Or(in.name, socket.NameFor(cmp.Or(program, "sh")))
	if info, _ := in.describe(name); info.Owner == "start" && info.ExitCode != nil {
		_, _ = in.ask(name, session.Stop) // if it stays, its name is found taken
	}
	listener, conn, err := socket.Listen(name, in.name == "")
	if errors.Is(err, socket.ErrTaken) {
		return fmt.Errorf("%w: choose another name, or end it with skhost stop -s %s", err, name)
	} else if err != nil {
		return err
	}
	defer conn.Close()
	if err := detachSession(listener); err != nil {
		listener.Close()
		return fmt.Errorf("cannot start the session: %w", err)
	}
	in.name = listener.Name
	return in.stepOn(conn)
}

func detachSession(listener *socket.Listener) error {
	file, err := listener.HandOver()
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = startDetached([]string{serveSession, listener.Name}, file)
	return err
}

func serveSessionCommand() *cli.Command {
	return &cli.Command{Name: serveSession, Hidden: true, Action: func(c *cli.Context) (err error) {
		listener, err := socket.Inherit(c.Args().First(), os.NewFile(3, "socket"))
		if err != nil {
			return err
		}
		defer listener.Close()
		cfg, err := hostConfig(c)
		if err != nil {
			return err
		}
		sessions, err := session.New(session.Config{Host: cfg, Version: versionName()})
		if err != nil {
			return err
		}
		supervise(c.Context, sessions.Host())
		return errors.Join(sessions.ServeOne(c.Context, listener, session.Kept), sessions.Close())
	}}
}

// share is for host.Config.
func share(name string, t *term.Terminal) (stop func(), err error) {
	return session.Share(versionName(), name, t)
}
