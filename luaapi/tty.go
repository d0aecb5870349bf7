package luaapi

import (
	"cmp"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// A ttyState is what t:tty tells of.
type ttyState struct {
	vt.Settings
	line       *term.LineSettings // nil without a pty
	rows, cols int
}

func ttyGroup() group {
	patience := opt("timeout", timeoutKind, "The most seconds that the program gets to settle first; 1.")
	return group{
		title: "Settings and the clipboard",
		functions: []function{{
			name: "t:tty", step: true, waits: true, help: "Returns what the program has changed about the terminal, beyond a screen's `cursor` and `modes`. It works after the exit too.",
			options: []param{patience}, returns: []result{{"sk.TTY", ""}},
			run: func(c *call) error {
				s, err := c.t.Glance(c.ctx, c.duration("timeout"))
				if err != nil {
					return err
				}
				state := ttyState{Settings: s.Settings(), rows: s.Rows, cols: s.Cols}
				if line, ok := c.t.LineSettings(); ok {
					state.line = &line
				}
				return c.push(c.record("TTY", state))
			},
		}, {
			name: "t:clipboard", step: true, waits: true, help: "Returns what the program last copied with OSC 52, up to 1 MiB. The real clipboard is never read or written.",
			options: []param{patience}, returns: []result{{"string?", "nil if it has copied nothing."}},
			run: func(c *call) error {
				s, err := c.t.Glance(c.ctx, c.duration("timeout"))
				if err != nil {
					return err
				}
				text, set, err := s.Clipboard()
				if err != nil {
					return err
				} else if !set {
					return c.push(lua.LNil)
				}
				return c.push(lua.LString(text))
			},
		}},
		classes: []class{ttyClass()},
	}
}

func ttyClass() class {
	line := func(name, help string, get func(*term.LineSettings) bool) field {
		return fieldOf(name, "boolean?", help, func(_ *API, t ttyState) lua.LValue {
			if t.line == nil {
				return lua.LNil
			}
			return lua.LBool(get(t.line))
		})
	}
	return class{name: "TTY", help: "A table. The first four are nil for a connection, and for a program that `t:close` ended.", fields: []field{
		line("echo", "The kernel echoes input.", func(l *term.LineSettings) bool { return l.Echo }),
		line("canonical", "The kernel edits lines; `false` in raw mode.", func(l *term.LineSettings) bool { return l.Canonical }),
		line("signals", "Ctrl-C and its like send signals.", func(l *term.LineSettings) bool { return l.Signals }),
		line("output_processing", "The kernel translates output, such as LF to CR LF.", func(l *term.LineSettings) bool { return l.OutputProcessing }),
		fieldOf("cursor_shape", `"default"|"block"|"underline"|"bar"`, "", func(_ *API, t ttyState) lua.LValue {
			shapes := [...]lua.LString{"default", "block", "underline", "bar"}
			return shapes[min((t.CursorShape+1)/2, len(shapes)-1)]
		}),
		fieldOf("cursor_blink", "boolean", "It has asked for a shape that blinks.", func(_ *API, t ttyState) lua.LValue { return lua.LBool(t.CursorShape%2 == 1) }),
		fieldOf("margins", "{top: integer, bottom: integer, left: integer, right: integer}", "The part that scrolls.", func(a *API, t ttyState) lua.LValue {
			table, m := a.state.L.CreateTable(0, 4), t.Margins
			for name, n := range map[string]int{"top": max(m.Top, 1), "bottom": cmp.Or(m.Bottom, t.rows), "left": max(m.Left, 1), "right": cmp.Or(m.Right, t.cols)} {
				table.RawSetString(name, lua.LNumber(n))
			}
			return table
		}),
		fieldOf("pen", "sk.Style", "How the next text would look; empty for plain text.", func(a *API, t ttyState) lua.LValue {
			table := a.state.L.CreateTable(0, 4)
			table.RawSetString("fg", colourValue(t.Pen.Fg))
			table.RawSetString("bg", colourValue(t.Pen.Bg))
			table.RawSetString("link", orNil(lua.LString(t.Pen.Link)))
			for _, attribute := range attributes {
				if t.Pen.Attr&attribute.attr != 0 {
					table.RawSetString(attribute.name, lua.LTrue)
				}
			}
			return table
		}),
		fieldOf("wrap", "boolean", "Text wraps at the right edge.", func(_ *API, t ttyState) lua.LValue { return lua.LBool(!t.NoWrap) }),
	}}
}
