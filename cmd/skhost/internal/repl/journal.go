package repl

import (
	"context"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// mostSalvaged is how many steps of a line that failed are kept for the script.
const mostSalvaged = 200

// A stepLog is what one line did to terminals.
type stepLog struct {
	first  *luaapi.Step
	inputs []luaapi.Step // those that changed a program, up to mostSalvaged and one
	used   []use         // in the order of their last use
	secret bool
}

type use struct {
	terminal *term.Terminal
	stirred  bool // it was started or got input, and no wait has followed
}

func (l *stepLog) add(s luaapi.Step) {
	if s.Name == "t:on" || s.Name == "t:read" || s.Name == "t:discard" { // the program notices none of these
		return
	}
	if l.first == nil {
		l.first = &s
	}
	l.secret = l.secret || s.Name == "t:secret"
	if s.Terminal == nil {
		return
	}
	stirs := !isWait(s.Name)
	if (s.Err == nil && stirs || s.Name == "t:ask") && len(l.inputs) <= mostSalvaged {
		l.inputs = append(l.inputs, s)
	}
	l.used = append(slices.DeleteFunc(l.used, func(u use) bool { return u.terminal == s.Terminal }), use{s.Terminal, stirs})
}

func isWait(name string) bool {
	return slices.Contains([]string{"t:expect", "sk.expect", "t:ask", "t:wait", "t:settle", "t:frames", "t:wait_exit", "t:terminate"}, name)
}

// A journal keeps the script that .save writes. Between lines the REPL settles, and the
// person waits by eye, so the script has to do both in so many words.
type journal struct {
	*REPL
	script luagen.Script
	debts  []debt
}

// A debt is a settle that the script may need before its next line.
type debt struct {
	terminal *term.Terminal
	name     string
	began    time.Time
	took     time.Duration // 0 while the program is still busy
	printing bool          // it is, and its screen keeps changing
}

func (j *journal) settling(t *term.Terminal, began time.Time, done bool) {
	d := debt{terminal: t, name: j.nameOf(t), began: began}
	if done {
		d.took = time.Since(began)
	}
	if j.debts = slices.DeleteFunc(j.debts, func(d debt) bool { return d.terminal == t }); d.name != "" {
		j.debts = append(j.debts, d)
	}
}

// catchUp notices the programs that have finished their work since the last line.
func (j *journal) catchUp(ctx context.Context) {
	for i, d := range j.debts {
		if d.took > 0 {
			continue
		}
		// A program that animates while it reads never settles, here or in a replay.
		if state, _ := d.terminal.State(); state == term.Busy || !settles(ctx, d.terminal, 0) {
			j.debts[i].printing = !settles(ctx, d.terminal, luagen.Started)
		} else {
			j.debts[i].took = time.Since(d.began)
		}
	}
}

// settles looks briefly.
func settles(ctx context.Context, t *term.Terminal, quiet time.Duration) bool {
	_, _, err := t.WithoutHandlers().Settle(ctx, term.SettleOptions{Quiet: quiet, Timeout: luagen.Started})
	return err == nil
}

// pay writes the settles that are due before source, which took these steps.
func (j *journal) pay(source string, steps *stepLog) {
	for _, d := range j.debts {
		s := steps.first
		direct := s != nil && s.Terminal == d.terminal && strings.HasPrefix(source, d.name+":")
		switch {
		case d.took == 0 && s != nil && s.Terminal == d.terminal && (s.Name == "t:key" || s.Name == "t:signal"):
			// This may be an interrupt, for a command that has to have started.
			j.script.Program(d.name).WaitStarted(d.printing, 0)
		case d.took == 0:
		case direct && d.took < patience/3 && (s.Name == "t:type" || s.Name == "t:line" && !d.terminal.Screen().Alt || isWait(s.Name) && s.Name != "t:ask"):
			// These wait by themselves.
		default:
			j.script.Program(d.name).Settle(d.took)
		}
	}
	j.debts = slices.DeleteFunc(j.debts, func(d debt) bool {
		return d.took > 0 || slices.ContainsFunc(steps.used, func(u use) bool { return u.terminal == d.terminal })
	})
}

// keep adds a line that worked, as a statement.
func (j *journal) keep(source string, steps *stepLog) {
	state := j.api.State()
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
	case steps.first == nil && !strings.ContainsAny(source, `("'{`): // it calls nothing, and was only for looking at
		return
	default:
		source = "_ = " + source
	}
	if chunk, err := state.Load(chunkName, source); err == nil && returnsEarly(chunk) {
		source = "(function() " + source + "\nend)()"
	}
	j.pay(source, steps)
	j.script.Lua(source)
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

// salvage adds the input that a line sent before it failed, on which later lines may build.
func (j *journal) salvage(steps *stepLog) {
	if len(steps.inputs) == 0 {
		return
	}
	j.pay("", steps)
	if len(steps.inputs) > mostSalvaged {
		j.script.Comment("A line that failed is left out here, though it sent input.")
		return
	}
	for _, s := range steps.inputs {
		if name := j.nameOf(s.Terminal); name == "" || !j.repeat(name, s) {
			j.script.Comment("A line that failed is left out here, though it called " + s.Name + ".")
		}
	}
	for _, u := range steps.used {
		j.settling(u.terminal, time.Now(), false)
	}
}

func (j *journal) repeat(name string, s luaapi.Step) bool {
	L := j.api.State().L
	switch s.Name {
	case "t:secret":
		return false
	case "t:ask":
		if len(s.Args) == 0 {
			return false
		}
		return j.script.Program(name).Call(L, "line", s.Args[:1])
	case "sk.spawn":
		call, ok := luagen.Call(L, "sk.spawn", s.Args)
		if ok = ok && luagen.IsName(name); ok && L.GetGlobal(name) == j.api.TerminalValue(s.Terminal) {
			j.script.Lua(name + " = " + call)
		} else if ok {
			j.script.Lua("local " + name + " = " + call)
		}
		return ok
	}
	return j.script.Program(name).Call(L, strings.TrimPrefix(s.Name, "t:"), s.Args)
}
