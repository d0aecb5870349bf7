package luaapi

import (
	"context"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// A call is one call of a declared function, with its arguments decoded. It is
// reused once run has returned, so a closure that lives longer must not hold it.
type call struct {
	*API
	values
	L    *lua.LState
	ctx  context.Context
	task *task
	fn   *function
	self any            // the Go value of the receiver
	t    *term.Terminal // the receiver, or else the terminal that the call made or chose

	few [4]any // spares most calls an allocation
}

func (c *call) push(results ...lua.LValue) error {
	c.task.Acquire()
	for _, v := range results {
		c.L.Push(v)
	}
	return nil
}

// bind returns a declared function as a Lua value.
func (a *API) bind(fn *function) *lua.LFunction {
	return a.state.L.NewFunction(func(L *lua.LState) int {
		c := a.spare
		if a.spare = nil; c == nil {
			c = new(call)
		}
		c.API, c.L, c.ctx, c.fn = a, L, L.Context(), fn
		a.check(c.decode())
		n := c.perform(fn.run, fn.step)
		*c, a.spare = call{}, c
		if fn.chains {
			L.Push(L.Get(1))
			return 1
		}
		return n
	})
}

// later returns a Lua function, such as an iterator, each call of which goes on with c's work.
func (c *call) later(step bool, run func(*call) error) *lua.LFunction {
	kept := call{API: c.API, values: values{c.declared, slices.Clone(c.decoded)}, fn: c.fn, self: c.self, t: c.t}
	return c.state.L.NewFunction(func(L *lua.LState) int {
		L.SetTop(0)
		next := kept
		next.L, next.ctx = L, L.Context()
		return next.perform(run, step)
	})
}

// perform returns the number of results, or raises.
func (c *call) perform(run func(*call) error, step bool) int {
	top := c.L.GetTop()
	c.task = c.API.task()
	if !step {
		c.check(run(c))
	} else if observer := c.observer; observer != nil {
		s := c.describeStep()
		err := c.failure(c.noting(c.runStep(run)))
		s.Terminal, s.Duration, s.Err = c.t, time.Since(s.Start), c.Explain(err)
		observer(s)
		c.check(err)
	} else {
		c.check(c.noting(c.runStep(run)))
	}
	return c.L.GetTop() - top
}

// runStep lets other tasks run meanwhile.
func (c *call) runStep(run func(*call) error) error {
	if c.t != nil && c.taskCount > 0 {
		defer c.use(c.t)()
	}
	if !c.fn.keepsTurn {
		c.task.Release()
		defer c.task.Acquire()
	}
	return run(c)
}

// A Step is a call that spawned, sent input or waited.
type Step struct {
	// Name is as in the reference: "sk.spawn", "t:line".
	Name string
	// Terminal is nil for a call that concerns none, and for a spawn that failed.
	Terminal *term.Terminal
	// Args are those after the receiver, with Withheld for the text of t:secret. Other
	// arguments may hold text that is a secret, or becomes one later, so redact what
	// you write. Tables are the script's own, and may change afterwards.
	Args []lua.LValue
	// Given is Args with no text redacted, for a script that has to do the same again.
	Given   []lua.LValue
	Secrets *term.Secrets
	// File and Line are the user's, also for a call that a bundled library made.
	File string
	Line int
	// CallerFile and CallerLine are the user's outermost call that led there, if it is another.
	CallerFile string
	CallerLine int
	Start      time.Time
	Duration   time.Duration
	Err        error // as from Explain
	// Library is the bundled library that made the call, such as "sk.test", or "".
	Library string
	// Task is such as "task 2" or "item 17", or "" outside all tasks.
	Task string

	waits bool
}

// IsWait reports whether the step ends by waiting for its program.
func (s Step) IsWait() bool { return s.waits }

// Withheld stands for a secret in Step.Args.
const Withheld = lua.LString("********")

// Observe sets the one function that is told of each step as it ends; nil removes it.
// It runs while its task has the turn. A step in a handler ends before the wait that ran it.
func (a *API) Observe(observer func(Step)) { a.observer = observer }

// Observer returns what Observe was last given.
func (a *API) Observer() func(Step) { return a.observer }

func (c *call) describeStep() Step {
	s := Step{Name: c.fn.name, Task: c.task.name, Secrets: &c.secrets, waits: c.fn.waits}
	stack := c.state.Stack()
	if i := slices.IndexFunc(stack, func(f interp.Frame) bool { return f.File != "" }); i >= 0 && bundled(stack[i].File) {
		s.Library = libraryOf(stack[i].File)
	}
	if frames := usersFrames(stack); len(frames) > 0 {
		s.File, s.Line = frames[0].File, frames[0].Line
		if outer := frames[len(frames)-1]; outer.File != s.File || outer.Line != s.Line {
			s.CallerFile, s.CallerLine = outer.File, outer.Line
		}
	}
	for i := c.firstArg(); i <= c.L.GetTop(); i++ {
		v := c.L.Get(i)
		if n := len(s.Args); n < len(c.fn.params) && c.fn.params[n].kind == secretKind {
			v = Withheld
		}
		s.Given = append(s.Given, v)
		if text, ok := v.(lua.LString); ok {
			v = lua.LString(c.secrets.Redact(string(text)))
		}
		s.Args = append(s.Args, v)
	}
	s.Start = time.Now()
	return s
}

// module makes the table of a name such as "sk" or "sk.json".
func (a *API) module(path string) *lua.LTable {
	L := a.state.L
	table := L.CreateTable(0, 16)
	add := func(name string, value func() lua.LValue) {
		name, inside := strings.CutPrefix(name, path)
		if name, ok := strings.CutPrefix(name, "."); !inside || !ok {
			return
		} else if inner, _, nested := strings.Cut(name, "."); !nested {
			table.RawSetString(name, value())
		} else if table.RawGetString(inner) == lua.LNil {
			table.RawSetString(inner, a.module(path+"."+inner))
		}
	}
	for _, g := range a.catalog.groups {
		for i := range g.functions {
			add(g.functions[i].name, func() lua.LValue { return a.bind(&g.functions[i]) })
		}
		for _, k := range g.constants {
			add(k.name, func() lua.LValue { return k.value(a) })
		}
	}
	meta := L.CreateTable(0, 1)
	meta.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		name, ok := L.Get(2).(lua.LString)
		if ok {
			a.check(a.unknownName(path, string(name), a.Members(table)))
		}
		return 0
	}))
	table.Metatable = meta
	return table
}
