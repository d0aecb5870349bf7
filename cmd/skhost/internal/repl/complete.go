package repl

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/scripts"
)

// mostInherited bounds a chain of __index tables, which may be a loop.
const mostInherited = 8

// complete is a liner.WordCompleter. It runs no Lua.
func (r *REPL) complete(line string, pos int) (head string, completions []string, tail string) {
	before, tail := string([]rune(line)[:pos]), string([]rune(line)[pos:])
	if strings.TrimSpace(before) == "" { // as in pasted code
		return before, []string{"  "}, tail
	}
	start := len(strings.TrimRightFunc(before, func(c rune) bool { return c == '.' || c == ':' || luaapi.IsName("_"+string(c)) }))
	if at := strings.LastIndex(before[start:], ".."); at >= 0 {
		start += at + len("..")
	}
	word := before[start:]
	var names []string
	switch at := strings.LastIndexAny(word, ".:"); {
	case start == 0 && at == 0:
		names = commandNames()
	case strings.HasPrefix(before, ".help "):
		if manual, err := luaapi.Reference(scripts.Libraries()); err == nil {
			names = manual.Names()
		}
	case at >= 0:
		names, start, word = r.members(r.resolve(word[:at]), word[at] == ':'), start+at+1, word[at+1:]
	case word != "":
		names = slices.Concat(r.session.Locals(), r.api.Members(r.api.State().L.Env), luaapi.Keywords())
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, word) })
	slices.Sort(names)
	return before[:start], slices.Compact(names), tail
}

// resolve returns the value of a path such as sk.json, or nil.
func (r *REPL) resolve(path string) lua.LValue {
	first, rest, _ := strings.Cut(path, ".")
	v := r.session.Get(first)
	for name := range strings.FieldsFuncSeq(rest, func(c rune) bool { return c == '.' }) {
		v = r.api.Member(v, name)
	}
	return v
}

// members lists the fields of a value, with those that it inherits, or its methods alone.
func (r *REPL) members(v lua.LValue, methods bool) (names []string) {
	for range mostInherited {
		for _, name := range r.api.Members(v) {
			if luaapi.IsName(name) && !strings.HasPrefix(name, "__") && (!methods || r.api.Member(v, name).Type() == lua.LTFunction) {
				names = append(names, name)
			}
		}
		v = r.api.State().L.GetMetaField(v, "__index")
	}
	return names
}
