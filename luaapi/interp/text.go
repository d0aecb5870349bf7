package interp

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

// FormatNumber returns n as Lua prints it. LNumber's String method does not.
func FormatNumber(n float64) string { return number.Format(n) }

// ParseNumber reads a number as Lua's tonumber does.
func ParseNumber(text string) (float64, bool) { return number.Parse(text) }

// A Nesting tells a REPL, without compiling, that a chunk needs more lines.
type Nesting = compile.Nesting

// Unquote returns the value of a string literal, or the literal itself if it is not valid.
func Unquote(literal string) string { return compile.Unquote(literal) }

// ToString is Lua's tostring. It may call a __tostring metamethod, unprotected,
// so l must be that of a Go function that Lua called.
func ToString(l *lua.LState, v lua.LValue) string {
	if text, ok := asString(v); ok {
		return text
	}
	method := l.GetMetaField(v, "__tostring")
	if method == lua.LNil {
		return v.String()
	}
	text, ok := asString(call(l, method, v))
	if !ok {
		l.RaiseError("'__tostring' must return a string")
	}
	return text
}

// asString converts what Lua converts by itself: strings and numbers.
func asString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return number.Format(float64(v)), true
	}
	return "", false
}

// call calls fn, unprotected, and returns its first result.
func call(l *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	l.Push(fn)
	l.Call(push(l, args...), 1)
	result := l.Get(-1)
	l.Pop(1)
	return result
}
