package luaapi

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
)

func regionOption() param { return opt("region", regionKind, "Look at this part only.") }

func findGroup() group {
	options := []param{regionOption(), styleOption()}
	return group{
		title: "Finding things",
		functions: []function{{
			name: "s:find", help: "Searches the screen as `t:wait` does. It is an error if the region is not there.",
			params: []param{patternParam()}, options: options, returns: []result{{"sk.Match?", "The first match."}},
			run: func(c *call) error {
				if err := c.locateRegion(); err != nil {
					return err
				}
				return c.pushMatch(c.screen().Find(c.pattern("pattern"), c.findOptions()), nil)
			},
		}, {
			name: "s:find_all", help: "Is `s:find` for every match. Of two that overlap, the first counts.",
			params: []param{patternParam()}, options: options, returns: []result{{"sk.Match[]", "In reading order."}},
			run: func(c *call) error {
				if err := c.locateRegion(); err != nil {
					return err
				}
				list := c.L.CreateTable(0, 0)
				for i, m := range c.screen().FindAll(c.pattern("pattern"), c.findOptions()) {
					list.RawSetInt(i+1, c.match(foundAt(m)))
				}
				return c.push(list)
			},
		}, {
			name: "t:key_until", step: true, waits: true,
			help:   "Presses a chord until the settled screen matches, which it may do from the start. It fails once a press changes nothing.",
			params: []param{chordParam(), patternParam()},
			options: []param{
				regionOption(), styleOption(), opt("limit", integerKind(1, maxPresses), "The most presses; 100."),
				opt("ignore", maskKind, "What may keep changing, as for `t:settle`."),
				opt("timeout", timeoutKind, "Seconds to wait after each press; by default the terminal's `timeout`."),
			},
			returns: []result{{"sk.Match", ""}},
			run: func(c *call) error {
				return c.pushMatch(c.t.KeyUntil(c.ctx, c.text("chord"), c.pattern("pattern"), term.KeyUntilOptions{Timeout: c.duration("timeout"),
					Region: c.region(), Style: c.style(), Limit: c.integer("limit"), Ignore: get[term.Mask](&c.values, "ignore")}))
			},
		}, {
			name: "t:never",
			help: "Adds a standing guard. If the pattern is on the screen now, or is printed or drawn later however briefly, the current or next wait fails, " +
				"or else the test or the script. With a region or a style it sees the screen after each read of output.",
			params: []param{patternParam()}, options: options, returns: []result{{"fun()", "Removes the guard."}},
			run: func(c *call) error {
				remove, err := c.t.Never(c.pattern("pattern"), c.findOptions())
				if err != nil {
					return err
				}
				return c.push(c.later(false, func(*call) error { remove(); return nil }))
			},
		}},
	}
}

const maxPresses = 100_000

func (c *call) findOptions() term.FindOptions {
	return term.FindOptions{Region: c.region(), Style: c.styleTest()}
}

// locateRegion refuses a region that is not on the call's screen, in which nothing could be found.
func (c *call) locateRegion() error {
	if c.region() == (term.Region{}) {
		return nil
	}
	if _, err := c.screen().Locate(c.region()); err != nil {
		return &Error{Kind: term.KindUsage, Message: c.fn.name + ": " + err.Error(), Screen: c.screen()}
	}
	return nil
}

// titleKind gives a term.Pattern, or a bool.
var titleKind = &kind{typ: "sk.Pattern|boolean", want: "a pattern or true", decode: func(a *API, v lua.LValue) (any, error) {
	if flag, ok := v.(lua.LBool); ok {
		return bool(flag), nil
	}
	return patternKind.decode(a, v)
}}
