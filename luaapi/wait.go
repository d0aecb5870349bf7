package luaapi

import (
	"context"
	"errors"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/match"
)

func waitGroup() group {
	timeout, match := timeoutOption(), []result{{"sk.Match", ""}}
	silence := silenceOption()
	raw := opt("raw", flagKind, "Take the bytes as they came: with escape sequences, CRs and the echo of typed lines.")
	return group{
		title: "Waiting and reading",
		help: "A terminal has two views of its output. The **stream** is all of it in order, and `expect` consumes it. " +
			"The **screen** is what a person would see now, and `wait` consumes nothing.",
		functions: []function{{
			name: "t:expect", step: true, waits: true,
			help: "Searches the unread stream, and consumes it through the match. It sees text: no escape sequences, no CR before an LF, and no echo of a typed line. " +
				"A match that could still grow is taken once the output has paused.",
			params: []param{patternParam()}, options: []param{timeout, silence, raw}, returns: match,
			run: func(c *call) error {
				return c.pushMatch(c.withSilence(c.t).Expect(c.ctx, c.pattern("pattern"), c.expectOptions()))
			},
		}, {
			name: "sk.expect", step: true, waits: true, keepsTurn: true,
			help:    "Is `t:expect` over several terminals. It consumes from the one that matched, and fails for an exit only when all have exited.",
			params:  []param{arg("pairs", pairsKind(), "A list of `{terminal, pattern}`; `sk.TIMEOUT` may be an item too.").withOptions()},
			options: []param{opt("timeout", timeoutKind, "By default the first terminal's."), silence, raw}, returns: match,
			run: expectAny,
		}, {
			name: "t:ask", step: true, waits: true,
			help: "Waits until earlier lines are over, discards the unread stream, types a line, and waits until the program stops at the prompt. " +
				"If it cannot have the whole reply, it raises.",
			params:  []param{arg("text", textKind, ""), arg("prompt", patternKind, "")},
			options: []param{timeout, silence},
			returns: []result{{"string", "The reply, with each line as it finally reads, and without the echo, the prompt or the last newline."}},
			run: func(c *call) error {
				reply, err := c.withSilence(c.t).Ask(c.ctx, c.text("text"), c.pattern("prompt"), c.duration("timeout"))
				if err != nil {
					return err
				}
				return c.push(lua.LString(reply))
			},
		}, {
			name: "t:read", step: true, help: "Takes all of the unread stream, without waiting. If the buffer dropped some, it raises, and the error's `output` has the rest.",
			options: []param{raw}, returns: []result{{"string", ""}},
			run: func(c *call) error {
				text, err := c.t.Read(term.ReadOptions{Raw: c.flag("raw")})
				if err != nil {
					e := errorFrom(err, term.KindIO)
					e.output = text
					return e
				}
				return c.push(lua.LString(text))
			},
		}, {
			name: "t:discard", step: true, chains: true, help: "Drops all of the unread stream.",
			run: func(c *call) error { c.t.Discard(); return nil },
		}, {
			name: "t:wait", step: true, waits: true,
			help: "Waits for the screen. Matches run across soft wraps, and a row ends at its last non-blank cell or at the cursor, so `\"$ \"` works. " +
				"Text that is new since the last input matches at once. Older text, even if it is painted again, matches once the program has dealt with that input, " +
				"and the echo of a line once the program is back from it.",
			params: []param{arg("pattern", goalKind(), "Or a function of the screen, to wait until it returns a true value.").withOptions()},
			options: []param{
				timeout, silence,
				opt("gone", flagKind, "Wait for it not to be there. If it never was, the program has to settle."),
				regionOption(),
				styleOption(),
				opt("count", integerKind(0, unbounded), "Exactly this many matches, once the program has settled."),
				opt("title", titleKind, "The window's title must match this too; `t:wait { title = ... }` waits for that alone. With `true`, the pattern is the title's."),
				opt("history", flagKind, "Search the scrollback too."),
				opt("at_cursor", flagKind, "The match must end at the cursor."),
			},
			returns: []result{{"sk.Match", "For a function, its `text` is the whole screen's."}},
			run:     wait,
		}, {
			name: "t:settle", step: true, waits: true,
			help: "Waits until the program has read its input, drawn the result, and wants more. " +
				"Where only its output shows that, as behind ssh, a line is not over until a prompt has come.",
			options: []param{
				timeout, silence,
				opt("quiet", intervalKind, "Seconds of stillness that count as settled even if the program is busy, or has shown no prompt."),
				opt("ignore", maskKind, "What may keep changing, such as a clock. It implies `quiet` 0.2."),
			},
			returns: []result{{"sk.Screen", ""}, {`"idle"|"quiet"|"exited"`, "On what grounds."}},
			run: func(c *call) error {
				s, why, err := c.withSilence(c.t).Settle(c.ctx, term.SettleOptions{Timeout: c.duration("timeout"), Quiet: c.duration("quiet"), Ignore: get[term.Mask](&c.values, "ignore")})
				if err != nil {
					return err
				}
				return c.push(c.ScreenValue(s), lua.LString(why))
			},
		}, {
			name: "t:screen", help: "Returns the screen as it is now, frozen.",
			returns: []result{{"sk.Screen", ""}},
			run:     func(c *call) error { return c.push(c.ScreenValue(c.t.Screen())) },
		}, {
			name: "t:history", help: "Returns the scrollback and the screen, oldest first. A line that wrapped is one line, and blank rows at the bottom are left out.",
			options: []param{
				opt("lines", integerKind(0, unbounded), "How many, counted from the end; by default all."),
				opt("offset", integerKind(0, unbounded), "How many to leave off the end."),
			},
			bare: "lines", returns: []result{{"string[]", ""}},
			run: func(c *call) error {
				var lines []string
				if c.value("lines") != 0 {
					lines, _ = c.t.History(term.HistoryOptions{Lines: c.integer("lines"), Offset: c.integer("offset")})
				}
				return c.push(c.stringList(lines))
			},
		}, {
			name: "t:frames", waits: true,
			help: "Iterates over the screen: as it is, then each time that it has changed and come to rest, and last when the program has ended. " +
				"A slow loop gets the newest frame, never a backlog.",
			options: []param{
				opt("min_interval", intervalKind, "The least time between frames; 0.016."),
				opt("max_interval", intervalKind, "The most, however busy or still the program is; 0.25."),
				opt("quiesce", intervalKind, "How long output must pause, so that a burst is one frame; 0.008."),
				opt("yield_on", listKind[string](choiceKind("bell", "titleChange", "cellChange")), `More reasons for a frame; "cellChange" always is one.`),
				opt("timeout", timeoutKind, "The longest run of nothing but heartbeats; by default the terminal's `timeout`."),
			},
			returns: []result{{"fun(): sk.Frame?", ""}},
			run:     frames,
		}, {
			name: "t:on",
			help: "Adds a standing handler, which has its own place in the stream and consumes nothing. It is called once for each match, " +
				"in order and never nested, during any wait or `sk.sleep`. Its errors end that wait.",
			params:  []param{patternParam(), arg("handler", functionKind("fun(match: sk.Match)"), "")},
			options: []param{opt("once", flagKind, "Remove it after its first match.")},
			returns: []result{{"fun()", "Removes the handler."}},
			run:     on,
		}},
		classes: []class{{
			name: "Frame", help: "A table that `t:frames` yields.",
			fields: append([]field{
				fieldOf("reason", `"initial"|"cellChange"|"bell"|"titleChange"|"heartbeat"|"exited"|"crashed"`, `"crashed" is a death by signal.`,
					func(_ *API, f term.Frame) lua.LValue { return lua.LString(f.Reason) }),
				fieldOf("screen", "sk.Screen", "", func(a *API, f term.Frame) lua.LValue { return a.ScreenValue(f.Screen) }),
			}, exitFields(func(f term.Frame) *term.Exit { return f.Exit })...),
		}},
	}
}

func (c *call) expectOptions() term.ExpectOptions {
	return term.ExpectOptions{Timeout: c.duration("timeout"), Raw: c.flag("raw")}
}

// pairsKind gives a []term.Case. The case of a bare sk.TIMEOUT has no terminal.
func pairsKind() *kind {
	pair := &kind{want: "{terminal, pattern}", decode: func(a *API, v lua.LValue) (any, error) {
		if p, ok := unwrap[*patternValue](v); ok && p.source == "sk.TIMEOUT" {
			return term.Case{Pattern: p.Pattern}, nil
		}
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, nil
		}
		if items, err := a.readList(table, anyKind); err != nil || len(items) != 2 || TerminalOf(table.RawGetInt(1)) == nil {
			return nil, errors.New("it must be {terminal, pattern}")
		}
		p, err := patternKind.read(a, "pattern", table.RawGetInt(2))
		if err != nil {
			return nil, err
		}
		return term.Case{Terminal: TerminalOf(table.RawGetInt(1)), Pattern: p.(term.Pattern)}, nil
	}}
	pairs := listKind[term.Case](pair)
	pairs.typ = "([sk.Terminal, sk.Pattern]|sk.Matcher)[]"
	return pairs
}

func expectAny(c *call) error {
	pairs := get[[]term.Case](&c.values, "pairs")
	first := slices.IndexFunc(pairs, func(p term.Case) bool { return p.Terminal != nil })
	if first < 0 {
		return usagef("sk.expect: there is no {terminal, pattern} in the list")
	}
	// The pairs of one terminal make one search, so that what appears first wins.
	var cases []term.Case
	places := map[*term.Terminal]int{}
	for i := range pairs {
		p := &pairs[i]
		if p.Terminal == nil {
			p.Terminal = pairs[first].Terminal
		}
		if n, ok := places[p.Terminal]; ok {
			cases[n].Pattern = term.Any(cases[n].Pattern, p.Pattern)
		} else {
			places[p.Terminal], cases = len(cases), append(cases, *p)
		}
	}
	c.t = cases[0].Terminal
	for i, each := range cases {
		defer c.use(each.Terminal)()
		cases[i].Terminal = c.withSilence(each.Terminal)
	}
	var m *term.Match
	var err error
	c.state.Blocking(func() { m, err = term.ExpectAny(c.ctx, cases, c.expectOptions()) })
	if err != nil {
		return err
	}
	f := foundAt(m)
	if cases[places[m.Terminal]].Pattern.IndexOf(match.EOF) == m.Index {
		c.sawExit(m.Terminal)
	}
	c.t, f.withTerminal, f.alternative = m.Terminal, true, m.Index+1
	for i, p := range pairs {
		if p.Terminal != m.Terminal {
			continue
		}
		if f.index = i; f.alternative <= p.Pattern.Len() {
			break
		}
		f.alternative -= p.Pattern.Len()
	}
	return c.push(c.match(f))
}

// goalKind gives a term.Pattern or a *lua.LFunction.
func goalKind() *kind {
	return &kind{typ: "sk.Pattern|fun(screen: sk.Screen): any", want: "a string, sk.re[[...]], a list of those or a function",
		decode: func(a *API, v lua.LValue) (any, error) {
			if fn, ok := v.(*lua.LFunction); ok {
				return fn, nil
			}
			if list, ok := v.(*lua.LTable); ok {
				if first, _ := list.Next(lua.LNil); first == lua.LNil { // all that it held were options
					return term.Pattern{}, nil
				}
			}
			return patternKind.decode(a, v)
		}}
}

func wait(c *call) error {
	o := term.WaitOptions{Timeout: c.duration("timeout"), Gone: c.flag("gone"), Region: c.region(),
		History: c.flag("history"), AtCursor: c.flag("at_cursor"), Style: c.style(), Count: c.integer("count")}
	if c.value("count") == 0 {
		if o.Gone {
			return usagef("t:wait: a count does not go with gone")
		}
		o.Gone = true
	}
	if title, ok := c.value("title").(term.Pattern); ok {
		o.Title = &title
	}
	test, ok := c.value("pattern").(*lua.LFunction)
	switch {
	case !ok && c.pattern("pattern").Len() == 0 && o.Title == nil:
		return usagef("t:wait: pattern: the list is empty")
	case !ok && c.value("title") == true:
		o.Title = new(c.pattern("pattern"))
		return c.pushMatch(c.withSilence(c.t).Wait(c.ctx, term.Pattern{}, o))
	case !ok:
		return c.pushMatch(c.withSilence(c.t).Wait(c.ctx, c.pattern("pattern"), o))
	case o.History || o.AtCursor:
		return usagef("t:wait: history and at_cursor go with a pattern, not with a function")
	case c.has("style") || c.has("count") || c.has("title"):
		return usagef("t:wait: style, count and title go with a pattern, not with a function")
	}
	var value lua.LValue
	s, err := c.withSilence(c.t).WaitFunc(c.ctx, func(s *term.Screen) (bool, error) {
		results, err := c.state.Call(c.ctx, test, c.ScreenValue(s))
		value = append(results, lua.LNil)[0]
		return lua.LVAsBool(value), err
	}, o)
	if err != nil {
		return err
	}
	return c.push(c.match(&found{Match: &term.Match{Text: s.Text(), Screen: s}, value: value}))
}

func frames(c *call) error {
	reasons := get[[]string](&c.values, "yield_on")
	reader := c.t.FrameReader(term.FrameOptions{
		MinInterval: c.duration("min_interval"), MaxInterval: c.duration("max_interval"), Quiesce: c.duration("quiesce"),
		OnBell: slices.Contains(reasons, "bell"), OnTitle: slices.Contains(reasons, "titleChange"), Timeout: c.duration("timeout"),
	})
	return c.push(c.later(true, func(c *call) error {
		frame, ok, err := reader.Next(c.ctx)
		if !ok {
			_ = c.push(lua.LNil)
			return err
		}
		if frame.Exit != nil {
			c.sawExit(c.t)
		}
		return c.push(c.record("Frame", frame))
	}))
}

func on(c *call) error {
	a, handler := c.API, get[*lua.LFunction](&c.values, "handler")
	firing := c.describeStep()
	firing.Terminal = c.t
	defer c.use(c.t)()
	remove, err := c.t.OnContext(c.pattern("pattern"), func(wait context.Context, m *term.Match) (err error) {
		a.state.WithTurn(wait, func() {
			// The observer hears of each firing, as a "t:on" step, before the handler's own steps.
			if firing.Start, firing.Task = time.Now(), a.task().name; a.observer != nil {
				a.observer(firing)
			}
			f := foundAt(m)
			f.withTerminal = true
			_, err = a.state.Call(a.state.Context(), handler, a.match(f))
		})
		return err
	}, term.OnOptions{Once: c.flag("once")})
	if err != nil {
		return err
	}
	return c.push(c.later(false, func(*call) error { remove(); return nil }))
}
