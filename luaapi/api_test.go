package luaapi_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newAPI(t testing.TB, cfg luaapi.Config) *luaapi.API {
	a, err := luaapi.New(cfg)
	termtest.Must(t, err)
	t.Cleanup(func() { termtest.Must(t, a.Close()) })
	return a
}

func run(t testing.TB, a *luaapi.API, source string) error {
	chunk, err := a.State().Load("main.lua", source)
	if err == nil {
		_, err = a.State().Call(t.Context(), chunk)
	}
	return a.Explain(err)
}

func withLibrary() luaapi.Config {
	return luaapi.Config{Libraries: fstest.MapFS{
		"sk/broken.lua": {Data: []byte("this is compiled only on demand")},
		"sk/lib.lua": {Data: []byte(`return {
			await = function(t) t:expect("never", 0) end,
			crash = function(x) return x.y end,
			raise = function() error("no") end,
		}`)},
	}}
}

func TestErrorsBlameTheUser(t *testing.T) {
	a := newAPI(t, withLibrary())
	for _, call := range []string{`lib.await(sk.spawn "cat")`, "lib.crash()", "lib.raise()"} {
		err := run(t, a, "local lib = require 'sk.lib'\n"+call)
		if e, ok := errors.AsType[*luaapi.Error](err); !ok || e.File != "main.lua" || e.Line != 2 || strings.Contains(e.Error(), "sk.lib") {
			t.Errorf("%s: %v", call, err)
		}
	}
	if err := run(t, a, "sk.lib.raise()"); err == nil || !strings.Contains(err.Error(), `require "sk.lib"`) {
		t.Errorf("got %v, want advice to require the library", err)
	}
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	a := newAPI(t, luaapi.Config{})
	termtest.Must(t, run(t, a, `_, early = pcall(sk.fail, "hunter2"); sk.spawn("stty -echo; read p"):secret "hunter2"`))
	for _, source := range []string{
		`error("got " .. "hunter2")`, `error({message = "hunter2"})`, `error(early)`, `hunter2 hunter2`,
		`local function hunter2() error("x") end` + "\nhunter2()", `loadstring("error('hunter2')")()`,
		`sk.spawn {"hunter2"}`, `sk.run("sleep 60 # hunter2", 0.01)`, `sk.spawn("echo hunter2"):expect "x"`,
	} {
		if err := run(t, a, source); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "*******") {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestObserver(t *testing.T) {
	a := newAPI(t, withLibrary())
	var got []string
	a.Observe(func(s luaapi.Step) {
		var kind term.Kind
		if e, ok := errors.AsType[*luaapi.Error](s.Err); ok {
			kind = e.Kind
		}
		got = append(got, fmt.Sprintf("%s:%d %s %s %v %s", s.File, s.Line, s.Terminal.Name(), s.Name, s.Args, kind))
		if s.Start.IsZero() || s.Duration <= 0 {
			t.Errorf("%s has no time", s.Name)
		}
	})
	termtest.Must(t, run(t, a, `local t = sk.spawn "stty -echo; cat"
		t:secret("pw", 30):screen()
		t:key("a", "b"):send("pw!")
		pcall(require("sk.lib").await, t)
		for _ in t:frames() do break end`))
	want := []string{
		"main.lua:1 sh sk.spawn [stty -echo; cat] ", "main.lua:2 sh t:secret [******** 30] ", "main.lua:3 sh t:key [a b] ",
		"main.lua:3 sh t:send [**!] ", "main.lua:4 sh t:expect [never 0] timeout", "main.lua:5 sh t:frames [] ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestTerminalsFromGo(t *testing.T) {
	a := newAPI(t, luaapi.Config{})
	cat, err := term.Spawn([]string{"cat"}, a.TerminalOptions())
	termtest.Must(t, err)
	termtest.Must(t, a.Adopt(cat))
	a.State().L.SetGlobal("t", a.TerminalValue(cat))
	termtest.Must(t, run(t, a, `t:line("hi"):expect("hi"); other = sk.spawn {"cat"}; for _ = 1, 20 do sk.spawn {"true"}:close() end`))
	if want := []*term.Terminal{cat, luaapi.TerminalOf(a.State().L.GetGlobal("other"))}; !slices.Equal(a.Terminals(), want) {
		t.Errorf("got %d terminals, want the two that are open, in order", len(a.Terminals()))
	}
	termtest.Must(t, a.Release())
	if cat.Alive() || run(t, a, `sk.spawn {"cat"}`) == nil || len(a.Terminals()) > 0 {
		t.Error("a terminal outlived Release")
	}
}

func TestCompletion(t *testing.T) {
	a := newAPI(t, luaapi.Config{})
	termtest.Must(t, run(t, a, "s = sk.emulator():screen()"))
	L := a.State().L
	if got := a.Members(a.Member(L.GetGlobal("sk"), "json")); !slices.Equal(got, []string{"array", "decode", "encode", "null"}) {
		t.Errorf("sk.json has %q", got)
	}
	if got := a.Members(a.Member(L.GetGlobal("s"), "cursor")); !slices.Equal(got, []string{"col", "row", "visible"}) {
		t.Errorf("s.cursor has %q", got)
	}
	if got := a.Members(L.GetGlobal("s")); !slices.Contains(got, "find") || !slices.Contains(got, "title") {
		t.Errorf("s has %q", got)
	}
}
