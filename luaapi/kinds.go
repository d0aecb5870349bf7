package luaapi

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// Kinds that belong to no one group. As everywhere in Lua, a number serves as a string and the reverse.
var (
	anyKind = &kind{typ: "any", decode: func(_ *API, v lua.LValue) (any, error) { return v, nil }}

	textKind = &kind{typ: "string", want: "a string", decode: decodeText}

	// pathKind gives an absolute path.
	pathKind = &kind{typ: "string", want: "a path", decode: func(a *API, v lua.LValue) (any, error) {
		if path, ok := v.(lua.LString); ok && path != "" {
			return a.state.Resolve(string(path)), nil
		}
		return nil, nil
	}}

	flagKind = &kind{typ: "boolean", want: "true or false", decode: func(_ *API, v lua.LValue) (any, error) {
		if flag, ok := v.(lua.LBool); ok {
			return bool(flag), nil
		}
		return nil, nil
	}}

	// timeoutKind gives the least duration for 0, since term takes zero for the default.
	timeoutKind = &kind{typ: "number", want: "a number of seconds, from 0 to math.huge", decode: func(_ *API, v lua.LValue) (any, error) {
		if d, ok := Timeout(number(v)); ok {
			return d, nil
		}
		return nil, nil
	}}

	// intervalKind is timeoutKind for a duration that term does sums with.
	intervalKind = &kind{typ: "number", want: "a number of seconds, from 0 to math.huge", decode: func(_ *API, v lua.LValue) (any, error) {
		if d, ok := Timeout(number(v)); ok {
			return min(d, 365*24*time.Hour), nil
		}
		return nil, nil
	}}

	delayKind = &kind{typ: "number", want: "a number of seconds, from 0 to 3600", decode: func(_ *API, v lua.LValue) (any, error) {
		if n := number(v); n >= 0 && n <= 3600 {
			return time.Duration(n * float64(time.Second)), nil
		}
		return nil, nil
	}}
)

// instant is what timeoutKind and intervalKind give for 0.
const instant = time.Duration(1)

// Timeout converts seconds to a timeout for package term, in which 0 does not wait
// and a century never passes. It returns false for NaN and for less than 0.
func Timeout(seconds float64) (time.Duration, bool) {
	const century = 100 * 365 * 24 * 3600
	if seconds >= century {
		return term.Forever, true
	}
	return max(time.Duration(seconds*float64(time.Second)), instant), seconds >= 0
}

func decodeText(_ *API, v lua.LValue) (any, error) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), nil
	case lua.LNumber:
		return interp.FormatNumber(float64(v)), nil
	}
	if digits, ok := unwrap[bigInteger](v); ok {
		return string(digits), nil
	}
	return nil, nil
}

// number returns NaN, which fails every range check, for what is not a number.
func number(v lua.LValue) float64 {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v)
	case lua.LString:
		if n, ok := interp.ParseNumber(string(v)); ok {
			return n
		}
	}
	return math.NaN()
}

// unbounded is the upper limit of an integer that needs none.
const unbounded = math.MaxInt32

func integerKind(least, most int) *kind {
	return &kind{typ: "integer", decode: func(a *API, v lua.LValue) (any, error) {
		n := number(v)
		if n != math.Trunc(n) {
			return nil, nil
		}
		if n < float64(least) {
			return nil, fmt.Errorf("%s is too small; the least is %d", interp.FormatNumber(n), least)
		} else if n > float64(most) {
			return nil, fmt.Errorf("%s is too large; the most is %d", interp.FormatNumber(n), most)
		}
		return int(n), nil
	}, want: "a whole number"}
}

func functionKind(typ string) *kind {
	return &kind{typ: typ, want: "a function", decode: func(_ *API, v lua.LValue) (any, error) {
		if fn, ok := v.(*lua.LFunction); ok {
			return fn, nil
		}
		return nil, nil
	}}
}

// parsedKind is a string that parse gives its meaning.
func parsedKind[T any](typ string, parse func(string) (T, error)) *kind {
	return &kind{typ: typ, want: "a string", decode: func(a *API, v lua.LValue) (any, error) {
		if text, _ := decodeText(a, v); text != nil {
			return parse(text.(string))
		}
		return nil, nil
	}}
}

// choiceKind is one of some strings.
func choiceKind(choices ...string) *kind {
	return parsedKind(`"`+strings.Join(choices, `"|"`)+`"`, func(name string) (string, error) {
		if !slices.Contains(choices, name) {
			return "", unknown("value", name, choices)
		}
		return name, nil
	})
}

// listKind is a list of items, or one alone. It gives a []T.
func listKind[T any](item *kind) *kind {
	return &kind{typ: "(" + item.typ + ")[]", want: "a list", decode: func(a *API, v lua.LValue) (any, error) {
		if table, ok := v.(*lua.LTable); ok {
			items, err := a.readList(table, item)
			return typed[T](items), err
		}
		one, err := item.decode(a, v)
		if one == nil || err != nil {
			return nil, err
		}
		return []T{one.(T)}, nil
	}}
}

// objectKind is an object whose Go value is a T.
func objectKind[T any](class string) *kind {
	return &kind{typ: "sk." + class, want: "a " + strings.ToLower(class), decode: func(_ *API, v lua.LValue) (any, error) {
		if value, ok := unwrap[T](v); ok {
			return value, nil
		}
		return nil, nil
	}}
}

func silenceOption() param {
	return opt("silence", timeoutKind, "Also time out after this many seconds without output.")
}

// withSilence returns the view of a terminal whose waits have the call's limit on silence.
func (c *call) withSilence(t *term.Terminal) *term.Terminal {
	if !c.has("silence") {
		return t
	}
	return t.WithSilence(c.duration("silence"))
}

func timeoutOption() param {
	return opt("timeout", timeoutKind, "Seconds to wait; by default the terminal's `timeout`.")
}
