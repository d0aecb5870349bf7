package interp

import (
	"io"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openLibraries() {
	s.openPackage()
	s.openBase()
	s.openCoroutine()
	for _, open := range []lua.LGFunction{lua.OpenString, lua.OpenTable, lua.OpenMath, lua.OpenDebug, lua.OpenOs, lua.OpenIo} {
		s.L.Push(s.L.NewFunction(open))
		s.L.Call(0, 0)
	}
	s.define(s.L.GetGlobal("os").(*lua.LTable), []function{{"exit", func(L *lua.LState) int { panic(&ExitError{L.OptInt(1, 0)}) }}})
}

const maxString = 1 << 30

type fileSet struct{ stdin *fileSet }

func (*fileSet) closeAll() error               { return nil }
func (*fileSet) flushAll()                     {}
func (*fileSet) reader(*lua.LState) io.Reader  { return nil }
func reword(_ *lua.LState, text string) string { return text }
func item(t *lua.LTable, i int) lua.LValue     { return t.RawGetInt(i) }
func tableUnpack(L *lua.LState) int {
	t := tableArg(L, 1)
	first := optional(L, 2, intArg, 1)
	return pushEach(L, optional(L, 3, intArg, t.Len())-first+1, func(i int) lua.LValue { return item(t, first+i) })
}
