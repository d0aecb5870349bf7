package luaapi

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
)

func testGroup() group {
	return group{
		title: "Comparing and redacting",
		help:  "What `sk.test` builds its checks from, for checks of your own.",
		functions: []function{{
			name: "sk.diff", help: "Compares two texts line by line.",
			params:  []param{arg("want", textKind, ""), arg("got", textKind, "")},
			returns: []result{{"string", "A unified diff, or \"\" if they are the same."}},
			run:     func(c *call) error { return c.push(lua.LString(check.Diff(c.text("want"), c.text("got")))) },
		}, {
			name: "sk.inspect", help: "Returns a value as Lua source, with sorted keys and a line for each field and each line of text, so that a diff finds what differs.",
			params: []param{arg("value", anyKind, "")}, returns: []result{{"string", ""}},
			run: func(c *call) error {
				p := whole()
				p.spread, p.state, p.ctx = true, c.state, c.ctx
				return c.push(lua.LString(p.value(c.L.Get(1))))
			},
		}, {
			name: "sk.secret", help: "Has text redacted as `t:secret` does, without typing it: for a token that a program gets in another way.",
			params: []param{arg("text", textKind, "")}, returns: []result{{"string", "The same text."}},
			run: func(c *call) error {
				for line := range strings.Lines(c.text("text")) { // a screen shows them apart
					c.secrets.Add(strings.TrimSpace(line))
				}
				return c.push(lua.LString(c.text("text")))
			},
		}, {
			name: "sk.redact", help: "Replaces each character of what `t:secret` and `sk.secret` have been given so far by `*`.",
			params: []param{arg("text", textKind, "")}, returns: []result{{"string", ""}},
			run: func(c *call) error { return c.push(lua.LString(c.secrets.Redact(c.text("text")))) },
		}, {
			name: "s:describe", help: "Returns the screen in a form that is the same from run to run, with secrets redacted.",
			options: []param{
				opt("mask", maskKind, "A region shows as `"+check.RegionMark+"`, and a pattern's match as `"+check.MatchMark+"`, whatever its width."),
				opt("region", regionKind, "Describe this part only. The regions of `mask` still count from the corner of the whole screen."),
			},
			returns: []result{
				{"string[]", "The rows, without the blank ones at the end. A wrapped line that holds a match of `mask` is one row."},
				{"string[]", "Each stretch that has a style, such as `2:5 bold fg=1 \"error\"`."},
			},
			run: func(c *call) error {
				rows, styles, err := check.Describe(c.screen(), &c.secrets, get[term.Mask](&c.values, "mask"), c.region())
				if err != nil {
					return usagef("s:describe: %w", err)
				}
				return c.push(c.stringList(rows), c.stringList(styles))
			},
		}},
	}
}

// ScreenOf returns the screen that a Lua value is, or nil.
func ScreenOf(v lua.LValue) *term.Screen {
	if s, ok := unwrap[*screen](v); ok {
		return s.Screen
	}
	return nil
}
