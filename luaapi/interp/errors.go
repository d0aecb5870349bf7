package interp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Error is a syntax error, or an error that a script raised and did not catch.
type Error struct {
	// File and Line are the position that the message names, or else that of
	// the innermost Lua function. File is "" if there is neither.
	File string
	Line int
	// Message is the error as text, without the position or the traceback.
	Message string
	// Value is what pcall would have returned. It belongs to the State.
	Value lua.LValue
	// Stack holds the calls in progress, innermost first.
	Stack []Frame
	// Locals are their variables, after [State.KeepLocals].
	Locals []Local
	// Syntax is set if the source did not compile, and Incomplete too if more
	// lines could mend it.
	Syntax, Incomplete bool
	// Err is the Go error behind this one, if any: the Value of a userdata
	// that was raised, or the argument of Raise.
	Err error

	explained bool
	cancelled error
}

// Error returns "file:line: message".
func (e *Error) Error() string { return position(e.File, e.Line) + e.Message }

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Is matches the error and the cause of a context that stopped the script.
func (e *Error) Is(target error) bool { return e.cancelled != nil && errors.Is(e.cancelled, target) }

// Traceback formats Stack as debug.traceback does; it is "" for a syntax error.
func (e *Error) Traceback() string {
	if len(e.Stack) == 0 {
		return ""
	}
	return traceback(e.Stack)
}

// ExitError reports a call of os.exit, whatever the status.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return "exit status " + strconv.Itoa(e.Code) }

// FaultError reports a panic in a Go function that Lua called: a bug in that
// function, not in the script.
type FaultError struct {
	File    string // the Lua call that led to it
	Line    int
	Panic   string // the panic's value
	GoStack string // for a bug report; not part of the message
}

func (e *FaultError) Error() string {
	return position(e.File, e.Line) + "internal error: " + e.Panic
}

// Raise raises err from a Go function that Lua called, and does not return.
// An error from Call or Load travels on unchanged. Any other becomes a string
// with the caller's position, and errors.As finds it if nothing catches it.
func Raise(l *lua.LState, err error) {
	switch err.(type) { //nolint:errorlint // a wrapped error has a message of its own
	case *Error, *ExitError, *FaultError:
		panic(err)
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		panic(exit)
	}
	at := innermostLua(appendFrames(nil, l, 4))
	panic(&Error{Value: lua.LString(position(at.File, at.Line) + err.Error()), Err: err})
}

func position(file string, line int) string {
	if file == "" {
		return ""
	}
	return file + ":" + strconv.Itoa(line) + ": "
}

// recovered turns a panic on th into an error. It does only the little that
// pcall needs; explain does the rest.
func (s *State) recovered(th *lua.LState, p any) error {
	switch p := p.(type) {
	case *Error:
		return p
	case *ExitError:
		return p
	case *FaultError:
		return p
	case coroutineStopped:
		panic(p)
	case *lua.ApiError:
		if text, ok := p.Object.(lua.LString); ok {
			return &Error{Value: lua.LString(reword(th, string(text)))}
		}
		return &Error{Value: p.Object}
	case string:
		if p == "lua callstack overflow" {
			return &Error{Value: lua.LString(s.where() + "stack overflow")}
		}
	}
	at := innermostLua(s.Stack())
	return &FaultError{File: at.File, Line: at.Line, Panic: fmt.Sprint(p), GoStack: string(debug.Stack())}
}

// explain fills in an Error while the failed thread is still on the stack.
func (s *State) explain(err error) error {
	e, ok := err.(*Error) //nolint:errorlint // recovered never wraps
	if !ok {
		return err
	}
	if ended := s.ctx.Err(); ended != nil {
		e.cancelled = errors.Join(ended, context.Cause(s.ctx))
	}
	if e.explained {
		return e
	}
	e.explained = true
	if e.Stack = s.Stack(); s.keepLocals {
		e.Locals = s.Locals()
	}
	at := innermostLua(e.Stack)
	e.File, e.Line = at.File, at.Line
	if ud, ok := e.Value.(*lua.LUserData); ok {
		e.Err, _ = ud.Value.(error)
	}
	e.Message = s.describe(e)
	if file, line, rest, ok := s.cutPosition(e.Message); ok {
		e.File, e.Line, e.Message = file, line, rest
	}
	if e.cancelled != nil && e.Message == s.ctx.Err().Error() {
		e.Message = context.Cause(s.ctx).Error()
		if e.Err == nil {
			e.Err = context.Cause(s.ctx)
		}
	}
	return e
}

// describe returns the text of an error value.
func (s *State) describe(e *Error) string {
	if text, ok := asString(e.Value); ok {
		return text
	}
	if method := s.L.GetMetaField(e.Value, "__tostring"); method != lua.LNil && !s.running.describing {
		co := s.running
		co.describing = true
		results, err := s.Call(s.ctx, method, e.Value)
		co.describing = false
		if err == nil && len(results) > 0 {
			if text, ok := asString(results[0]); ok {
				return text
			}
		}
	}
	if e.Err != nil {
		return e.Err.Error()
	}
	if t, ok := e.Value.(*lua.LTable); ok {
		if text, ok := asString(t.RawGetString("message")); ok {
			return text
		}
	}
	return "(error object is a " + e.Value.Type().String() + " value)"
}

// cutPosition splits "file:line: rest", if file is one that the State loaded.
func (s *State) cutPosition(message string) (file string, line int, rest string, ok bool) {
	head, _, _ := strings.Cut(message, "\n")
	for end := 0; ; end += 2 {
		n := strings.Index(head[end:], ": ")
		if n < 0 {
			return "", 0, "", false
		}
		end += n
		colon := strings.LastIndexByte(head[:end], ':')
		if colon < 0 {
			continue
		}
		file = head[:colon]
		line, err := strconv.Atoi(head[colon+1 : end])
		if err == nil && (s.chunks[file] != "" || strings.HasPrefix(file, `[string "`)) {
			return file, line, message[end+2:], true
		}
	}
}
