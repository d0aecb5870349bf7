package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	xterm "golang.org/x/term"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/spool/listen"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

const (
	// serverName starts the name under which a server holds its spool's lock.
	serverName = "skhost serve: "
	// serverLog takes the reports of a server that has no standard error to spare.
	serverLog = ".skhost-serve.log"
	// startWindow is how long a busy program is watched for a failure to start.
	startWindow = 250 * time.Millisecond
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "run a program behind a spool, for skhost sendkeys to drive",
		UsageText: `skhost serve [--dir DIR] [--cols N] [--rows N] [--detach | --attach] -- COMMAND [ARGUMENTS]
skhost serve [--dir DIR] --stop`,
		Description: `The spool directory must exist, and only you may be able to write to it.
Exit status: the program's; 127 or 126 if it cannot be found or run; 1 if the spool cannot be served.`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "dir", Usage: "the spool `DIR`", EnvVars: []string{spool.GhosttyDirEnv}},
			&cli.StringFlag{Name: "resp-dir", Usage: "the `DIR` of replies, if not responses/ in the spool", EnvVars: []string{spool.GhosttyReplyDirEnv}},
			&cli.IntFlag{Name: "cols", Usage: "the screen's width, `N` columns", Value: 80},
			&cli.IntFlag{Name: "rows", Usage: "the screen's height, `N` rows", Value: 24},
			&cli.StringFlag{
				Name: "enter-delay-ms", Usage: "pause `MS` between the text of a prompt and its Enter",
				DefaultText: "250, unless the program reads lines", EnvVars: []string{spool.GhosttyEnterDelayEnv},
			},
			&cli.BoolFlag{Name: "detach", Usage: "serve in the background, and print the server's pid once the spool is watched", DisableDefaultText: true},
			&cli.BoolFlag{Name: "attach", Usage: "show the program in this terminal, and type into it too", DisableDefaultText: true},
			&cli.BoolFlag{Name: "stop", Usage: "end the server of this spool, and wait for it", DisableDefaultText: true},
		},
		Action: runServe,
	}
}

func runServe(c *cli.Context) error {
	if err := checkServeUsage(c); err != nil {
		return usageError(c, "%v", err)
	}
	switch {
	case c.Bool("stop"):
		return stopServer(c.Context, c.String("dir"))
	case os.Getenv(detachedEnv) != "":
		return serveDetached(c)
	case c.Bool("detach"):
		return detachServer(c)
	}
	return serve(c, printNotice)
}

// printNotice says what became of the input that a server found in its spool.
func printNotice(notice string) {
	if notice != "" {
		report(errors.New(notice))
	}
}

func checkServeUsage(c *cli.Context) error {
	switch {
	case c.String("dir") == "":
		return fmt.Errorf("no spool directory: pass --dir or set %s", spool.GhosttyDirEnv)
	case c.Bool("stop") && (c.Args().Present() || c.Bool("detach") || c.Bool("attach")):
		return errors.New("--stop takes only --dir")
	case c.Bool("stop"):
		return nil
	case !c.Args().Present():
		return errors.New("give the command to serve, as in: skhost serve --dir DIR -- bash")
	case c.Bool("detach") && c.Bool("attach"):
		return errors.New("give --detach or --attach, not both")
	case c.Bool("attach") && !isTerminal(os.Stdin):
		return errors.New("--attach needs a terminal on standard input")
	}
	if _, err := listen.ParseEnterDelay(c.String("enter-delay-ms")); err != nil {
		return err
	}
	return vt.CheckSize(c.Int("cols"), c.Int("rows"))
}

// serve runs the program until it exits or a signal comes. It calls started once
// the spool is watched and the program is up, with the watcher's notice.
func serve(c *cli.Context, started func(notice string)) (err error) {
	ctx, argv, report := c.Context, c.Args().Slice(), serverReporter(c)
	// The lock comes first, so that a second server starts no program, and after a
	// signal it goes last, so that --stop returns only when the program has gone.
	w, err := spool.Watch(c.String("dir"), spool.Options{Lock: serverName + argv[0], NewProgram: true, ReplyDir: c.String("resp-dir"), Report: report})
	if _, missing := os.Lstat(c.String("dir")); err != nil && errors.Is(missing, fs.ErrNotExist) {
		return fmt.Errorf("%w; make it with mkdir -m 700", err)
	} else if err != nil {
		return err
	}
	defer w.Close()
	t, err := spawnServed(c, report)
	if err != nil {
		return err
	}
	defer func() {
		if closing := t.Close(); closing != nil {
			report(closing)
		}
		listen.End(w, t)
	}()
	options := listen.Options{Report: report}
	options.EnterDelay, _ = listen.ParseEnterDelay(c.String("enter-delay-ms")) // checkServeUsage has passed it

	if c.Bool("attach") {
		started(w.Notice())
		err = serveAttached(ctx, w, t, options)
	} else if err = awaitStart(ctx, t); err == nil {
		started(w.Notice())
		err = listen.Serve(ctx, w, t, options)
	}
	if exit, exited := t.Exit(); err == nil && exited && exit.Status() != 0 {
		return cli.Exit("", exit.Status())
	}
	return err
}

func spawnServed(c *cli.Context, report func(error)) (*term.Terminal, error) {
	options := term.Options{
		Cols: c.Int("cols"), Rows: c.Int("rows"),
		Timeout: term.Forever, // input waits for as long as the program is busy
		Buffer:  1 << 16,      // nothing reads the stream
		Spared:  func(notice string) { report(errors.New(notice)) },
	}
	if c.Bool("attach") {
		if cols, rows, err := xterm.GetSize(syscall.Stdin); err == nil && vt.CheckSize(cols, rows) == nil {
			options.Cols, options.Rows = cols, rows
		}
	}
	t, err := term.Spawn(c.Args().Slice(), options)
	switch {
	case err == nil:
		return t, nil
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return nil, cli.Exit(err, 127)
	}
	return nil, cli.Exit(err, 126)
}

// awaitStart explains a program that fails at once.
func awaitStart(ctx context.Context, t *term.Terminal) error {
	_, _, _ = t.Settle(ctx, term.SettleOptions{Timeout: startWindow}) // a busy program has started too
	exit, exited := t.Exit()
	if !exited || exit.Status() == 0 {
		return ctx.Err()
	}
	lines, _ := t.History(term.HistoryOptions{Lines: 50})
	return cli.Exit(strings.Join(append([]string{fmt.Sprintf("%s %v as it started", t.Name(), exit)}, lines...), "\n  "), exit.Status())
}

// serveAttached serves the spool for as long as the person's terminal lasts.
func serveAttached(ctx context.Context, w *spool.Watcher, t *term.Terminal, options listen.Options) error {
	served := make(chan error)
	go func() { served <- listen.Serve(ctx, w, t, options) }()
	err := t.Interact(ctx, term.InteractOptions{NoEscape: true})
	if ctx.Err() == nil {
		listen.End(w, t)
	}
	return cmp.Or(err, <-served)
}

// serverReporter returns what prints the failures that a server lives through.
func serverReporter(c *cli.Context) func(error) {
	if !c.Bool("detach") && !c.Bool("attach") {
		return func(err error) { report(err) }
	}
	return func(failure error) {
		// It is opened each time, since the spool may have been replaced.
		log, err := os.OpenFile(filepath.Join(c.String("dir"), serverLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
		if err == nil {
			fmt.Fprintln(log, time.Now().Format(time.RFC3339), luaapi.Printable(failure.Error()))
			log.Close()
		}
	}
}
