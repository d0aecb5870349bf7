package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/session"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
)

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
