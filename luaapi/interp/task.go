package interp

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Task is a line of execution with a goroutine of its own: the main one, whose
// goroutine is that of the outermost Call, or one from [State.Start].
//
// Tasks take turns. Only the one that has the turn may use the State or any Lua
// value that others can reach, and it keeps the turn until it calls Release. The
// main task keeps it between calls too, so the others run only while that waits.
type Task struct {
	state  *State
	root   coroutine
	origin []Frame // the calls that started it
	cancel context.CancelCauseFunc
	wake   chan struct{} // hands it the turn

	released bool
	ctx      context.Context // the State's, as they were at Release
	running  *coroutine
	awaited  string // the module that it waits for another task to load
}

// turns hands the turn to tasks in the order in which they asked.
type turns struct {
	mu     sync.Mutex
	holder *Task // nil while all wait
	queue  []*Task
}

// ask reports whether t has the turn at once. Otherwise t.wake will say when.
func (q *turns) ask(t *Task) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.holder != nil {
		q.queue = append(q.queue, t)
		return false
	}
	q.holder = t
	return true
}

func (q *turns) pass() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.holder = nil; len(q.queue) > 0 {
		q.holder, q.queue[0] = q.queue[0], nil
		q.queue = q.queue[1:]
		q.holder.wake <- struct{}{}
	}
}

func (q *turns) current() *Task {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.holder
}

func (s *State) newTask() *Task { return &Task{state: s, wake: make(chan struct{}, 1)} }

// Task returns the task that has the turn.
func (s *State) Task() *Task { return s.task }

// keptOrigin bounds the frames that a task inherits, since tasks may start one another without end.
const keptOrigin = 20

// Start runs body as a new task, once those that wait for the turn have had theirs.
// Its context ends with ctx, or by [Task.Cancel]. [State.Stack] there goes on with origin.
func (s *State) Start(ctx context.Context, origin []Frame, body func(context.Context)) *Task {
	t := s.newTask()
	ctx, t.cancel = context.WithCancelCause(ctx)
	t.origin, t.ctx, t.running = slices.Clip(origin[:min(len(origin), keptOrigin)]), t.context(ctx), &t.root
	s.turns.ask(t) // the caller has the turn
	go func() {
		<-t.wake
		t.restore()
		defer s.turns.pass()
		defer t.cancel(nil)
		body(s.ctx)
	}()
	return t
}

// Cancel ends the context of a task from Start. It is safe across goroutines.
func (t *Task) Cancel(cause error) { t.cancel(cause) }

// Release gives up the turn, for t to block. It must have the turn.
func (t *Task) Release() {
	s := t.state
	t.released, t.ctx, t.running = true, s.ctx, s.running
	s.turns.pass()
}

// Acquire waits for the turn, unless t has it, and reports whether it had been released.
func (t *Task) Acquire() bool {
	if !t.released {
		return false
	}
	if !t.state.turns.ask(t) {
		t.await()
	}
	t.restore()
	return true
}

// longestTurn is how long a task may keep a stopped main task from its turn.
const longestTurn = 200 * time.Millisecond

// await waits in the queue. A task that never releases the turn is cancelled along with the main one.
func (t *Task) await() {
	var stopped <-chan struct{}
	if t == t.state.main {
		stopped = t.ctx.Done()
	}
	for {
		select {
		case <-t.wake:
			return
		case <-stopped:
		}
		holder := t.state.turns.current()
		select {
		case <-t.wake:
			return
		case <-time.After(longestTurn):
		}
		if holder != t && holder == t.state.turns.current() {
			holder.Cancel(context.Cause(t.ctx))
		}
	}
}

func (t *Task) restore() {
	s := t.state
	s.task, s.ctx, s.running = t, t.ctx, t.running
	t.released, t.running = false, nil
}

// Blocking lets other tasks run while wait does, which must leave the State alone.
func (s *State) Blocking(wait func()) {
	t := s.task
	t.Release()
	defer t.Acquire()
	wait()
}

// await lets other tasks run until done is closed, or the running call is cancelled.
func (s *State) await(done <-chan struct{}) error {
	ctx := s.ctx
	s.Blocking(func() {
		select {
		case <-done:
		case <-ctx.Done():
		}
	})
	return ctx.Err()
}

// WithTurn runs do with the turn. It is for a callback that a Go function gets while its
// task has released that: ctx, which comes from the function's, tells which task it is.
func (s *State) WithTurn(ctx context.Context, do func()) {
	if t := s.releasedTask(ctx); t != nil {
		t.Acquire()
		defer t.Release()
	}
	do()
}

func (s *State) releasedTask(ctx context.Context) *Task {
	if t, ok := ctx.Value(s).(*Task); ok && t.released {
		return t
	}
	return nil
}

// Abort makes the main task's outermost Call, if one is running, stop and return err.
func (s *State) Abort(err error) {
	if s.abort != nil && s.aborted == nil {
		s.aborted = err
		s.abort(err)
	}
}

// taskContext is the context that Lua runs under. It knows its task, and it spares the VM,
// which asks before every instruction, the chain of wrappers behind a standard context's Done.
type taskContext struct {
	context.Context
	done <-chan struct{}
	task *Task
}

func (c *taskContext) Done() <-chan struct{} { return c.done }

// Value gives the task for the key of its State.
func (c *taskContext) Value(key any) any {
	if key == c.task.state {
		return c.task
	}
	return c.Context.Value(key)
}

func (t *Task) context(ctx context.Context) context.Context {
	if c, ok := ctx.(*taskContext); ok && c.task == t {
		return ctx
	}
	return &taskContext{ctx, ctx.Done(), t}
}
