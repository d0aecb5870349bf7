package luaapi

import (
	"errors"
	"fmt"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/suggest"
)

// values are decoded arguments, or the decoded fields of a table. One that was not given is nil.
type values struct {
	declared []param
	decoded  []any
}

// value panics for a name that is not declared, which is a bug in the caller.
func (v *values) value(name string) any { return v.decoded[slot(v.declared, name)] }

// get returns the Go value of the param's kind, or zero if it was not given.
func get[T any](v *values, name string) (value T) {
	if given := v.value(name); given != nil {
		value = given.(T)
	}
	return value
}

func (v *values) has(name string) bool               { return v.value(name) != nil }
func (v *values) text(name string) string            { return get[string](v, name) }
func (v *values) integer(name string) int            { return get[int](v, name) }
func (v *values) flag(name string) bool              { return get[bool](v, name) }
func (v *values) turnedOff(name string) bool         { return v.value(name) == false }
func (v *values) duration(name string) time.Duration { return get[time.Duration](v, name) }
func (v *values) pattern(name string) term.Pattern   { return get[term.Pattern](v, name) }
func (v *values) region() term.Region                { return get[term.Region](v, "region") }

// typed returns the items of a variadic argument or a list as what they are.
func typed[T any](items []any) []T {
	list := make([]T, len(items))
	for i, item := range items {
		list[i] = item.(T)
	}
	return list
}

func (c *call) firstArg() int {
	if c.fn.class != nil {
		return 2
	}
	return 1
}

// decode checks the receiver and the arguments against the declaration.
func (c *call) decode() error {
	fn := c.fn
	if fn.class != nil {
		if c.classOf(c.L.Get(1)) != fn.class {
			return usagef("%s needs a %s before a colon: write %s(...), not %s(...)",
				fn.name, strings.ToLower(fn.class.name), fn.name, strings.Replace(fn.name, ":", ".", 1))
		}
		c.self = c.L.Get(1).(*lua.LUserData).Value
		c.t, _ = c.self.(*term.Terminal)
	}
	if fn.unsafe && c.cfg.Sandbox {
		return denied(fn.name)
	}
	if c.declared = fn.slots; len(fn.slots) <= len(c.few) {
		c.decoded = c.few[:len(fn.slots)]
	} else {
		c.decoded = make([]any, len(fn.slots))
	}
	if err := c.decodeArgs(); err != nil {
		return usagef("%s: %w", fn.name, err)
	}
	for i := 0; c.cfg.Sandbox && i < len(fn.slots); i++ {
		if given := c.decoded[i]; fn.slots[i].unsafe && given != nil && given != false {
			return denied("the option " + fn.slots[i].name + " of " + fn.name)
		}
	}
	return nil
}

func (c *call) decodeArgs() (err error) {
	fn, L := c.fn, c.L
	options := values{fn.options, c.decoded[len(fn.params):]}
	next, last := c.firstArg(), L.GetTop()
	if next == 1 && last > 0 && L.Get(1) == L.GetGlobal("sk") {
		return fmt.Errorf("write %s(...) with a dot, not a colon", fn.name)
	}
	for i := range fn.params {
		p, v := &fn.params[i], L.Get(next)
		if p.variadic {
			var items []any
			for ; next <= last || len(items) == 0 && p.required; next++ {
				if next == last && len(items) > 0 && fn.options != nil && L.Get(next).Type() == lua.LTTable {
					break
				}
				name := p.name
				if name == "" { // as of a Go function
					name = fmt.Sprint("argument ", next)
				}
				item, err := p.kind.read(c.API, name, L.Get(next))
				if err != nil {
					return err
				}
				items = append(items, item)
			}
			c.decoded[i] = items
			break
		}
		if table, ok := v.(*lua.LTable); ok && p.inline {
			var named *lua.LTable
			if v, named = c.split(table); named != nil {
				if err := options.fill(c.API, named, "option"); err != nil {
					return err
				}
			}
		}
		if next++; v != lua.LNil || p.required {
			if c.decoded[i], err = p.kind.read(c.API, p.name, v); err != nil {
				return err
			}
		}
	}
	if fn.options != nil {
		if err := c.decodeOptions(&options, L.Get(next)); err != nil {
			return err
		}
		next++
	}
	for ; next <= last; next++ {
		if extra := L.Get(next); extra.Type() == lua.LTTable && fn.options == nil {
			return errors.New("it takes no options")
		} else if extra != lua.LNil {
			return fmt.Errorf("argument %d is one too many (brackets round a call, as in (s:gsub(...)), keep only its first result)", next-c.firstArg()+1)
		}
	}
	return nil
}

func (c *call) decodeOptions(options *values, given lua.LValue) (err error) {
	switch table, isTable := given.(*lua.LTable); {
	case isTable:
		err = options.fill(c.API, table, "option")
	case given.Type() == lua.LTNumber && c.fn.bare != "":
		i := slot(options.declared, c.fn.bare)
		options.decoded[i], err = options.declared[i].kind.read(c.API, c.fn.bare, given)
	case given != lua.LNil:
		err = fmt.Errorf("the options must be a table such as {%s = ...}, not %s", options.declared[0].name, c.describe(given))
	}
	if err != nil {
		return err
	}
	return options.complete()
}

// split parts a table's named entries, if it has any, from the others.
func (a *API) split(table *lua.LTable) (list, named *lua.LTable) {
	for k, v := table.Next(lua.LNil); k != lua.LNil; k, v = table.Next(k) {
		if k.Type() == lua.LTString {
			if named == nil {
				named = a.state.L.CreateTable(0, 4)
			}
			named.RawSet(k, v)
		}
	}
	if named == nil {
		return table, nil
	}
	list = a.state.L.CreateTable(table.Len(), 0)
	table.ForEach(func(k, v lua.LValue) {
		if k.Type() != lua.LTString {
			interp.RawSet(list, k, v)
		}
	})
	return list, named
}

// fill decodes a table of named entries, which noun says what to call.
func (v *values) fill(a *API, table *lua.LTable, noun string) (err error) {
	for k, given := table.Next(lua.LNil); k != lua.LNil; k, given = table.Next(k) {
		name, ok := k.(lua.LString)
		if !ok {
			return fmt.Errorf("each %s needs a name, as in {%s = ...}", noun, v.declared[0].name)
		}
		i := slot(v.declared, string(name))
		if i < 0 {
			var known []string
			for _, p := range v.declared {
				known = append(known, p.name)
			}
			return unknown(noun, string(name), known)
		}
		if v.decoded[i], err = v.declared[i].kind.read(a, string(name), given); err != nil {
			return err
		}
	}
	return nil
}

func (v *values) complete() error {
	for i := range v.declared {
		if p := &v.declared[i]; p.required && v.decoded[i] == nil {
			return fmt.Errorf("%s is missing: it must be %s", p.name, p.kind.want)
		}
	}
	return nil
}

// unknown suggests the nearest name, or else lists them all.
func unknown(noun, name string, known []string) error {
	hint := suggest.Hint(name, known)
	if hint == "" {
		hint = "; the choices are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("unknown %s %q%s", noun, name, hint)
}

// A kind is a type of argument.
type kind struct {
	typ  string // for LuaLS
	want string // completes "must be"
	// decode returns nil and no error for a value that is not of this kind.
	decode func(*API, lua.LValue) (any, error)

	// A kind that a group lists has help, and either fields or the type that it is an alias of.
	help, alias string
	fields      func() []param
}

func (k *kind) read(a *API, name string, v lua.LValue) (any, error) {
	switch value, err := k.decode(a, v); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case value == nil:
		return nil, fmt.Errorf("%s must be %s, not %s", name, k.want, a.describe(v))
	default:
		return value, nil
	}
}

// readFields decodes a table of named fields. It returns nil for any other value.
func (a *API) readFields(v lua.LValue, declared []param) (*values, error) {
	table, ok := v.(*lua.LTable)
	if !ok {
		return nil, nil
	}
	fields := &values{declared, make([]any, len(declared))}
	if err := fields.fill(a, table, "field"); err != nil {
		return nil, err
	}
	return fields, fields.complete()
}

// readList decodes the items of a list, which has neither gaps nor names.
func (a *API) readList(table *lua.LTable, item *kind) ([]any, error) {
	count := 0
	for k, _ := table.Next(lua.LNil); k != lua.LNil; k, _ = table.Next(k) {
		if count++; k.Type() != lua.LTNumber {
			return nil, errors.New("a list cannot have the entry " + k.String())
		}
	}
	items := make([]any, count)
	for i := range items {
		var err error
		v := table.RawGetInt(i + 1)
		if items[i], err = item.decode(a, v); err != nil || items[i] == nil {
			_, err = item.read(a, fmt.Sprintf("item %d", i+1), v) // again, for the message
			return nil, err
		}
	}
	return items, nil
}

// describe names a value in a message. It never quotes a string, which may be a secret.
func (a *API) describe(v lua.LValue) string {
	if class := a.classOf(v); class != nil {
		return "sk." + class.name
	}
	switch v := v.(type) {
	case lua.LNumber:
		return interp.FormatNumber(float64(v))
	case lua.LBool, *lua.LNilType:
		return v.String()
	case lua.LString:
		if v == "" {
			return "an empty string"
		}
	}
	return "a " + v.Type().String()
}
