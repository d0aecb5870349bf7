package luaapi

import (
	"errors"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
)

// A patternValue is a pattern other than a string, with the Lua source that makes it.
type patternValue struct {
	term.Pattern
	source string
}

// expressions holds recent results of sk.re until they are collected, so that a loop does not compile its own each time.
type expressions map[string]weak.Pointer[patternValue]

func (e expressions) compile(source string) (*patternValue, error) {
	const most = 256
	if known := e[source].Value(); known != nil {
		return known, nil
	}
	p, err := term.Regexp(source)
	if err != nil {
		return nil, err
	}
	if len(e) >= most {
		clear(e)
	}
	value := &patternValue{p, "sk.re" + longString(source)}
	e[source] = weak.Make(value)
	return value, nil
}

var (
	alternativeKind = &kind{want: "a string, sk.re[[...]], sk.EOF or sk.TIMEOUT", decode: func(_ *API, v lua.LValue) (any, error) {
		if text, ok := v.(lua.LString); ok {
			return term.Text(string(text)), nil
		} else if p, ok := unwrap[*patternValue](v); ok {
			return p.Pattern, nil
		}
		return nil, nil
	}}

	patternKind = &kind{
		typ: "sk.Pattern", alias: "string|sk.Matcher|(string|sk.Matcher)[]", want: "a string, sk.re[[...]] or a list of those",
		help: "A string matches literally. In a list the first to appear wins, and ties go to list order. " +
			"A list that is a call's pattern may hold the options too: `t:expect { \"yes\", \"no\", timeout = 2 }`.",
		decode: func(a *API, v lua.LValue) (any, error) {
			table, ok := v.(*lua.LTable)
			if !ok {
				return alternativeKind.decode(a, v)
			}
			items, err := a.readList(table, alternativeKind)
			if err != nil {
				return nil, err
			} else if len(items) == 0 {
				return nil, errors.New("the list is empty")
			}
			return term.Any(typed[term.Pattern](items)...), nil
		},
	}
)

func patternParam() param { return arg("pattern", patternKind, "").withOptions() }

// A found is a match, with what only some calls know of it.
type found struct {
	*term.Match
	index, alternative int
	value              lua.LValue
	withTerminal       bool
}

func patternGroup() group {
	event := func(name, help string, p func() term.Pattern) constant {
		return constant{name, "sk.Matcher", help, func(a *API) lua.LValue { return a.object("Matcher", &patternValue{p(), name}) }}
	}
	before := fieldOf("before", "string?", "From the stream: the unread output before the match. Reading it is an error if the buffer dropped some.", nothing[*found])
	before.lazy = true
	return group{
		title: "Patterns and matches",
		kinds: []*kind{patternKind},
		functions: []function{{
			name: "sk.re", help: "Compiles a regular expression in RE2 syntax, in which `^` and `$` match at each line. Write it as a long string: `sk.re[[(\\d+) files]]`.",
			params:  []param{arg("expression", textKind, "")},
			returns: []result{{"sk.Matcher", ""}},
			run: func(c *call) error {
				p, err := c.expressions.compile(c.text("expression"))
				if err != nil {
					return err
				}
				return c.push(c.object("Matcher", p))
			},
		}, {
			name: "sk.find", help: "Searches a string, such as a reply, for the first match of a pattern.",
			params:  []param{arg("text", textKind, ""), patternParam()},
			options: []param{opt("at_end", flagKind, "The match must end where the string does.")},
			returns: []result{{"sk.Match?", "Its `before` is the string up to the match."}},
			run:     findInText,
		}},
		constants: []constant{
			event("sk.EOF", "In a list of patterns, makes the program's exit a match instead of an error.", term.EOF),
			event("sk.TIMEOUT", "In a list of patterns, makes the timeout a match instead of an error.", term.Timeout),
		},
		classes: []class{{
			name: "Matcher", help: "A regular expression, `sk.EOF` or `sk.TIMEOUT`. `tostring` gives the Lua that makes it.",
			text: func(p any) string { return p.(*patternValue).source },
		}, {
			name: "Match", others: "string",
			help: "A table. Captures are `m[1]`, `m[2]` and, if named, `m.name`; one that took no part is nil, and a named one hides a field of that name. " +
				"`tostring` and `..` give the text.",
			fields: []field{
				fieldOf("text", "string", "What matched.", func(_ *API, m *found) lua.LValue { return lua.LString(m.Text) }),
				fieldOf("index", "integer", "Its place in the list.", func(_ *API, m *found) lua.LValue { return lua.LNumber(m.index + 1) }),
				before,
				fieldOf("row", "integer?", "From a screen: where it starts. Rows of the scrollback count down from 0.", func(_ *API, m *found) lua.LValue {
					if m.Col == 0 {
						return lua.LNil
					}
					return lua.LNumber(m.Row)
				}),
				fieldOf("col", "integer?", "", func(_ *API, m *found) lua.LValue { return orNil(lua.LNumber(m.Col)) }),
				fieldOf("screen", "sk.Screen?", "The screen that matched.", func(a *API, m *found) lua.LValue { return a.ScreenValue(m.Screen) }),
				fieldOf("value", "any", "From a wait for a function: what that returned.", func(_ *API, m *found) lua.LValue { return m.value }),
				fieldOf("terminal", "sk.Terminal?", "From `sk.expect` or a handler: where it matched.", func(a *API, m *found) lua.LValue {
					if !m.withTerminal {
						return lua.LNil
					}
					return a.TerminalValue(m.Terminal)
				}),
				fieldOf("alternative", "integer?", "From `sk.expect`, where `index` counts pairs: its place in that pair's list.",
					func(_ *API, m *found) lua.LValue { return orNil(lua.LNumber(m.alternative)) }),
			},
		}},
	}
}

func findInText(c *call) error {
	text, atEnd := c.text("text"), c.flag("at_end")
	hit, ok := c.pattern("pattern").Find([]byte(text), func(_, end int) bool { return !atEnd || end == len(text) })
	if !ok {
		return c.push(lua.LNil)
	}
	m := c.match(foundAt(&term.Match{Text: hit.Text, Index: hit.Index, Groups: hit.Groups}))
	m.RawSetString("before", lua.LString(text[:hit.Start]))
	return c.push(m)
}

func nothing[T any](*API, T) lua.LValue { return lua.LNil }

func foundAt(m *term.Match) *found { return &found{Match: m, index: m.Index, value: lua.LNil} }

func (a *API) makeMatchMethods() {
	a.matchText = a.state.L.NewFunction(func(L *lua.LState) int { L.Push(L.CheckTable(1).RawGetString("text")); return 1 })
	a.matchConcat = a.state.L.NewFunction(func(L *lua.LState) int { L.Push(concat(L)); return 1 })
}

// match returns a match as a table. Its metatable is its own, since a table has no other room for the Go value.
func (a *API) match(m *found) *lua.LTable {
	L, table := a.state.L, a.record("Match", m)
	for i, g := range m.Groups {
		if g.Matched {
			if table.RawSetInt(i+1, lua.LString(g.Text)); g.Name != "" {
				table.RawSetString(g.Name, lua.LString(g.Text))
			}
		}
	}
	meta := L.CreateTable(0, 3)
	meta.RawSetString("__tostring", a.matchText)
	meta.RawSetString("__concat", a.matchConcat)
	if m.FromStream() {
		meta.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
			if L.Get(2) != lua.LString("before") {
				return 0
			}
			before, err := m.Before()
			a.check(err)
			table.RawSetString("before", lua.LString(before))
			L.Push(lua.LString(before))
			return 1
		}))
	}
	table.Metatable = meta
	return table
}

// pushMatch returns the outcome of a search from a call.
func (c *call) pushMatch(m *term.Match, err error) error {
	if err != nil {
		return err
	} else if m == nil {
		return c.push(lua.LNil)
	}
	if m.Text == "" && c.testing != nil { // as that of sk.EOF is
		c.sawEOF(m)
	}
	return c.push(c.match(foundAt(m)))
}
