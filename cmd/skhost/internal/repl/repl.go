// Package repl reads Lua from a person or a pipe, line by line, and shows what each
// line did to the programs that it drives. It works on the process's standard streams.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// Config sets a REPL up. The zero value is usable.
type Config struct {
	// Command, if given, is started as t.
	Command []string
	// History is the file that keeps a person's lines; "" keeps none.
	History string
	// Out stands for standard output, for a caller that wants to know of a write that fails.
	Out io.Writer
	// Stop, if set, is where a script is waiting for this REPL to end. Its locals are in scope.
	Stop *luaapi.Stop
}

// ErrFailed reports that a line of piped input failed, or that the history or a saved script could not be written. The cause has been printed.
var ErrFailed = errors.New("the REPL has failed")

var (
	errInterrupted = errors.New("stopped by Ctrl-C")
	errQuit        = errors.New("the person has left")
)

// chunkName is what errors call the input.
const chunkName = "stdin"

// A REPL is one session. Only Interrupt is safe to call while it runs.
type REPL struct {
	cfg      Config
	api      *luaapi.API
	session  *interp.Session
	input    lineReader
	history  history
	script   replay.Script // that .save writes
	locals   int           // of the function that its next line goes into
	followed []*followed
	view     view
	current  *term.Terminal          // the one that was used last
	saved    map[string]*savedScript // by path
	secrets  int                     // how many have been taken out of those and of the history
	failed   bool

	mu   sync.Mutex
	stop context.CancelCauseFunc // of the line that is running
}

// New returns a REPL on a host, which stays the caller's to close.
func New(h *host.Host, cfg Config) *REPL {
	r := &REPL{cfg: cfg, api: h.API(), session: h.API().State().NewSession(), saved: map[string]*savedScript{}}
	r.history = history{secrets: r.api.Secrets()}
	r.script.Secrets = r.api.Secrets()
	r.view = newView(cmp.Or(cfg.Out, io.Writer(os.Stdout)), r.api.Secrets())
	return r
}

// Interrupt stops the line that is running, if one is. The terminals stay.
func (r *REPL) Interrupt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stop != nil {
		r.stop(errInterrupted)
	}
}

// Run blocks until the input or ctx ends, or Lua calls os.exit, which gives a
// *host.ExitError. However it ends, the person's terminal is left as it was.
func (r *REPL) Run(ctx context.Context) error {
	err := r.converse(ctx)
	for _, f := range r.followed { // a script that has paused goes on with them
		f.Stop()
	}
	if lost := r.history.save(); lost != nil {
		r.fail(fmt.Errorf("the history was not saved: %w", lost))
		if exit, ok := errors.AsType[*host.ExitError](err); ok && exit.Code == 0 && r.cfg.Stop == nil {
			err = nil
		}
	}
	if err == nil && r.failed {
		return ErrFailed
	}
	return err
}

// fail prints an error that Run goes on after, but ends with.
func (r *REPL) fail(err error) {
	r.failed = true
	r.view.failure(err)
}

func (r *REPL) converse(ctx context.Context) error {
	person := isTerminal(os.Stdin)
	if r.input = newPipe(person); person && isTerminal(os.Stdout) {
		r.input = newEditor(r.complete)
		r.input.recall(r.history.load(r.cfg.History))
		fmt.Fprintln(r.view.out, "skhost: Lua 5.1 with sk. Type .help for help, and Ctrl-D to leave.")
	}
	defer r.input.close()
	if len(r.cfg.Command) > 0 {
		if err := r.interruptibly(ctx, r.start); err != nil {
			return err
		}
	}
	if r.cfg.Stop != nil {
		defer r.visit(r.cfg.Stop)()
	}
	for {
		c, err := r.read(ctx)
		if err == nil {
			err = r.interruptibly(ctx, func(ctx context.Context) error { return r.enter(ctx, c) })
			if person {
				r.history.add(c.typed)
				r.input.recall(r.history.lines)
			}
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		exit, exited := errors.AsType[*host.ExitError](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case exited:
			return exit
		case err == io.EOF || err == errQuit: //nolint:errorlint // a line may fail with an error that wraps io.EOF
			return nil
		case err != nil && person:
			r.view.failure(err)
		case err != nil:
			r.fail(err)
		}
	}
}

func (r *REPL) interruptibly(ctx context.Context, do func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.mu.Lock()
	r.stop = stop
	r.mu.Unlock()
	return do(ctx)
}

// start spawns the command, on a screen whose box fits the person's.
func (r *REPL) start(ctx context.Context) error {
	o := r.api.TerminalOptions()
	o.Cols, o.Rows = r.view.room()
	t, err := term.Spawn(r.cfg.Command, o)
	if err == nil {
		err = r.api.Adopt(t)
	}
	if err != nil {
		return err
	}
	r.api.State().L.SetGlobal("t", r.api.TerminalValue(t))
	r.script.Spawn("t", r.cfg.Command, term.Options{Cols: o.Cols, Rows: o.Rows})
	r.follow(t)
	r.view.note("t is " + t.Name() + ".")
	return r.settle(ctx, t)
}

// enter runs a command or a chunk, and shows the screens that it changed, and its values.
func (r *REPL) enter(ctx context.Context, c chunk) error {
	if isCommand(c.typed) {
		return r.command(ctx, c.typed)
	} else if c.err != nil {
		return r.api.Explain(c.err)
	}
	var values []lua.LValue
	used, err := r.run(c.source, func() (err error) {
		values, err = r.api.State().Call(ctx, c.LFunction)
		return err
	})
	if len(used) > 0 {
		r.current = used[len(used)-1].terminal
	}
	if err != nil {
		return r.api.Explain(err)
	}
	r.view.shown = ""
	for _, u := range used {
		if u.fresh {
			err = errors.Join(err, r.settle(ctx, u.terminal))
		} else if r.owns(u.terminal) {
			r.view.changedScreen(u.terminal, r.label(u.terminal))
		}
	}
	// Input methods return their terminal for chaining, and its screen has said it all.
	if len(values) != 1 || len(used) == 0 || luaapi.TerminalOf(values[0]) == nil {
		r.view.values(values, func(v lua.LValue) string { return r.api.Inspect(ctx, v) })
	}
	return err
}
