package luaapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// maxTasks bounds the tasks that run at once, each of which holds a goroutine and a Lua stack.
const maxTasks = 100_000

// A task is the script's main line, or the Go value of a Task.
type task struct {
	*interp.Task
	number   int    // 0 for the main one
	name     string // "" for the main one
	started  interp.Frame
	parent   *task
	home     *Scope         // where it was started
	scope    *Scope         // the innermost one
	handlers *term.Handlers // those that run in its waits
	awaited  *task
	usesAny  bool // it has started or used a terminal

	ended     context.Context // done once the rest is set
	cancelled bool
	results   []lua.LValue
	err       error
}

var errCancelled = errors.New("the task was cancelled")

func (k *task) String() string {
	if k.started.File == "" {
		return k.name
	}
	return fmt.Sprintf("%s (started at %s:%d)", k.name, k.started.File, k.started.Line)
}

// within reports whether k is the other task, or was started under it.
func (k *task) within(other *task) bool {
	for k != nil && k.number > other.number {
		k = k.parent
	}
	return k == other
}

// needs reports whether k cannot end before the other task does.
func (k *task) needs(other *task) bool {
	for ; k != nil; k = k.awaited {
		if other.within(k) {
			return true
		}
	}
	return false
}

// task returns the one that has the turn.
func (a *API) task() *task {
	if t := a.state.Task(); t != a.main.Task {
		return a.tasks[t]
	}
	return a.main
}

func taskGroup() group {
	return group{
		title: "Tasks",
		help: "Tasks work on several terminals at once. Only one runs Lua at a time, and they switch only in calls that start a program, send input, read or wait. " +
			"See [Tasks](tasks.md).",
		functions: []function{{
			name: "sk.task",
			help: "Starts a function beside the caller; it first runs when the caller waits. The script, test or task that started it does not end before it, " +
				"and cancels it on failing. An error that nobody waited for fails that script, test or task.",
			params:  []param{arg("fn", functionKind("function"), ""), opt("args", anyKind, "Its arguments.").repeated()},
			returns: []result{{"sk.Task", ""}},
			run:     startTask,
		}, {
			name: "task:wait", help: "Waits for the task to end, and returns its results or raises its error. It may be repeated.",
			options: []param{opt("timeout", timeoutKind, "Seconds; by default no limit. The task goes on after a timeout.")},
			returns: []result{{"any ...", ""}},
			run:     waitForTask,
		}, {
			name: "task:cancel", help: "Stops the task, waits for its deferred functions, and closes the terminals that it started. `pcall` in the task does not catch this.",
			run: cancelTask,
		}, mapFunction(), {
			name: "sk.defer",
			help: "Has a function run when the script, task or test ends, however it ends: last first, after its tasks and before its terminals close. " +
				fmt.Sprintf("After a signal, a cancellation or a time limit, each function has %g s. An error in one is a failure, and the others still run.", DeferLimit.Seconds()),
			params: []param{arg("fn", functionKind("fun()"), "")},
			run: func(c *call) error {
				c.task.scope.deferred = append(c.task.scope.deferred, get[*lua.LFunction](&c.values, "fn"))
				return nil
			},
		}},
		classes: []class{{
			name: "Task", receiver: "task", help: "What `sk.task` returns.",
			fields: []field{
				fieldOf("done", "boolean", "It has returned, failed or been cancelled.", func(_ *API, k *task) lua.LValue { return lua.LBool(k.ended.Err() != nil) }),
			},
			text: func(self any) string { return self.(*task).String() },
		}, mapResultClass()},
	}
}

// A job is what a new task is to do.
type job struct {
	name   string // by default "task" and its number
	fn     lua.LValue
	args   []lua.LValue
	origin []interp.Frame
	limit  time.Duration // 0 for none
	// finish is called in the task, after its deferred functions.
	finish func(*task)
}

// start runs a job as a task under parent. ctx ending cancels it.
func (a *API) start(ctx context.Context, parent *task, j job) *task {
	a.taskCount++
	k := &task{number: a.taskCount, name: j.name, parent: parent, handlers: new(term.Handlers)}
	if k.name == "" {
		k.name = "task " + strconv.Itoa(k.number)
	}
	if frames := usersFrames(j.origin); len(frames) > 0 {
		k.started = frames[0]
	}
	var end context.CancelFunc
	k.ended, end = context.WithCancel(context.Background())
	k.scope = &Scope{api: a, owner: k}
	k.Task = a.state.Start(term.WithHandlers(ctx, k.handlers), j.origin, func(ctx context.Context) {
		k.err = &interp.FaultError{Panic: "a Go function ended its goroutine"} // as t.FailNow does
		defer func() {
			if endsScript(k.err) {
				a.state.Abort(k.err)
			}
			j.finish(k)
			a.passHandlers(k)
			delete(a.tasks, k.Task)
			end()
		}()
		a.runJob(ctx, k, j)
	})
	if a.tasks == nil {
		a.tasks = map[*interp.Task]*task{}
	}
	a.tasks[k.Task] = k
	return k
}

func (a *API) runJob(ctx context.Context, k *task, j job) {
	if j.limit > 0 && j.limit != term.Forever {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, j.limit, timeLimit(j.limit))
		defer cancel()
	}
	results, err := a.state.Call(ctx, j.fn, j.args...)
	if endsScript(err) {
		a.state.Abort(err)
	} else if err == nil && len(k.scope.tasks) > 0 {
		err = context.Cause(ctx) // its own tasks are part of its work
	}
	outcome := func(err error) error {
		if limit, ok := errors.AsType[timeLimit](context.Cause(ctx)); ok && errors.Is(err, limit) {
			return a.timedOut(k, limit, err)
		} else if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
			k.cancelled = true
			return nil
		}
		return err
	}
	k.err, k.results = outcome(k.scope.End(ctx, outcome(err))), results
}

// endsScript is true of os.exit and of a panic, which no task keeps to itself.
func endsScript(err error) bool {
	switch err.(type) { //nolint:errorlint // the state does not wrap these
	case *interp.ExitError, *interp.FaultError:
		return true
	}
	return false
}

func (a *API) roomForTasks(n int) error {
	if len(a.tasks)+n > maxTasks {
		return usagef("too many tasks at once (the limit is %d)", maxTasks)
	}
	return nil
}

func startTask(c *call) error {
	if err := c.roomForTasks(1); err != nil {
		return err
	}
	a, scope, ctx := c.API, c.task.scope, c.ctx
	if c.task == a.main || a.Deferring() {
		ctx = context.WithoutCancel(ctx) // it may outlive this call, such as a line of the REPL
	}
	j := job{fn: get[*lua.LFunction](&c.values, "fn"), origin: a.state.Stack()}
	for i := 2; i <= c.L.GetTop(); i++ {
		j.args = append(j.args, c.L.Get(i))
	}
	j.finish = func(k *task) {
		if k.cancelled {
			k.err = a.firstFailure(k.err, a.closeTerminalsOf(k))
		}
		if _, exited := errors.AsType[*interp.ExitError](k.err); k.err == nil || exited {
			delete(scope.tasks, k)
		}
	}
	k := a.start(ctx, c.task, j)
	if scope.tasks == nil {
		scope.tasks = map[*task]bool{}
	}
	scope.tasks[k], k.home = true, scope
	return c.push(a.object("Task", k))
}

// await lets other tasks and the caller's handlers run, until done has ended or the time is up.
func (a *API) await(ctx, done context.Context, timeout time.Duration) (err error) {
	if done.Err() != nil {
		return nil
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(done, stop)()
	handlers := a.task().handlers
	a.state.Blocking(func() { err = handlers.Sleep(waiting, timeout) })
	if err == context.Canceled && ctx.Err() == nil { //nolint:errorlint // a wrapped one is a handler's
		return nil
	}
	return err
}

// cancelAll stops tasks and waits for them. That is bounded by the limit on their deferred functions.
func (a *API) cancelAll(tasks []*task) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(k *task) bool { return k.ended.Err() != nil })
	if len(tasks) == 0 {
		return
	}
	for _, k := range tasks {
		k.Cancel(errCancelled)
	}
	a.state.Blocking(func() {
		for _, k := range tasks {
			<-k.ended.Done()
		}
	})
}

func waitForTask(c *call) error {
	k, timeout := c.self.(*task), term.Forever
	if c.has("timeout") {
		timeout = c.duration("timeout")
	}
	if k.ended.Err() == nil && k.needs(c.task) {
		return usagef("task:wait would never return: %s is this task, or waits for it", k)
	}
	outer := c.task.awaited
	c.task.awaited = k
	err := c.await(c.ctx, k.ended, timeout)
	switch c.task.awaited = outer; {
	case err != nil:
		return err
	case k.ended.Err() == nil:
		return &Error{Kind: term.KindTimeout, Message: fmt.Sprintf("%v waiting for %s", timeLimit(timeout), k)}
	case k.err != nil:
		delete(k.home.tasks, k)
		return k.err
	case k.cancelled:
		return &Error{Kind: KindStopped, Message: k.String() + " was cancelled"}
	}
	return c.push(k.results...)
}

func cancelTask(c *call) error {
	k := c.self.(*task)
	if k.ended.Err() == nil && c.task.within(k) {
		k.Cancel(errCancelled) // it cannot wait for itself
		return c.ctx.Err()
	}
	c.cancelAll([]*task{k})
	return c.closeTerminalsOf(k)
}
