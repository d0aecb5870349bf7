package host_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	lua "github.com/yuin/gopher-lua"
	"go.uber.org/goleak"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newHost(t testing.TB, cfg host.Config) *host.Host {
	h, err := host.New(cfg)
	termtest.Must(t, err)
	t.Cleanup(func() { termtest.Must(t, h.Close()) })
	return h
}

func scriptError(t *testing.T, err error) *host.Error {
	t.Helper()
	e, ok := errors.AsType[*host.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *host.Error", err)
	}
	return e
}

func TestConfig(t *testing.T) {
	var out strings.Builder
	dir := t.TempDir()
	h := newHost(t, host.Config{
		Stdin: strings.NewReader("typed"), Stdout: &out, Dir: dir, Env: []string{"A=1"}, Args: []string{"x"}, Path: []string{"lib"},
		FS: fstest.MapFS{
			"app/main.lua": {Data: []byte(`print(arg[0], ..., io.read(), require "near", require "far", os.getenv "HOME")
				sk.spawn { "/bin/sh", "-c", "echo $A > made", log = "log" }:wait_exit()`)},
			"app/near.lua": {Data: []byte(`return "near"`)},
			"lib/far.lua":  {Data: []byte(`return "far"`)},
		},
	})
	termtest.Must(t, h.RunFile(t.Context(), "app/main.lua"))
	if want := "app/main.lua\tx\ttyped\tnear\tfar\tnil\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	if made, err := os.ReadFile(filepath.Join(dir, "made")); string(made) != "1\n" {
		t.Errorf("the program wrote %q: %v", made, err)
	}
	_, err := os.Stat(filepath.Join(dir, "log"))
	termtest.Must(t, err)
	if err := h.RunFile(t.Context(), "missing.lua"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a missing script", err)
	}
}

func TestErrors(t *testing.T) {
	h := newHost(t, host.Config{})
	termtest.Must(t, h.Register("explode", func() { panic("bang") }))
	for source, kind := range map[string]term.Kind{
		"\nlocal = 1": "syntax", "\nerror('x')": "script", "\nexplode()": "internal", "\nsk.spawn {'no-such-program'}": "spawn",
	} {
		e := scriptError(t, h.RunString(t.Context(), "a.lua", source))
		if e.Kind != kind || e.File != "a.lua" || e.Line != 2 || strings.Contains(e.Error(), "goroutine") {
			t.Errorf("%q: got kind %s, %v", source, e.Kind, e)
		}
	}
	err := h.RunString(t.Context(), "a.lua", `sk.spawn("echo bye"):expect "x"`)
	if e, ok := errors.AsType[*term.Error](err); !ok || e.Kind != term.KindExited || e.Screen.Line(1) != "bye" {
		t.Errorf("got %v, want a *term.Error", err)
	}
	if e, ok := errors.AsType[*host.ExitError](h.RunString(t.Context(), "a.lua", "os.exit(3)")); !ok || e.Code != 3 {
		t.Errorf("got %v, want status 3", e)
	}
	termtest.Must(t, h.RunString(t.Context(), "a.lua", "os.exit(0) error('went on')"))
}

func TestContextStopsEverything(t *testing.T) {
	for _, source := range []string{
		"while true do pcall(function() while true do end end) end",
		"sk.sleep(math.huge)", "t:expect 'x'", "t:wait 'x'", "t:wait_exit()", "t:secret 'x'", "for _ in t:frames() do end",
		"t:wait(function() while true do end end)", "t:send(('x\\n'):rep(1e6))", "sk.run('sleep 600', math.huge)",
		"t:on('y', function() while true do end end) t:send 'y' sk.sleep(math.huge)",
		"local a = {} for _ = 1, 100 do a = {a, a} end sk.json.encode(a)",
	} {
		h := newHost(t, host.Config{Timeout: term.Forever})
		ctx, cancel := context.WithCancelCause(t.Context())
		cause := errors.New("enough")
		termtest.Must(t, h.Register("cancel_soon", func() { time.AfterFunc(10*time.Millisecond, func() { cancel(cause) }) }))
		err := h.RunString(ctx, "a.lua", "local t = sk.spawn {'sleep', 600} cancel_soon() "+source)
		if e := scriptError(t, err); !errors.Is(err, context.Canceled) || !errors.Is(err, cause) || e.Kind != "stopped" || e.Message != "enough" {
			t.Errorf("%s: got kind %s, %v", source, e.Kind, err)
		}
		termtest.Must(t, h.RunString(t.Context(), "b.lua", "assert(1 + 1 == 2)"))
	}
}

func TestCloseStopsTheScriptAndCleansUp(t *testing.T) {
	h := newHost(t, host.Config{})
	var dir string
	started, done := make(chan *term.Terminal), make(chan error)
	termtest.Must(t, h.Register("started", func(t *term.Terminal, temp string) { dir = temp; started <- t }))
	go func() {
		done <- h.RunString(t.Context(), "a.lua", `started(sk.spawn {"cat"}, sk.tempdir()) sk.sleep(math.huge)`)
	}()
	cat := <-started
	if err := h.RunString(t.Context(), "b.lua", ""); err == nil {
		t.Error("two scripts ran at once")
	}
	termtest.Must(t, h.Close())
	if err := <-done; !errors.Is(err, host.ErrClosed) {
		t.Errorf("the script ended with %v", err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || cat.Alive() {
		t.Errorf("the folder (%v) or the program is still there", err)
	}
	if err := h.RunString(t.Context(), "c.lua", ""); !errors.Is(err, host.ErrClosed) {
		t.Errorf("a run after Close gave %v", err)
	}
}

func TestRegister(t *testing.T) {
	type user struct {
		Name string   `json:"name"`
		Tags []string `json:"tags"`
	}
	type name string
	h, refused := newHost(t, host.Config{}), errors.New("refused")
	for name, value := range map[string]any{
		"app.version": 3,
		"app.sum":     func(first float64, rest ...int) float64 { return first + float64(len(rest)) },
		"bytes":       func(b []byte, s string) (string, []byte) { return s, b },
		"tag":         func(_ context.Context, u user) (*user, error) { u.Tags = append(u.Tags, "new"); return &u, nil },
		"words":       func(s string) []string { return append([]string(nil), strings.Fields(s)...) },
		"later":       func(d time.Duration) (string, time.Duration) { return d.String(), d + time.Second },
		"refuse":      func() error { return refused },
		"open": func(path name) (name, *fs.PathError) {
			return path, map[name]*fs.PathError{"": {Op: "open", Err: refused}}[path]
		},
		"title": func(s *term.Screen) int { return s.Cols },
		"raw":   func(L *lua.LState) int { L.Push(lua.LNumber(L.GetTop())); return 1 },
		"start": func() (*term.Terminal, error) { return term.Spawn([]string{"cat"}) },
	} {
		termtest.Must(t, h.Register(name, value))
	}
	termtest.Must(t, h.Preload("db", map[string]any{"name": "test", "double": func(n int) int { return 2 * n }}))
	h.PreloadSource("greeting", `return "hello"`)
	termtest.Must(t, h.RunFile(t.Context(), "testdata/register.lua"))
	if err := h.RunString(t.Context(), "a.lua", "refuse()"); !errors.Is(err, refused) {
		t.Errorf("got %v, want the function's error", err)
	}
	cycle := []any{nil}
	cycle[0] = cycle
	if h.Register("c", make(chan int)) == nil || h.Register("cycle", cycle) == nil || h.Register("print.x", 1) == nil {
		t.Error("Register took what it cannot do")
	}
}

func TestManyHostsAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			var out strings.Builder
			h, err := host.New(host.Config{Stdout: &out, Env: []string{"PATH=" + os.Getenv("PATH"), fmt.Sprint("ID=", i)}, Timeout: time.Minute})
			if err == nil {
				err = errors.Join(h.RunString(t.Context(), "a.lua", `
					assert(mine == nil); mine = sk.spawn "read x; echo $x $ID."
					print(mine:line("id"):expect(sk.re[[id (\d+)\.]])[1])`), h.Close())
			}
			if err != nil || out.String() != fmt.Sprintln(i) {
				t.Errorf("host %d printed %q: %v", i, out.String(), err)
			}
		})
	}
	group.Wait()
}
