package luaapi

import (
	"cmp"
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// A screen keeps the fields that are dear to make, for loops that read them again and again.
type screen struct {
	*term.Screen
	text, lines lua.LValue
}

// ScreenValue returns a screen as Lua sees it, or Lua's nil.
func (a *API) ScreenValue(s *term.Screen) lua.LValue {
	if s == nil {
		return lua.LNil
	}
	a.secrets.Remember(s.Screen)
	return a.object("Screen", &screen{Screen: s})
}

func (c *call) screen() *term.Screen { return c.self.(*screen).Screen }

func screenGroup() group {
	format := func(name, help string, render func(*term.Screen) string) function {
		return function{name: name, help: help, returns: []result{{"string", ""}},
			run: func(c *call) error { return c.push(lua.LString(render(c.screen()))) }}
	}
	place := integerKind(-unbounded, unbounded)
	return group{
		title: "Screens",
		kinds: []*kind{regionKind, styleKind, maskKind},
		functions: []function{{
			name: "s:cell", help: "Returns one cell. A position outside the screen is an error.",
			params:  []param{arg("row", place, ""), arg("col", place, "")},
			returns: []result{{"sk.Cell", ""}},
			run: func(c *call) error {
				s, row, col := c.screen(), c.integer("row"), c.integer("col")
				if row < 1 || row > s.Rows || col < 1 || col > s.Cols {
					return usagef("s:cell: row %d, column %d is outside the screen of %d rows and %d columns, which count from 1", row, col, s.Rows, s.Cols)
				}
				cell := s.Cell(row, col)
				return c.push(c.object("Cell", &cell))
			},
		}, {
			name: "s:spans", help: "Returns the longest stretches of a row whose cells have a style, such as a menu's selection, in reading order.",
			params:  []param{arg("style", styleOrWordsKind, "")},
			returns: []result{{"sk.Span[]", ""}},
			run: func(c *call) error {
				list := c.L.CreateTable(0, 0)
				for i, span := range c.screen().Spans(c.styleTest()) {
					list.RawSetInt(i+1, c.record("Span", span))
				}
				return c.push(list)
			},
		}, {
			name: "s:region", help: "Returns part of the screen as a screen of its own, whose rows and columns count from 1.",
			params:  []param{arg("region", regionKind, "")},
			returns: []result{{"sk.Screen", ""}},
			run: func(c *call) error {
				if err := c.locateRegion(); err != nil {
					return err
				}
				return c.push(c.ScreenValue(c.screen().Region(c.region())))
			},
		},
			format("s:vt", "Returns escape sequences that draw the screen.", (*term.Screen).VT),
			format("s:html", "Returns the screen as one self-contained `<pre>` element.", (*term.Screen).HTML),
			format("s:svg", "Returns the screen as an SVG picture.", (*term.Screen).SVG),
			{
				name: "s:save", unsafe: true, chains: true, help: "Writes the screen to a file, with secrets redacted.",
				params:  []param{arg("path", pathKind, "Its extension gives the format: .txt, .ansi, .html, .svg or .png.")},
				options: pictureOptions(),
				run: func(c *call) error {
					return c.secrets.RedactScreen(c.screen()).Save(c.text("path"), c.picture(&c.values))
				},
			}, {
				name: "sk.emulator", help: "Makes a screen with no program, to see what some bytes draw.",
				options: emulatorOptions(), returns: []result{{"sk.Emulator", ""}},
				run: func(c *call) error {
					e, err := vt.New(vt.Config{Engine: c.text("emulator"), Cols: cmp.Or(c.integer("cols"), 80), Rows: cmp.Or(c.integer("rows"), 24),
						Scrollback: 10000, Theme: get[*vt.Theme](&c.values, "theme")})
					if err != nil {
						return usagef("sk.emulator: %w", err)
					}
					return c.push(c.object("Emulator", e))
				},
			}, {
				name: "e:feed", chains: true, help: "Takes bytes as if a program had written them.",
				params: []param{arg("bytes", textKind, "")},
				run:    func(c *call) error { c.self.(vt.Emulator).Feed([]byte(c.text("bytes"))); return nil },
			}, {
				name: "e:resize", chains: true, help: "Changes the size.", params: sizeParams(),
				run: func(c *call) error { return c.self.(vt.Emulator).Resize(c.integer("cols"), c.integer("rows")) },
			}, {
				name: "e:screen", help: "Returns the screen as it is now, frozen.", returns: []result{{"sk.Screen", ""}},
				run: func(c *call) error { return c.push(c.ScreenValue(&term.Screen{Screen: c.self.(vt.Emulator).Screen()})) },
			}},
		classes: []class{screenClass(), cursorClass(), modesClass(), cellClass(), spanClass(),
			{name: "Emulator", receiver: "e", help: "A terminal without a program."}},
	}
}

func screenClass() class {
	return class{
		name: "Screen", receiver: "s",
		help: "A terminal at one moment: later output never changes it. `tostring` and `..` give its text, without the blank rows at the end.",
		fields: []field{
			fieldOf("text", "string", "The lines, joined by newlines.", func(_ *API, s *screen) lua.LValue {
				if s.text == nil {
					s.text = lua.LString(s.Text())
				}
				return s.text
			}),
			fieldOf("lines", "string[]", "One for each row, without trailing spaces.", func(a *API, s *screen) lua.LValue {
				if s.lines == nil {
					s.lines = a.stringList(s.Lines())
				}
				return s.lines
			}),
			fieldOf("cols", "integer", "", func(_ *API, s *screen) lua.LValue { return lua.LNumber(s.Cols) }),
			fieldOf("rows", "integer", "", func(_ *API, s *screen) lua.LValue { return lua.LNumber(s.Rows) }),
			fieldOf("cursor", "sk.Cursor", "", func(a *API, s *screen) lua.LValue { return a.record("Cursor", s.Cursor) }),
			fieldOf("title", "string", "", func(_ *API, s *screen) lua.LValue { return lua.LString(s.Title) }),
			fieldOf("alt", "boolean", "The alternate screen is showing.", func(_ *API, s *screen) lua.LValue { return lua.LBool(s.Alt) }),
			fieldOf("bells", "integer", "How often the bell has rung.", func(_ *API, s *screen) lua.LValue { return lua.LNumber(s.Bells) }),
			fieldOf("modes", "sk.Modes", "", func(a *API, s *screen) lua.LValue { return a.record("Modes", s.Modes) }),
		},
		text: func(s any) string { return strings.TrimRight(s.(*screen).Text(), "\n") },
		same: func(x, y any) bool { return x.(*screen).Same(y.(*screen).Screen.Screen) },
	}
}

func cursorClass() class {
	return class{name: "Cursor", help: "A table.", fields: []field{
		fieldOf("row", "integer", "", func(_ *API, c vt.Cursor) lua.LValue { return lua.LNumber(c.Row) }),
		fieldOf("col", "integer", "", func(_ *API, c vt.Cursor) lua.LValue { return lua.LNumber(c.Col) }),
		fieldOf("visible", "boolean", "", func(_ *API, c vt.Cursor) lua.LValue { return lua.LBool(c.Visible) }),
	}}
}

func modesClass() class {
	return class{name: "Modes", help: "A table of how the program wants its input.", fields: []field{
		fieldOf("app_cursor", "boolean", "Application cursor keys.", func(_ *API, m key.Modes) lua.LValue { return lua.LBool(m.AppCursor) }),
		fieldOf("app_keypad", "boolean", "Application keypad.", func(_ *API, m key.Modes) lua.LValue { return lua.LBool(m.AppKeypad) }),
		fieldOf("modify_other_keys", "integer", "xterm's level; 0 when off.", func(_ *API, m key.Modes) lua.LValue { return lua.LNumber(m.ModifyOtherKeys) }),
		fieldOf("kitty", "integer", "The Kitty keyboard flags; 0 when off.", func(_ *API, m key.Modes) lua.LValue { return lua.LNumber(m.Kitty) }),
		fieldOf("paste", "boolean", "Bracketed paste.", func(_ *API, m key.Modes) lua.LValue { return lua.LBool(m.Paste) }),
		fieldOf("mouse", `false|"x10"|"normal"|"button"|"any"`, "Which mouse events it asked for.", func(_ *API, m key.Modes) lua.LValue {
			if m.Mouse == key.TrackNone {
				return lua.LFalse
			}
			return lua.LString(m.Mouse.String())
		}),
		fieldOf("focus", "boolean", "Focus reports.", func(_ *API, m key.Modes) lua.LValue { return lua.LBool(m.Focus) }),
	}}
}

func spanClass() class {
	return class{name: "Span", help: "A table for a stretch of one row.", fields: []field{
		fieldOf("text", "string", "", func(_ *API, s term.Span) lua.LValue { return lua.LString(s.Text) }),
		fieldOf("row", "integer", "", func(_ *API, s term.Span) lua.LValue { return lua.LNumber(s.Row) }),
		fieldOf("col", "integer", "", func(_ *API, s term.Span) lua.LValue { return lua.LNumber(s.Col) }),
		fieldOf("cols", "integer", "Its width.", func(_ *API, s term.Span) lua.LValue { return lua.LNumber(s.Cols) }),
	}}
}

func regionFields() []param {
	count := integerKind(1, unbounded)
	return []param{
		opt("box", textKind, "The inside of the drawn box with this title: in its top border, or else its first line inside or its bottom border."),
		opt("line", patternKind, "The rows that match, with the rest of a line that wraps."),
		opt("row", count, "The first row; 1."), opt("col", count, "The first column; 1."),
		opt("rows", count, "The height; by default to the bottom."), opt("cols", count, "The width; by default to the right edge."),
	}
}

var (
	regionKind = &kind{typ: "sk.Region", want: "a table such as {row = 2, rows = 1}", fields: regionFields,
		help: "Part of the screen. `box`, then `line`, then the numbers each narrow what is left. A wait waits for the box or the line to be there, even with `gone`.",
		decode: func(a *API, v lua.LValue) (any, error) {
			f, err := a.readFields(v, regionFields())
			if f == nil || err != nil {
				return nil, err
			}
			r := term.Region{Row: f.integer("row"), Col: f.integer("col"), Rows: f.integer("rows"), Cols: f.integer("cols"), Box: f.text("box")}
			if f.has("box") && r.Box == "" {
				return nil, errors.New("the title of the box is empty")
			}
			if f.has("line") {
				r.Line = new(f.pattern("line"))
			}
			return r, nil
		}}

	// maskKind gives a term.Mask.
	maskKind = &kind{typ: "sk.Mask", alias: "(sk.Region|sk.Pattern)[]|sk.Region|sk.Pattern", want: "a list of regions and patterns",
		help: "Covers parts of a screen: regions, and whatever the patterns match.", decode: decodeMask}

	coverKind = &kind{want: "a region or a pattern", decode: func(a *API, v lua.LValue) (any, error) {
		if table, ok := v.(*lua.LTable); ok && table.Len() == 0 {
			return regionKind.decode(a, v)
		}
		return patternKind.decode(a, v)
	}}
)

func decodeMask(a *API, v lua.LValue) (any, error) {
	var first lua.LValue
	list, isTable := v.(*lua.LTable)
	if isTable {
		first, _ = list.Next(lua.LNil)
	}
	if !isTable || first.Type() == lua.LTString { // one region or pattern
		list = a.state.L.CreateTable(1, 0)
		list.Append(v)
	}
	covers, err := a.readList(list, coverKind)
	var (
		mask     term.Mask
		patterns []term.Pattern
	)
	for _, cover := range covers {
		if region, ok := cover.(term.Region); ok {
			mask.Regions = append(mask.Regions, region)
		} else {
			patterns = append(patterns, cover.(term.Pattern))
		}
	}
	if len(patterns) > 0 {
		mask.Pattern = term.Any(patterns...)
	}
	return mask, err
}
