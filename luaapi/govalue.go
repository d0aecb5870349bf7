package luaapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
)

// Value converts a Go value for Lua, by the rules of host.Host.Register. Errors call a function by name.
func (a *API) Value(name string, value any) (lua.LValue, error) {
	if v := reflect.ValueOf(value); !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil() {
		return lua.LNil, nil
	}
	a.nesting++
	defer func() { a.nesting-- }()
	if a.nesting > maxJSONDepth {
		return nil, errTooDeep
	}
	switch value := value.(type) {
	case lua.LValue:
		return value, nil
	case lua.LGFunction:
		return a.state.L.NewFunction(value), nil
	case func(*lua.LState) int:
		return a.state.L.NewFunction(value), nil
	case string:
		return lua.LString(value), nil
	case []byte:
		return lua.LString(value), nil
	case float64:
		return lua.LNumber(value), nil
	case time.Duration:
		return lua.LNumber(value.Seconds()), nil
	case *term.Screen:
		return a.ScreenValue(value), nil
	case *term.Terminal:
		err := a.adoptInTask(value)
		return a.TerminalValue(value), err
	case map[string]any:
		table := a.state.L.CreateTable(0, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			member, err := a.Value(name+"."+key, value[key])
			if err != nil {
				return nil, err
			}
			table.RawSetString(key, member)
		}
		return table, nil
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Func:
		return a.goFunction(name, v), nil
	case v.Kind() == reflect.Slice && v.Type().NumMethod() == 0: // a method may say how it is encoded
		return a.goList(name, v)
	case isBareString(v.Type()):
		return lua.LString(v.String()), nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a.fromJSON(data, lua.LNil)
}

// goList converts a slice item by item. By way of JSON, a nil one would be nil, and bytes that are not UTF-8 would be lost.
func (a *API) goList(name string, slice reflect.Value) (lua.LValue, error) {
	list := a.jsonArray(slice.Len())
	for i := range slice.Len() {
		item, err := a.Value(name, slice.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		list.RawSetInt(i+1, item)
	}
	return list, nil
}

// goFunction declares a Go function from its type, so that the one decoder checks its arguments too.
func (a *API) goFunction(name string, fn reflect.Value) *lua.LFunction {
	typ, declared := fn.Type(), &function{name: name}
	takesContext := typ.NumIn() > 0 && typ.In(0) == reflect.TypeFor[context.Context]()
	for i := range typ.NumIn() {
		in, variadic := typ.In(i), typ.IsVariadic() && i == typ.NumIn()-1
		if variadic {
			in = in.Elem()
		}
		if i > 0 || !takesContext {
			p := arg(fmt.Sprintf("argument %d", len(declared.params)+1), goKind(in), "")
			if variadic {
				p = param{kind: p.kind, variadic: true}
			}
			declared.params = append(declared.params, p)
		}
	}
	declared.slots = declared.params
	declared.run = func(c *call) error {
		var args []reflect.Value
		if takesContext {
			args = append(args, reflect.ValueOf(c.ctx))
		}
		for _, given := range c.decoded {
			if rest, ok := given.([]any); ok {
				args = append(args, typed[reflect.Value](rest)...)
			} else {
				args = append(args, given.(reflect.Value))
			}
		}
		return c.pushGo(fn.Call(args))
	}
	return a.bind(declared)
}

func (c *call) pushGo(results []reflect.Value) error {
	if n := len(results) - 1; n >= 0 && results[n].Type().Implements(reflect.TypeFor[error]()) {
		if failed := !results[n].IsZero(); failed && c.ctx.Err() != nil {
			return c.ctx.Err()
		} else if failed {
			return errorFrom(results[n].Interface().(error), KindHost)
		}
		results = results[:n]
	}
	for _, result := range results {
		v, err := c.Value(c.fn.name, result.Interface())
		if err != nil {
			return errorFrom(err, KindHost)
		}
		c.L.Push(v)
	}
	return nil
}

// isBareString is true of string, and of a type such as Path that has no method to say how it is encoded.
func isBareString(typ reflect.Type) bool {
	return typ.Kind() == reflect.String && reflect.PointerTo(typ).NumMethod() == 0
}

// decodeDuration keeps zero and the sign, which timeoutKind does not.
func decodeDuration(_ *API, v lua.LValue) (any, error) {
	if ns := math.Round(number(v) * float64(time.Second)); math.Abs(ns) < math.MaxInt64 {
		return time.Duration(ns), nil
	}
	return nil, nil
}

// goKind gives a reflect.Value of a Go type.
func goKind(typ reflect.Type) *kind {
	direct := map[reflect.Type]*kind{
		reflect.TypeFor[[]byte]():         textKind,
		reflect.TypeFor[bool]():           flagKind,
		reflect.TypeFor[time.Duration]():  {want: "a number of seconds", decode: decodeDuration},
		reflect.TypeFor[lua.LValue]():     anyKind,
		reflect.TypeFor[*term.Terminal](): objectKind[*term.Terminal]("Terminal"),
		reflect.TypeFor[*term.Screen]():   objectKind[*screen]("Screen"),
	}[typ]
	if isBareString(typ) {
		direct = textKind
	}
	if direct != nil {
		return &kind{want: direct.want, decode: func(a *API, v lua.LValue) (any, error) {
			value, err := direct.decode(a, v)
			if s, ok := value.(*screen); ok {
				value = s.Screen
			} else if value == nil {
				return nil, err
			}
			return reflect.ValueOf(value).Convert(typ), err
		}}
	}
	nilable := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Struct}, typ.Kind())
	return &kind{want: "a Go " + typ.String(), decode: func(a *API, v lua.LValue) (any, error) {
		if v == lua.LNil && !nilable {
			return nil, nil
		}
		data, err := a.toJSON(v, jsonStyle{empty: "null", exact: true}) // null suits a slice as well as a map
		if err != nil || v.Type() == lua.LTTable && !nilable && typ.Kind() != reflect.Array {
			return nil, err
		}
		value, decoder := reflect.New(typ), json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(value.Interface())
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Type == typ {
			return nil, nil
		}
		return value.Elem(), err
	}}
}
