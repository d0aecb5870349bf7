package repl

import (
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// mostLocals leaves room, within the 200 of a function, for those of secrets and of lines that failed.
const mostLocals = 170

// A followed terminal has its part in the script that .save writes.
type followed struct {
	*replay.Planner
	terminal *term.Terminal
	name     string // "" if no variable holds it
	spawn    []lua.LValue

	// used counts the line's steps up to the last on this terminal. If fresh is set, no wait has followed its start or input.
	used  int
	fresh bool
}

// follow returns a terminal's planner, which writes under the name that the terminal has now.
func (r *REPL) follow(t *term.Terminal) *followed {
	i := slices.IndexFunc(r.followed, func(f *followed) bool { return f.terminal == t })
	if i < 0 {
		i, r.followed = len(r.followed), append(r.followed, &followed{Planner: replay.Follow(t, nil), terminal: t})
	}
	r.rename(r.followed[i])
	return r.followed[i]
}

func (r *REPL) rename(f *followed) {
	if !r.holds(f.name, f.terminal) {
		f.name = r.nameOf(f.terminal)
	}
	script := &r.script
	if f.name == "" {
		script = &replay.Script{Secrets: f.terminal.Secrets()} // which nobody reads
	}
	f.Program = script.Program(f.name)
}

// forgetClosed lets go of the terminals that have been closed, with their scrollback.
func (r *REPL) forgetClosed() {
	open := map[*term.Terminal]bool{}
	for _, t := range r.api.Terminals() {
		open[t] = true
	}
	r.followed = slices.DeleteFunc(r.followed, func(f *followed) bool { return !open[f.terminal] })
	maps.DeleteFunc(r.view.last, func(t *term.Terminal, _ string) bool { return !open[t] })
}

// run calls a line, and adds it to the script. It returns the terminals that the line used, in the order of their last use.
func (r *REPL) run(source string, call func() error) (used []*followed, err error) {
	r.forgetClosed()
	for _, f := range r.followed {
		f.used, f.spawn = 0, nil
		r.rename(f)
		f.Scripted(true)
	}
	steps, secret := 0, false
	r.api.Observe(func(s luaapi.Step) {
		if s.Name == "t:on" || s.Name == "t:read" || s.Name == "t:discard" { // the program notices none of these
			return
		}
		if steps, secret = steps+1, secret || s.Name == "t:secret"; s.Name == "sk.spawn" && s.Err == nil {
			f := r.follow(s.Terminal)
			f.spawn = s.Given
			f.Scripted(true)
		}
		if i := slices.IndexFunc(r.followed, func(f *followed) bool { return f.terminal == s.Terminal }); i >= 0 {
			r.followed[i].used, r.followed[i].fresh = steps, !s.IsWait()
		}
	})
	err = call()
	if r.api.Observe(nil); secret {
		r.forgetSecrets()
	}
	if err == nil {
		r.keep(source, steps > 0)
	}
	for _, f := range r.followed {
		if f.Scripted(false); f.used > 0 {
			used = append(used, f)
		}
	}
	slices.SortFunc(used, func(a, b *followed) int { return a.used - b.used })
	if err != nil {
		r.salvage(used)
	}
	return used, err
}

// catchUp writes the waits that stand for the person's own, before source that repeats all that was done since.
func (r *REPL) catchUp(source string) {
	for _, f := range r.followed {
		f.Replace(strings.HasPrefix(source, f.name+":"))
	}
}

// keep adds a line that worked, as a statement.
func (r *REPL) keep(source string, stepped bool) {
	state := r.api.State()
	compiles := func(source string) bool {
		_, err := state.Load(chunkName, source+"\ndo end")
		return err == nil
	}
	switch source = strings.TrimSpace(strings.TrimPrefix(source, "\ufeff")); {
	case strings.HasPrefix(source, "#!"), source == "":
		return
	case compiles(source):
	case !compiles("_ = " + source): // it ends in a return
		source = withoutLastReturn(source, compiles)
	case !stepped && !strings.ContainsAny(source, `("'{`): // it calls nothing, and was only for looking at
		return
	default:
		source = "_ = " + source
	}
	locals := 0
	if chunk, err := state.Load(chunkName, source); err == nil && returnsEarly(chunk) {
		source = "(function() " + source + "\nend)()"
	} else if err == nil {
		locals = len(chunk.Proto.DbgLocals)
	}
	r.catchUp(source)
	if r.locals += locals; r.locals > mostLocals && r.locals > locals {
		r.script.Nest()
		r.locals = locals
	}
	r.script.Lua(source)
}

// withoutLastReturn turns a return that ends statements into one that others may follow, so that their locals last.
func withoutLastReturn(source string, compiles func(string) bool) string {
	const keyword = "return"
	for at := strings.LastIndex(source, keyword); at >= 0; at = strings.LastIndex(source[:at], keyword) {
		for _, stand := range []string{"do end", "_ ="} {
			if changed := source[:at] + stand + source[at+len(keyword):]; compiles(changed) {
				return changed
			}
		}
	}
	return source
}

// returnsEarly reports whether a chunk has a return besides the one at its end.
func returnsEarly(chunk *lua.LFunction) bool {
	const opcodeShift = 26
	code := chunk.Proto.Code
	return slices.ContainsFunc(code[:len(code)-1], func(word uint32) bool { return int(word>>opcodeShift) == lua.OP_RETURN })
}

// salvage adds what a line did before it failed, on which later lines may build.
func (r *REPL) salvage(used []*followed) {
	for _, f := range used {
		args, ok := luaapi.Source(f.spawn...)
		switch name := r.follow(f.terminal).name; {
		case name == "" || f.spawn != nil && (!ok || !luaapi.IsName(name)):
			r.script.Comment("A line that failed is left out here, though it used " + f.terminal.Name() + ".")
			f.Drop()
		case f.spawn != nil && r.api.State().L.GetGlobal(name) == r.api.TerminalValue(f.terminal):
			r.script.Lua(name + " = " + replay.Call("sk.spawn", args))
		case f.spawn != nil:
			r.script.Lua("local " + name + " = " + replay.Call("sk.spawn", args))
		}
		f.Salvage()
	}
}
