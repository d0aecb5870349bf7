package luaapi

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// secretKind makes its text secret at once, in case a later argument is wrong.
var secretKind = &kind{typ: "string", want: "a string", decode: func(a *API, v lua.LValue) (any, error) {
	text, _ := decodeText(a, v)
	if text != nil {
		a.secrets.Add(text.(string))
	}
	return text, nil
}}

func inputGroup() group {
	text, chord := arg("text", textKind, ""), chordParam()
	delay := opt("delay", delayKind, "Seconds between characters.")
	enterDelay := opt("enter_delay", delayKind, "Seconds before Enter, for a program that takes fast input for a paste.")
	button := opt("button", parsedKind("string", key.ParseButton), `"left" (the default), "middle", "right", "back", "forward", "none", or "wheel_up" and its like.`)
	mods := opt("mods", modsKind(), `The keys held, such as "ctrl+shift".`)
	row, col := arg("row", integerKind(1, vt.MaxRows), ""), arg("col", integerKind(1, vt.MaxCols), "")
	target := targetKind(row, col)

	functions := []function{{
		name: "t:send", help: "Writes exactly these bytes, at once.",
		params: []param{arg("bytes", textKind, "")}, options: wrappingOptions(),
		run: send,
	}, {
		name: "t:type", help: "Types text under the program's keyboard mode. In raw mode it goes a key at a time, unless the program could not tell. A newline is Enter.",
		params: []param{text}, options: []param{delay, enterDelay},
		run: func(c *call) error { return c.t.Type(c.ctx, c.text("text"), c.pace()) },
	}, {
		name: "t:line", help: "Types text, and then Enter in a read of its own. `t:expect` skips the line's echo.",
		params: []param{text}, options: []param{delay, enterDelay},
		run: func(c *call) error { return c.t.Line(c.ctx, c.text("text"), c.pace()) },
	}, {
		name: "t:key", help: "Presses and releases each chord, in a read of its own. If any is unknown, none is sent.",
		params:  []param{chord.repeated()},
		options: []param{opt("delay", delayKind, "Seconds between chords."), opt("times", integerKind(0, maxPresses), "How often to press them all; 1.")},
		run:     pressKeys,
	}, {
		name: "t:key_down", help: "Presses a chord and does not release it.",
		params: []param{chord},
		run:    func(c *call) error { return c.t.KeyDown(c.ctx, c.text("chord")) },
	}, {
		name: "t:key_up", help: "Releases a chord. Only a program that asked for Kitty event types is told.",
		params: []param{chord},
		run:    func(c *call) error { return c.t.KeyUp(c.ctx, c.text("chord")) },
	}, {
		name: "t:paste", help: "Pastes text, bracketed if the program asked for that.",
		params: []param{text},
		run:    func(c *call) error { return c.t.Paste(c.ctx, c.text("text")) },
	}, {
		name: "t:secret",
		help: "Is `t:line` for a password. It sends nothing until the program makes a request that has not been answered: " +
			"it turns echo off in canonical mode, or shows a prompt or a field for a secret. It never types at a shell or into an editor, " +
			"and raises if no request comes. From then on the text is redacted from errors, logs, casts and traces.",
		params: []param{arg("text", secretKind, "")},
		options: []param{
			opt("prompt", patternKind, "The request, if it is unusual. The default knows those for a password, passphrase, PIN or token, in many languages."),
			timeoutOption(),
		},
		run: func(c *call) error {
			return c.t.Secret(c.ctx, c.text("text"), term.SecretOptions{Timeout: c.duration("timeout"), Prompt: c.pattern("prompt")})
		},
	}, {
		name: "t:click", help: "Presses and releases a mouse button. It is an error if the program has not turned the mouse on.",
		params: []param{arg("target", target, "A pattern to wait for, a position, a match on a screen, a span or a cursor.")},
		options: []param{button, mods, regionOption(), styleOption(),
			opt("nth", integerKind(1, unbounded), "Which match to click, in reading order. Without it, several matches are an error that lists them."), timeoutOption()},
		run: func(c *call) error {
			at, err := c.target("target", term.TargetOptions{Region: c.region(), Style: c.style(), Nth: c.integer("nth")})
			if err != nil {
				return err
			}
			return c.t.Click(c.ctx, at, c.clickOptions())
		},
	}, {
		name: "t:drag", help: "Presses a mouse button, moves cell by cell, and releases it.",
		params:  []param{arg("from", target, "As the target of `t:click`."), arg("to", target, "The same. It is found before the press.")},
		options: []param{button, mods, regionOption(), timeoutOption()},
		run:     drag,
	}, {
		name: "t:focus", help: "Tells the program that its window has gained or lost the focus. It is an error if the program has not asked to be told.",
		params: []param{arg("focused", flagKind, "")},
		run:    func(c *call) error { return c.t.Focus(c.ctx, c.flag("focused")) },
	}, {
		name: "t:mouse", help: "Sends one mouse event. A move with a button is a drag.",
		options: []param{arg("action", parsedKind(`"press"|"release"|"move"`, key.ParseAction), ""), row, col, button, mods},
		run:     mouse,
	}, {
		name: "t:scroll", help: "Turns the wheel where the last mouse event was, or else in the middle of the screen.",
		params: []param{arg("n", integerKind(-100_000, 100_000), "Notches; down if positive.")},
		run:    func(c *call) error { return c.t.Scroll(c.ctx, c.integer("n")) },
	}, {
		name: "t:resize", help: "Changes the size of the screen, and tells the program.",
		params: sizeParams(),
		run:    func(c *call) error { return c.t.Resize(c.ctx, c.integer("cols"), c.integer("rows")) },
	}}
	for i := range functions {
		functions[i].chains, functions[i].step = true, true
	}
	return group{
		title: "Input",
		help: "Each of these returns the terminal, so calls chain. All but `send` first wait for the program to want input, for the terminal's `ready` or else its `timeout`. " +
			"After that the input goes as type-ahead, and the next failure says so. `ctrl+c`, `ctrl+\\` and `ctrl+z` do not wait for that; they only give a command typed in the last 0.1 s time to start.",
		functions: functions,
	}
}

func sizeParams() []param {
	return []param{arg("cols", integerKind(1, vt.MaxCols), ""), arg("rows", integerKind(1, vt.MaxRows), "")}
}

func (c *call) pace() term.Pace {
	return term.Pace{Delay: c.duration("delay"), EnterDelay: c.duration("enter_delay")}
}

func modsKind() *kind {
	names := listKind[string](textKind)
	return &kind{typ: "string|string[]", want: `a string such as "ctrl+shift"`, decode: func(a *API, v lua.LValue) (any, error) {
		list, err := names.decode(a, v)
		if list == nil || err != nil {
			return nil, err
		}
		return key.ParseMods(strings.Join(list.([]string), "+"))
	}}
}

// targetKind gives a term.Position or a term.Pattern.
func targetKind(row, col param) *kind {
	return &kind{typ: "sk.Pattern|{row: integer, col: integer}", want: "a pattern or a position", decode: func(a *API, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return patternKind.decode(a, v)
		}
		if table.RawGetString("text") != lua.LNil || table.RawGetString("visible") != lua.LNil { // a match, a span or a cursor
			place := a.state.L.CreateTable(0, 2)
			place.RawSetString("row", table.RawGetString("row"))
			place.RawSetString("col", table.RawGetString("col"))
			v = place
		} else if table.Len() > 0 {
			return patternKind.decode(a, v)
		}
		f, err := a.readFields(v, []param{row, col})
		if err != nil {
			return nil, err
		}
		return term.Position{Row: f.integer("row"), Col: f.integer("col")}, nil
	}}
}

// pressKeys refuses a number after a chord, which is more likely meant as a count than as a digit.
func pressKeys(c *call) error {
	chords := typed[string](get[[]any](&c.values, "chord"))
	for i := 1; i < len(chords); i++ {
		if c.L.Get(2+i).Type() == lua.LTNumber {
			return usagef("t:key: the number %s is not a key: write {times = %[1]s} to repeat, or %[1]q for the digit", chords[i])
		}
	}
	if c.has("times") {
		chords = slices.Repeat(chords, c.integer("times"))
	}
	return c.t.KeyEvery(c.ctx, c.duration("delay"), chords...)
}

// target returns the position that an argument of targetKind stands for.
func (c *call) target(name string, o term.TargetOptions) (term.Position, error) {
	if at, given := c.value(name).(term.Position); given {
		return at, nil
	}
	o.Timeout = c.duration("timeout")
	m, err := c.t.Target(c.ctx, c.pattern(name), o)
	if err != nil {
		return term.Position{}, err
	}
	return m.Position, nil
}

func (c *call) clickOptions() term.ClickOptions {
	return term.ClickOptions{Button: get[key.Button](&c.values, "button"), Mods: get[key.Mods](&c.values, "mods")}
}

func drag(c *call) error {
	from, err := c.target("from", term.TargetOptions{Region: c.region()})
	if err != nil {
		return err
	}
	to, err := c.target("to", term.TargetOptions{Region: c.region()})
	if err != nil {
		return err
	}
	return c.t.Drag(c.ctx, from, to, c.clickOptions())
}

func mouse(c *call) error {
	e := key.Mouse{Action: get[key.Action](&c.values, "action"), Button: get[key.Button](&c.values, "button"),
		Mods: get[key.Mods](&c.values, "mods"), Row: c.integer("row"), Col: c.integer("col")}
	if e.Action == key.Move && !c.has("button") {
		e.Button = key.NoButton
	}
	return c.t.Mouse(c.ctx, e)
}
