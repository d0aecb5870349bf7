package repl

import (
	"context"
	"errors"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// settleLimit is how long a busy program may keep the prompt from the person.
const settleLimit = time.Second

// settle shows a program's answer to the input that it has just got.
func (r *REPL) settle(ctx context.Context, t *term.Terminal) error {
	if r.current = t; !r.owns(t) {
		return nil
	}
	_, _, err := t.Settle(ctx, term.SettleOptions{Timeout: settleLimit})
	r.view.screen(t, r.label(t))
	if failure, ok := err.(*term.Error); ok && failure.Kind == term.KindTimeout || ctx.Err() != nil { //nolint:errorlint // a handler's own timeout is wrapped
		return nil
	}
	return r.api.Explain(err)
}

func (r *REPL) owns(t *term.Terminal) bool { return slices.Contains(r.api.Terminals(), t) }

// label tells terminals apart, where there are several.
func (r *REPL) label(t *term.Terminal) string {
	if len(r.api.Terminals()) < 2 {
		return ""
	} else if name := r.follow(t).name; name != "" {
		return name + " (" + t.Name() + ")"
	}
	return t.Name()
}

// holds reports whether a name from nameOf still stands for the terminal.
func (r *REPL) holds(name string, t *term.Terminal) bool {
	return name != "" && luaapi.TerminalOf(r.resolve(name)) == t
}

// nameOf returns a variable that holds the terminal, or a field such as sh.terminal, or "".
func (r *REPL) nameOf(t *term.Terminal) (found string) {
	holder := func(v lua.LValue) (field string, ok bool) {
		if table, isTable := v.(*lua.LTable); isTable && luaapi.TerminalOf(v) == nil {
			v, field = table.RawGetString("terminal"), ".terminal"
		}
		return field, luaapi.TerminalOf(v) == t
	}
	var globals []string
	r.api.State().L.Env.ForEach(func(name, v lua.LValue) {
		if _, ok := holder(v); ok {
			globals = append(globals, name.String())
		}
	})
	slices.Sort(globals)
	for _, name := range append(r.session.Locals(), globals...) {
		if field, ok := holder(r.session.Get(name)); !ok || !luaapi.IsName(name) {
			continue
		} else if found = name + field; field == "" {
			break
		}
	}
	return found
}

// terminal returns the one that a command names, or else the one that was used last.
func (r *REPL) terminal(name string) (*term.Terminal, error) {
	if name != "" {
		v := r.resolve(name)
		for _, v := range []lua.LValue{v, r.api.Member(v, "terminal")} {
			if t := luaapi.TerminalOf(v); t != nil {
				return t, nil
			}
		}
		return nil, errors.New(name + " is not a terminal")
	}
	if open := r.api.Terminals(); len(open) > 0 && !slices.Contains(open, r.current) {
		r.current = open[len(open)-1]
	}
	if r.current == nil {
		return nil, errors.New(`there is no terminal yet; start one with t = sk.spawn { "bash" }`)
	}
	return r.current, nil
}
