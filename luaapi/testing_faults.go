package luaapi

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"syscall"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
	"github.com/skhost/skhost/term/match"
)

// Testing is what an API keeps while it runs tests.
type Testing struct {
	// Snapshots are those of the test that is running, or nil.
	Snapshots *check.Snapshots

	mu       sync.Mutex
	programs []*program
}

// A program is a terminal whose end may yet fail a test.
type program struct {
	*term.Terminal
	file             string // where it was started
	line             int
	looked           bool             // the test has seen its exit, or has been failed for it
	sent             []syscall.Signal // by the test
	closed           bool
	crash, violation error // as they stood before the close
}

// BeginTesting has programs start without the variables of a CI runner, and keeps their faults for Faults.
func (a *API) BeginTesting() *Testing {
	if a.testing == nil {
		a.testing = new(Testing)
	}
	return a.testing
}

// with runs do on a terminal's record, if tests are running.
func (ts *Testing) with(t *term.Terminal, do func(*program)) {
	if ts == nil || t == nil {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	i := slices.IndexFunc(ts.programs, func(p *program) bool { return p.Terminal == t })
	if i < 0 {
		i, ts.programs = len(ts.programs), append(ts.programs, &program{Terminal: t})
	}
	do(ts.programs[i])
}

// started notes the line that a fault of the call's terminal is to be charged to.
func (c *call) started() {
	c.testing.with(c.t, func(p *program) {
		if frames := usersFrames(c.state.Stack()); len(frames) > 0 {
			p.file, p.line = frames[0].File, frames[0].Line
		}
	})
}

// sawExit notes that the script has been told whether a program has ended.
func (a *API) sawExit(t *term.Terminal) {
	if a.testing != nil && t != nil && !t.Alive() {
		a.testing.with(t, func(p *program) { p.looked = true })
	}
}

func (p *program) crashed() error {
	return check.Crash(p.Terminal, p.sent, "check it with t:wait_exit or test.clean_exit")
}

// closing comes before terminals are closed, after which any end is of our making.
func (ts *Testing) closing(terminals []*term.Terminal) {
	if ts == nil {
		return
	}
	check.LetFinish(terminals...)
	for _, t := range terminals {
		ts.with(t, func(p *program) {
			if !p.closed {
				p.closed, p.crash, p.violation = true, p.crashed(), p.Violation()
			}
		})
	}
}

// Faults returns, once each, the crashes that no test has looked at and the guards that were broken.
func (a *API) Faults() (faults []error) {
	for _, t := range a.Terminals() {
		a.testing.with(t, func(*program) {})
	}
	a.testing.mu.Lock()
	defer a.testing.mu.Unlock()
	for _, p := range a.testing.programs {
		if !p.closed {
			p.crash, p.violation = p.crashed(), p.Violation()
		}
		if p.looked {
			p.crash = nil
		}
		p.looked = p.looked || p.crash != nil
		if err := cmp.Or(p.violation, p.crash); err != nil {
			e := errorFrom(err, KindAssertion)
			e.File, e.Line = p.file, p.line
			faults = append(faults, a.clean(e))
		}
	}
	a.testing.programs = slices.DeleteFunc(a.testing.programs, func(p *program) bool { return p.closed })
	return faults
}

// noting passes on a call's error, which counts as a look at the exit if it tells of one.
func (c *call) noting(err error) error {
	if err != nil {
		if e, ok := errors.AsType[*term.Error](err); ok && e.Kind == term.KindExited {
			c.sawExit(c.t)
		}
	}
	return err
}

// sawEOF is sawExit for a match that may be that of sk.EOF.
func (c *call) sawEOF(m *term.Match) {
	if p, ok := c.value("pattern").(term.Pattern); ok && p.IndexOf(match.EOF) == m.Index {
		c.sawExit(m.Terminal)
	}
}
