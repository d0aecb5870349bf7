package luaapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

func spawnGroup() group {
	return group{
		title: "Terminals",
		functions: []function{{
			name: "sk.spawn", step: true, keepsTurn: true,
			help: "Starts a program on a new terminal, which closes when the script ends. The program gets a controlling terminal, " +
				"default signal dispositions, `TERM=xterm-256color`, `COLORTERM=truecolor`, a UTF-8 locale if none is set, " +
				"and none of the variables that describe the outer terminal.",
			params: []param{commandParam()},
			options: slices.Concat(terminalOptions(), placeOptions(), []param{
				opt("echo", flagKind, "`false` starts the terminal with echo off."),
				opt("keep", flagKind, "`true` lets descendants outlive the terminal, and `false` ends them all. By default only a [service](waits.md#teardown) is left running, and in tests nothing.").unsandboxed(),
			}),
			returns: []result{{"sk.Terminal", ""}},
			run:     spawn,
		}},
		classes: []class{{
			name: "Terminal", receiver: "t", help: "A program on a pseudo-terminal, or the far end of a connection.",
			fields: []field{
				fieldOf("pid", "integer?", "The program's process id. A connection has none.", func(_ *API, t *term.Terminal) lua.LValue { return orNil(lua.LNumber(t.Pid())) }),
				fieldOf("name", "string", "The `name` that it was given, or else the program's without its directory, or the address.", func(_ *API, t *term.Terminal) lua.LValue { return lua.LString(t.Name()) }),
				fieldOf("timeout", "number", "The default of its waits. It can be set.", func(_ *API, t *term.Terminal) lua.LValue { return seconds(t.Timeout()) }).
					settable(timeoutKind, func(t, value any) { t.(*term.Terminal).SetTimeout(value.(time.Duration)) }),
			},
			text: func(self any) string {
				t, state := self.(*term.Terminal), "running"
				if exit, done := t.Exit(); done {
					state = exit.String()
				}
				if t.Pid() == 0 {
					return fmt.Sprintf("terminal %s (a connection, %s)", t.Name(), state)
				}
				return fmt.Sprintf("terminal %s (pid %d, %s)", t.Name(), t.Pid(), state)
			},
		}},
	}
}

// terminalOptions are those that fillTerminal and startTerminal read.
func terminalOptions() []param {
	return append(emulatorOptions(),
		opt("name", textKind, "What messages, reports and traces call the terminal; by default the program's name, or the address."),
		opt("timeout", timeoutKind, "The default of every wait on this terminal; 10, or what `--timeout` says."),
		opt("ready", intervalKind, "Seconds that input waits for the program to want it; by default the `timeout`. With 0 it never waits."),
		opt("scrollback", integerKind(0, vt.MaxScrollback), "Rows kept after they scroll off; 10000."),
		opt("buffer", integerKind(1, unbounded), "Unread bytes of the stream that are kept; 16 MiB."),
		opt("log", pathKind, "A file for the raw output, with mode 0600.").unsandboxed(),
		opt("cast", pathKind, "A file for an asciicast v2 recording, with mode 0600.").unsandboxed(),
		opt("video", videoOrPathKind, "A file for a video, or a table that says how to make it.").unsandboxed(),
		opt("transcript", pathKind, "A file to which input and output are appended as timed lines of plain text, with mode 0600.").unsandboxed(),
	)
}

func commandParam() param {
	return arg("command", commandKind, "A list is the program and its arguments, and may hold the options too. A string goes to `/bin/sh -c`.").withOptions()
}

// placeOptions are those that place reads.
func placeOptions() []param {
	return []param{
		opt("cwd", pathKind, "The working directory."),
		opt("env", envKind, "Variables to add to the script's own; `false` removes one."),
		opt("clear_env", flagKind, "Start from an empty environment."),
	}
}

func emulatorOptions() []param {
	return []param{
		opt("cols", integerKind(1, vt.MaxCols), "80; at most 2000."),
		opt("rows", integerKind(1, vt.MaxRows), "24; at most 1000."),
		opt("emulator", choiceKind("native", "vt10x"), `By default "native".`),
		themeOption(),
	}
}

var commandKind = &kind{typ: "string|string[]", want: "a list of the program and its arguments, or a string for the shell",
	decode: func(a *API, v lua.LValue) (any, error) {
		switch v := v.(type) {
		case lua.LString:
			if strings.TrimSpace(string(v)) == "" {
				return nil, errors.New("it is blank")
			}
			return []string{"/bin/sh", "-c", string(v)}, nil
		case *lua.LTable:
			items, err := a.readList(v, textKind)
			if err == nil && (len(items) == 0 || items[0] == "") {
				err = errors.New("the list names no program")
			}
			return typed[string](items), err
		}
		return nil, nil
	}}

// envChange is the value of envKind.
type envChange struct {
	set   map[string]string
	unset []string
}

var envKind = &kind{typ: "table<string, string|false>", want: "a table of variables", decode: func(a *API, v lua.LValue) (any, error) {
	table, ok := v.(*lua.LTable)
	if !ok {
		return nil, nil
	}
	change := envChange{set: map[string]string{}}
	for k, v := table.Next(lua.LNil); k != lua.LNil; k, v = table.Next(k) {
		name, ok := k.(lua.LString)
		if !ok || name == "" || strings.ContainsAny(string(name), "=\x00") {
			return nil, errors.New(`each variable needs a name without "=", as in {NAME = "value"}`)
		}
		if v == lua.LFalse {
			change.unset = append(change.unset, string(name))
		} else if value, _ := decodeText(a, v); value != nil {
			change.set[string(name)] = value.(string)
		} else {
			return nil, fmt.Errorf("%s must be a string or false, not %s", name, a.describe(v))
		}
	}
	return change, nil
}}

// place returns the terminal options with the call's directory and environment.
func (c *call) place() term.Options {
	o, change := c.TerminalOptions(), get[envChange](&c.values, "env")
	o.Dir, o.Env, o.Unset = cmp.Or(c.text("cwd"), o.Dir), change.set, change.unset
	if c.flag("clear_env") {
		o.Environ = []string{}
	}
	return o
}

// environ returns the variables of o as one list.
func environ(o term.Options) []string {
	list := slices.DeleteFunc(slices.Clone(o.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, replaced := o.Env[name]
		return replaced || slices.Contains(o.Unset, name)
	})
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		list = append(list, name+"="+o.Env[name])
	}
	return list
}

func (c *call) fillTerminal(o *term.Options) {
	o.Cols, o.Rows, o.Emulator = c.integer("cols"), c.integer("rows"), c.text("emulator")
	o.Timeout, o.Ready = cmp.Or(c.duration("timeout"), o.Timeout), c.duration("ready")
	o.Scrollback, o.Buffer, o.Theme = c.integer("scrollback"), c.integer("buffer"), get[*vt.Theme](&c.values, "theme")
	o.Name = cmp.Or(Printable(c.text("name")), o.Name)
	o.Log, o.Cast, o.Transcript = c.text("log"), c.text("cast"), c.text("transcript")
	if o.Ready == instant {
		o.Ready = term.None
	}
	if c.has("scrollback") && o.Scrollback == 0 {
		o.Scrollback = term.None
	}
}

func spawn(c *call) error {
	argv, o := get[[]string](&c.values, "command"), c.place()
	c.fillTerminal(&o)
	o.NoEcho, o.Keep = c.turnedOff("echo"), c.flag("keep")
	o.EndServices = o.EndServices || c.turnedOff("keep")
	o.Name = cmp.Or(o.Name, commandName(argv, o.Env["PATH"], o.Dir))
	if c.cfg.Sandbox {
		o.Dir = filepath.Clean(o.Dir) // so that the hook cannot be misled by ".."
		if err := c.allow(Command{Argv: slices.Clone(argv), Dir: o.Dir, Env: environ(o)}); err != nil {
			return err
		}
	}
	return c.startTerminal(o, func(o term.Options) (*term.Terminal, error) { return term.Spawn(argv, o) })
}

// startTerminal returns a new terminal from a call.
func (c *call) startTerminal(o term.Options, start func(term.Options) (*term.Terminal, error)) error {
	started, err := c.video(&o)
	if err != nil {
		return err
	}
	var t *term.Terminal
	c.state.Blocking(func() { t, err = start(o) })
	if err == nil {
		started(t)
		err = c.Adopt(t)
	}
	if err != nil {
		return err
	}
	c.t = t
	if c.testing != nil {
		c.withTurn(c.started)
	}
	return c.push(c.TerminalValue(t))
}

func (a *API) allow(cmd Command) error {
	what := fmt.Sprintf("starting %q", cmd.Argv[0])
	if a.cfg.AllowSpawn == nil {
		return denied(what)
	}
	if err := a.cfg.AllowSpawn(cmd); err != nil {
		return &Error{Kind: KindDenied, Message: what + " was refused: " + err.Error(), Err: err}
	}
	return nil
}
