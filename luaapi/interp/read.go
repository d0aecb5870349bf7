package interp

import (
	"bufio"
	"errors"
	"io"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

// read is file:read. The formats were arguments from number first on.
func (f *file) read(l *lua.LState, formats []lua.LValue, first int) int {
	n, err := f.readFormats(l, formats, first)
	if err != nil {
		return outcome(l, "", err)
	}
	return n
}

// readFormats pushes a value for each format, up to the first that finds none.
func (f *file) readFormats(l *lua.LState, formats []lua.LValue, first int) (int, error) {
	if len(formats) == 0 {
		formats = []lua.LValue{lua.LString("l")}
	}
	for i, format := range formats {
		var value lua.LValue
		var err error
		name, _ := asString(format)
		if count, ok := format.(lua.LNumber); ok && count >= 0 {
			value, err = readCount(l, f.reader(), int64(min(count, compile.MaxString+1)))
		} else {
			switch (strings.TrimPrefix(name, "*") + " ")[0] {
			case 'l':
				value, err = readLine(l, f.reader(), false)
			case 'L':
				value, err = readLine(l, f.reader(), true)
			case 'n':
				value, err = readNumber(f.reader())
			case 'a':
				if value, err = readCount(l, f.reader(), compile.MaxString+1); value == lua.LNil {
					value = lua.LString("")
				}
			default:
				argError(l, first+i, "invalid format")
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if l.Push(value); value == lua.LNil {
			return i + 1, nil
		}
	}
	return len(formats), nil
}

func readCount(l *lua.LState, r *bufio.Reader, count int64) (lua.LValue, error) {
	if _, err := r.Peek(1); err != nil {
		return lua.LNil, err
	}
	var text strings.Builder
	for int64(text.Len()) < count {
		if _, err := r.Peek(1); err != nil {
			return lua.LString(text.String()), err
		}
		piece, _ := r.Peek(int(min(int64(r.Buffered()), count-int64(text.Len()))))
		write(l, &text, string(piece))
		_, _ = r.Discard(len(piece))
	}
	return lua.LString(text.String()), nil
}

func readLine(l *lua.LState, r *bufio.Reader, keepEnd bool) (lua.LValue, error) {
	var line strings.Builder
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var piece []byte
		piece, err = r.ReadSlice('\n')
		write(l, &line, string(piece))
	}
	switch {
	case line.Len() == 0:
		return lua.LNil, err
	case keepEnd:
		return lua.LString(line.String()), err
	}
	return lua.LString(strings.TrimSuffix(line.String(), "\n")), err
}

// readNumber takes the longest run that can begin a numeral.
func readNumber(r *bufio.Reader) (lua.LValue, error) {
	const longest = 200
	var text []byte
	var err error
	accept := func(wanted string) bool {
		var next []byte
		if err == nil && len(text) < longest {
			next, err = r.Peek(1)
		}
		if len(next) == 0 || strings.IndexByte(wanted, next[0]) < 0 {
			return false
		}
		text = append(text, next[0])
		_, _ = r.Discard(1)
		return true
	}
	for accept(number.Space) {
		text = text[:0]
	}
	digits, exponent := "0123456789", "eE"
	if accept("+-"); accept("0") && accept("xX") {
		digits, exponent = digits+"abcdefABCDEF", "pP"
	}
	run := func(wanted string) {
		for more := true; more; {
			more = accept(wanted)
		}
	}
	if run(digits); accept(".") {
		run(digits)
	}
	if len(text) > 0 && accept(exponent) {
		accept("+-")
		run(digits[:10])
	}
	if n, ok := number.Parse(string(text)); ok {
		return lua.LNumber(n), err
	}
	return lua.LNil, err
}

// lines returns an iterator over a file, with the formats from argument 2 on.
// It holds the handle, so that the file is not taken for abandoned.
func lines(l *lua.LState, handle *lua.LUserData, closeAtEnd bool) int {
	formats := values(l, 2)
	return push(l, l.NewFunction(func(l *lua.LState) int {
		f := asFile(handle)
		if f.awaitOthers(l); f.closed {
			l.RaiseError("file is already closed")
		}
		n, err := f.readFormats(l, formats, 2)
		if err != nil {
			checkContext(l)
			l.RaiseError("%s", fileMessage(f.name, err))
		}
		if l.Get(-n) != lua.LNil {
			return n
		}
		if closeAtEnd {
			f.state.files.release(f)
		}
		return 0
	}))
}
