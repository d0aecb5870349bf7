package interp

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

// The standard libraries read arguments with these and not with gopher-lua's
// Check methods, which convert numbers and strings differently from PUC Lua.

func argError(l *lua.LState, n int, format string, args ...any) {
	name := "?"
	for a := range activations(l) {
		if a.fn.IsG {
			continue
		}
		if callee := compile.OperandAt(a.fn.Proto, a.pc, 0); callee.Name != "" {
			if name = callee.Name; callee.Kind == "method" {
				n--
			}
		}
		break
	}
	if n == 0 {
		l.RaiseError("calling '%s' on bad self (%s)", name, fmt.Sprintf(format, args...))
	}
	l.RaiseError("bad argument #%d to '%s' (%s)", n, name, fmt.Sprintf(format, args...))
}

func typeError(l *lua.LState, n int, want string) {
	got := "no value"
	if n <= l.GetTop() {
		got = l.Get(n).Type().String()
	}
	argError(l, n, "%s expected, got %s", want, got)
}

func anyArg(l *lua.LState, n int) lua.LValue {
	if n > l.GetTop() {
		argError(l, n, "value expected")
	}
	return l.Get(n)
}

func stringArg(l *lua.LState, n int) string {
	text, ok := asString(l.Get(n))
	if !ok {
		typeError(l, n, "string")
	}
	return text
}

func numberArg(l *lua.LState, n int) float64 {
	x, ok := number.FromLua(l.Get(n))
	if !ok {
		typeError(l, n, "number")
	}
	return x
}

// intArg truncates, and clamps to a range in which sums cannot overflow.
func intArg(l *lua.LState, n int) int {
	x := numberArg(l, n)
	if math.IsNaN(x) {
		return 0
	}
	return int(max(-1<<53, min(x, 1<<53)))
}

func tableArg(l *lua.LState, n int) *lua.LTable {
	t, ok := l.Get(n).(*lua.LTable)
	if !ok {
		typeError(l, n, "table")
	}
	return t
}

func functionArg(l *lua.LState, n int) *lua.LFunction {
	fn, ok := l.Get(n).(*lua.LFunction)
	if !ok {
		typeError(l, n, "function")
	}
	return fn
}

// optional reads argument n with read, unless it is nil or absent.
func optional[T any](l *lua.LState, n int, read func(*lua.LState, int) T, otherwise T) T {
	if l.Get(n) == lua.LNil {
		return otherwise
	}
	return read(l, n)
}

// maxResults bounds what unpack and its like put on the stack.
const maxResults = 250_000

// pushEach returns n results from a Go function. It grows the stack once,
// where gopher-lua would grow it by fixed steps.
func pushEach(l *lua.LState, n int, result func(i int) lua.LValue) int {
	if n <= 0 {
		return 0
	}
	if n > maxResults {
		l.RaiseError("too many results (the limit is %d)", maxResults)
	}
	top := l.GetTop()
	l.SetTop(top + n)
	for i := range n {
		l.Replace(top+1+i, result(i))
	}
	return n
}

// function is an entry of a library. Libraries are lists, not maps, so that
// pairs visits them in the same order in each run.
type function struct {
	name string
	fn   lua.LGFunction
}

func (s *State) define(t *lua.LTable, functions []function) *lua.LTable {
	for _, f := range functions {
		t.RawSetString(f.name, s.L.NewFunction(f.fn))
	}
	return t
}

// library makes a global table that require also finds.
func (s *State) library(name string, functions []function) *lua.LTable {
	t := s.define(s.L.CreateTable(0, len(functions)), functions)
	s.L.Env.RawSetString(name, t)
	s.modules.loaded.RawSetString(name, t)
	return t
}
