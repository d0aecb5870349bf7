package luaapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// DeferLimit is how long each deferred function may take once its script, task or test has been stopped.
const DeferLimit = 5 * time.Second

var errDeferLimit = fmt.Errorf("a deferred function was stopped after %g s", DeferLimit.Seconds())

// A Scope holds the tasks and the deferred functions of a script, a test or a task.
type Scope struct {
	api      *API
	owner    *task
	outer    *Scope
	deferred []*lua.LFunction
	tasks    map[*task]bool // those that run, or have failed with nobody waiting
}

// Begin starts a scope inside the present one, as for a test. Scopes end innermost first.
func (a *API) Begin() *Scope {
	k := a.task()
	k.scope = &Scope{api: a, owner: k, outer: k.scope}
	return k.scope
}

// Script returns the outermost scope, which Close ends. It may also be ended after each script.
func (a *API) Script() *Scope {
	s := a.main.scope
	for s.outer != nil {
		s = s.outer
	}
	return s
}

// Deferring reports whether a deferred function is running. It is safe across goroutines.
func (a *API) Deferring() bool { return a.deferring.Load() > 0 }

// End waits for the scope's tasks, or cancels them if its code failed with err or ctx has ended.
// It then runs the deferred functions. It returns the first failure, to be passed through Explain,
// and reports any others on standard error.
func (s *Scope) End(ctx context.Context, err error) error {
	for len(s.tasks) > 0 || len(s.deferred) > 0 {
		err = s.endTasks(ctx, err)
		if n := len(s.deferred) - 1; n >= 0 {
			fn := s.deferred[n]
			s.deferred = s.deferred[:n]
			err = s.api.firstFailure(err, s.api.callDeferred(ctx, fn))
		}
	}
	if s.outer != nil {
		s.owner.scope = s.outer
	}
	return err
}

// CancelTasks stops the scope's tasks, so that End need not wait for them.
func (s *Scope) CancelTasks() { s.api.cancelAll(s.oldestFirst()) }

// oldestFirst lists the scope's tasks.
func (s *Scope) oldestFirst() []*task {
	return slices.SortedFunc(maps.Keys(s.tasks), func(x, y *task) int { return x.number - y.number })
}

func (s *Scope) endTasks(ctx context.Context, err error) error {
	a := s.api
	for len(s.tasks) > 0 { // a handler may start more
		tasks := s.oldestFirst()
		if err == nil && ctx.Err() == nil {
			err = a.awaitLeftOver(ctx, tasks)
		}
		a.cancelAll(tasks)
		for _, k := range tasks {
			if s.tasks[k] {
				delete(s.tasks, k)
				err = a.firstFailure(err, a.withNote(k.err, "This was in "+k.String()+", and nothing waited for it."))
			}
		}
	}
	return err
}

// awaitLeftOver waits for the tasks that outlast the code of their scope.
func (a *API) awaitLeftOver(ctx context.Context, tasks []*task) error {
	var awaited *task
	_, err := a.state.Call(ctx, a.state.L.NewFunction(func(L *lua.LState) int {
		for _, awaited = range tasks {
			a.check(a.await(L.Context(), awaited.ended, term.Forever))
		}
		return 0
	}))
	if err != nil && ctx.Err() != nil && awaited != nil {
		return a.withNote(err, "All else had ended, but "+awaited.String()+" was still running. Call task:cancel() on a task that does not end by itself.")
	}
	return err
}

func (a *API) callDeferred(ctx context.Context, fn *lua.LFunction) error {
	a.deferring.Add(1)
	defer a.deferring.Add(-1)
	limited, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-limited.Done():
		case <-time.After(DeferLimit):
			stop(errDeferLimit)
		}
	})()
	_, err := a.state.Call(limited, fn)
	return err
}

// firstFailure returns the earlier of two errors, and reports the other. os.exit(0) gives way to a failure.
func (a *API) firstFailure(first, second error) error {
	if exit, ok := first.(*interp.ExitError); first == nil || ok && exit.Code == 0 && second != nil { //nolint:errorlint // the state does not wrap it
		return second
	}
	if e, ok := errors.AsType[*Error](a.Explain(second)); ok {
		a.warn(fmt.Errorf("also failed: %w", e))
	}
	return first
}

func (a *API) withNote(err error, note string) error {
	e, ok := errors.AsType[*Error](a.Explain(err))
	if !ok {
		return err
	}
	e.Notes = append(e.Notes, note)
	return e
}
