package interp

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
)

func (s *State) openString() {
	library := s.library("string", []function{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", s.stringFind},
		{"format", stringFormat},
		{"gmatch", s.stringGmatch},
		{"gsub", s.stringGsub},
		{"len", func(l *lua.LState) int { return push(l, lua.LNumber(len(stringArg(l, 1)))) }},
		{"lower", func(l *lua.LState) int { return flipCase(l, 'A', 'Z') }},
		{"match", s.stringMatch},
		{"rep", stringRep},
		{"reverse", stringReverse},
		{"sub", stringSub},
		{"upper", func(l *lua.LState) int { return flipCase(l, 'a', 'z') }},
	})
	meta := s.L.CreateTable(0, 8)
	meta.RawSetString("__index", library)
	compile.StringArithmetic(meta)
	s.L.SetMetatable(lua.LString(""), meta)
}

// checkLength refuses to build a string of n bytes, if that is too many.
func checkLength(l *lua.LState, n float64) {
	if n > compile.MaxString {
		l.RaiseError("resulting string is too large")
	}
}

// fromStart turns a position that may count from the end into one from 1.
func fromStart(i, length int) int {
	if i < 0 {
		return max(0, length+i+1)
	}
	return i
}

// slice is text:sub(i, j).
func slice(text string, i, j int) string {
	i, j = max(1, fromStart(i, len(text))), min(len(text), fromStart(j, len(text)))
	if i > j {
		return ""
	}
	return text[i-1 : j]
}

func stringSub(l *lua.LState) int {
	return push(l, lua.LString(slice(stringArg(l, 1), intArg(l, 2), optional(l, 3, intArg, -1))))
}

func stringByte(l *lua.LState) int {
	text, i := stringArg(l, 1), optional(l, 2, intArg, 1)
	text = slice(text, i, optional(l, 3, intArg, i))
	return pushEach(l, len(text), func(i int) lua.LValue { return lua.LNumber(text[i]) })
}

func stringChar(l *lua.LState) int {
	b := make([]byte, l.GetTop())
	for i := range b {
		c := intArg(l, i+1)
		if c < 0 || c > 255 {
			argError(l, i+1, "invalid value")
		}
		b[i] = byte(c)
	}
	return push(l, lua.LString(b))
}

func flipCase(l *lua.LState, first, last byte) int {
	b := []byte(stringArg(l, 1))
	for i, c := range b {
		if first <= c && c <= last {
			b[i] ^= 0x20
		}
	}
	return push(l, lua.LString(b))
}

func stringRep(l *lua.LState) int {
	text, n, separator := stringArg(l, 1), intArg(l, 2), optional(l, 3, stringArg, "")
	if n <= 0 {
		return push(l, lua.LString(""))
	}
	checkLength(l, float64(n)*float64(len(text)+len(separator))-float64(len(separator)))
	repeated := strings.Repeat(text+separator, n)
	return push(l, lua.LString(repeated[:len(repeated)-len(separator)]))
}

func stringReverse(l *lua.LState) int {
	b := []byte(stringArg(l, 1))
	slices.Reverse(b)
	return push(l, lua.LString(b))
}
