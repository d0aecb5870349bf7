package interp

import (
	"errors"
	"fmt"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// coroutine is a Lua coroutine, or the outermost line of a task.
//
// gopher-lua's own coroutines corrupt the state when they yield across a Go
// frame (yuin/gopher-lua#306), and pcall, iterators and metamethods are all Go
// frames. So each of ours runs on a goroutine, and only one runs at a time. It
// keeps that while suspended only if it has yielded across such a frame.
type coroutine struct {
	threads    []*lua.LState // one for each protected call in progress, outermost first
	depth      int           // the threads of its resumers
	barriers   int           // the calls of State.Call in progress
	describing bool          // an error's __tostring is running

	body    lua.LValue // nil once started
	status  string
	resumer *coroutine
	handle  *coroutineHandle // only while it runs, so that an unused handle is collected
	worker  *worker          // while it runs, or is suspended across a Go frame
	paused  bool             // it is suspended with no worker
	passed  []lua.LValue     // what resume or yield hands over
	err     error            // why it died
}

// coroutineHandle is the Lua value of a coroutine.
type coroutineHandle struct{ co *coroutine }

func (h *coroutineHandle) String() string       { return fmt.Sprintf("thread: %p", h) }
func (h *coroutineHandle) Type() lua.LValueType { return lua.LTThread }

// coroutineStopped is the panic that unwinds a coroutine nobody will resume.
type coroutineStopped struct{}

// A worker is a goroutine that runs one coroutine after another. Starting one and growing
// its stack costs many times what a short coroutine does.
type worker struct {
	co      *coroutine
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	unwinds bool // co is to stop
}

func (s *State) takeWorker() *worker {
	if n := len(s.workers) - 1; n >= 0 {
		w := s.workers[n]
		s.workers = s.workers[:n]
		return w
	}
	w := new(worker)
	w.resume, w.stop = iter.Pull(func(yield func(struct{}) bool) {
		for more := true; more; more = yield(struct{}{}) {
			w.yield = yield
			s.runCoroutine(w.co)
		}
	})
	return w
}

// dismiss takes back the worker of a coroutine that has ended or paused.
func (s *State) dismiss(co *coroutine) {
	w := co.worker
	s.coroutines.remove(co)
	if co.worker, w.co, w.unwinds = nil, nil, false; len(s.workers) < keptIdle {
		s.workers = append(s.workers, w)
	} else {
		w.stop()
	}
}

// stop ends a coroutine that is not running.
func (s *State) stop(co *coroutine) {
	if w := co.worker; w != nil {
		w.unwinds = true
		w.resume()
		s.dismiss(co)
	}
	for _, th := range co.threads {
		s.recycle(th)
	}
	co.status, co.body, co.threads, co.paused = "dead", nil, nil, false
}

func (s *State) openCoroutine() {
	s.library("coroutine", []function{
		{"close", s.coroutineClose},
		{"create", func(l *lua.LState) int { return push(l, newCoroutine(l)) }},
		{"isyieldable", func(l *lua.LState) int {
			return push(l, lua.LBool(s.running.resumer != nil && s.running.barriers == 0))
		}},
		{"resume", s.coroutineResume},
		{"running", s.coroutineRunning},
		{"status", func(l *lua.LState) int { return push(l, lua.LString(coroutineArg(l, 1).co.status)) }},
		{"wrap", s.coroutineWrap},
		{"yield", s.coroutineYield},
	})
}

func newCoroutine(l *lua.LState) *coroutineHandle {
	return &coroutineHandle{&coroutine{body: functionArg(l, 1), status: "suspended"}}
}

func coroutineArg(l *lua.LState, n int) *coroutineHandle {
	h, ok := l.Get(n).(*coroutineHandle)
	if !ok {
		argError(l, n, "coroutine expected")
	}
	return h
}

// resume runs a coroutine until it yields or ends.
func (s *State) resume(h *coroutineHandle, args []lua.LValue) ([]lua.LValue, error) {
	co, from := h.co, s.running
	if co.status != "suspended" {
		return nil, fmt.Errorf("cannot resume %s coroutine", co.status)
	}
	co.resumer, co.handle, co.passed, co.depth = from, h, args, from.depth+len(from.threads)
	if co.depth > maxNesting {
		co.resumer, co.handle = nil, nil
		return nil, errors.New("stack overflow (too many nested coroutines)")
	}
	for _, th := range co.threads {
		s.machine.SetContext(th, s.ctx)
	}
	s.running, co.status, from.status = co, "running", "normal"
	if co.worker == nil {
		co.worker = s.takeWorker()
		co.worker.co = co
	}
	defer func() { s.running, from.status = from, "running" }() // also if a Go function ends the goroutine, as t.FailNow does
	co.worker.resume()
	results := co.passed
	co.resumer, co.handle, co.passed = nil, nil, nil
	if co.status == "dead" || co.paused {
		s.dismiss(co)
	} else if !s.coroutines.has(co) {
		s.coroutines.add(co, h, s.stop)
	}
	return results, co.err
}

// runCoroutine runs on a worker, until the coroutine ends or pauses.
func (s *State) runCoroutine(co *coroutine) {
	defer func() {
		// protect passes on no panic but coroutineStopped. With none, and no result, a Go
		// function has called runtime.Goexit, which ends the worker and then the resumer.
		if recover() == nil && co.status == "running" {
			co.worker, co.status = nil, "dead"
			s.coroutines.remove(co)
		}
	}()
	var th *lua.LState
	var err error
	if body := co.body; body == nil {
		th, co.paused = co.threads[0], false
		err = s.protect(th, func() { s.machine.Resume(th, co.passed) })
	} else if th, err = s.enter(); err == nil {
		co.body = nil
		th.Push(body)
		err = s.run(th, co.passed...)
	}
	switch {
	case co.paused:
		return
	case err != nil:
		co.err = s.explain(err) // the thread stays, for debug.traceback
	default:
		co.passed = values(th, 1)
		s.leave()
	}
	co.status = "dead"
}

func (s *State) coroutineYield(l *lua.LState) int {
	co := s.running
	if co.resumer == nil {
		l.RaiseError("attempt to yield from outside a coroutine")
	}
	if co.barriers > 0 {
		l.RaiseError("attempt to yield across a callback from Go")
	}
	co.passed, co.status = values(l, 1), "suspended"
	if co.paused = len(co.threads) == 1 && s.machine.Pause(l); co.paused {
		return 0
	}
	if co.worker.yield(struct{}{}); co.worker.unwinds {
		panic(coroutineStopped{})
	}
	return push(l, co.passed...)
}

func (s *State) coroutineResume(l *lua.LState) int {
	results, err := s.resume(coroutineArg(l, 1), values(l, 2))
	switch e := err.(type) { //nolint:errorlint // resume never wraps
	case nil:
		return push(l, lua.LTrue) + push(l, results...)
	case *ExitError, *FaultError:
		panic(err)
	case *Error:
		if s.ctx.Err() != nil {
			panic(err)
		}
		return push(l, lua.LFalse, e.Value)
	}
	return push(l, lua.LFalse, lua.LString(err.Error()))
}

func (s *State) coroutineWrap(l *lua.LState) int {
	h := newCoroutine(l)
	return push(l, l.NewFunction(func(l *lua.LState) int {
		results, err := s.resume(h, values(l, 1))
		if err != nil {
			Raise(l, err)
		}
		return push(l, results...)
	}))
}

func (s *State) coroutineRunning(l *lua.LState) int {
	if s.running.handle == nil {
		return push(l, lua.LNil)
	}
	return push(l, s.running.handle)
}

func (s *State) coroutineClose(l *lua.LState) int {
	co := coroutineArg(l, 1).co
	if co.status != "suspended" && co.status != "dead" {
		l.RaiseError("cannot close a %s coroutine", co.status)
	}
	s.stop(co)
	if e, ok := errors.AsType[*Error](co.err); ok {
		return push(l, lua.LFalse, e.Value)
	}
	return push(l, lua.LTrue)
}
