package luaapi

import (
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// groups lists the whole API, in the order of the reference.
func groups() []group {
	return []group{
		spawnGroup(),
		inputGroup(),
		waitGroup(),
		lifetimeGroup(),
		linkGroup(),
		patternGroup(),
		screenGroup(),
		findGroup(),
		ttyGroup(),
		videoGroup(),
		keyGroup(),
		taskGroup(),
		errorGroup(),
		helperGroup(),
		jsonGroup(),
		testGroup(),
		pauseGroup(),
		spoolGroup(),
	}
}

// A group is one section of the reference. It may add methods to another group's class.
type group struct {
	title, help string
	functions   []function
	constants   []constant
	classes     []class
	kinds       []*kind // named types that the reference explains here
}

// A function is called by its name: "sk.spawn", "sk.key.encode", or "t:send" for a
// method of the class whose receiver is "t".
type function struct {
	name, help string
	params     []param
	options    []param // of a last table
	bare       string  // the option that a number in place of that table sets; "timeout" if there is one
	returns    []result
	chains     bool // returns its receiver
	// A step spawns, sends input or waits. The observer is told, and other tasks run until it
	// calls push or returns. Until then it may read its arguments, make new values, adopt a
	// terminal and use state.Call; all else that is Lua's or the state's needs call.withTurn.
	step  bool
	waits bool // its steps end by waiting for the program
	// keepsTurn marks a step that lets other tasks run only in state.Blocking and call.meanwhile.
	keepsTurn bool
	unsafe    bool // denied in the sandbox
	// run reads its arguments from the call, and pushes its results.
	run func(*call) error

	class *class  // of the receiver
	slots []param // params, then options
}

// A param is an argument, an option or a field of a table that a script passes in.
type param struct {
	name     string
	kind     *kind
	help     string
	required bool
	variadic bool // the last argument only; its value is a []any
	inline   bool // a list that may hold the options too
	unsafe   bool // denied in the sandbox
}

func arg(name string, k *kind, help string) param {
	return param{name: name, kind: k, help: help, required: true}
}

func opt(name string, k *kind, help string) param { return param{name: name, kind: k, help: help} }

func (p param) repeated() param    { p.variadic = true; return p }
func (p param) withOptions() param { p.inline = true; return p }
func (p param) unsandboxed() param { p.unsafe = true; return p }

// A result has a LuaLS type.
type result struct{ typ, help string }

// A constant is a member of sk that is not a function.
type constant struct {
	name, typ, help string
	value           func(*API) lua.LValue
}

// A class describes what the API returns: an object (see API.object), whose fields are
// read on demand, or a plain table (see API.record).
type class struct {
	name, help string
	receiver   string // what the reference calls an instance
	fields     []field
	others     string                // the type of a record's fields that are not declared, if it has any
	text       func(self any) string // for tostring
	same       func(x, y any) bool   // for ==; by default the Go values are compared
	// unknown, if set, answers for a name that is not declared, which is otherwise an error.
	unknown func(a *API, name string) lua.LValue

	methods map[string]*function
}

// A field is read-only unless it is settable.
type field struct {
	name, typ, help string
	get             func(a *API, self any) lua.LValue
	lazy            bool // left out of a record
	set             func(a *API, self any, v lua.LValue) error
}

// settable lets a script assign a value of a kind to the field.
func (f field) settable(k *kind, set func(self, value any)) field {
	f.set = func(a *API, self any, v lua.LValue) error {
		value, err := k.read(a, f.name, v)
		if err != nil {
			return usagef("%w", err)
		}
		set(self, value)
		return nil
	}
	return f
}

func fieldOf[T any](name, typ, help string, get func(*API, T) lua.LValue) field {
	return field{name: name, typ: typ, help: help, get: func(a *API, self any) lua.LValue { return get(a, self.(T)) }}
}

// members lists the names of the fields and methods, sorted.
func (c *class) members() []string {
	var names []string
	for _, f := range c.fields {
		names = append(names, f.name)
	}
	for name := range c.methods {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// A catalog is the groups, indexed. Nothing changes it, so all APIs share one.
type catalog struct {
	groups  []group
	classes map[string]*class
}

var sharedCatalog = sync.OnceValue(func() *catalog {
	c := &catalog{groups: groups(), classes: map[string]*class{}}
	receivers := map[string]*class{}
	for _, g := range c.groups {
		for i := range g.classes {
			class := &g.classes[i]
			c.classes[class.name], receivers[class.receiver] = class, class
			class.methods = map[string]*function{}
		}
	}
	for _, g := range c.groups {
		for i := range g.functions {
			fn := &g.functions[i]
			fn.slots = slices.Concat(fn.params, fn.options)
			if fn.bare == "" && slot(fn.options, "timeout") >= 0 {
				fn.bare = "timeout"
			}
			if receiver, name, ok := strings.Cut(fn.name, ":"); ok {
				fn.class = receivers[receiver]
				fn.class.methods[name] = fn
			}
		}
	}
	return c
})

func slot(params []param, name string) int {
	for i := range params {
		if params[i].name == name {
			return i
		}
	}
	return -1
}
