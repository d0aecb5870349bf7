package interp

import (
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openUTF8() {
	s.library("utf8", []function{
		{"char", utf8Char},
		{"codepoint", utf8Codepoint},
		{"codes", utf8Codes},
		{"len", utf8Len},
		{"offset", utf8Offset},
	}).RawSetString("charpattern", lua.LString("[\x00-\x7f\xc2-\xfd][\x80-\xbf]*"))
}

// decode returns the first character of text; size is 0 if that is invalid.
func decode(text string) (r rune, size int) {
	if r, size = utf8.DecodeRuneInString(text); r == utf8.RuneError && size == 1 {
		return r, 0
	}
	return r, size
}

func utf8Char(l *lua.LState) int {
	var b []byte
	for i := 1; i <= l.GetTop(); i++ {
		code := intArg(l, i)
		if code < 0 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
			argError(l, i, "value out of range")
		}
		b = utf8.AppendRune(b, rune(code))
	}
	return push(l, lua.LString(b))
}

func utf8Codepoint(l *lua.LState) int {
	text := stringArg(l, 1)
	i := fromStart(optional(l, 2, intArg, 1), len(text))
	j := fromStart(optional(l, 3, intArg, i), len(text))
	if i < 1 {
		argError(l, 2, "out of bounds")
	} else if j > len(text) {
		argError(l, 3, "out of bounds")
	}
	var codes []rune
	for i <= j {
		r, size := decode(text[i-1:])
		if size == 0 {
			l.RaiseError("invalid UTF-8 code")
		}
		codes, i = append(codes, r), i+size
	}
	return pushEach(l, len(codes), func(i int) lua.LValue { return lua.LNumber(codes[i]) })
}

func utf8Codes(l *lua.LState) int {
	return push(l, l.NewFunction(utf8Step), lua.LString(stringArg(l, 1)), lua.LNumber(0))
}

func utf8Step(l *lua.LState) int {
	text, at := stringArg(l, 1), max(0, intArg(l, 2))
	if 0 < at && at <= len(text) {
		_, size := utf8.DecodeRuneInString(text[at-1:])
		at += size - 1
	}
	if at >= len(text) {
		return 0
	}
	r, size := decode(text[at:])
	if size == 0 {
		l.RaiseError("invalid UTF-8 code")
	}
	return push(l, lua.LNumber(at+1), lua.LNumber(r))
}

func utf8Len(l *lua.LState) int {
	text := stringArg(l, 1)
	i, j := fromStart(optional(l, 2, intArg, 1), len(text)), fromStart(optional(l, 3, intArg, -1), len(text))
	if i < 1 || i > len(text)+1 {
		argError(l, 2, "initial position out of bounds")
	} else if j > len(text) {
		argError(l, 3, "final position out of bounds")
	}
	count := 0
	for ; i <= j; count++ {
		_, size := decode(text[i-1:])
		if size == 0 {
			return push(l, lua.LNil, lua.LNumber(i))
		}
		i += size
	}
	return push(l, lua.LNumber(count))
}

func utf8Offset(l *lua.LState) int {
	text, n, start := stringArg(l, 1), intArg(l, 2), 1
	if n < 0 {
		start = len(text) + 1
	}
	at := fromStart(optional(l, 3, intArg, start), len(text)) - 1
	if at < 0 || at > len(text) {
		argError(l, 3, "position out of bounds")
	}
	inside := func() bool { return at < len(text) && !utf8.RuneStart(text[at]) }
	step := -1
	switch {
	case n != 0 && inside():
		l.RaiseError("initial position is a continuation byte")
	case n > 0:
		step, n = 1, n-1
	}
	for ; n != 0 || at > 0 && inside(); at += step {
		if at+step < 0 || at+step > len(text) {
			return push(l, lua.LNil)
		}
		if next := at + step; n != 0 && (next == 0 || next == len(text) || utf8.RuneStart(text[next])) {
			n -= step
		}
	}
	return push(l, lua.LNumber(at+1))
}
