package luaapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

const defaultMapLimit = 32

func mapFunction() function {
	list := &kind{typ: "any[]", want: "a list", decode: func(a *API, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, nil
		}
		items, err := a.readList(table, anyKind)
		if gap := slices.Index(items, any(lua.LNil)); gap >= 0 {
			return nil, fmt.Errorf("it has a gap at item %d", gap+1)
		}
		return typed[lua.LValue](items), err
	}}
	return function{
		name: "sk.map",
		help: "Runs a function for each item of a list, each in a task of its own, and waits for them all. One that fails does not stop the others. " +
			"An item's terminals close when it ends. If standard error is a terminal, it shows the progress.",
		params: []param{arg("list", list, ""), arg("fn", functionKind("fun(item: any, index: integer): any"), "")},
		options: []param{
			opt("limit", integerKind(1, unbounded), "How many run at a time; "+strconv.Itoa(defaultMapLimit)+"."),
			opt("timeout", timeoutKind, "Seconds that each item may take, from its own start; by default no limit."),
		},
		returns: []result{{"sk.MapResult[]", "In the order of the list."}},
		run:     runMap,
	}
}

// A mapResult is how one item ended.
type mapResult struct {
	failed       bool
	value, error lua.LValue
}

func mapResultClass() class {
	return class{name: "MapResult", help: "A table that says how an item of `sk.map` ended.", fields: []field{
		fieldOf("ok", "boolean", "", func(_ *API, r mapResult) lua.LValue { return lua.LBool(!r.failed) }),
		fieldOf("value", "any", "The function's first result.", func(_ *API, r mapResult) lua.LValue { return r.value }),
		fieldOf("error", "any", "What `pcall` would have returned.", func(_ *API, r mapResult) lua.LValue { return r.error }),
	}}
}

// A mapping is one call of sk.map.
type mapping struct {
	*API
	ctx    context.Context
	caller *task
	items  []lua.LValue
	job    job // what the items have in common

	results              []mapResult
	running              map[*task]bool
	next, done, failures int
	finished             context.CancelFunc
	showsProgress        bool
}

func runMap(c *call) error {
	items := get[[]lua.LValue](&c.values, "list")
	limit := min(cmp.Or(c.integer("limit"), defaultMapLimit), len(items))
	if err := c.roomForTasks(limit); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(c.ctx)
	defer stop(nil)
	all, finished := context.WithCancel(context.Background())
	defer finished()
	m := &mapping{API: c.API, ctx: ctx, caller: c.task, items: items, finished: finished,
		job:     job{fn: get[*lua.LFunction](&c.values, "fn"), origin: c.state.Stack(), limit: c.duration("timeout")},
		results: make([]mapResult, len(items)), running: map[*task]bool{}, showsProgress: !c.cfg.Show && c.state.CanShowStatus()}
	if m.showsProgress {
		defer c.state.ShowStatus("")
	}
	for range limit {
		m.startNext()
	}
	m.report()
	if err := cmp.Or(c.await(c.ctx, all, term.Forever), c.ctx.Err()); err != nil {
		stop(errCancelled)
		c.cancelAll(slices.Collect(maps.Keys(m.running)))
		return err
	}
	list := c.state.L.CreateTable(len(items), 0)
	for _, r := range m.results {
		list.Append(c.record("MapResult", r))
	}
	return c.push(list)
}

func (m *mapping) startNext() {
	if m.next == len(m.items) || m.ctx.Err() != nil {
		return
	}
	i, j := m.next, m.job
	m.next++
	j.name, j.args = "item "+strconv.Itoa(i+1), []lua.LValue{m.items[i], lua.LNumber(i + 1)}
	j.finish = func(k *task) {
		m.record(i, k, m.firstFailure(k.err, m.closeTerminalsOf(k)))
		delete(m.running, k)
		m.startNext()
		m.report()
	}
	m.running[m.start(m.ctx, m.caller, j)] = true
}

func (m *mapping) record(i int, k *task, err error) {
	if m.ctx.Err() != nil { // sk.map will raise, so nobody else can report this
		_ = m.firstFailure(errCancelled, err)
		return
	}
	if err == nil && k.cancelled {
		err = &Error{Kind: KindStopped, Message: k.String() + " was cancelled"}
	}
	m.done++
	if err == nil {
		m.results[i] = mapResult{value: append(k.results, lua.LNil)[0], error: lua.LNil}
		return
	}
	m.failures++
	m.results[i] = mapResult{failed: true, value: lua.LNil, error: lua.LString(err.Error())}
	if raised, ok := m.failure(err).(*interp.Error); ok { //nolint:errorlint // failure does not wrap
		m.results[i].error = raised.Value
	}
}

// report shows the progress, and ends the caller's wait after the last item.
func (m *mapping) report() {
	if len(m.running) == 0 {
		m.finished()
	} else if m.showsProgress {
		text := fmt.Sprintf("%d of %d done", m.done, len(m.items))
		if m.failures > 0 {
			text += fmt.Sprintf(", %d failed", m.failures)
		}
		m.state.ShowStatus(text)
	}
}

// A timeLimit is the cause of a context that a task's timeout ended.
type timeLimit time.Duration

func (t timeLimit) Error() string {
	return "timed out after " + interp.FormatNumber(float64(seconds(time.Duration(t)))) + " s"
}

// timedOut returns the error of a task that was stopped at its time limit, with what its newest terminal shows and does.
func (a *API) timedOut(k *task, limit timeLimit, stopped error) error {
	e := &Error{Kind: term.KindTimeout, Message: k.name + " of sk.map " + limit.Error()}
	if at, ok := errors.AsType[*Error](a.Explain(stopped)); ok {
		e.File, e.Line, e.Traceback, e.Notes = at.File, at.Line, at.Traceback, at.Notes
	}
	if terminals := a.terminalsOf(k); len(terminals) > 0 {
		newest := terminals[len(terminals)-1]
		_, doing := newest.State()
		e.Screen, e.Notes = newest.Screen(), append(e.Notes, doing)
	}
	return e
}
