package luaapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

const (
	maxJSONDepth = 1000
	maxJSONSize  = 256 << 20
)

// jsonMarks say what a Lua value cannot.
type jsonMarks struct {
	null  lua.LValue
	array *lua.LTable // the metatable of a table that is a list even when empty
}

// A bigInteger is the Go value of an Integer: its sign and digits.
type bigInteger string

func jsonGroup() group {
	return group{
		title: "JSON",
		help:  "Text that is not UTF-8 becomes U+FFFD. Values nest at most 1000 deep.",
		functions: []function{{
			name: "sk.json.encode",
			help: "Returns a value as JSON, of at most 256 MiB. A table with the keys 1 to n is an array, and one with string keys is an object, in sorted order. " +
				"An empty table is `{}`, unless it came from `sk.json.array` or was decoded from an array. A screen or another object gives its fields.",
			params:  []param{arg("value", anyKind, "")},
			options: []param{opt("indent", integerKind(0, 16), "Spaces for each level; by default it is all on one line.")},
			returns: []result{{"string", ""}},
			run: func(c *call) error {
				data, err := c.toJSON(get[lua.LValue](&c.values, "value"), jsonStyle{empty: "{}"})
				if n := c.integer("indent"); err == nil && n > 0 {
					var indented bytes.Buffer
					err = json.Indent(&indented, data, "", strings.Repeat(" ", n))
					data = indented.Bytes()
				}
				if err != nil {
					return usagef("sk.json.encode: %w", err)
				}
				return c.push(lua.LString(data))
			},
		}, {
			name: "sk.json.decode", help: "Returns the value that JSON text holds. An integer beyond ±2^53, which a Lua number cannot hold, becomes an `sk.Integer`.",
			params: []param{arg("text", textKind, "")}, returns: []result{{"any", ""}},
			run: func(c *call) error {
				v, err := c.fromJSON([]byte(strings.TrimPrefix(c.text("text"), "\ufeff")), c.json.null)
				if err != nil {
					return usagef("sk.json.decode: %w", err)
				}
				return c.push(v)
			},
		}, {
			name: "sk.json.array", help: "Returns a new table that is encoded as an array even when it is empty.",
			returns: []result{{"any[]", ""}},
			run:     func(c *call) error { return c.push(c.jsonArray(0)) },
		}},
		classes: []class{{
			name: "Integer",
			help: "A whole number that is too large for Lua, such as a 64-bit id. `sk.json.encode`, `tostring` and `..` give all its digits, and `==` compares two. " +
				"It has no arithmetic. To key a table by one, use `tostring`.",
			fields: []field{fieldOf("number", "number", "The nearest Lua number.", func(_ *API, n bigInteger) lua.LValue {
				nearest, _ := interp.ParseNumber(string(n))
				return lua.LNumber(nearest)
			})},
			text: func(self any) string { return string(self.(bigInteger)) },
		}},
		constants: []constant{{"sk.json.null", "userdata", "JSON's null, which unlike nil keeps its place in a table.", func(a *API) lua.LValue {
			meta := a.state.L.CreateTable(0, 1)
			meta.RawSetString("__tostring", a.state.L.NewFunction(func(L *lua.LState) int { L.Push(lua.LString("null")); return 1 }))
			a.json.null = &lua.LUserData{Metatable: meta}
			return a.json.null
		}}},
	}
}

func (a *API) jsonArray(size int) *lua.LTable {
	if a.json.array == nil {
		a.json.array = a.state.L.CreateTable(0, 0)
	}
	table := a.state.L.CreateTable(size, 0)
	table.Metatable = a.json.array
	return table
}

func (a *API) fromJSON(data []byte, null lua.LValue) (lua.LValue, error) {
	var value any
	if !json.Valid(data) {
		err := json.Unmarshal(data, &value) // for the reason
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("%w, at line %d, byte %d", err, 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), syntax.Offset)
		}
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	var convert func(value any, depth int) lua.LValue
	convert = func(value any, depth int) lua.LValue {
		if depth > maxJSONDepth {
			err = errTooDeep
		}
		switch value := value.(type) {
		case bool:
			return lua.LBool(value)
		case json.Number:
			n, bad := a.jsonNumber(string(value))
			err = cmp.Or(err, bad)
			return n
		case string:
			return lua.LString(value)
		case []any:
			table := a.jsonArray(len(value))
			for i, item := range value {
				table.RawSetInt(i+1, convert(item, depth+1))
			}
			return table
		case map[string]any:
			table := a.state.L.CreateTable(0, len(value))
			for _, name := range slices.Sorted(maps.Keys(value)) {
				table.RawSetString(name, convert(value[name], depth+1))
			}
			return table
		}
		return null
	}
	if v := convert(value, 0); err == nil {
		return v, nil
	}
	return nil, err
}

func (a *API) jsonNumber(text string) (lua.LValue, error) {
	const largestExact = 1 << 53
	n, err := strconv.ParseFloat(text, 64)
	if math.Abs(n) >= largestExact && !strings.ContainsAny(text, ".eE") && strings.TrimPrefix(text, "-") != strconv.FormatInt(largestExact, 10) {
		return a.object("Integer", bigInteger(text)), nil
	} else if err != nil {
		return lua.LNil, fmt.Errorf("the number %.40s is too large", text)
	}
	return lua.LNumber(n), nil
}

var errTooDeep = errors.New("the value nests more than 1000 deep")

func (a *API) toJSON(v lua.LValue, style jsonStyle) ([]byte, error) {
	w := &jsonWriter{API: a, jsonStyle: style, open: map[*lua.LTable]bool{}}
	w.scalars = json.NewEncoder(&w.out)
	w.scalars.SetEscapeHTML(false)
	err := w.value(v)
	return w.out.Bytes(), err
}

type jsonStyle struct {
	empty string // stands for a table that is neither an array nor an object
	exact bool   // refuse bytes that are not UTF-8, which otherwise become U+FFFD
}

type jsonWriter struct {
	*API
	jsonStyle
	out     bytes.Buffer
	scalars *json.Encoder
	open    map[*lua.LTable]bool // the tables on the way to the present value
}

func (w *jsonWriter) value(v lua.LValue) error {
	if w.out.Len() > maxJSONSize {
		return errors.New("the text would be longer than 256 MiB")
	}
	if v == lua.LNil || v == w.json.null {
		w.out.WriteString("null")
		return nil
	}
	if text, ok := v.(lua.LString); ok && w.exact && !utf8.ValidString(string(text)) {
		return errors.New("a string is not UTF-8")
	}
	switch v := v.(type) {
	case lua.LBool, lua.LNumber, lua.LString:
		if w.scalars.Encode(v) != nil {
			return errors.New("JSON has no number " + w.describe(v))
		}
		w.out.Truncate(w.out.Len() - 1) // the encoder's newline
		return nil
	case *lua.LTable:
		return w.table(v)
	case *lua.LUserData:
		if digits, ok := v.Value.(bigInteger); ok {
			w.out.WriteString(string(digits))
			return nil
		}
		if class := w.classOf(v); class != nil && len(class.fields) > 0 {
			return w.table(w.record(class.name, v.Value))
		}
	}
	return errors.New("JSON has nothing for " + w.describe(v))
}

func (w *jsonWriter) table(t *lua.LTable) error {
	if w.open[t] {
		return errors.New("a table contains itself")
	} else if len(w.open) > maxJSONDepth {
		return errTooDeep
	} else if err := w.state.Context().Err(); err != nil {
		return err
	}
	w.open[t] = true
	defer delete(w.open, t)

	var names []string
	count := 0
	t.ForEach(func(k, _ lua.LValue) {
		count++
		if name, ok := k.(lua.LString); ok {
			names = append(names, string(name))
		}
	})
	if count == 0 && t.Metatable != w.json.array {
		w.out.WriteString(w.empty)
		return nil
	}
	if len(names) == 0 {
		return w.sequence("[]", count, func(i int) error {
			if item := t.RawGetInt(i + 1); item != lua.LNil {
				return w.value(item)
			}
			return fmt.Errorf("a list has a gap at item %d; use sk.json.null there, or strings as keys", i+1)
		})
	} else if len(names) < count {
		return errors.New("a table mixes strings with other keys")
	}
	slices.Sort(names)
	return w.sequence("{}", count, func(i int) error {
		if err := w.value(lua.LString(names[i])); err != nil {
			return err
		}
		w.out.WriteByte(':')
		return w.value(t.RawGetString(names[i]))
	})
}

func (w *jsonWriter) sequence(brackets string, count int, write func(i int) error) error {
	w.out.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			w.out.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	return w.out.WriteByte(brackets[1])
}
