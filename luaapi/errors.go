package luaapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// The kinds of failure, beyond those of package term.
const (
	KindDenied    term.Kind = "denied"           // the sandbox or sudo forbids it
	KindConnect   term.Kind = "connect"          // a host or a device could not be reached, or did not let the script in
	KindDevice    term.Kind = "device"           // a device rejected a command
	KindAssertion           = term.KindAssertion // a check in a test failed
	KindHost      term.Kind = "host"             // a registered Go function returned an error
	KindSyntax    term.Kind = "syntax"           // the source does not compile
	KindScript    term.Kind = "script"           // any other error of Lua's
	KindStopped   term.Kind = "stopped"          // the context ended
	KindInternal  term.Kind = "internal"         // a Go function panicked
)

// An Error is a script's failure. All of it but Err is free of secrets, and of
// control characters other than newline and tab.
type Error struct {
	// File and Line are the user's, never a bundled library's. File is "" if there is no position.
	File    string
	Line    int
	Kind    term.Kind
	Message string
	// Reason tells the causes of one kind apart, as "refused" and "host_key" do for KindConnect. It may be "".
	Reason string
	// Screen is what was on the terminal, or nil.
	Screen *term.Screen
	// Notes give the likely causes.
	Notes []string
	// Traceback is "" if it would say no more than File and Line.
	Traceback string
	// Err is the Go error behind this one, if any: a *term.Error, or that of a registered function.
	Err error

	output  string        // what a read had taken when it failed
	stopped *interp.Error // knows the context's error and cause
}

// Error returns the position and the message, then the screen, the notes and the traceback.
func (e *Error) Error() string {
	if e.Traceback == "" {
		return e.brief()
	}
	return e.brief() + "\n" + e.Traceback
}

func (e *Error) brief() string {
	text := (&term.Error{Message: e.Message, Screen: e.Screen, Notes: e.Notes}).Error()
	if e.File == "" {
		return text
	}
	return e.File + ":" + strconv.Itoa(e.Line) + ": " + text
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Is matches the error and the cause of a context that stopped the script.
func (e *Error) Is(target error) bool { return e.stopped != nil && e.stopped.Is(target) }

func usagef(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: term.KindUsage, Message: err.Error(), Err: errors.Unwrap(err)}
}

func denied(what string) error {
	return &Error{Kind: KindDenied, Message: what + " is not allowed in the sandbox"}
}

// check raises err in Lua, unless it is nil.
func (a *API) check(err error) {
	if err != nil {
		interp.Raise(a.state.L, a.failure(err))
	}
}

// failure turns the error of a Go function into the one that Lua is to see. Errors that came from Lua pass.
func (a *API) failure(err error) error {
	switch err.(type) { //nolint:errorlint // what Lua raised may wrap any other error
	case nil, *interp.Error, *interp.ExitError, *interp.FaultError:
		return err
	}
	if ended := a.state.Context().Err(); ended != nil && errors.Is(err, ended) {
		return &interp.Error{Value: lua.LString(ended.Error())}
	}
	e, ok := err.(*Error) //nolint:errorlint // a wrapped one has another message
	if !ok {
		e = errorFrom(err, term.KindIO)
	}
	if e.File == "" {
		a.locate(e, a.state.Stack())
	}
	return &interp.Error{Value: a.object("Error", a.clean(e))}
}

// errorFrom keeps the parts of a terminal's failure, and gives any other error a kind.
func errorFrom(err error, kind term.Kind) *Error {
	if t, ok := errors.AsType[*term.Error](err); ok && t.Error() == err.Error() {
		return &Error{Kind: t.Kind, Message: t.Message, Screen: t.Screen, Notes: t.Notes, Err: err}
	}
	return &Error{Kind: kind, Message: err.Error(), Err: err}
}

// usersFrames leaves out Go functions, bundled libraries and the repeats of a recursion.
func usersFrames(stack []interp.Frame) []interp.Frame {
	return slices.Compact(slices.DeleteFunc(slices.Clone(stack), func(f interp.Frame) bool { return f.File == "" || bundled(f.File) }))
}

// locate gives e a traceback, and the innermost of the user's lines unless it names one of those.
func (a *API) locate(e *Error, stack []interp.Frame) {
	frames := usersFrames(stack)
	if len(frames) == 0 {
		return
	}
	if e.File == "" || bundled(e.File) {
		e.File, e.Line = frames[0].File, frames[0].Line
	}
	if slices.ContainsFunc(frames, func(f interp.Frame) bool { return f.File != e.File || f.Line != e.Line }) {
		e.Traceback = (&interp.Error{Stack: frames}).Traceback()
	}
}

// Explain turns an error of the state's Load or Call into an *Error that is fit to
// show. It leaves nil and an *interp.ExitError as they are.
func (a *API) Explain(err error) error {
	var e Error
	switch err := err.(type) { //nolint:errorlint // the state does not wrap these
	case nil, *interp.ExitError:
		return err
	case *Error:
		e = *err
	case *interp.FaultError:
		e = Error{File: err.File, Line: err.Line, Kind: KindInternal, Message: "internal error: " + err.Panic, Err: err}
	case *interp.Error:
		if raised, ok := unwrap[*Error](err.Value); ok {
			e = *raised
		} else {
			e = Error{File: err.File, Line: err.Line, Kind: kindOf(err), Message: err.Message, Err: err.Err}
			a.locate(&e, err.Stack)
		}
		e.stopped = err
	default:
		e = *errorFrom(err, term.KindIO)
	}
	return a.clean(&e) // again, since there may be new secrets
}

func kindOf(err *interp.Error) term.Kind {
	switch {
	case err.Syntax:
		return KindSyntax
	case err.Is(context.Canceled), err.Is(context.DeadlineExceeded):
		return KindStopped
	case errors.Is(err, interp.ErrSandbox):
		return KindDenied
	}
	return KindScript
}

func (a *API) clean(e *Error) *Error {
	clean := func(text string) string { return Printable(a.secrets.Redact(text)) }
	e.Message, e.Traceback, e.Notes = clean(e.Message), clean(e.Traceback), slices.Clone(e.Notes)
	for i, note := range e.Notes {
		e.Notes[i] = clean(note)
	}
	if e.File = Printable(e.File); strings.HasPrefix(e.File, "[string") {
		e.File = clean(e.File) // it quotes the source
	}
	if e.output = a.secrets.Redact(e.output); e.Screen != nil {
		e.Screen = a.secrets.RedactScreen(e.Screen)
	}
	return e
}

// Printable spells out what could act on a terminal: control characters other than
// newline and tab, and bytes that are not UTF-8.
func Printable(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && r != '\n' && r != '\t' {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		b.WriteString(char)
		text = text[size:]
	}
	return b.String()
}

func errorGroup() group {
	kinds := choiceKind("timeout", "exited", "spawn", "closed", "input", "usage", "io", "denied", "connect", "device", "assertion", "host", "stopped")
	return group{
		title: "Errors",
		help: "A failure of `sk` raises an error object, which `pcall` returns. Uncaught, it prints the file and line, the message, " +
			"the screen and the likely cause. Secrets are redacted from all of it.",
		functions: []function{{
			name: "sk.fail", help: "Raises an error object, for a library or a check of your own.",
			params: []param{arg("message", textKind, "")},
			options: []param{
				opt("kind", kinds, `By default "assertion".`),
				opt("screen", objectKind[*screen]("Screen"), "A screen to show with the message."),
				opt("notes", listKind[string](textKind), "Lines to show after the screen."),
				opt("reason", textKind, "A word for the cause, for callers to test."),
				opt("output", textKind, "What had been read by then."),
				opt("level", integerKind(1, unbounded), "As for `error`: 2 blames the caller's line. Bundled libraries do not count."),
			},
			run: fail,
		}},
		classes: []class{{
			name: "Error", receiver: "err",
			help: "`tostring` and `..` give the whole report, and string methods such as `err:find` work on that.",
			fields: []field{
				fieldOf("kind", kinds.typ, "", func(_ *API, e *Error) lua.LValue { return lua.LString(e.Kind) }),
				fieldOf("message", "string", "What failed, without the position.", func(_ *API, e *Error) lua.LValue { return lua.LString(e.Message) }),
				fieldOf("reason", "string?", `Why a connection or a login failed: "refused", "unreachable", "host_key", "denied", "missing" or "busy".`,
					func(_ *API, e *Error) lua.LValue { return orNil(lua.LString(e.Reason)) }),
				fieldOf("screen", "sk.Screen?", "What was on the terminal.", func(a *API, e *Error) lua.LValue { return a.ScreenValue(e.Screen) }),
				fieldOf("notes", "string[]", "The likely causes.", func(a *API, e *Error) lua.LValue { return a.stringList(e.Notes) }),
				fieldOf("file", "string?", "", func(_ *API, e *Error) lua.LValue { return orNil(lua.LString(e.File)) }),
				fieldOf("line", "integer?", "", func(_ *API, e *Error) lua.LValue { return orNil(lua.LNumber(e.Line)) }),
				fieldOf("output", "string?", "What `t:read`, `sk.run` or a library's `run` had got when it failed.", func(_ *API, e *Error) lua.LValue { return orNil(lua.LString(e.output)) }),
			},
			text:    func(e any) string { return e.(*Error).brief() },
			unknown: stringMethod,
		}},
	}
}

func fail(c *call) error {
	e := &Error{Kind: cmp.Or(term.Kind(c.text("kind")), KindAssertion), Message: c.text("message"), Notes: get[[]string](&c.values, "notes")}
	e.Reason, e.output = c.text("reason"), c.text("output")
	if s := get[*screen](&c.values, "screen"); s != nil {
		e.Screen = s.Screen
	}
	if frames := usersFrames(c.state.Stack()); c.has("level") && len(frames) > 0 {
		at := frames[min(c.integer("level"), len(frames))-1]
		e.File, e.Line = at.File, at.Line
		c.locate(e, frames)
	}
	return e
}

// stringMethod lets code that takes every error for a string handle an error object.
func stringMethod(a *API, name string) lua.LValue {
	method := a.Member(a.state.L.GetGlobal("string"), name)
	if method.Type() != lua.LTFunction {
		return lua.LNil
	}
	return a.state.L.NewFunction(func(L *lua.LState) int {
		L.Replace(1, lua.LString(interp.ToString(L, L.Get(1))))
		L.Insert(method, 1)
		L.Call(L.GetTop()-1, lua.MultRet)
		return L.GetTop()
	})
}
