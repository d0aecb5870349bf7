package luaapi

import (
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
)

func lifetimeGroup() group {
	exit := []result{{"sk.Exit", ""}}
	return group{
		title: "Lifetime",
		functions: []function{{
			name: "t:alive", help: "Says whether the program is still running.",
			returns: []result{{"boolean", ""}},
			run: func(c *call) error {
				alive := c.t.Alive()
				if !alive {
					c.sawExit(c.t)
				}
				return c.push(lua.LBool(alive))
			},
		}, {
			name: "t:state", help: "Takes one look at what the program is doing.",
			returns: []result{{`"waiting"|"busy"|"unknown"|"exited"`, `"waiting" is for input.`}, {"string", "The same as a sentence."}},
			run: func(c *call) error {
				state, sentence := c.t.State()
				if state == term.Ended {
					c.sawExit(c.t)
				}
				return c.push(lua.LString(state), lua.LString(sentence))
			},
		}, {
			name: "t:signal", step: true, chains: true, help: "Sends a signal to the program, and not to its children.",
			params: []param{arg("name", parsedKind("string|integer", term.ParseSignal), `Such as "TERM", "SIGINT" or 9.`)},
			run: func(c *call) error {
				sig := get[syscall.Signal](&c.values, "name")
				c.withProgram(c.t, func(p *program) { p.sent = append(p.sent, sig) })
				return c.t.Signal(sig)
			},
		}, {
			name: "t:wait_exit", step: true, waits: true, help: "Waits until the program has ended and all its output is read.",
			options: []param{timeoutOption(), silenceOption(), opt("check", flagKind, "With `false`, a timeout gives `exited = false` instead of an error.")},
			returns: exit,
			run: func(c *call) error {
				exit, err := c.withSilence(c.t).WaitExit(c.ctx, c.duration("timeout"))
				//nolint:errorlint // a wrapped timeout is a handler's, and must travel on
				if e, ok := err.(*term.Error); ok && e.Kind == term.KindTimeout && c.turnedOff("check") {
					return c.push(c.record("Exit", (*term.Exit)(nil)))
				}
				return c.pushExit(exit, err)
			},
		}, {
			name: "t:terminate", step: true, waits: true, help: "Sends SIGTERM, and SIGKILL if the program outlasts the grace period.",
			options: []param{opt("grace", intervalKind, "Seconds; 0.5.")}, bare: "grace", returns: exit,
			run: func(c *call) error { return c.pushExit(c.t.Terminate(c.ctx, c.duration("grace"))) },
		}, {
			name: "t:close", step: true,
			help: "Ends the program and its descendants, in bounded time, and raises if there is one that it may not kill. It may be repeated, and the screen stays readable. " +
				"Until it is closed a terminal keeps its output in memory, so close each in a script that spawns thousands.",
			run: func(c *call) error { return c.CloseTerminals(c.t) },
		}, interactFunction(), shareFunction()},
		classes: []class{{
			name: "Exit", help: "A table that says how a program ended.",
			fields: append([]field{
				fieldOf("exited", "boolean", "", func(_ *API, e *term.Exit) lua.LValue { return lua.LBool(e != nil) }),
			}, exitFields(func(e *term.Exit) *term.Exit { return e })...),
		}},
	}
}

// exitFields are those of a value that may know of an exit.
func exitFields[T any](exitOf func(T) *term.Exit) []field {
	return []field{
		fieldOf("code", "integer?", "The exit code, unless a signal killed the program.", func(_ *API, v T) lua.LValue {
			if e := exitOf(v); e != nil && e.Signal == 0 {
				return lua.LNumber(e.Code)
			}
			return lua.LNil
		}),
		fieldOf("signal", "string?", `The signal that killed it, such as "TERM".`, func(_ *API, v T) lua.LValue {
			if e := exitOf(v); e != nil && e.Signal != 0 {
				return lua.LString(term.SignalName(e.Signal))
			}
			return lua.LNil
		}),
	}
}

func (c *call) pushExit(exit term.Exit, err error) error {
	if err != nil {
		return err
	}
	c.sawExit(c.t)
	return c.push(c.record("Exit", &exit))
}
