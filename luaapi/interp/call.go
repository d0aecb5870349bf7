package interp

import (
	"context"
	"errors"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

// Each protected call and coroutine has a thread of its own. Metamethods and
// callbacks recurse on the Go stack, so the frames of all nested threads
// together must fit in that: the deeply nested ones get fewer.
const (
	maxNesting      = 200
	roomyNesting    = 12
	maxFrames       = 20000
	maxNestedFrames = 1000
)

// Call calls fn under ctx and returns its results. It is the one protected
// call, both from the top level and from a Go function that Lua called.
//
// In the second case pass l.Context(), or a context derived from it: when only
// that child ends, Call returns an error and the calling script can carry on.
// Hand an error that you do not handle to [Raise]. fn cannot yield past Call.
//
// The error is an [*Error], an [*ExitError] or a [*FaultError]. If ctx ended,
// errors.Is finds ctx.Err() and its cause in it. Lua's pcall catches neither
// that, nor an exit, nor a fault. The State stays usable after any of them.
//
// If the calling task has released the turn, Call takes it for the time.
func (s *State) Call(ctx context.Context, fn lua.LValue, args ...lua.LValue) (results []lua.LValue, err error) {
	s.WithTurn(ctx, func() {
		switch {
		case s.closed:
			err = errClosed
		case s.task == s.main && s.abort == nil:
			results, err = s.callOutermost(ctx, fn, args)
		default:
			results, err = s.call(ctx, fn, args)
		}
	})
	return results, err
}

func (s *State) callOutermost(ctx context.Context, fn lua.LValue, args []lua.LValue) ([]lua.LValue, error) {
	ctx, s.abort = context.WithCancelCause(ctx)
	defer func() {
		s.abort(nil)
		s.abort, s.aborted = nil, nil
	}()
	results, err := s.call(ctx, fn, args)
	if s.aborted != nil {
		return nil, s.aborted
	}
	return results, err
}

func (s *State) call(ctx context.Context, fn lua.LValue, args []lua.LValue) ([]lua.LValue, error) {
	outer, co := s.ctx, s.running
	s.ctx = s.task.context(ctx)
	co.barriers++
	defer func() {
		s.ctx = outer
		co.barriers--
	}()

	th, err := s.enter()
	if err != nil {
		return nil, err
	}
	th.Push(fn)
	if err := s.run(th, args...); err != nil {
		err = s.explain(err)
		s.leave()
		return nil, err
	}
	results := values(th, 1)
	s.leave()
	return results, nil
}

// Context returns the context of the innermost Call that is running, or the
// background context. Inside a Go function it equals l.Context().
func (s *State) Context() context.Context { return s.ctx }

// enter starts a protected call on an empty thread. Raising an error closes
// the upvalues of every frame on a thread, not just of the frames that unwind
// (yuin/gopher-lua#448), so a thread must hold nothing that survives an error.
// Finish with leave.
func (s *State) enter() (*lua.LState, error) {
	co := s.running
	depth := co.depth + len(co.threads)
	if depth >= maxNesting {
		return nil, s.explain(&Error{Value: lua.LString(s.where() + "stack overflow (too many nested protected calls and coroutines)")})
	}
	frames := maxFrames
	if depth >= roomyNesting {
		frames = maxNestedFrames
	}
	var th *lua.LState
	if n := len(s.idle) - 1; n >= 0 {
		th, s.idle = s.idle[n], s.idle[:n]
	} else {
		th = vm.NewThread(s.L)
		th.Panic = panicWithValue
	}
	vm.SetDepth(th, frames)
	s.machine.SetContext(th, s.ctx)
	co.threads = append(co.threads, th)
	return th, nil
}

// leave ends the innermost protected call.
func (s *State) leave() {
	co := s.running
	n := len(co.threads) - 1
	s.recycle(co.threads[n])
	co.threads[n] = nil
	co.threads = co.threads[:n]
}

// keptIdle bounds the threads, and the workers, that are kept for reuse.
const keptIdle = 1024

func (s *State) recycle(th *lua.LState) {
	if vm.Reset(th) && len(s.idle) < keptIdle {
		s.idle = append(s.idle, th)
	}
}

// panicWithValue replaces the default, which formats a traceback for each error.
func panicWithValue(l *lua.LState) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: l.Get(-1)})
}

// run calls the function at the bottom of th with the values above it and
// args, and leaves the results on th. After an error th keeps its frames, for
// handlers and tracebacks.
func (s *State) run(th *lua.LState, args ...lua.LValue) error {
	return s.protect(th, func() {
		push(th, args...)
		th.Call(th.GetTop()-1, lua.MultRet)
	})
}

func (s *State) protect(th *lua.LState, run func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = s.recovered(th, p)
		}
	}()
	checkContext(th)
	run()
	return nil
}

// catchable returns the value that pcall or resume gives for err. What Lua may
// not catch is raised again, once the failed thread has been dropped.
func (s *State) catchable(err error) lua.LValue {
	var e *Error
	if !errors.As(err, &e) || s.ctx.Err() != nil {
		err = s.explain(err)
		s.leave()
		panic(err)
	}
	return e.Value
}

// protected implements pcall and xpcall: it calls the first value on l with the rest.
func (s *State) protected(l *lua.LState, handler lua.LValue) int {
	th, err := s.enter()
	if err != nil {
		panic(err)
	}
	l.XMoveTo(th, l.GetTop())
	if err = s.run(th); err == nil {
		l.Push(lua.LTrue)
		th.XMoveTo(l, th.GetTop())
		s.leave()
		return l.GetTop()
	}
	value := s.catchable(err)
	if handler != nil {
		results, err := s.Call(s.ctx, handler, value)
		switch {
		case err != nil:
			value = s.catchable(err)
		case len(results) > 0:
			value = results[0]
		default:
			value = lua.LNil
		}
	}
	s.leave()
	return push(l, lua.LFalse, value)
}

// checkContext lets a long-running Go function notice cancellation.
func checkContext(l *lua.LState) {
	if ctx := l.Context(); ctx != nil && ctx.Err() != nil {
		l.RaiseError("%s", ctx.Err())
	}
}

// values copies L's stack from index first up.
func values(l *lua.LState, first int) []lua.LValue {
	if l.GetTop() < first {
		return nil
	}
	list := make([]lua.LValue, l.GetTop()-first+1)
	for i := range list {
		list[i] = l.Get(first + i)
	}
	return list
}

// push returns results from a Go function.
func push(l *lua.LState, results ...lua.LValue) int {
	for _, v := range results {
		l.Push(v)
	}
	return len(results)
}
