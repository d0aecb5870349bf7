package host_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestARunEndsItsTasksAndDeferredFunctions(t *testing.T) {
	for _, task := range []string{`sk.spawn("cat"):expect("never", 600)`, `while true do end`} {
		var out strings.Builder
		h := newHost(t, host.Config{Stdout: &out})
		ctx, cancel := context.WithCancel(t.Context())
		termtest.Must(t, h.Register("stop", cancel))
		err := h.RunString(ctx, "a.lua", `
			sk.defer(function() print "script" end)
			sk.task(function() sk.defer(function() print "task" end) stop() `+task+` end)`)
		if e := scriptError(t, err); e.Kind != "stopped" || !errors.Is(err, context.Canceled) || out.String() != "task\nscript\n" {
			t.Errorf("%s: got %v after %q", task, err, &out)
		}
		termtest.Must(t, h.RunString(t.Context(), "b.lua", `assert(sk.task(math.abs, -1):wait() == 1)`))
		if out.String() != "task\nscript\n" {
			t.Errorf("the next run printed more: %q", &out)
		}
	}
}

func TestAGoFunctionInATask(t *testing.T) {
	h := newHost(t, host.Config{})
	calls := 0 // unguarded, for the race detector
	var started *term.Terminal
	termtest.Must(t, h.Register("go", map[string]any{
		"count": func() { calls++ },
		"start": func() (_ *term.Terminal, err error) {
			started, err = term.Spawn([]string{"cat"}, term.Options{})
			return started, err
		},
		"panic": func() { panic("bug") },
		"exit":  runtime.Goexit,
	}))
	termtest.Must(t, h.RunString(t.Context(), "a.lua", `
		sk.map({ 1, 2, 3 }, function() for _ = 1, 100 do go.count() sk.sleep(0) end end)
		assert(sk.map({ 1 }, function() return go.start() end)[1].ok)`))
	if calls != 300 || started.Alive() {
		t.Errorf("%d calls; the item's terminal is alive: %v", calls, started.Alive())
	}
	for _, name := range []string{"panic", "exit"} {
		err := h.RunString(t.Context(), "a.lua", `pcall(sk.map, { 1 }, function() coroutine.wrap(go.`+name+`)() end)`)
		if e := scriptError(t, err); e.Kind != "internal" {
			t.Errorf("%s: got kind %s, %v", name, e.Kind, e)
		}
	}
}

func TestALargeIntegerCrossesBothWays(t *testing.T) {
	const id = 1234567890123456789
	h := newHost(t, host.Config{})
	termtest.Must(t, h.Register("id", func() int64 { return id }))
	termtest.Must(t, h.Register("same", func(n int64) bool { return n == id }))
	termtest.Must(t, h.RunString(t.Context(), "a.lua", `assert(same(id()) and tostring(id()) == "1234567890123456789")`))
}
