package luaapi

import (
	"context"
	"slices"

	"github.com/skhost/skhost/luaapi/interp"
)

// A Stop is a place where a script has paused or failed.
type Stop struct {
	File   string
	Line   int
	Locals []interp.Local
	// Failure is the report of what went wrong, or "" at sk.pause.
	Failure string
}

// A Debugger lets a person look around, and returns when they have done.
type Debugger func(context.Context, Stop) error

// SetDebugger sets what sk.pause calls.
func (a *API) SetDebugger(d Debugger) { a.debugger = d }

// StopAt returns the place where an error of Explain was raised. It has Locals if the state keeps them.
func StopAt(e *Error) Stop {
	stop := Stop{File: e.File, Line: e.Line}
	if e.stopped != nil {
		stop.Locals = usersLocals(e.stopped.Locals)
	}
	return stop
}

func usersLocals(locals []interp.Local) []interp.Local {
	return slices.DeleteFunc(slices.Clone(locals), func(l interp.Local) bool { return bundled(l.File) })
}

func pauseGroup() group {
	return group{
		title: "Debugging",
		functions: []function{{
			name: "sk.pause", unsafe: true,
			help: "Opens the REPL here, with the local variables and the live terminals. The script goes on when you leave it with Ctrl-D, " +
				"and a test's time limit stands still meanwhile. It is an error where `CI` is set, and where no person can be asked, as under `go test`.",
			run: func(c *call) error {
				if ci, _ := c.state.LookupEnv("CI"); ci != "" {
					return usagef("sk.pause is not allowed where CI is set; remove it")
				} else if c.debugger == nil {
					return usagef("sk.pause needs a person: run the script or its tests with the skhost command")
				}
				stop := Stop{Locals: usersLocals(c.state.Locals())}
				if frames := usersFrames(c.state.Stack()); len(frames) > 0 {
					stop.File, stop.Line = frames[0].File, frames[0].Line
				}
				defer c.state.HideStatus()()
				return c.debugger(c.ctx, stop)
			},
		}},
	}
}
