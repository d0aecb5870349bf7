package interp

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/compile"
)

func (s *State) openString() {
	library := s.library("string", []function{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", s.stringFind},
		{"format", stringFormat},
		{"gmatch", s.stringGmatch},
		{"gsub", s.stringGsub},
		{"len", func(L *lua.LState) int { return push(L, lua.LNumber(len(stringArg(L, 1)))) }},
		{"lower", func(L *lua.LState) int { return flipCase(L, 'A', 'Z') }},
		{"match", s.stringMatch},
		{"rep", stringRep},
		{"reverse", stringReverse},
		{"sub", stringSub},
		{"upper", func(L *lua.LState) int { return flipCase(L, 'a', 'z') }},
	})
	meta := s.L.CreateTable(0, 8)
	meta.RawSetString("__index", library)
	compile.StringArithmetic(meta)
	s.L.SetMetatable(lua.LString(""), meta)
}

// checkLength refuses to build a string of n bytes, if that is too many.
func checkLength(L *lua.LState, n float64) {
	if n > compile.MaxString {
		L.RaiseError("resulting string is too large")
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

func stringSub(L *lua.LState) int {
	return push(L, lua.LString(slice(stringArg(L, 1), intArg(L, 2), optional(L, 3, intArg, -1))))
}

func stringByte(L *lua.LState) int {
	text, i := stringArg(L, 1), optional(L, 2, intArg, 1)
	text = slice(text, i, optional(L, 3, intArg, i))
	return pushEach(L, len(text), func(i int) lua.LValue { return lua.LNumber(text[i]) })
}

func stringChar(L *lua.LState) int {
	b := make([]byte, L.GetTop())
	for i := range b {
		c := intArg(L, i+1)
		if c < 0 || c > 255 {
			argError(L, i+1, "invalid value")
		}
		b[i] = byte(c)
	}
	return push(L, lua.LString(b))
}

func flipCase(L *lua.LState, first, last byte) int {
	b := []byte(stringArg(L, 1))
	for i, c := range b {
		if first <= c && c <= last {
			b[i] ^= 0x20
		}
	}
	return push(L, lua.LString(b))
}

func stringRep(L *lua.LState) int {
	text, n, separator := stringArg(L, 1), intArg(L, 2), optional(L, 3, stringArg, "")
	if n <= 0 {
		return push(L, lua.LString(""))
	}
	checkLength(L, float64(n)*float64(len(text)+len(separator))-float64(len(separator)))
	repeated := strings.Repeat(text+separator, n)
	return push(L, lua.LString(repeated[:len(repeated)-len(separator)]))
}

func stringReverse(L *lua.LState) int {
	b := []byte(stringArg(L, 1))
	slices.Reverse(b)
	return push(L, lua.LString(b))
}
