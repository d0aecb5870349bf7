// Package luaapi is the sk module: it translates between Lua and package term, and
// holds no terminal logic. Programs that embed skhost use package host. The names
// exported here serve skhost's own front ends, and may change.
//
// Each function, method, field and option is declared once, in a group (see
// declare.go). Argument checks, the reference and completion all come from that.
package luaapi

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
)

// Config adds what the sk module needs to the configuration of a Lua state.
type Config struct {
	interp.Config
	// Libraries holds the bundled libraries, as sk/NAME.lua, and their private parts in sk/NAME/.
	Libraries fs.FS
	// Timeout is the default of every wait; zero means 10 s.
	Timeout time.Duration
	// Show mirrors the output of each terminal to Stdout.
	Show bool
	// AllowSpawn decides on each sk.spawn in the sandbox; nil denies them all.
	AllowSpawn func(Command) error
	// Share is as in host.Config.
	Share func(name string, t *term.Terminal) (stop func(), err error)
}

// A Command is a program that a script wants to start.
type Command struct {
	// Argv is the program and its arguments. A command string comes as /bin/sh, -c and the string.
	Argv []string
	// Dir is the absolute working directory.
	Dir string
	// Env lists the NAME=value pairs that the script set. A PATH among them decides
	// where Argv[0] is looked up. TERM, COLORTERM and LANG are added unless set here.
	Env []string
}

// An API is a Lua state with the sk module in it, and the owner of all that its
// scripts start. Methods belong to the goroutine that runs Lua unless they say otherwise.
type API struct {
	state    *interp.State
	cfg      Config
	catalog  *catalog
	secrets  term.Secrets
	videos   sync.Map // from a terminal that is not closed to its *video.Recorder
	observer func(Step)
	testing  *Testing // nil unless tests are running
	debugger Debugger
	spare    *call
	ascii    [utf8.RuneSelf]lua.LValue // the texts of cells
	json     jsonMarks
	nesting  int // of the maps and slices that Value is converting

	expressions expressions
	endServices bool
	claimed     map[*term.Terminal]bool // by t:claim

	matchText, matchConcat *lua.LFunction // the metamethods that matches share

	main      *task
	tasks     map[*interp.Task]*task // the others that are running
	taskCount int                    // how many have been started
	deferring atomic.Int32           // how many deferred functions are running
	// ScriptGoesOn, if set, says whether the Script scope outlasts a run that went well, as when tests are still to come.
	ScriptGoesOn func() bool

	binding sync.Mutex // guards bound, since steps make objects without the turn
	bound   map[string]*boundClass

	mu       sync.Mutex // guards the rest
	live     map[*term.Terminal]*owned
	shared   map[*term.Terminal]func() // ends the sharing
	adopted  int
	cleanups []*func() error
	released bool
	release  sync.Once
}

// owned is a terminal that has not been closed.
type owned struct {
	order int
	value *lua.LUserData // made when Lua first sees it

	// These belong to whichever task has the turn.
	starter *task // nil if it was adopted outside Lua
	user    *task // whose waits run its handlers; nil for the main task
	calls   int   // the steps on it that are in progress
}

// New returns an API with a state of its own. The caller must Close it.
func New(cfg Config) (*API, error) {
	var a *API
	cfg.Redact = func(text string) string { return a.secrets.Redact(text) }
	state, err := interp.New(cfg.Config)
	if err != nil {
		return nil, err
	}
	if cfg.Timeout == 0 {
		cfg.Timeout = 10 * time.Second
	}
	a = &API{state: state, cfg: cfg, catalog: sharedCatalog(), expressions: expressions{},
		bound: map[string]*boundClass{}, live: map[*term.Terminal]*owned{}}
	a.main = &task{Task: state.Task(), handlers: new(term.Handlers)}
	a.Begin()
	a.makeMatchMethods()
	sk := a.module("sk")
	state.L.SetGlobal("sk", sk)
	state.Preload("sk", func(L *lua.LState) int { L.Push(sk); return 1 })
	for _, name := range slices.Concat(libraryNames(cfg.Libraries), moduleNames(cfg.Libraries, "sk/*/*.lua")) {
		state.Preload(name, a.loadLibrary)
	}
	state.Preload("sk.test.checks", a.loadChecks)
	return a, nil
}

// libraryNames lists the bundled libraries as require knows them.
func libraryNames(libraries fs.FS) []string { return moduleNames(libraries, "sk/*.lua") }

func moduleNames(libraries fs.FS, pattern string) (names []string) {
	if libraries == nil {
		return nil
	}
	files, _ := fs.Glob(libraries, pattern) // it fails only for a bad pattern
	for _, file := range files {
		names = append(names, strings.ReplaceAll(strings.TrimSuffix(file, ".lua"), "/", "."))
	}
	return names
}

func librarySource(libraries fs.FS, name string) (string, error) {
	source, err := fs.ReadFile(libraries, strings.ReplaceAll(name, ".", "/")+".lua")
	return string(source), err
}

// bundled reports whether a position is in a library that loadLibrary loaded.
func bundled(file string) bool { return strings.HasPrefix(file, "<sk.") }

// libraryOf names the library that a bundled position is in, also from one of its private parts.
func libraryOf(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.Trim(file, "<>"), "sk."), ".")
	return "sk." + name
}

func (a *API) loadLibrary(thread *lua.LState) int {
	name := thread.CheckString(1)
	source, err := librarySource(a.cfg.Libraries, name)
	a.check(err)
	chunk, err := a.state.Load("<"+name+">", source)
	a.check(err)
	thread.Insert(chunk, 1)
	thread.Call(thread.GetTop()-1, 1)
	return 1
}

// State returns the Lua state. Pass the errors of its Load and Call through Explain.
func (a *API) State() *interp.State { return a.state }

// Secrets returns what all the terminals redact. It is safe across goroutines.
func (a *API) Secrets() *term.Secrets { return &a.secrets }

// TerminalOptions returns the options that sk.spawn starts from. A terminal for Adopt
// should be spawned with them, so that it shares the secrets and the handlers. Waits
// on it from another goroutine than Lua's need its WithoutHandlers view.
func (a *API) TerminalOptions() term.Options {
	base := a.state.Command()
	o := term.Options{Dir: base.Dir, Environ: base.Env, Timeout: a.cfg.Timeout, Secrets: &a.secrets, Handlers: a.main.handlers}
	// What a sandboxed script starts must not outlive it.
	o.EndServices = a.endServices || a.cfg.Sandbox
	o.Spared = func(notice string) { a.warn(errors.New(notice)) }
	if a.testing != nil {
		o.Environ = check.Environ(o.Environ)
	}
	if a.cfg.Show {
		o.Show = a.state.Stdout()
	}
	return o
}

// EndServices makes the terminals that start from now on end even the services that they started, as tests must.
func (a *API) EndServices() { a.endServices = true }

// Adopt makes the API the owner of a terminal. It is safe across goroutines. After
// Release it closes the terminal and returns an error.
func (a *API) Adopt(t *term.Terminal) error {
	a.mu.Lock()
	released := a.released
	if !released && a.live[t] == nil {
		a.adopted++
		a.live[t] = &owned{order: a.adopted}
	}
	a.mu.Unlock()
	if released {
		return errors.Join(errReleased, t.Close())
	}
	return nil
}

var errReleased = errors.New("the host is closed")

// TerminalValue returns a terminal as Lua sees it: the same value each time, while the API owns it.
func (a *API) TerminalValue(t *term.Terminal) lua.LValue {
	a.mu.Lock()
	defer a.mu.Unlock()
	o := a.live[t]
	if o == nil {
		return a.object("Terminal", t)
	}
	if o.value == nil {
		o.value = a.object("Terminal", t)
	}
	return o.value
}

// Terminals lists those that are not closed, oldest first. It is safe across goroutines.
func (a *API) Terminals() []*term.Terminal {
	return a.terminalsWhere(func(*owned) bool { return true })
}

// CloseTerminals closes terminals side by side, and forgets them. It is safe across goroutines.
func (a *API) CloseTerminals(terminals ...*term.Terminal) error {
	defer a.unshare(terminals)
	a.noteFaults(terminals)
	defer a.testing.forgetSound(terminals)
	saveVideos := a.stopVideos(terminals)
	err := errors.Join(term.CloseAll(terminals...), saveVideos())
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range terminals {
		if again := t.LateRedaction(); again != nil && a.live[t] != nil {
			a.cleanups = append(a.cleanups, &again)
		}
		delete(a.live, t)
	}
	return err
}

// atEnd registers a cleanup for Release to run once the terminals are closed, latest
// first and maybe on another goroutine. forget withdraws it.
func (a *API) atEnd(cleanup func() error) (forget func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cleanups = append(a.cleanups, &cleanup)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.cleanups = slices.DeleteFunc(a.cleanups, func(c *func() error) bool { return c == &cleanup })
	}
}

// Release is the part of Close that is safe while Lua is stuck on another goroutine:
// it ends the terminals and removes the temporary folders. Later calls wait for the first.
func (a *API) Release() (err error) {
	a.release.Do(func() {
		a.mu.Lock()
		cleanups := a.cleanups
		a.cleanups, a.released = nil, true
		a.mu.Unlock()
		err = a.CloseTerminals(a.Terminals()...)
		for _, cleanup := range slices.Backward(cleanups) {
			err = errors.Join(err, (*cleanup)())
		}
	})
	return err
}

// Close cancels the tasks that are left, runs the deferred functions, closes the state and
// calls Release. It may be repeated, but not called while Lua runs.
func (a *API) Close() error {
	over, cancel := context.WithCancel(context.Background())
	cancel()
	return errors.Join(a.Explain(a.Script().End(over, nil)), a.state.Close(), a.Release())
}

// personsInput returns the standard input if it is a file, as a terminal is.
func (a *API) personsInput() *os.File {
	file, _ := a.cfg.Stdin.(*os.File)
	return file
}
