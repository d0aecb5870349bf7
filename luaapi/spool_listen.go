package luaapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/spool/listen"
	"github.com/skhost/skhost/term"
)

// A listener is the Go value of a Listener.
type listener struct {
	watcher *spool.Watcher
	served  chan struct{}
}

// A watcher is the Go value of a Watcher.
type watcher struct {
	*spool.Watcher
	verbs   map[string]*lua.LFunction
	inHand  *spool.File // claimed just as a standing handler failed
	running bool
	forget  func()
}

func listeningFunctions() []function {
	return []function{{
		name: "t:listen", unsafe: true,
		help: "Applies the Ghostty-format files of a spool to the terminal, in the background, until the program exits. " +
			"A line that fails is reported on standard error.",
		params:  []param{arg("dir", pathKind, "It must exist, and no other user may be able to write to it.")},
		returns: []result{{"sk.Listener", ""}},
		run:     startListener,
	}, {
		name: "listener:close", help: "Finishes the file in hand, and leaves later ones in the spool. It may be repeated.",
		run: func(c *call) (err error) {
			c.state.Blocking(func() { err = c.self.(*listener).close() })
			return err
		},
	}, {
		name: "sk.watch", unsafe: true,
		help: "Makes a listener for VS Code-format files, with verbs of your own. What a handler returns, or its error, is the result of an `@id` line. " +
			"A line that fails is also reported on standard error, and its file goes on.",
		params: []param{
			arg("dir", pathKind, "It is made if it is missing. No other user may be able to write to it."),
			arg("handlers", verbsKind(), "A function for each verb, in any letter case. Only create can have a body."),
		},
		returns: []result{{"sk.Watcher", ""}},
		run:     startWatcher,
	}, {
		name: "watcher:run", step: true, keepsTurn: true, help: "Runs files as they come, until the watcher is closed or the time is up. Neither is an error.",
		options: []param{opt("timeout", timeoutKind, "Seconds; by default no limit. With 0 it runs the files that are there.")},
		returns: []result{{`"closed"|"timeout"`, ""}},
		run:     runWatcher,
	}, {
		name: "watcher:close", help: "Stops watching. A handler may call it; the file in hand is finished. It may be repeated.",
		run: func(c *call) error {
			w := c.self.(*watcher)
			w.forget()
			return w.Close()
		},
	}}
}

func listeningClasses() []class {
	return []class{
		{name: "Listener", receiver: "listener", help: "What `t:listen` returns. It is closed when the script ends."},
		{name: "Watcher", receiver: "watcher", help: "What `sk.watch` returns. It is closed when the script ends."},
	}
}

// warn reports a failure that no call can raise. It is safe across goroutines.
func (a *API) warn(err error) {
	fmt.Fprintln(a.state.Stderr(), "skhost:", Printable(a.secrets.Redact(err.Error())))
}

// watchSpool takes the spool's lock if that is free. Otherwise a watcher of actions shares the files with its holder.
func (a *API) watchSpool(dir string, options spool.Options) (*spool.Watcher, error) {
	options.Report = a.warn
	w, err := spool.Watch(dir, options)
	// The listener of a terminal that has just been closed takes a moment to let go.
	for tries := 0; errors.Is(err, spool.ErrLocked) && (tries < 10 || options.NewProgram && tries < 100); tries++ {
		time.Sleep(5 * time.Millisecond)
		w, err = spool.Watch(dir, options)
	}
	// Keys that went to either of two programs would be lost to each.
	if !errors.Is(err, spool.ErrLocked) || options.NewProgram {
		return w, err
	}
	a.warn(fmt.Errorf("%w; each file will go to one of the two", err))
	options.Lock = ""
	return spool.Watch(dir, options)
}

func startListener(c *call) error {
	a, t := c.API, c.t
	if exit, exited := t.Exit(); exited {
		return &Error{Kind: term.KindExited, Message: fmt.Sprintf("cannot listen: %s %v", t.Name(), exit), Screen: t.Screen()}
	}
	delay, err := listen.ParseEnterDelay(a.getenv(spool.GhosttyEnterDelayEnv))
	if err != nil {
		return usagef("$%s: %v", spool.GhosttyEnterDelayEnv, err)
	}
	w, err := a.watchSpool(c.text("dir"), spool.Options{Lock: "t:listen: " + t.Name(), NewProgram: true, ReplyDir: a.replyDir()})
	if err != nil {
		return err
	}
	if w.Notice() != "" {
		a.warn(errors.New(w.Notice()))
	}
	l := &listener{watcher: w, served: make(chan struct{})}
	forget := a.atEnd(l.close)
	go func() {
		defer close(l.served)
		defer forget()
		_ = listen.Serve(context.Background(), w, t, listen.Options{Report: a.warn, EnterDelay: delay}) // its only error is the context's
	}()
	return c.push(a.object("Listener", l))
}

func (l *listener) close() error {
	err := l.watcher.Close()
	<-l.served
	return err
}

func verbsKind() *kind {
	return &kind{typ: "table<string, fun(payload: string, body: string?): any>", want: "a table of functions by verb", decode: func(_ *API, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, nil
		}
		verbs := map[string]*lua.LFunction{}
		for k, v := table.Next(lua.LNil); k != lua.LNil; k, v = table.Next(k) {
			verb, named := k.(lua.LString)
			if verbs[strings.ToLower(string(verb))], ok = v.(*lua.LFunction); !named || !ok {
				return nil, fmt.Errorf("the entry %s must be a function under the name of a verb", k)
			}
		}
		if len(verbs) == 0 {
			return nil, errors.New("there are none")
		}
		return verbs, nil
	}}
}

func startWatcher(c *call) error {
	w, err := c.watchSpool(c.text("dir"), spool.Options{Format: spool.VSCode, Lock: "sk.watch"})
	if err != nil {
		return err
	}
	verbs := get[map[string]*lua.LFunction](&c.values, "handlers")
	return c.push(c.object("Watcher", &watcher{Watcher: w, verbs: verbs, forget: c.atEnd(w.Close)}))
}

func runWatcher(c *call) error {
	w := c.self.(*watcher)
	if w.running {
		return usagef("watcher:run cannot be called from one of its own handlers")
	}
	w.running = true
	defer func() { w.running = false }()

	timeout, began := cmp.Or(c.duration("timeout"), term.Forever), time.Now()
	for {
		var err error
		switch {
		case w.inHand != nil:
			err = w.runFile(c)
		case timeout == instant:
			if w.inHand, err = w.Poll(c.ctx); w.inHand == nil && err == nil {
				err = context.DeadlineExceeded
			}
		default:
			err = c.meanwhile(timeout-time.Since(began), func(ctx context.Context) (err error) {
				w.inHand, err = w.Next(ctx)
				return err
			})
		}
		switch {
		case err == spool.ErrClosed: //nolint:errorlint // a wrapped error is a handler's, and must travel on
			return c.push(lua.LString("closed"))
		case err == context.DeadlineExceeded && c.ctx.Err() == nil: //nolint:errorlint // the same
			return c.push(lua.LString("timeout"))
		case err != nil:
			return err
		}
	}
}

// runFile runs the file in hand. Its error is one that pcall could not catch either, such as os.exit.
func (w *watcher) runFile(c *call) (fatal error) {
	file := w.inHand
	w.inHand = nil
	w.RunActions(file, func(action spool.Action) (json.RawMessage, error) {
		handler := w.verbs[action.Verb]
		if fatal != nil {
			return nil, errors.New("the script has ended")
		} else if handler == nil {
			return nil, unknown("verb", action.Verb, slices.Sorted(maps.Keys(w.verbs)))
		}
		values, err := c.state.Call(c.ctx, handler, lua.LString(action.Payload), orNil(lua.LString(action.Body)))
		_, exits := errors.AsType[*interp.ExitError](err)
		if _, raised := errors.AsType[*interp.Error](err); err != nil && (!raised || c.ctx.Err() != nil) {
			fatal = err
		}
		if failure, ok := errors.AsType[*Error](c.Explain(err)); ok && !exits {
			return nil, errors.New((&Error{File: failure.File, Line: failure.Line, Message: failure.Message}).Error())
		}
		if action.ID == "" || len(values) == 0 || values[0] == lua.LNil {
			return nil, nil
		}
		return c.toJSON(values[0], jsonStyle{empty: "{}"})
	})
	return fatal
}
