package interp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

func TestErrorDescribesItself(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.register("callback", func(l *lua.LState) int {
		_, err := w.Call(l.Context(), l.Get(1))
		interp.Raise(l, err)
		return 0
	})
	err := w.failure("local function inner()\n error('boom')\nend\ncallback(function()\n coroutine.wrap(function()\n inner()\n end)()\nend)", "t.lua:2: boom")
	e, ok := errors.AsType[*interp.Error](err)
	if !ok || e.File != "t.lua" || e.Line != 2 || e.Message != "boom" || e.Value != lua.LString("t.lua:2: boom") {
		t.Fatalf("%#v", err)
	}
	var lines []int
	for _, f := range e.Stack {
		if f.File != "" {
			lines = append(lines, f.Line)
		}
	}
	if want := []int{2, 6, 5, 4}; !slices.Equal(lines, want) {
		t.Errorf("lines %v, want %v", lines, want)
	}
	if trace := e.Traceback(); !strings.Contains(trace, "t.lua:2: in function 'inner'") || !strings.HasSuffix(trace, "t.lua:4: in main chunk") {
		t.Error(trace)
	}
}

func TestErrorValues(t *testing.T) {
	w := newWorld(t, interp.Config{})
	for source, want := range map[string]string{
		"\nerror(setmetatable({}, {__tostring = function() return 'own' end}))": "t.lua:2: own",
		"error(setmetatable({}, {__tostring = function(e) error(e) end}))":      "t.lua:1: (error object is a table value)",
		"error {message = 'field'}": "t.lua:1: field",
		"error()":                   "t.lua:1: (error object is a nil value)",
		"error('12:30: late', 0)":   "t.lua:1: 12:30: late",
		"local _, e = pcall(function() error 'first' end)\nerror(e, 0)":             "t.lua:1: first",
		"local function f() error('yours', 2) end\nlocal function g()\nf() end g()": "t.lua:3: yours",
		"assert(false, {message = 'object'})":                                       "t.lua:1: object",
		"prnt 'x'":                                                                  "t.lua:1: attempt to call global 'prnt' (a nil value)",
	} {
		if err := w.try(t.Context(), source); err == nil || err.Error() != want {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestGoErrorsSurvive(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.register("raise", func(l *lua.LState) int { interp.Raise(l, fs.ErrClosed); return 0 })
	w.L.SetGlobal("object", &lua.LUserData{Value: io.ErrShortWrite, Metatable: lua.LNil})
	if err := w.failure("raise()", "t.lua:1: file already closed"); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("%#v", err)
	}
	if err := w.failure("error(select(2, pcall(error, object)))", "t.lua:1: short write"); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("%#v", err)
	}
	if _, err := w.LoadFile("missing.lua"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

// catchers are all the ways in which Lua can catch an error in f.
var catchers = []string{
	"f()", "return pcall(f)", "xpcall(f, print)", "xpcall(error, f)", "return coroutine.resume(coroutine.create(f))",
	"pcall(coroutine.wrap(function() pcall(f) end))", "load(f)",
}

func TestWhatLuaCannotCatch(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.register("bug", func(l *lua.LState) int { return []int{}[l.GetTop()] })
	for _, catcher := range catchers {
		err := w.try(t.Context(), "local function f() os.exit(3) end "+catcher)
		if exit, ok := errors.AsType[*interp.ExitError](err); !ok || exit.Code != 3 {
			t.Errorf("%s: exit gave %v", catcher, err)
		}
		err = w.try(t.Context(), "local function f() bug() end "+catcher)
		if _, ok := errors.AsType[*interp.FaultError](err); !ok || !strings.HasPrefix(err.Error(), "t.lua:1: internal error: ") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: panic gave %v", catcher, err)
		}
		if err := cancelled(w, "local function f() cancel() while true do end end "+catcher); !errors.Is(err, context.Canceled) || !errors.Is(err, errStop) {
			t.Errorf("%s: cancellation gave %v", catcher, err)
		}
		w.prints("print(#debug.traceback() < 60, pcall(math.abs, -1))", "true\ttrue\t1")
	}
}

var errStop = errors.New("stopped by the test")

// cancelled runs source, whose call of cancel() ends the context.
func cancelled(w *world, source string) error {
	ctx, cancel := context.WithCancelCause(w.t.Context())
	defer cancel(nil)
	w.register("cancel", func(*lua.LState) int { cancel(errStop); return 0 })
	return w.try(ctx, source)
}

func TestCoroutineOutlivesItsContext(t *testing.T) {
	w := newWorld(t, interp.Config{})
	if err := cancelled(w, "count = coroutine.wrap(function() pcall(function() for i = 1, 9 do coroutine.yield(i) end end) end) count() cancel() count()"); err == nil {
		t.Fatal("not cancelled")
	}
	w.prints("print(count(), count())", "2\t3")
}

func TestAbandonedCoroutinesEnd(t *testing.T) {
	w := newWorld(t, interp.Config{})
	before := runtime.NumGoroutine()
	w.run(`for i = 1, 3000 do coroutine.wrap(coroutine.yield)() if i % 100 == 0 then collectgarbage() end end`)
	if left := runtime.NumGoroutine() - before; left > 1000 {
		t.Errorf("%d goroutines are left", left)
	}
}

func TestCallbacks(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.register("callback", func(l *lua.LState) int {
		_, err := w.Call(l.Context(), l.Get(1))
		l.Push(lua.LString(fmt.Sprint(err)))
		return 1
	})
	w.prints(`local n = 0 local function inc() n = n + 1 end print(callback(function() inc() error "x" end)) inc() print(n)`, "t.lua:1: x\n2")
	w.prints(`coroutine.wrap(function() print(callback(function() coroutine.yield() end)) end)()`, "t.lua:1: attempt to yield across a callback from Go")
}

func TestRunawaysAreErrors(t *testing.T) {
	w := newWorld(t, interp.Config{})
	for _, source := range []string{
		`local function f() return 1 + f() end f()`,
		`local function f(...) return 1 + f(1, ...) end f()`,
		`local function f() local _, e = pcall(f) error(e, 0) end f()`,
		`local function f() local _, e = xpcall(error, f) error(e, 0) end f()`,
		`local function f() coroutine.wrap(f)() end f()`,
		`local t = setmetatable({}, {__index = function(t, k) return t[k] .. "" end}) return t.x`,
		`local t = setmetatable({}, {__concat = function(a, b) return a .. b end}) return t .. t`,
		`local t = setmetatable({}, {__tostring = function(t) return tostring(t) end}) print(t)`,
		`local function f() ("x"):gsub(".", f) end f()`,
		`local function f() table.sort({1, 2}, f) end f()`,
		`local function f() for _ in f do end end f()`,
		`local function f() local _, e = load(f) error(e, 0) end f()`,
	} {
		w.fails(source, "t.lua:1: stack overflow")
	}
	w.fails(`local x = ("x"):rep(2^42)`, "t.lua:1: resulting string is too large")
	w.fails(`local x = ("x"):rep(1e300, ",")`, "t.lua:1: resulting string is too large")
	w.fails(`local x = unpack({}, 1, 1e9)`, "t.lua:1: too many results")
	w.fails(`local x = ("a"):rep(20000):find(("a?"):rep(20000))`, "t.lua:1: pattern is too complex")
	for _, nested := range []string{"(", "{", "f(", "function() return ", "not ", "- ", "1 .. ", "1 ^ ", "1 + ", "a and ", "a."} {
		w.fails("x = "+strings.Repeat(nested, 60_000)+"a", "t.lua:1: ")
	}
	w.prints(`local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end print(f(19000))`, "19000")
	w.prints(`local function f(n) if n == 0 then error "end" end return f(n - 1) end print(pcall(f, 1e5))`, "false\tt.lua:1: end")
}

func TestSyntaxErrors(t *testing.T) {
	w := newWorld(t, interp.Config{})
	for _, c := range []struct {
		source, want string
		incomplete   bool
	}{
		{"\nx = = 1", "2: syntax error near '='", false},
		{"print 'a'\r\nx = '\\d+'", `2: invalid escape sequence '\d'; to keep backslashes, write the string as [[...]]`, false},
		{`x = "\033[0m"`, `1: '\033' is "!", because Lua's escapes are decimal; write \27 or \e for Escape`, false},
		{`x = "\300"`, `1: escape sequence '\300' is too large`, false},
		{`x = "\xg"`, `1: '\x' needs two`, false},
		{`x = "\u{110000}"`, `1: '\u{110000}' is not a Unicode character`, false},
		{"x = 'a\\z\n\n b' y = = 1", "3: syntax error", false},
		{"x = 'abc", "1: unfinished string", false},
		{"x = 3x", "1: malformed number near '3x'", false},
		{"if a != b then end", "1: unexpected symbol near '!='; Lua writes it as '~='", false},
		{"x = \x1b[0m", `1: unexpected symbol near '\x1b'`, false},
		{"x = f([[R1[>#]]])", "1: unexpected symbol near ']': a [[...]] string ends at the first ']]'", false},
		{"x = t[ [[valid]]] y = = 1", "1: syntax error near '='", false},
		{"x y", "1: '=' or a call expected near 'y'", false},
		{"goto nowhere", "1: no visible label 'nowhere' for goto", false},
		{"goto l local a ::l:: print(a)", "1: goto l jumps into the scope of a local", false},
		{"function f() return ... end", "1: cannot use '...' outside a vararg function", false},
		{"function f()\n if x then end\n", "2: 'end' expected (to close 'function' at line 1) near <eof>", true},
		{"x = 1 + -- more", "1: unexpected end of input", true},
		{"x = [[a", "1: unfinished long string", true},
		{"x = 'a\\\n", "2: unfinished string", true},
	} {
		_, err := w.Load("t.lua", c.source)
		e, ok := errors.AsType[*interp.Error](err)
		if !ok || !e.Syntax || e.Incomplete != c.incomplete || !strings.HasPrefix(e.Error(), "t.lua:"+c.want) {
			t.Errorf("%q: %#v", c.source, err)
		}
	}
}

func TestSessionKeepsLocals(t *testing.T) {
	w := newWorld(t, interp.Config{})
	session := w.NewSession()
	for _, line := range []string{
		"local n, unset = 1",
		"local function inc() n = n + 1 return inc end",
		"inc()() do local n = 0 end print(n, unset, _G.n)",
		"local n = error 'never declared'",
		"local print = function(v) print('>', v) end",
		"local n = n * 10 inc() print(n)",
	} {
		fn, err := session.Load("repl", line)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := w.Call(t.Context(), fn); (err != nil) != strings.Contains(line, "error") {
			t.Fatal(line, err)
		}
	}
	if got := fmt.Sprint(w.out, session.Locals(), session.Get("n")); got != "3\tnil\tnil\n>\t30\n [inc n print unset] 30" {
		t.Errorf("%q", got)
	}
}

func TestStatesRunInParallel(t *testing.T) {
	var group sync.WaitGroup
	for i := range 50 {
		w := newWorld(t, interp.Config{Env: []string{fmt.Sprint("N=", i)}})
		group.Go(func() {
			err := w.try(t.Context(), `math.randomseed(1) os.setenv("N", os.getenv "N" % 100 .. "!")
				for c in coroutine.wrap(function() os.getenv("N"):gsub(".", coroutine.yield) end) do pcall(error) io.write(c) end`)
			if want := fmt.Sprint(i, "!"); err != nil || w.out.String() != want {
				t.Errorf("got %q, %v; want %q", w.out, err, want)
			}
		})
	}
	group.Wait()
}

// A coroutine that yields from plain calls gives its goroutine back, and one that yields across a Go frame keeps it.
func TestCoroutinesYieldEitherWay(t *testing.T) {
	newWorld(t, interp.Config{}).prints(`
		local function inner(...) local a, b = coroutine.yield(...) return a, b, select("#", coroutine.yield()) end
		local co = coroutine.create(function(kept)
			local get = function() return kept end
			print(inner(get))
			print(pcall(inner, 2))
			coroutine.yield(3)
			kept = "changed"
			return coroutine.yield(4)
		end)
		local _, get = coroutine.resume(co, "first")
		print(get(), debug.getinfo(co, 0).what, debug.getinfo(co, 1).currentline, debug.getlocal(co, 2, 1))
		for _, values in ipairs { { "a" }, { 1, 2, 3 }, { "a", "b", "c" }, {}, { "dropped" }, { "last" } } do
			print(coroutine.resume(co, unpack(values)))
		end
		print(get(), coroutine.status(co))`,
		"first\tC\t2\tkept\tfirst\ntrue\na\tnil\t3\ntrue\t2\ntrue\ntrue\ta\tb\t0\ntrue\t3\ntrue\t4\ntrue\tlast\nchanged\tdead")
}
