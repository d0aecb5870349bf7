// Package host runs skhost's Lua scripts inside a Go program.
//
// A [Host] is one Lua state with the sk module, and it owns the terminals that its
// scripts start. Hosts share nothing, so any number may run at once. To drive a
// program from Go with no Lua at all, use package term.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/scripts"
	"github.com/skhost/skhost/term"
)

// Config says what a host's scripts see of the world. The zero value is usable, and
// one Config may serve many hosts.
type Config struct {
	// Stdin is read by io.read; nil is empty. t:interact needs an *os.File that is a terminal.
	Stdin io.Reader
	// Stdout and Stderr get what scripts print; nil discards. One host never writes from two goroutines at once.
	Stdout, Stderr io.Writer
	// Dir is where relative paths and programs start; "" is the process's.
	Dir string
	// Env lists NAME=value pairs; nil is a copy of the process's environment.
	Env []string
	// Args are a script's arg and "...".
	Args []string
	// Path lists the folders that require searches after the script's own.
	Path []string
	// FS, if set, holds the scripts in place of the disk: for RunFile, require, dofile and loadfile.
	FS fs.FS
	// Timeout is the default of every wait; zero means 10 s.
	Timeout time.Duration
	// Show mirrors the output of every terminal to Stdout.
	Show bool
	// Sandbox takes away the environment and every way to a file or a command. It does not limit memory.
	Sandbox bool
	// AllowSpawn lets a sandboxed script start a program on a terminal, by returning nil.
	// Without it every sk.spawn is denied. The program itself is not confined.
	AllowSpawn func(Command) error
	// Share does the work of t:share, whose name may be "". The terminal's closing calls stop. Without it t:share fails.
	Share func(name string, t *term.Terminal) (stop func(), err error)
}

// A Command is a program that a script wants to start: its Argv, Dir and Env.
type Command = luaapi.Command

// An Error is a script's failure, with secrets redacted. errors.As and errors.Is look through it to a
// *term.Error, to the error of a registered function, and to that of the context. Its fields are:
//
//	File      string       // the user's script, never a bundled library; "" if there is no position
//	Line      int
//	Kind      term.Kind
//	Reason    string       // tells the causes of one kind apart, or ""
//	Message   string
//	Screen    *term.Screen // what was on the terminal, or nil
//	Notes     []string     // the likely causes
//	Traceback string       // "" if it would say no more than File and Line
//	Err       error        // the Go error behind this one, if any
type Error = luaapi.Error

// An ExitError reports that the script called os.exit with a Code other than 0.
type ExitError = interp.ExitError

// ErrClosed is the error of a run that Close stopped, or that came after it.
var ErrClosed = errors.New("the host is closed")

// A Host runs one script at a time. Globals and terminals last from one run to the
// next. Only Close is safe to call while a script runs.
type Host struct {
	api  *luaapi.API
	args []string

	mu     sync.Mutex // guards the rest
	stop   context.CancelCauseFunc
	done   chan struct{} // nil unless a script is running
	closed bool
}

// New returns a host, which the caller must Close.
func New(cfg Config) (*Host, error) {
	if cfg.AllowSpawn != nil && !cfg.Sandbox {
		return nil, errors.New("AllowSpawn needs Sandbox, without which a script has other ways to run a command")
	}
	if cfg.Timeout < 0 {
		return nil, errors.New("the timeout cannot be negative")
	}
	api, err := luaapi.New(luaapi.Config{
		Stdin: cfg.Stdin, Stdout: cfg.Stdout, Stderr: cfg.Stderr, Dir: cfg.Dir, Env: cfg.Env,
		Path: cfg.Path, FS: cfg.FS, Sandbox: cfg.Sandbox,
		Libraries: scripts.Libraries(), Timeout: cfg.Timeout, Show: cfg.Show, AllowSpawn: cfg.AllowSpawn, Share: cfg.Share,
	})
	if err != nil {
		return nil, err
	}
	return &Host{api: api, args: append([]string(nil), cfg.Args...)}, nil
}

// RunFile runs a script, and blocks until it and its tasks end or ctx does, and its deferred
// functions have run. require looks in its folder first. The error is an [*Error] or an [*ExitError].
func (h *Host) RunFile(ctx context.Context, path string) error {
	return h.run(ctx, path, func() (*lua.LFunction, error) { return h.api.State().LoadFile(path) })
}

// RunString is RunFile for source, which errors call by name.
func (h *Host) RunString(ctx context.Context, name, source string) error {
	return h.run(ctx, name, func() (*lua.LFunction, error) { return h.api.State().Load(name, source) })
}

func (h *Host) run(ctx context.Context, name string, load func() (*lua.LFunction, error)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := h.begin(stop); err != nil {
		return err
	}
	defer h.end()
	script, err := load()
	if err == nil {
		_, err = h.api.State().Call(ctx, script, h.setArgs(name)...)
	}
	if err != nil || h.api.ScriptGoesOn == nil || !h.api.ScriptGoesOn() {
		err = h.api.Script().End(ctx, err)
	}
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Code == 0 {
		return nil
	}
	return h.api.Explain(err)
}

// begin leaves Close a way to stop the run.
func (h *Host) begin(stop context.CancelCauseFunc) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return &Error{Kind: luaapi.KindStopped, Message: ErrClosed.Error(), Err: ErrClosed}
	}
	if h.done != nil {
		return &Error{Kind: term.KindUsage, Message: "the host is running a script already"}
	}
	h.stop, h.done = stop, make(chan struct{})
	return nil
}

func (h *Host) end() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		_ = h.api.State().Close() // Close may have gone on without the script
	}
	close(h.done)
	h.done = nil
}

// setArgs sets the global arg, and returns the values of "...".
func (h *Host) setArgs(script string) []lua.LValue {
	L := h.api.State().L
	table, args := L.CreateTable(len(h.args), 1), make([]lua.LValue, len(h.args))
	table.RawSet(lua.LNumber(0), lua.LString(script))
	for i, arg := range h.args {
		args[i] = lua.LString(arg)
		table.RawSetInt(i+1, args[i])
	}
	L.SetGlobal("arg", table)
	return args
}

// Register sets a global to a Go function or value. A name such as "app.login" sets a field of a global table.
//
// A function may take a context.Context first and return an error last, which is raised
// in Lua. Strings, []byte, *term.Terminal, *term.Screen and lua.LValue cross as they are,
// and the host owns a terminal that it is given. A time.Duration is seconds. A slice or a
// map[string]any becomes a table by these same rules. Other values cross as encoding/json
// would carry them. A lua.LGFunction is called as it is.
func (h *Host) Register(name string, value any) error {
	v, err := h.api.Value(name, value)
	if err != nil {
		return err
	}
	L := h.api.State().L
	table, path := L.Env, strings.Split(name, ".")
	for _, part := range path[:len(path)-1] {
		if table.RawGetString(part) == lua.LNil {
			table.RawSetString(part, L.CreateTable(0, 4))
		}
		var ok bool
		if table, ok = table.RawGetString(part).(*lua.LTable); !ok {
			return fmt.Errorf("cannot register %s: %s is not a table", name, part)
		}
	}
	table.RawSetString(path[len(path)-1], v)
	return nil
}

// Preload makes require(name) return a table of Go functions and values, converted as by Register.
func (h *Host) Preload(name string, members map[string]any) error {
	module, err := h.api.Value(name, members)
	if err == nil {
		h.api.State().Preload(name, func(L *lua.LState) int { L.Push(module); return 1 })
	}
	return err
}

// PreloadSource makes require(name) run Lua source, which is compiled only then.
func (h *Host) PreloadSource(name, source string) { h.api.State().PreloadSource(name, name, source) }

// Close stops a script that is running, and waits for it: for half a second at most, since one of
// its registered functions may be the caller. It then ends all terminals and their descendants, side
// by side, and removes the temporary folders. The error names what is left. Later calls do nothing.
func (h *Host) Close() error {
	h.mu.Lock()
	h.closed = true
	stop, done := h.stop, h.done
	if done == nil {
		defer h.mu.Unlock()
		return h.api.Close()
	}
	h.mu.Unlock()
	stop(ErrClosed)
	select {
	case <-done:
	case <-time.After(time.Second / 2):
	}
	return h.api.Release()
}

// API returns the inside of the host, for skhost's own front ends. Unlike the rest of this package, it may change.
func (h *Host) API() *luaapi.API { return h.api }
