package luaapi

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
)

// checks are the functions of sk.test that package check carries out. That library documents them.
func checks() []function {
	subject := arg("t", subjectKind, "")
	options := []param{opt("mask", maskKind, ""), opt("region", regionKind, ""), timeoutOption(), opt("quiet", intervalKind, "")}
	return []function{{
		name: "test.screen", params: []param{subject, arg("expected", textKind, "")}, options: options,
		run: func(c *call) error {
			return c.pushChecked(check.Screen(c.ctx, c.subject(), c.text("expected"), c.checkOptions(), func(text string) string {
				return bracketed("\n" + text)
			}))
		},
	}, {
		name: "test.snapshot", params: []param{subject, arg("name", textKind, "")},
		options: slices.Concat(options, []param{opt("style", flagKind, ""), opt("blank", flagKind, "")}),
		run: func(c *call) error {
			if c.text("name") == "" {
				return usagef("test.snapshot: the second argument must be a name")
			} else if c.testing == nil || c.testing.Snapshots == nil {
				return usagef("test.snapshot can be called only inside a test")
			}
			o := c.checkOptions()
			o.Style, o.Blank = c.flag("style"), c.flag("blank")
			return c.pushChecked(c.testing.Snapshots.Check(c.ctx, c.subject(), c.text("name"), o))
		},
	}, {
		name: "test.clean_exit", params: []param{arg("t", objectKind[*term.Terminal]("Terminal"), "")},
		options: []param{opt("code", integerKind(0, 255), ""), timeoutOption()},
		run: func(c *call) error {
			c.t = get[*term.Terminal](&c.values, "t")
			exit, err := check.CleanExit(c.ctx, c.t, c.integer("code"), c.duration("timeout"))
			c.sawExit(c.t)
			return c.pushExit(exit, err)
		},
	}}
}

// loadChecks loads the private module that holds the checks.
func (a *API) loadChecks(l *lua.LState) int {
	module := l.NewTable()
	for _, fn := range checks() {
		fn.slots, fn.step, fn.waits = slices.Concat(fn.params, fn.options), true, true
		module.RawSetString(strings.TrimPrefix(fn.name, "test."), a.bind(&fn))
	}
	l.Push(module)
	return 1
}

// subjectKind gives a check.Subject.
var subjectKind = &kind{want: "a terminal or a screen", decode: func(a *API, v lua.LValue) (any, error) {
	if t, s := TerminalOf(v), ScreenOf(v); t != nil || s != nil {
		return check.Subject{Terminal: t, Screen: s, Secrets: &a.secrets}, nil
	}
	return nil, nil
}}

func (c *call) subject() check.Subject {
	subject := get[check.Subject](&c.values, "t")
	c.t = subject.Terminal
	return subject
}

func (c *call) checkOptions() check.Options {
	return check.Options{Mask: get[term.Mask](&c.values, "mask"), Region: c.region(), Timeout: c.duration("timeout"), Quiet: c.duration("quiet")}
}

func (c *call) pushChecked(s *term.Screen, err error) error {
	if err != nil {
		c.sawExit(c.t) // a failure says what the program is doing
		return err
	}
	return c.push(c.ScreenValue(s))
}
