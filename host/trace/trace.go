// Package trace records the steps of a script, and makes one self-contained HTML page of them.
// It serves skhost's own front ends, and may change.
package trace

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A long run keeps its start, its failures and its end.
const (
	firstSteps   = 50
	lastSteps    = 950
	keptFailures = 20
	keptCells    = 8 << 20 // in the screens of each end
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
	followed    map[*term.Terminal]*follower
	numbering   numbering
}

// A reaction is the screen of the first event after an input, once that has come.
type reaction = atomic.Pointer[term.Screen]

// A follower listens to one terminal.
type follower struct {
	due  atomic.Pointer[reaction] // nil unless the latest event was an input
	stop func()
}

func (f *follower) listen(e term.Event) {
	var next *reaction
	switch e.Kind { //nolint:exhaustive // the rest show the reaction
	case term.EventOutput, term.EventNote:
		return
	case term.EventInput, term.EventSecret, term.EventResize:
		next = new(reaction)
	}
	if last := f.due.Swap(next); last != nil {
		last.Store(e.Screen)
	}
}

func (r *Recorder) follow(t *term.Terminal) *follower {
	if r.followed[t] == nil {
		maps.DeleteFunc(r.followed, func(t *term.Terminal, _ *follower) bool { return !t.Alive() })
		f := new(follower)
		_, f.stop = t.Listen(f.listen)
		r.followed[t] = f
	}
	return r.followed[t]
}

// Stop lets go of the terminals, for a recorder that they may outlive.
func (r *Recorder) Stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.followed {
		f.stop()
	}
	clear(r.followed)
}

type window struct {
	steps []*step
	cells int
}

type step struct {
	number     int
	name, args string
	file       string
	line       int
	task       string
	// The outermost call that led here, if the step is inside a function of the user's.
	callerFile      string
	callerLine      int
	start, duration time.Duration
	shots           []Shot
	reaction        *reaction // to its input, which replaces the first shot
	failure         *Failure  // its error, which the script may have caught
	fatal           bool
	cells           int // in shots, as they first were
}

// New returns a recorder whose clock starts now.
func New() *Recorder { return &Recorder{began: time.Now(), followed: map[*term.Terminal]*follower{}} }

// Observe is for luaapi.API.Observe.
func (r *Recorder) Observe(s luaapi.Step) {
	next := &step{name: s.Name, args: luaapi.Brief(s.Secrets, s.Args...), file: s.File, line: s.Line, start: s.Start.Sub(r.began), duration: s.Duration}
	next.callerFile, next.callerLine = s.CallerFile, s.CallerLine
	next.task = s.Task
	if s.Err != nil {
		failure := Capture(s.Err, nil)
		failure.Screens = nil // the step has its own
		next.failure = &failure
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.Terminal != nil {
		f := r.follow(s.Terminal)
		if s.Name == "sk.spawn" || s.Name == "sk.connect" { // what results from it is the first screen
			f.due.CompareAndSwap(nil, new(reaction))
		}
		r.terminal, next.reaction = s.Terminal, f.due.Load()
	}
	r.add(next)
}

// Begin marks the start of a test, in a trace that holds several.
func (r *Recorder) Begin(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.terminal = nil
	r.add(&step{name: "test", args: strconv.Quote(name), start: time.Since(r.began)})
}

// Fail records an error that ended the script or a test, with the screens of its terminals.
func (r *Recorder) Fail(err error, terminals []*term.Terminal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takeReactions()
	failure := r.numbering.capture(err, terminals)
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
	if s.fatal || s.failure == nil {
		return false
	}
	// A call that is cut off by a time limit or a signal does not know why. A check in a helper is raised again at the test's line.
	return s.failure.Message == "" || (s.failure.Line == f.Line || s.failure.Message == f.Message) && s.failure.Kind == f.Kind
}

// End records the screens that a script left, having ended well.
func (r *Recorder) End(terminals []*term.Terminal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takeReactions()
	r.add(&step{name: "end", start: time.Since(r.began), shots: r.numbering.newest(terminals)})
}

// takeReactions gives the inputs that no event has followed the screens as they are now.
func (r *Recorder) takeReactions() {
	for t, f := range r.followed {
		if last := f.due.Swap(nil); last != nil {
			last.Store(t.Screen())
		}
	}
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
		s.shots = []Shot{r.numbering.shotOf(r.terminal)}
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
	for _, s := range steps {
		if s.reaction != nil {
			s.shots[0].Screen = cmp.Or(s.reaction.Load(), s.shots[0].Screen)
		}
	}
	return slices.Compact(steps)
}
