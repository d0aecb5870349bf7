package luaapi

import (
	"errors"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
)

func interactFunction() function {
	return function{
		name: "t:interact", step: true, keepsTurn: true, chains: true, unsafe: true,
		help: "Hands the terminal to the person at the keyboard, until they type the escape or the program exits. Handlers from `t:on` run meanwhile.",
		options: []param{
			opt("escape", textKind, `A chord, characters such as "~.", or several of those with spaces between, as in "ctrl+a x"; "ctrl+]".`),
			opt("keys", keysKind(), "Keys, written as `escape` is, that call a function and do not reach the program. One that returns \"leave\" ends the call. "+
				"The person's terminal stays raw, so end a line that you write to it with \"\\r\\n\"."),
		},
		run: interact,
	}
}

// keysKind gives a map[string]*lua.LFunction.
func keysKind() *kind {
	return &kind{typ: `table<string, fun(t: sk.Terminal): "leave"?>`, want: "a table of functions", decode: func(_ *API, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, nil
		}
		keys := map[string]*lua.LFunction{}
		for k, v := table.Next(lua.LNil); k != lua.LNil; k, v = table.Next(k) {
			name, named := k.(lua.LString)
			fn, callable := v.(*lua.LFunction)
			if !named || !callable {
				return nil, errors.New(`each entry needs keys and a function, as in {["ctrl+t"] = function() ... end}`)
			}
			keys[string(name)] = fn
		}
		return keys, nil
	}}
}

func interact(c *call) (err error) {
	in := c.personsInput()
	if in == nil {
		return usagef("cannot hand over to a person: the input is not a terminal")
	}
	o := term.InteractOptions{In: in, Out: c.state.Stdout(), Escape: c.text("escape"), Keys: map[string]func() error{}}
	for name, fn := range get[map[string]*lua.LFunction](&c.values, "keys") {
		o.Keys[name] = func() (err error) {
			var results []lua.LValue
			c.withTurn(func() { results, err = c.state.Call(c.ctx, fn, c.TerminalValue(c.t)) })
			if err == nil && len(results) > 0 && results[0] == lua.LString("leave") {
				return term.ErrLeave
			}
			return err
		}
	}
	defer c.state.HideStatus()()
	c.state.Blocking(func() { err = c.t.Interact(c.ctx, o) })
	return err
}
