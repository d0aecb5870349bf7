package luaapi_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/scripts"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/termtest"
)

func TestSandboxDeniesSpools(t *testing.T) {
	dir := t.TempDir()
	a := newAPI(t, luaapi.Config{
		Dir: dir, Sandbox: true, Libraries: scripts.Libraries(), AllowSpawn: func(luaapi.Command) error { return nil },
	})
	for _, source := range []string{
		`sk.spool "s"`, `sk.watch("s", {save = print})`, `sk.spawn {"/bin/cat"}:listen "."`,
		`require "sk.ghostty".connect "."`, `require "sk.ghostty".launch {bin = "/bin/cat", dir = "s"}`,
		`require "sk.vscode".connect "s"`, `require "sk.vscode".launch {bin = "/bin/cat"}`,
	} {
		if e, ok := errors.AsType[*luaapi.Error](run(t, a, source)); !ok || e.Kind != luaapi.KindDenied {
			t.Errorf("%s: %v", source, e)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("the folder now holds %v", files)
	}
}

func TestSpoolListenersEndWithTheAPI(t *testing.T) {
	dir := t.TempDir()
	var stderr strings.Builder
	a := newAPI(t, luaapi.Config{Dir: dir, Stderr: &stderr})
	termtest.Must(t, run(t, a, `
		local spool, t = sk.spool "keys", sk.spawn "stty -echo; cat"
		t:secret("hunter2"):listen "keys"
		spool:send("a", "KEY:hunter2\27[2J")
		spool:ask "read"
		assert(tostring(select(2, pcall(t.listen, t, "keys"))):find "already has a listener")
		sk.watch("actions", {save = print})
		sk.watch("actions", {save = print})`))
	for _, name := range []string{"/keys", "/actions"} {
		_, err := spool.Listener(dir + name)
		termtest.Must(t, err)
	}
	termtest.Must(t, a.Close())
	for _, name := range []string{"/keys", "/actions"} {
		if owner, err := spool.Listener(dir + name); !errors.Is(err, spool.ErrNoListener) {
			t.Errorf("%s still has %+v, %v", name, owner, err)
		}
	}
	got := stderr.String()
	if !strings.Contains(got, ".txt:2: ") || !strings.Contains(got, "one of the two") || strings.Contains(got, "hunter2") || strings.Contains(got, "\x1b") {
		t.Errorf("reported %q", got)
	}
}

func TestWatcherStopsWithItsScript(t *testing.T) {
	a := newAPI(t, luaapi.Config{Dir: t.TempDir()})
	err := run(t, a, `
		w = sk.watch("s", {quit = function() os.exit(3) end, mark = function() marked = true end})
		sk.spool("s"):send("quit", "mark")
		w:run()`)
	if exit, ok := errors.AsType[*interp.ExitError](err); !ok || exit.Code != 3 {
		t.Errorf("got %v, want the exit", err)
	}
	termtest.Must(t, run(t, a, "assert(not marked)"))

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	chunk, err := a.State().Load("main.lua", "pcall(w.run, w)")
	termtest.Must(t, err)
	if _, err := a.State().Call(ctx, chunk); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's end", err)
	}
}
