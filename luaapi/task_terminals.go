package luaapi

import (
	"slices"

	"github.com/skhost/skhost/term"
)

// The methods of call in this file take the place of the API's, for a step, which runs without the turn.

// withTurn runs do while no other task runs.
func (c *call) withTurn(do func()) {
	if c.task.Acquire() {
		defer c.task.Release()
	}
	do()
}

// TerminalOptions is [API.TerminalOptions].
func (c *call) TerminalOptions() (o term.Options) {
	c.withTurn(func() { o = c.API.TerminalOptions() })
	return o
}

// Adopt is [API.Adopt], and makes the terminal the calling task's.
func (c *call) Adopt(t *term.Terminal) (err error) {
	c.withTurn(func() { err = c.adoptInTask(t) })
	return err
}

// adoptInTask is Adopt. A new terminal is that of the task which has the turn.
func (a *API) adoptInTask(t *term.Terminal) error {
	isNew := a.owned(t) == nil
	err := a.Adopt(t)
	if o := a.owned(t); isNew && o != nil {
		o.starter = a.task()
		a.moveHandlers(t, o, o.starter)
	}
	return err
}

func (a *API) owned(t *term.Terminal) *owned {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.live[t]
}

// use has a terminal's handlers run in the waits of the calling task, unless another task is in
// a call on it. done ends this call.
func (c *call) use(t *term.Terminal) (done func()) {
	o := c.owned(t)
	if o == nil {
		return func() {}
	}
	if o.calls == 0 {
		c.moveHandlers(t, o, c.task)
	}
	o.calls++
	return func() { o.calls-- }
}

func (a *API) moveHandlers(t *term.Terminal, o *owned, to *task) {
	if to.usesAny = true; to == a.main && o.user != nil {
		o.user = nil
		t.MoveHandlers(nil)
	} else if to != a.main && o.user != to {
		o.user = to
		t.MoveHandlers(to.handlers)
	}
}

// terminalsWhere lists the open terminals that pass a test, oldest first.
func (a *API) terminalsWhere(test func(*owned) bool) (list []*term.Terminal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for t, o := range a.live {
		if test(o) {
			list = append(list, t)
		}
	}
	slices.SortFunc(list, func(x, y *term.Terminal) int { return a.live[x].order - a.live[y].order })
	return list
}

// terminalsOf lists those that a task started, itself or through its own tasks.
func (a *API) terminalsOf(k *task) []*term.Terminal {
	if !k.usesAny {
		return nil
	}
	return a.terminalsWhere(func(o *owned) bool { return o.starter.within(k) })
}

func (a *API) closeTerminalsOf(k *task) (err error) {
	if terminals := a.terminalsOf(k); len(terminals) > 0 {
		a.state.Blocking(func() { err = a.CloseTerminals(terminals...) })
	}
	return err
}

// passHandlers gives the handlers of a task that ends to the one that started it.
func (a *API) passHandlers(k *task) {
	if !k.usesAny {
		return
	}
	k.parent.usesAny = true
	for _, t := range a.terminalsWhere(func(o *owned) bool { return o.user == k }) {
		if o := a.owned(t); o != nil {
			a.moveHandlers(t, o, k.parent)
		}
	}
}
