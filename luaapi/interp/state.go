// Package interp provides a gopher-lua state that gives right answers. It
// knows nothing of terminals. docs/lua.md describes the dialect.
//
// Code that builds on it uses gopher-lua's values and LGFunction as usual, and
// keeps four rules:
//
//   - Use [RawGet] and [RawSet] for a key that a script chose, not LTable's methods.
//   - Load source with [State.Load], never with LState's Load or DoString.
//   - Make protected calls with [State.Call], never with LState's PCall or
//     CallByParam's Protect, which cut closures off from their locals
//     (yuin/gopher-lua#448). The unprotected l.Call is fine.
//   - Block inside a Go function and watch l.Context(); never call l.Yield.
//     [State.Blocking] lets other tasks run meanwhile.
//
// The LState l that a Go function receives is good for that call only.
package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/pattern"
	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

// Config says what a State sees of the world. The zero value is usable.
type Config struct {
	// Stdin is read by io.read; nil is empty. Commands inherit it only if it
	// is an *os.File.
	Stdin io.Reader
	// Stdout and Stderr get each write at once; nil discards. They need not be
	// safe for concurrent use, and may be the same writer.
	Stdout, Stderr io.Writer
	// Redact, if set, changes each line of print before it is written.
	Redact func(string) string
	// Dir is where relative paths and commands start; "" is the process's.
	Dir string
	// Env lists NAME=value pairs; nil is a copy of the process's environment.
	Env []string
	// Path lists the folders that require searches after the script's own.
	Path []string
	// FS, if set, holds the scripts in place of the disk: for LoadFile,
	// require, dofile and loadfile. Path then names folders in it.
	FS fs.FS
	// Sandbox empties the environment and denies Lua every file and command.
	// require still finds preloaded modules and those in FS.
	Sandbox bool
}

// State is one Lua world. It is not safe for concurrent use, but any number of
// States may run in parallel. To stop one from another goroutine, cancel the
// context given to Call.
type State struct {
	// L creates values and reaches the globals between calls. Run no code on it.
	L *lua.LState

	cfg     Config
	machine *vm.Machine
	ctx     context.Context
	running *coroutine
	idle    []*lua.LState     // empty threads, for reuse
	chunks  map[string]string // from the name in positions to debug.getinfo's source
	closed  bool

	main, task *Task // the latter has the turn
	turns      turns
	abort      context.CancelCauseFunc // stops the main task's outermost Call
	aborted    error
	status     status

	keepLocals bool

	coroutines resources[*coroutine, coroutineHandle] // those that hold a goroutine
	workers    []*worker                              // idle goroutines for them
	patterns   map[string]*pattern.Pattern
	modules    moduleSet
	files      fileSet
}

// New returns a State with the standard libraries. The caller must Close it.
// It fails only if cfg.Dir is not a folder, or gopher-lua is of a version that does not fit.
func New(cfg Config) (*State, error) {
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("working directory: %s is not a folder", dir)
	}
	cfg.Dir = dir
	switch {
	case cfg.Sandbox:
		cfg.Env = []string{}
	case cfg.Env == nil:
		cfg.Env = os.Environ()
	default:
		cfg.Env = slices.Clone(cfg.Env)
	}
	cfg.Stdout, cfg.Stderr = shareWriters(cfg.Stdout, cfg.Stderr)

	s := &State{cfg: cfg, ctx: context.Background(), chunks: map[string]string{}}
	s.main = s.newTask()
	s.task, s.turns.holder, s.running = s.main, s.main, &s.main.root
	if s.machine, s.L, err = vm.New(); err != nil {
		return nil, err
	}
	for _, open := range []func(){
		s.openPackage, s.openBase, s.openCoroutine, s.openTable, s.openString, s.openUTF8,
		s.openMath, s.openBit32, s.openOS, s.openIO, s.openDebug,
	} {
		open()
	}
	return s, nil
}

// Close ends suspended coroutines and the commands of io.popen, and flushes
// and closes the files that Lua left open. It reports output that could not be
// written. It may be repeated, but not called during a Call or before all tasks have ended.
func (s *State) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	for co := range s.coroutines.handles {
		s.stop(co)
	}
	for _, w := range s.workers {
		w.stop()
	}
	return s.files.closeAll()
}

var errClosed = errors.New("the Lua state is closed")

// Dir returns the absolute folder where relative paths start.
func (s *State) Dir() string { return s.cfg.Dir }

// Resolve returns path as seen from Dir. An empty path stays empty.
func (s *State) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	// Join would remove "link/..", which the kernel reads differently.
	return strings.TrimSuffix(s.cfg.Dir, "/") + "/" + path
}

// Environ returns a copy of the environment, with the changes of os.setenv.
// It is never nil.
func (s *State) Environ() []string { return append([]string{}, s.cfg.Env...) }

// LookupEnv returns a variable of the State's environment.
func (s *State) LookupEnv(name string) (string, bool) { return lookupEnv(s.cfg.Env, name) }

func lookupEnv(env []string, name string) (string, bool) {
	for _, pair := range slices.Backward(env) {
		if k, v, ok := strings.Cut(pair, "="); ok && k == name {
			return v, true
		}
	}
	return "", false
}

// Stdout returns the writer behind print. It is safe for concurrent use, and
// is the configured writer itself if that is an *os.File.
func (s *State) Stdout() io.Writer { return s.cfg.Stdout }

// Stderr returns the writer behind io.stderr, on the same terms as Stdout.
func (s *State) Stderr() io.Writer { return s.cfg.Stderr }

type lockedWriter struct {
	mu *sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

// shareWriters makes two writers safe for concurrent use, even if both lead to
// one buffer. The results are comparable, and equal if the arguments were.
func shareWriters(a, b io.Writer) (io.Writer, io.Writer) {
	mu := new(sync.Mutex)
	share := func(w io.Writer) io.Writer {
		switch w.(type) {
		case nil:
			return io.Discard
		case *os.File, *lockedWriter:
			return w
		}
		return &lockedWriter{mu, w}
	}
	shared := share(a)
	if sameWriter(a, b) {
		return shared, shared
	}
	return shared, share(b)
}

func sameWriter(a, b io.Writer) bool {
	defer func() { _ = recover() }() // a writer need not be comparable
	return a == b
}
