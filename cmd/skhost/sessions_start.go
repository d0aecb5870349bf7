package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"text/tabwriter"
	"time"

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
	self, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := listener.HandOver()
	if err != nil {
		return err
	}
	defer file.Close()
	withholdDescriptors()
	return (&exec.Cmd{
		Path: self, Args: []string{os.Args[0], serveSession, listener.Name},
		ExtraFiles: []*os.File{file}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}).Start()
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

// ask makes a request that has no arguments, of a session that may be stopped or stuck.
func (in *invocation) ask(name, step string) (socket.Reply, error) {
	limit := 2 * time.Second
	if step == session.Stop {
		limit = teardownLimit + stuckAfter
	}
	conn, err := socket.Dial(name)
	if err != nil {
		return socket.Reply{}, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeoutCause(in.Context.Context, limit, fmt.Errorf("session %q does not answer", name))
	defer cancel()
	reply, err := conn.Ask(ctx, name, socket.Request{Version: versionName(), Step: step})
	if err == nil && reply.Status != 0 {
		err = fmt.Errorf("session %q: %s", name, reply.Error)
	}
	return reply, err
}

func (in *invocation) describe(name string) (socket.Info, error) {
	reply, err := in.ask(name, socket.Describe)
	return *cmp.Or(reply.Info, &socket.Info{Name: name, State: "unreachable"}), err
}

// eachSession describes all that are alive, side by side, and calls then for each.
func (in *invocation) eachSession(then func(socket.Info) error) (alive []socket.Info, err error) {
	names, err := socket.Names()
	infos, errs := make([]*socket.Info, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			if info, err := in.describe(name); errors.Is(err, socket.ErrDied) {
				fmt.Fprintln(os.Stderr, "skhost:", err)
			} else if !errors.Is(err, socket.ErrNone) {
				infos[i], errs[i] = &info, then(info)
			}
		})
	}
	asking.Wait()
	for _, info := range infos {
		if info != nil {
			alive = append(alive, *info)
		}
	}
	return alive, errors.Join(append(errs, err)...)
}

func (in *invocation) list() error {
	infos, err := in.eachSession(func(socket.Info) error { return nil })
	if err != nil {
		return err
	} else if in.json {
		return in.printJSON(append([]socket.Info{}, infos...))
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, info := range infos {
		if info.ExitCode != nil {
			info.State += fmt.Sprint(" ", *info.ExitCode)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", info.Name, info.State, info.Owner, strings.Join(strings.Fields(info.Command), " "))
	}
	table.Flush()
	return in.print(socket.Reply{Output: out.String()})
}

// stop with --all leaves alone the terminals that an agent's server or a script is using.
func (in *invocation) stop() error {
	if in.Extra["all"] != true {
		return in.takeStep()
	} else if in.Extra["session"] != nil {
		return usageError(in.Context, "give -s or --all, and not both")
	}
	_, err := in.eachSession(func(info socket.Info) (err error) {
		if info.Owner == "start" || info.Owner == "" {
			_, err = in.ask(info.Name, session.Stop)
		}
		if errors.Is(err, socket.ErrNone) {
			return nil
		}
		return err
	})
	if err == nil && in.json {
		return in.printJSON(map[string]any{"success": true})
	}
	return err
}
