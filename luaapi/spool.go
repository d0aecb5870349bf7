package luaapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// A publisher is the Go value of a Spool.
type publisher struct {
	spool.Publisher
	format   spool.Format
	timeout  time.Duration
	launched *term.Terminal // the listener, if launch started it
}

func spoolGroup() group {
	text, line := arg("text", textKind, ""), arg("line", textKind, "Such as `KEY:enter` or `open:main.go`, without a line break.")
	pushing := []param{
		opt("wait", flagKind, "Return once a listener has claimed the file. At the timeout the file is withdrawn, and the call raises."),
		spoolTimeoutOption(),
	}
	path := []result{{"string", "The path of the file."}}
	return group{
		title: "Spools",
		help:  "A spool is a directory through which one process passes input to another; see [Spools](spools.md). The sandbox denies all of this.",
		functions: slices.Concat([]function{{
			name: "sk.spool", unsafe: true, help: "Returns a publisher for a spool.",
			params: []param{opt("dir", pathKind, "By default `$GHOSTTY_SENDKEYS_DIR`, or the spool that VS Code watches.")},
			options: []param{
				opt("format", choiceKind("ghostty", "vscode"), "Decides the default `dir`, and what `spool:launch` sets; \"ghostty\"."),
				opt("create", flagKind, "With `false` a missing directory is an error. By default it is made, with mode 0700."),
				opt("timeout", timeoutKind, "The default of its waits; 10, or what `--timeout` says."),
			},
			returns: []result{{"sk.Spool", ""}},
			run:     openSpool,
		}, {
			name: "spool:type", chains: true, help: "Stages text to type. A newline is Enter.",
			params: []param{text},
			run:    func(c *call) error { return c.stage(spool.Text, c.text("text")) },
		}, {
			name: "spool:line", chains: true, help: "Stages text and Enter.",
			params: []param{text},
			run:    func(c *call) error { return c.stage(spool.Text, c.text("text")+"\n") },
		}, {
			name: "spool:key", chains: true, help: "Stages chords. If any is unknown, none is staged.",
			params: []param{chordParam().repeated()},
			run:    stageChords,
		}, {
			name: "spool:add", chains: true, help: "Stages lines as they are, in either format.",
			params: []param{line.repeated()},
			run:    stageLines,
		}, {
			name: "spool:push", step: true, keepsTurn: true, help: "Publishes what is staged as one file, of at most 1 MiB.",
			options: pushing, returns: path,
			run: pushStaged,
		}, {
			name: "spool:send", step: true, keepsTurn: true, help: "Is `spool:add`, then `spool:push`.",
			params: []param{line.repeated()}, options: pushing, returns: path,
			run: func(c *call) error {
				if err := stageLines(c); err != nil {
					return err
				}
				return pushStaged(c)
			},
		}}, askingFunctions(), listeningFunctions()),
		classes: slices.Concat([]class{{
			name: "Spool", receiver: "spool", help: "A publisher. It stages lines in memory, and needs no closing.",
			fields: []field{
				fieldOf("dir", "string", "The spool's absolute path.", func(_ *API, p *publisher) lua.LValue { return lua.LString(p.Dir) }),
			},
			text: func(self any) string { return "spool " + self.(*publisher).Dir },
		}}, askingClasses(), listeningClasses()),
	}
}

func spoolTimeoutOption() param {
	return opt("timeout", timeoutKind, "Seconds to wait; by default the spool's `timeout`.")
}

func (a *API) getenv(name string) string {
	value, _ := a.state.LookupEnv(name)
	return value
}

// replyDir returns the folder of Ghostty-format replies, or "" for the one in each spool.
func (a *API) replyDir() string {
	if dir := a.getenv(spool.GhosttyReplyDirEnv); dir != "" {
		return a.state.Resolve(dir)
	}
	return ""
}

func openSpool(c *call) (err error) {
	p := &publisher{timeout: cmp.Or(c.duration("timeout"), c.cfg.Timeout)}
	if c.text("format") == "vscode" {
		p.format = spool.VSCode
	}
	dir := c.text("dir")
	if dir == "" && p.format == spool.VSCode {
		if dir, err = spool.VSCodeDir(c.getenv); err != nil {
			return err
		}
	} else if dir = cmp.Or(dir, c.getenv(spool.GhosttyDirEnv)); dir == "" {
		return usagef("no spool directory: give one, or set %s", spool.GhosttyDirEnv)
	}
	p.Dir, p.ReplyDir = c.state.Resolve(dir), c.replyDir()
	if c.turnedOff("create") {
		_, err = os.Stat(p.Dir)
	} else {
		err = spool.Create(p.Dir)
	}
	if err != nil {
		return fmt.Errorf("cannot open the spool: %w", err)
	}
	return c.push(c.object("Spool", p))
}

func (c *call) publisher() *publisher { return c.self.(*publisher) }

// stage stages a request for each text, or none.
func (c *call) stage(verb spool.Verb, texts ...string) error {
	var lines []string
	for _, text := range texts {
		more, err := spool.Request{Verb: verb, Text: text}.Encode()
		if err != nil {
			return c.misuse(err)
		}
		lines = append(lines, more...)
	}
	return c.misuse(c.publisher().Add(lines...))
}

func stageChords(c *call) error {
	return c.stage(spool.Key, typed[string](get[[]any](&c.values, "chord"))...)
}

func stageLines(c *call) error {
	return c.misuse(c.publisher().Add(typed[string](get[[]any](&c.values, "line"))...))
}

// misuse blames an error, if there is one, on the call's arguments.
func (c *call) misuse(err error) error {
	if err == nil {
		return nil
	}
	return usagef("%s: %w", c.fn.name, err)
}

func pushStaged(c *call) error {
	path, err := c.publisher().Push()
	if errors.Is(err, spool.ErrNothingStaged) {
		return c.misuse(err)
	}
	if err == nil && c.flag("wait") {
		err = c.awaitListener(0, func(ctx context.Context) error { return spool.WaitClaimed(ctx, path) })
	}
	if err != nil {
		return err
	}
	return c.push(lua.LString(path))
}

func (c *call) spoolTimeout() time.Duration {
	return cmp.Or(c.duration("timeout"), c.publisher().timeout)
}

// awaitListener runs a wait on the spool's listener for the call's timeout and
// some grace, or until a launched listener has died.
func (c *call) awaitListener(grace time.Duration, wait func(context.Context) error) error {
	p, timeout := c.publisher(), c.spoolTimeout()
	launched, format := p.launched, p.format
	err := c.meanwhile(min(timeout, term.Forever-grace)+grace, func(ctx context.Context) error {
		ctx, cancel := untilDeath(ctx, launched, format)
		defer cancel()
		return wait(ctx)
	})
	switch unanswered := errors.Is(err, spool.ErrNotClaimed) || errors.Is(err, spool.ErrNoReply); {
	case errors.Is(err, spool.ErrTooLarge):
		return c.misuse(err)
	case errors.Is(err, spool.ErrEnded):
		return &Error{Kind: term.KindExited, Message: err.Error(), Err: err}
	case !unanswered:
		return err
	case errors.Is(err, context.Canceled):
		exit, _ := launched.Exit()
		return &Error{Kind: term.KindExited, Message: fmt.Sprintf("%s %v; %v", launched.Name(), exit, err), Screen: launched.Screen(), Err: err}
	}
	e := &Error{Kind: term.KindTimeout, Message: fmt.Sprintf("timed out after %s s: %v", interp.FormatNumber(float64(seconds(timeout))), err), Err: err}
	if launched != nil {
		_, doing := launched.State()
		e.Screen, e.Notes = launched.Screen(), []string{doing}
	}
	return e
}

// untilDeath returns a context that also ends when a launched listener, which may be nil, has gone.
func untilDeath(ctx context.Context, launched *term.Terminal, format spool.Format) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if launched == nil {
		return ctx, cancel
	}
	check := func() {
		// The code command exits with 0 once it has started the editor.
		if exit, ended := launched.Exit(); ended && (exit.Status() != 0 || format != spool.VSCode) {
			cancel()
		}
	}
	check() // Done comes a little after the exit that a script has seen
	go func() {
		select {
		case <-ctx.Done():
		case <-launched.Done():
			check()
		}
	}()
	return ctx, cancel
}

// meanwhile runs work on another goroutine, with a context that ends at the timeout,
// and lets other tasks and standing handlers run until it has returned. The step must keep the turn.
func (c *call) meanwhile(timeout time.Duration, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	working, finished := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		defer finished()
		done <- work(limited)
	}()
	interrupted := c.await(c.ctx, working, term.Forever)
	cancel()
	return cmp.Or(interrupted, <-done)
}
