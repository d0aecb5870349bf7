// Package trace records the steps of a script, and makes one self-contained HTML page of them.
// It serves skhost's own front ends, and may change.
package trace

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// A long run keeps its start, its failures and its end.
const (
	firstSteps   = 50
	lastSteps    = 950
	keptFailures = 20
	keptCells    = 8 << 20 // in the screens of each end
	keptText     = 8 << 10 // of a step's arguments; far more than is shown, so that the cut splits no visible secret
)

// A Recorder holds a bounded number of steps. It redacts nothing until Page, by when
// more secrets may be known. It is safe across goroutines.
type Recorder struct {
	mu          sync.Mutex
	began       time.Time
	count       int
	first, last window
	failures    []*step
	terminal    *term.Terminal // of the latest step that had one
}

type window struct {
	steps []*step
	cells int
}

type step struct {
	number          int
	name, args      string
	file            string
	line            int
	start, duration time.Duration
	shots           []Shot
	failure         *Failure // its error, which the script may have caught
	fatal           bool
	cells           int // in shots, as they first were
}

// New returns a recorder whose clock starts now.
func New() *Recorder { return &Recorder{began: time.Now()} }

// Observe is for luaapi.API.Observe.
func (r *Recorder) Observe(s luaapi.Step) {
	var args strings.Builder
	for i, arg := range s.Args {
		if i > 0 {
			args.WriteString(", ")
		}
		describe(&args, arg, 2)
	}
	next := &step{name: s.Name, args: args.String(), file: s.File, line: s.Line, start: s.Start.Sub(r.began), duration: s.Duration}
	if s.Err != nil {
		failure := Capture(s.Err, nil)
		failure.Screens = nil // the step has its own
		next.failure = &failure
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.Terminal != nil {
		r.terminal = s.Terminal
	}
	if s.Library == "sk.test" { // a check is one step, however many waits it makes
		next.name, next.args, next.failure = check, "", nil
		if last := r.latest(); last != nil && last.name == check && !last.fatal && last.file == s.File && last.line == s.Line {
			last.duration, last.shots = next.start+next.duration-last.start, []Shot{shoot(r.terminal)}
			return
		}
	}
	r.add(next)
}

// check is the name of the step of test.screen or test.snapshot.
const check = "check"

// Begin marks the start of a test, in a trace that holds several.
func (r *Recorder) Begin(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.terminal = nil
	r.add(&step{name: "test", args: strconv.Quote(name), start: time.Since(r.began)})
}

// Fail records an error that ended the script or a test, with the screens of its terminals.
func (r *Recorder) Fail(err error, terminals []*term.Terminal) {
	failure := Capture(err, terminals)
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.latest()
	if s == nil || !s.raised(failure) {
		s = &step{name: "failure", start: time.Since(r.began), shots: failure.Screens}
		r.add(s)
	}
	if s.failure, s.fatal = &failure, true; len(r.failures) < keptFailures {
		r.failures = append(r.failures, s)
	}
}

// raised reports whether a failure belongs to this step, and needs none of its own.
func (s *step) raised(f Failure) bool {
	if s.name == check {
		_, line := f.Within(s.file, 0)
		return !s.fatal && line == s.line
	}
	return !s.fatal && s.failure != nil && s.failure.Line == f.Line && s.failure.Kind == f.Kind
}

// End records the screens that a script left, having ended well.
func (r *Recorder) End(terminals []*term.Terminal) {
	s := &step{name: "end", start: time.Since(r.began)}
	for _, t := range terminals[max(len(terminals)-maxShots, 0):] {
		s.shots = append(s.shots, shoot(t))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(s)
}

func (r *Recorder) latest() *step {
	for _, steps := range [][]*step{r.last.steps, r.first.steps} {
		if len(steps) > 0 {
			return steps[len(steps)-1]
		}
	}
	return nil
}

func (r *Recorder) add(s *step) {
	if s.shots == nil && r.terminal != nil {
		s.shots = []Shot{shoot(r.terminal)}
	}
	for _, shot := range s.shots {
		s.cells += shot.Screen.Cols * shot.Screen.Rows
	}
	r.count++
	s.number = r.count
	w := &r.last
	if r.count <= firstSteps && r.first.cells < keptCells {
		w = &r.first
	}
	w.steps, w.cells = append(w.steps, s), w.cells+s.cells
	for w = &r.last; len(w.steps) > lastSteps || len(w.steps) > 1 && w.cells > keptCells; w.steps = w.steps[1:] {
		w.cells, w.steps[0] = w.cells-w.steps[0].cells, nil
	}
}

// kept returns the steps that are left, in order.
func (r *Recorder) kept() []*step {
	steps := slices.Concat(r.first.steps, r.failures, r.last.steps)
	slices.SortFunc(steps, func(a, b *step) int { return a.number - b.number })
	return slices.Compact(steps)
}

// describe writes a value as Lua, roughly, and runs no metamethod.
func describe(b *strings.Builder, v lua.LValue, depth int) {
	switch v := v.(type) {
	case lua.LString:
		b.WriteString(strconv.Quote(string(v[:min(len(v), max(keptText-b.Len(), 0))])))
	case lua.LNumber:
		b.WriteString(interp.FormatNumber(float64(v)))
	case lua.LBool, *lua.LNilType:
		b.WriteString(v.String())
	case *lua.LTable:
		b.WriteByte('{')
		separator := ""
		for key, item := v.Next(lua.LNil); key != lua.LNil && b.Len() < keptText; key, item = v.Next(key) {
			if b.WriteString(separator); depth == 0 {
				b.WriteString("…")
				break
			}
			if name, ok := key.(lua.LString); ok {
				b.WriteString(string(name) + " = ")
			}
			describe(b, item, depth-1)
			separator = ", "
		}
		b.WriteByte('}')
	default:
		b.WriteString(luaapi.Label(v))
	}
}
