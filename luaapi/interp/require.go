package interp

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term/suggest"
)

// moduleSet is the state behind require.
type moduleSet struct {
	pkg, loaded, preload *lua.LTable
	loading              map[string]*loadingModule
	scriptFolder         string
}

// loadingModule is a module whose code is running.
type loadingModule struct {
	task *Task
	done chan struct{}
}

// Preload makes require(name) call loader, once, with the name as argument.
// The module is loader's first result.
func (s *State) Preload(name string, loader lua.LGFunction) {
	s.modules.preload.RawSetString(name, s.L.NewFunction(loader))
}

// PreloadSource makes require(name) run Lua source, which is compiled only
// then. Positions in it carry file.
func (s *State) PreloadSource(name, file, source string) {
	s.Preload(name, func(l *lua.LState) int {
		fn, err := s.Load(file, source)
		if err != nil {
			Raise(l, err)
		}
		return push(l, call(l, fn, lua.LString(name)))
	})
}

func (s *State) openPackage() {
	m := &s.modules
	m.loaded, m.preload, m.loading = s.L.CreateTable(0, 16), s.L.CreateTable(0, 8), map[string]*loadingModule{}
	m.scriptFolder = "."
	m.pkg = s.library("package", []function{{"seeall", packageSeeAll}})
	loaders := s.L.CreateTable(2, 0)
	loaders.Append(s.L.NewFunction(s.searchPreload))
	loaders.Append(s.L.NewFunction(s.searchFolders))
	m.pkg.RawSetString("loaded", m.loaded)
	m.pkg.RawSetString("preload", m.preload)
	m.pkg.RawSetString("loaders", loaders)
	m.pkg.RawSetString("searchers", loaders)
	m.pkg.RawSetString("path", lua.LString("./?.lua;./?/init.lua"))
	m.pkg.RawSetString("cpath", lua.LString(""))
	m.pkg.RawSetString("config", lua.LString("/\n;\n?\n!\n-"))
	// gopher-lua's PreloadModule and RegisterModule look here.
	s.L.G.Registry.RawSetString("_LOADED", m.loaded)
	s.define(s.L.Env, []function{{"require", s.require}, {"module", s.module}})
}

// candidates lists the files that may hold a module, in the order of search.
func (s *State) candidates(name string) []string {
	name = strings.ReplaceAll(name, ".", "/")
	var files []string
	add := func(file string) {
		if file = strings.TrimPrefix(file, "./"); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	inFolder := func(folder string) {
		add(path.Join(folder, name+".lua"))
		add(path.Join(folder, name, "init.lua"))
	}
	inFolder(s.modules.scriptFolder)
	for _, folder := range s.cfg.Path {
		inFolder(folder)
	}
	templates, _ := asString(s.modules.pkg.RawGetString("path"))
	for template := range strings.SplitSeq(templates, ";") {
		add(strings.ReplaceAll(template, "?", name))
	}
	return files
}

func (s *State) searchPreload(l *lua.LState) int {
	return push(l, s.modules.preload.RawGetString(stringArg(l, 1)))
}

func (s *State) searchFolders(l *lua.LState) int {
	name := stringArg(l, 1)
	if s.cfg.Sandbox && s.cfg.FS == nil {
		return push(l, lua.LString("\n\tfiles are not searched in the sandbox"))
	}
	var tried strings.Builder
	for _, file := range s.candidates(name) {
		fn, err := s.loadFile(file)
		if err == nil {
			return push(l, fn)
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			Raise(l, err)
		}
		tried.WriteString("\n\tno file '" + file + "'")
	}
	return push(l, lua.LString(tried.String()))
}

func (s *State) require(l *lua.LState) int {
	m, name := &s.modules, stringArg(l, 1)
	for m.loading[name] != nil && !m.dependsOn(name, s.task) {
		s.task.awaited = name
		err := s.await(m.loading[name].done)
		if s.task.awaited = ""; err != nil {
			checkContext(l)
		}
	}
	if module := m.loaded.RawGetString(name); lua.LVAsBool(module) {
		return push(l, module)
	}
	if m.loading[name] != nil {
		l.RaiseError("module '%s' requires itself, directly or through others", name)
	}
	loading := &loadingModule{s.task, make(chan struct{})}
	m.loading[name] = loading
	defer close(loading.done)
	defer delete(m.loading, name)
	loader := s.findLoader(l, name)
	if module := call(l, loader, lua.LString(name)); module != lua.LNil {
		m.loaded.RawSetString(name, module)
	} else if m.loaded.RawGetString(name) == lua.LNil {
		m.loaded.RawSetString(name, lua.LTrue)
	}
	return push(l, m.loaded.RawGetString(name))
}

// dependsOn reports whether a module cannot finish loading until a task goes on.
func (m *moduleSet) dependsOn(name string, task *Task) bool {
	for loading := m.loading[name]; loading != nil; loading = m.loading[loading.task.awaited] {
		if loading.task == task {
			return true
		}
	}
	return false
}

func (s *State) findLoader(l *lua.LState, name string) lua.LValue {
	loaders, ok := s.modules.pkg.RawGetString("loaders").(*lua.LTable)
	if !ok {
		l.RaiseError("'package.loaders' must be a table")
	}
	var tried strings.Builder
	for i := 1; loaders.RawGetInt(i) != lua.LNil; i++ {
		switch found := call(l, loaders.RawGetInt(i), lua.LString(name)).(type) {
		case *lua.LFunction:
			return found
		case lua.LString:
			tried.WriteString(string(found))
		}
	}
	var known []string
	for _, t := range []*lua.LTable{s.modules.preload, s.modules.loaded} {
		t.ForEach(func(k, _ lua.LValue) { known = append(known, k.String()) })
	}
	hint := suggest.Hint(name, known)
	if hint == "" {
		hint = ":"
	}
	l.RaiseError("module '%s' not found%s%s", name, hint, tried.String())
	return nil
}

// module is Lua 5.1's way to declare a module, which many libraries still use.
func (s *State) module(l *lua.LState) int {
	name := stringArg(l, 1)
	t, ok := s.modules.loaded.RawGetString(name).(*lua.LTable)
	if !ok {
		if t, ok = l.FindTable(l.Env, name, 1).(*lua.LTable); !ok {
			l.RaiseError("name conflict for module '%s'", name)
		}
		s.modules.loaded.RawSetString(name, t)
	}
	if t.RawGetString("_NAME") == lua.LNil {
		t.RawSetString("_M", t)
		t.RawSetString("_NAME", lua.LString(name))
		t.RawSetString("_PACKAGE", lua.LString(name[:strings.LastIndexByte(name, '.')+1]))
	}
	caller, _ := s.running.level(1)
	if caller.fn == nil || caller.fn.IsG {
		l.RaiseError("'module' not called from a Lua function")
	}
	caller.fn.Env = t
	for _, option := range values(l, 2) {
		call(l, option, t)
	}
	return 0
}

func packageSeeAll(l *lua.LState) int {
	t := tableArg(l, 1)
	if t.Metatable == lua.LNil {
		t.Metatable = l.CreateTable(0, 1)
	}
	l.SetField(t.Metatable, "__index", l.Env)
	return 0
}
