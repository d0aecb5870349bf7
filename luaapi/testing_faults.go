package luaapi

import (
	"cmp"
	"errors"
	"maps"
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
	programs map[*term.Terminal]*program // those that are open, and closed ones with a fault that is still to be reported
}

// A program is a terminal whose end may yet fail a test.
type program struct {
	*term.Terminal
	order            int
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
		a.testing = &Testing{programs: map[*term.Terminal]*program{}}
	}
	return a.testing
}

// withProgram runs do on a terminal's record, if tests are running and it has one or is open.
func (a *API) withProgram(t *term.Terminal, do func(*program)) {
	ts := a.testing
	if ts == nil {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if o := a.owned(t); o != nil && ts.programs[t] == nil {
		ts.programs[t] = &program{Terminal: t, order: o.order}
	}
	if p := ts.programs[t]; p != nil {
		do(p)
	}
}

// started notes the line that a fault of the call's terminal is to be charged to.
func (c *call) started() {
	c.withProgram(c.t, func(p *program) {
		if frames := usersFrames(c.state.Stack()); len(frames) > 0 {
			p.file, p.line = frames[0].File, frames[0].Line
		}
	})
}

// sawExit notes that the script has been told whether a program has ended.
func (a *API) sawExit(t *term.Terminal) {
	if a.testing != nil && t != nil && !t.Alive() {
		a.withProgram(t, func(p *program) { p.looked = true })
	}
}

func (p *program) crashed() error {
	return check.Crash(p.Terminal, p.sent, "check it with t:wait_exit or test.clean_exit")
}

// noteFaults comes before terminals are closed, after which any end is of our making.
func (a *API) noteFaults(terminals []*term.Terminal) {
	if a.testing == nil {
		return
	}
	check.LetFinish(terminals...)
	for _, t := range terminals {
		a.withProgram(t, func(p *program) {
			if !p.closed {
				p.closed, p.crash, p.violation = true, p.crashed(), p.Violation()
			}
		})
	}
}

// forgetSound lets go of the closed terminals that have no fault to report. It allows a nil ts.
func (ts *Testing) forgetSound(closed []*term.Terminal) {
	if ts == nil {
		return
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range closed {
		if p := ts.programs[t]; p != nil && p.violation == nil && (p.crash == nil || p.looked) {
			delete(ts.programs, t)
		}
	}
}

// Faults returns, once each, the crashes that no test has looked at and the guards that were broken.
func (a *API) Faults() (faults []error) {
	for _, t := range a.Terminals() {
		a.withProgram(t, func(*program) {})
	}
	a.testing.mu.Lock()
	defer a.testing.mu.Unlock()
	for _, p := range slices.SortedFunc(maps.Values(a.testing.programs), func(x, y *program) int { return x.order - y.order }) {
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
	maps.DeleteFunc(a.testing.programs, func(_ *term.Terminal, p *program) bool { return p.closed })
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
