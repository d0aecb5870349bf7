package interp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
)

// Load compiles source, which may begin with a BOM or a #! line. Positions in
// errors and frames carry name. A failure is an [*Error] with Syntax set.
func (s *State) Load(name, source string) (*lua.LFunction, error) {
	s.chunks[name] = "@" + name
	return s.load(name, source, nil)
}

func (s *State) load(name, source string, scope *compile.Scope) (*lua.LFunction, error) {
	fn, err := compile.Chunk(name, source, scope)
	if bad, ok := errors.AsType[*compile.Error](err); ok {
		e := &Error{File: name, Line: bad.Line, Message: bad.Message, Syntax: true, Incomplete: bad.Incomplete, explained: true}
		e.Value = lua.LString(e.Error())
		return nil, e
	}
	fn.Env = s.L.Env
	return fn, nil
}

// LoadFile compiles a main script from Config.FS, or else from the disk, and
// makes its folder the first that require searches. Positions carry file as
// given. If it cannot be read, the error wraps the file system's.
func (s *State) LoadFile(file string) (*lua.LFunction, error) {
	fn, err := s.loadFile(file)
	if err == nil {
		s.modules.scriptFolder = path.Dir(file)
	}
	return fn, err
}

func (s *State) loadFile(file string) (*lua.LFunction, error) {
	source, err := s.readScript(file)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", file, withoutPath(err))
	}
	return s.Load(file, string(source))
}

func (s *State) readScript(file string) ([]byte, error) {
	if s.cfg.FS == nil {
		return os.ReadFile(s.Resolve(file))
	}
	// Not every FS refuses a path that leads out of it.
	if file = path.Clean(file); !fs.ValidPath(file) {
		return nil, fs.ErrNotExist
	}
	return fs.ReadFile(s.cfg.FS, file)
}

// withoutPath returns the cause in a file error, for a message that names the
// file as the script did.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// Session compiles the chunks of a REPL: a top-level local of one chunk stays
// in scope for the later ones, from the moment its declaration has run.
type Session struct {
	state *State
	scope compile.Scope
}

// NewSession returns a Session with no locals.
func (s *State) NewSession() *Session { return &Session{state: s} }

// Load is [State.Load] within the session. Loading alone changes nothing, so a
// REPL may try "return "+line first.
func (n *Session) Load(name, source string) (*lua.LFunction, error) {
	n.state.chunks[name] = "=" + name
	return n.state.load(name, source, &n.scope)
}

// Locals returns the names of the session's locals, sorted.
func (n *Session) Locals() []string {
	names := n.scope.Names()
	slices.Sort(names)
	return slices.Compact(names)
}

// Get returns the local of that name, or else the global, without metamethods.
func (n *Session) Get(name string) lua.LValue {
	if cell := n.scope.Find(name); cell != nil {
		return cell.Value()
	}
	return n.state.L.Env.RawGetString(name)
}
