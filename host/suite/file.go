package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/trace"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

var (
	errNoTests  = errors.New(`the file declares no tests; declare one with require("sk.test").it`)
	errOnlyInCI = errors.New("a test is marked only, which would skip the others; that is not allowed where CI is set")
)

// A file is one run of a test file, in a Lua state of its own.
type file struct {
	*Suite
	path   string
	run    int
	host   *host.Host
	api    *luaapi.API
	around Around
	shared *trace.Recorder // of the whole script, if that is traced

	runner  *lua.LTable // what sk.test sees; nil until it is required
	output  *capture
	results []*Result

	current *Result
	limit   *limit // of the Lua that is running
	skip    context.CancelCauseFunc
}

// Around decides whether a test runs, by calling run or not. It may do that on another
// goroutine, and must not return before run has. The result is complete once the file has ended.
type Around func(name string, run func() *Result)

// RunFile runs the tests of one file, and closes its state. around may be nil. It is safe across goroutines.
func (s *Suite) RunFile(ctx context.Context, path string, run int, around Around) []*Result {
	f := &file{Suite: s, path: path, run: run, around: around, output: new(capture)}
	outside := f.begin(outsideTests, 0)
	cfg := s.Host
	cfg.Stdin, cfg.Stdout, cfg.Stderr = nil, f.output, f.output
	h, err := host.New(cfg)
	if err != nil {
		outside.fail("", err, nil)
		return []*Result{outside}
	}
	f.attach(h)
	f.api.EndServices()
	f.api.BeginTesting()
	f.record()
	if s.Setup != nil {
		f.failed("setup", s.Setup(h))
	}
	loaded := outside.Status != Failed && f.load(ctx)
	if loaded && f.root() == nil {
		f.failed("", errNoTests)
	}
	f.pause()
	if outside.Status != Failed {
		f.runDeclared(ctx)
	}
	f.resume(outside)
	f.endShared(ctx, cmp.Or(f.Timeout, DefaultTimeout), f.api.Script())
	f.closeTerminals(ctx, nil)
	f.failed("closing", h.Close())
	f.pause()
	s.secrets.AddAll(f.api.Secrets())
	if outside.Status == Failed || outside.output != "" {
		return slices.Insert(f.results, 0, outside)
	}
	return f.results
}

// Attach lets a script that h is about to run declare tests. The function that it returns runs
// them, with what they print left as it is, and returns nil if there were none. recorder may be nil.
func (s *Suite) Attach(h *host.Host, path string, recorder *trace.Recorder) func(context.Context) *Report {
	f := &file{Suite: s, path: path, run: 1, shared: recorder, output: new(capture)}
	f.attach(h)
	f.api.ScriptGoesOn = func() bool { return f.root() != nil }
	if strings.HasSuffix(path, "_test.lua") {
		f.api.BeginTesting()
	}
	return func(ctx context.Context) *Report {
		if f.root() == nil {
			return nil
		}
		began := time.Now()
		f.api.EndServices()
		f.runDeclared(ctx)
		outside := f.begin(outsideTests, 0)
		if f.chargeFaults(ctx) {
			f.results = append(f.results, outside)
		}
		s.secrets.AddAll(f.api.Secrets())
		return &Report{Results: f.results, Began: began, Duration: time.Since(began), Problem: cutShort(ctx)}
	}
}

func (f *file) load(ctx context.Context) bool {
	state := f.api.State()
	chunk, err := state.LoadFile(f.path)
	if err != nil {
		return !f.failed("", f.api.Explain(err))
	}
	arg := state.L.CreateTable(0, 1)
	arg.RawSet(lua.LNumber(0), lua.LString(f.path))
	state.L.SetGlobal("arg", arg)
	return f.call(ctx, cmp.Or(f.Timeout, DefaultTimeout), nil, step{fn: chunk})
}

func (f *file) runDeclared(ctx context.Context) {
	f.api.BeginTesting()
	root := f.plan()
	f.runner.RawSetString("running", lua.LTrue)
	f.runGroup(ctx, root)
	f.writeSnapshots(ctx)
}

// runGroup leaves before_all to the first test that runs, so a group that is filtered out costs nothing.
func (f *file) runGroup(ctx context.Context, g *node) {
	for _, child := range g.children {
		switch {
		case ctx.Err() != nil:
		case child.group:
			f.runGroup(ctx, child)
		case child.chosen && f.around != nil:
			f.around(child.title(), func() *Result { return f.runTest(ctx, child) })
		case child.chosen:
			f.runTest(ctx, child)
		}
	}
	if !g.entered {
		return
	}
	r := f.begin(join(g.title(), "after_all"), g.line)
	f.record()
	f.cleanUp(ctx, g.timeout, g.hooks("after_all"))
	f.endShared(ctx, g.timeout, g.scope)
	f.closeTerminals(ctx, g.outer)
	if f.pause(); r.Status == Failed || r.output != "" {
		f.results = append(f.results, r)
	}
}

func (f *file) runTest(ctx context.Context, test *node) *Result {
	r := f.begin(test.title(), test.line)
	r.IsTest, f.results = true, append(f.results, r)
	defer f.pause()
	if test.skipped {
		r.Status, r.reason = Skipped, test.reason
		return r
	}
	f.Console.testBegan(f, f.api.Secrets().Redact(r.name))
	defer f.Console.testEnded(f, r)
	if f.record(); f.shared != nil {
		f.shared.Begin(r.name)
	}
	if !f.enter(ctx, test.ancestors()) {
		return r
	}
	for f.attempt(ctx, test); r.Status == Failed && r.retries < f.Retries && ctx.Err() == nil; r.retries++ {
		earlier, recorder := r.failures, r.recorder
		r.Status, r.failures = Passed, nil
		f.record()
		if f.attempt(ctx, test); r.Status == Passed {
			r.Status, r.failures, r.recorder = Flaky, earlier, recorder
		} else if r.Status == Skipped { // which does not make up for the failure
			r.Status, r.failures, r.recorder = Failed, earlier, recorder
		}
	}
	return r
}

// attempt runs a test once, with its own hooks.
func (f *file) attempt(ctx context.Context, test *node) {
	var steps, after []step
	for _, g := range test.ancestors() {
		steps, after = append(steps, g.hooks("before_each")...), append(g.hooks("after_each"), after...)
	}
	before, testing := f.api.Terminals(), f.api.BeginTesting()
	testing.Snapshots = f.snapshotsOf(test)
	f.call(ctx, test.timeout, f.api.Begin(), append(steps, step{fn: test.table.RawGetString("body")})...)
	f.cleanUp(ctx, test.timeout, after)
	ended := slices.ContainsFunc(f.api.Terminals(), func(t *term.Terminal) bool { exit, _ := t.Exit(); return exit.Status() != 0 })
	f.current.snapshots, testing.Snapshots = testing.Snapshots, nil
	if faulty := f.closeTerminals(ctx, before); faulty || ended && f.current.Status == Failed {
		f.current.snapshots = nil // the screen of a program that has gone wrong is not one to keep
	}
}

// enter runs the before_all hooks that are due. One that fails or skips does so for each test of its group.
func (f *file) enter(ctx context.Context, groups []*node) bool {
	r := f.current
	for _, g := range groups {
		if g.blocked != nil {
			r.Status, r.reason, r.failures = g.blocked.Status, g.blocked.reason, slices.Clone(g.blocked.failures)
			return false
		}
		if g.entered {
			continue
		}
		g.entered, g.outer, g.scope = true, f.api.Terminals(), f.api.Begin()
		if !f.call(ctx, g.timeout, nil, g.hooks("before_all")...) {
			g.blocked = r
			return false
		}
	}
	return true
}

// A step is a test's body, or a hook.
type step struct {
	hook string
	fn   lua.LValue
}

type skipCause string

func (skipCause) Error() string { return "skipped" }

// call runs steps under one time limit, until one fails or skips. It then ends scope, unless that is nil.
func (f *file) call(run context.Context, limit time.Duration, scope *luaapi.Scope, steps ...step) (passed bool) {
	ctx, stop := context.WithCancelCause(run)
	defer stop(nil)
	f.skip, f.limit = stop, newLimit(limit, stop)
	defer f.limit.timer.Stop()
	passed = !slices.ContainsFunc(steps, func(step step) bool {
		_, err := f.api.State().Call(ctx, step.fn)
		if reason, ok := errors.AsType[skipCause](context.Cause(ctx)); ok {
			if f.current.Status != Failed {
				f.current.Status, f.current.reason = Skipped, string(reason)
			}
			return true
		}
		if err = f.explain(ctx, err); f.failed(step.hook, err) {
			f.debugFailure(run, err)
		}
		return err != nil
	})
	if scope == nil {
		return passed
	}
	if !passed {
		scope.CancelTasks()
	}
	return !f.failed("", f.explain(ctx, scope.End(ctx, nil))) && passed
}

func (f *file) explain(ctx context.Context, err error) error {
	err = f.api.Explain(err)
	if e, ok := errors.AsType[*host.Error](err); ok && e.Kind == luaapi.KindStopped && ctx.Err() != nil && errors.Is(e, context.Cause(ctx)) {
		e.Message = context.Cause(ctx).Error()
	} else if exit, ok := errors.AsType[*host.ExitError](err); ok {
		return fmt.Errorf("os.exit(%d) was called; a test passes by returning", exit.Code)
	}
	return err
}

// endShared ends the scope of a group or a file. Its tasks were there to serve its tests, so they are cancelled.
func (f *file) endShared(ctx context.Context, limit time.Duration, scope *luaapi.Scope) {
	scope.CancelTasks()
	f.call(ctx, limit, scope)
}

// cleanUp runs every hook, whatever came before. Once the run is cut short, they have a second in all.
func (f *file) cleanUp(ctx context.Context, limit time.Duration, hooks []step) {
	if len(hooks) > 0 && ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(context.WithoutCancel(ctx), time.Second, context.Cause(ctx))
		defer cancel()
	}
	for _, hook := range hooks {
		f.call(ctx, limit, f.api.Begin(), hook)
	}
}

// closeTerminals reports whether a program was at fault.
func (f *file) closeTerminals(ctx context.Context, keep []*term.Terminal) (faulty bool) {
	own := slices.DeleteFunc(f.api.Terminals(), func(t *term.Terminal) bool { return slices.Contains(keep, t) })
	err := f.api.CloseTerminals(own...)
	faulty = f.chargeFaults(ctx)
	f.failed("closing", err)
	return faulty
}

// chargeFaults fails the current result for each crash and broken guard, and reports whether there was any.
// A test that skips has found its program wanting, and an interrupt may end programs too.
func (f *file) chargeFaults(ctx context.Context) bool {
	faults := f.api.Faults()
	for i := 0; i < len(faults) && f.current.Status != Skipped && ctx.Err() == nil; i++ {
		f.charge("", faults[i], nil)
		f.debugFailure(ctx, faults[i])
	}
	return faults != nil
}

// failed charges err, unless it is nil, to the current result, with the screens as they are now.
func (f *file) failed(during string, err error) bool {
	if err != nil {
		f.charge(during, err, f.api.Terminals())
	}
	return err != nil
}

func (f *file) charge(during string, err error, terminals []*term.Terminal) {
	if recorder := cmp.Or(f.shared, f.current.recorder); recorder != nil {
		recorder.Fail(err, terminals)
	}
	f.current.fail(during, err, terminals)
}

// begin starts a result, which gets the time, the output and the failures until pause.
func (f *file) begin(name string, line int) *Result {
	r := &Result{suite: f.Suite, File: f.path, Line: line, name: name, run: f.run}
	f.resume(r)
	return r
}

func (f *file) resume(r *Result) { f.current, r.since = r, time.Now() }

func (f *file) pause() {
	r := f.current
	r.Duration += time.Since(r.since)
	r.output += f.output.take()
	if r.recorder != nil {
		r.recorder.Stop()
	}
	if r.failures == nil {
		r.recorder = nil
	}
}

// record traces the current result, if traces are wanted.
func (f *file) record() {
	if f.Traces != "" {
		f.current.recorder = trace.New()
		f.api.Observe(f.current.recorder.Observe)
	}
}
