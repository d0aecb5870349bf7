package luaapi

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/suggest"
)

// A boundClass is a class in one Lua state. It is made when its first object is, and each method when it is first used.
type boundClass struct {
	*class
	meta    *lua.LTable
	getters map[string]func(*API, any) lua.LValue
}

// object returns a Go value as an instance of a declared class.
func (a *API) object(class string, value any) *lua.LUserData {
	return &lua.LUserData{Value: value, Metatable: a.boundClass(class).meta}
}

func (a *API) boundClass(name string) *boundClass {
	a.binding.Lock()
	defer a.binding.Unlock()
	b := a.bound[name]
	if b == nil {
		b = a.bindClass(a.catalog.classes[name])
		a.bound[name] = b
	}
	return b
}

// unwrap returns the Go value of an object.
func unwrap[T any](v lua.LValue) (value T, ok bool) {
	if object, isObject := v.(*lua.LUserData); isObject {
		value, ok = object.Value.(T)
	}
	return value, ok
}

// classOf returns the class of an object, or nil for any other value.
func (a *API) classOf(v lua.LValue) *class {
	if object, ok := v.(*lua.LUserData); ok {
		if meta, ok := object.Metatable.(*lua.LTable); ok {
			class, _ := unwrap[*class](meta.RawGetInt(1))
			return class
		}
	}
	return nil
}

func (a *API) bindClass(c *class) *boundClass {
	L := a.state.L
	b := &boundClass{class: c, meta: L.CreateTable(1, 8), getters: map[string]func(*API, any) lua.LValue{}}
	b.meta.RawSetInt(1, &lua.LUserData{Value: c, Metatable: lua.LNil})
	set := func(event string, handler func(L *lua.LState) lua.LValue) {
		b.meta.RawSetString(event, L.NewFunction(func(L *lua.LState) int { L.Push(handler(L)); return 1 }))
	}
	set("__index", func(L *lua.LState) lua.LValue {
		name, ok := L.Get(2).(lua.LString)
		if !ok {
			return lua.LNil
		}
		get := b.getters[string(name)]
		if get == nil {
			get = a.bindMember(b, string(name))
		}
		return get(a, L.CheckUserData(1).Value)
	})
	set("__newindex", func(L *lua.LState) lua.LValue {
		i := slices.IndexFunc(c.fields, func(f field) bool { return f.set != nil && L.Get(2) == lua.LString(f.name) })
		if i < 0 {
			a.check(usagef("cannot set %s: such fields of sk.%s are read-only", L.Get(2), c.name))
		}
		a.check(c.fields[i].set(a, L.CheckUserData(1).Value, L.Get(3)))
		return lua.LNil
	})
	set("__tostring", func(L *lua.LState) lua.LValue {
		if c.text == nil {
			return lua.LString("sk." + c.name)
		}
		return lua.LString(c.text(L.CheckUserData(1).Value))
	})
	set("__concat", concat)
	set("__eq", func(L *lua.LState) lua.LValue {
		x, y := L.CheckUserData(1).Value, L.CheckUserData(2).Value
		return lua.LBool(x == y || c.same != nil && c.same(x, y))
	})
	b.meta.RawSetString("__pairs", L.NewFunction(func(L *lua.LState) int {
		fields, at := a.record(c.name, L.CheckUserData(1).Value), lua.LNil
		L.Push(L.NewFunction(func(L *lua.LState) int {
			name, v := fields.Next(at)
			at = name
			L.Push(name)
			L.Push(v)
			return 2
		}))
		return 1
	}))
	return b
}

func concat(thread *lua.LState) lua.LValue {
	return lua.LString(interp.ToString(thread, thread.Get(1)) + interp.ToString(thread, thread.Get(2)))
}

func (a *API) bindMember(b *boundClass, name string) func(*API, any) lua.LValue {
	if i := slices.IndexFunc(b.fields, func(f field) bool { return f.name == name }); i >= 0 {
		b.getters[name] = b.fields[i].get
	} else if fn := b.methods[name]; fn != nil {
		method := a.bind(fn)
		b.getters[name] = func(*API, any) lua.LValue { return method }
	} else if b.unknown == nil {
		a.check(a.unknownName("a "+strings.ToLower(b.name), name, b.members()))
	} else {
		return func(*API, any) lua.LValue { return b.unknown(a, name) }
	}
	return b.getters[name]
}

func (a *API) unknownName(owner, name string, known []string) error {
	if library := owner + "." + name; slices.Contains(libraryNames(a.cfg.Libraries), library) {
		return usagef("%s is a library: write local %s = require %q", library, name, library)
	}
	return usagef("%s has no %q%s", owner, name, suggest.Hint(name, known))
}

// record returns the declared fields of a Go value as a plain table.
func (a *API) record(class string, value any) *lua.LTable {
	fields := a.catalog.classes[class].fields
	table := a.state.L.CreateTable(0, min(len(fields), 8))
	for i := range fields {
		if f := &fields[i]; !f.lazy {
			if v := f.get(a, value); v != lua.LNil {
				table.RawSetString(f.name, v)
			}
		}
	}
	return table
}

// Members lists, in order, the names that may follow a value and a dot or a colon. It runs no Lua.
func (a *API) Members(v lua.LValue) []string {
	if class := a.classOf(v); class != nil {
		return class.members()
	}
	var names []string
	if table, ok := v.(*lua.LTable); ok {
		table.ForEach(func(k, _ lua.LValue) {
			if name, ok := k.(lua.LString); ok {
				names = append(names, string(name))
			}
		})
	}
	slices.Sort(names)
	return names
}

// Member returns a field or a method of a value, or nil. It runs no Lua and raises nothing.
func (a *API) Member(v lua.LValue, name string) lua.LValue {
	if table, ok := v.(*lua.LTable); ok {
		return table.RawGetString(name)
	}
	if class := a.classOf(v); class != nil && slices.Contains(class.members(), name) {
		return a.bindMember(a.boundClass(class.name), name)(a, v.(*lua.LUserData).Value)
	}
	return lua.LNil
}

// TerminalOf returns the terminal that a Lua value is, or nil.
func TerminalOf(v lua.LValue) *term.Terminal {
	t, _ := unwrap[*term.Terminal](v)
	return t
}

func (a *API) stringList(texts []string) *lua.LTable {
	list := a.state.L.CreateTable(len(texts), 0)
	for i, text := range texts {
		list.RawSetInt(i+1, lua.LString(text))
	}
	return list
}

// orNil returns nil for a zero value.
func orNil[T lua.LString | lua.LNumber](v T) lua.LValue {
	var zero T
	if v == zero {
		return lua.LNil
	}
	return any(v).(lua.LValue)
}

// longString returns text as a Lua long string, or quoted if one cannot hold it.
func longString(text string) string {
	if strings.ContainsAny(text, "\r\n") {
		return "(" + Quote(text) + ")"
	}
	return bracketed(text)
}

// bracketed returns text as a long string of Lua's.
func bracketed(text string) string {
	level := ""
	for strings.Contains(text+"]", "]"+level+"]") {
		level += "="
	}
	return "[" + level + "[" + text + "]" + level + "]"
}
