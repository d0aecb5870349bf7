package interp_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term/termtest"
)

// stockPrints returns what unrepaired gopher-lua prints, errors included.
func stockPrints(source string) (text string) {
	l := lua.NewState()
	defer l.Close()
	defer func() {
		if p := recover(); p != nil {
			text += fmt.Sprint(p)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	l.SetContext(ctx)
	l.Register("print", func(l *lua.LState) int {
		var words []string
		for i := 1; i <= l.GetTop(); i++ {
			words = append(words, l.ToStringMeta(l.Get(i)).String())
		}
		text += strings.Join(words, "\t") + "\n"
		return 0
	})
	if err := l.DoString(source); err != nil {
		text += err.Error()
	}
	return strings.TrimSuffix(text, "\n")
}

// Each case also checks that gopher-lua still has the fault, so that the repair
// can go when it is mended there.
func TestUpstreamFaults(t *testing.T) {
	fifty := strings.Repeat("0,", 50)
	for _, c := range []struct{ fault, source, want string }{
		{"#440 multiple assignment to locals", `local a,b=1,2 a,b=b,a print(a,b)`, "2\t1"},
		{"#448 a caught error detaches closures", `local n=0 local function inc() n=n+1 end pcall(error,"x") inc() print(n)`, "1"},
		{"#306 yield across pcall", `local f=coroutine.wrap(function() return pcall(function() return coroutine.yield(1)+1 end) end) print(f(), f(2))`, "1\ttrue\t3"},
		{"#306 yield across an iterator", `local f=coroutine.wrap(function() for v in function() return coroutine.yield() end do print(v) end end) f() f(1) f(2) f()`, "1\n2"},
		{"#306 yield across gsub", `local f=coroutine.wrap(function() return (("ab"):gsub(".",coroutine.yield)) end) print(f(),f"x",f"y")`, "a\tb\txy"},
		{"#537 long constructors lose items", `local t={` + strings.Repeat("1,", 30000) + `} print(#t)`, "30000"},
		{"yield gives a Go nil", `local f=coroutine.wrap(function() local v=coroutine.yield() print(v) end) f() f()`, "nil"},
		{"a failed wrap stays running", `local f=coroutine.wrap(error) pcall(f) print(select(2,pcall(f)))`, "cannot resume dead coroutine"},
		{"a coroutine dies with its creator", `local inner coroutine.wrap(function() inner=coroutine.wrap(function() return 1 end) end)() print(inner())`, "1"},
		{"a local sees itself in its function", `local f=1 local f=function() return f end print(f())`, "1"},
		{"escapes of later versions", `print("\x41\u{e9}\e\z   .")`, "Aé\x1b."},
		{"goto closes every upvalue", `local n=0 local function inc() n=n+1 end for i=1,3 do inc() goto next ::next:: end print(n)`, "3"},
		{"break leaves an inner block's upvalues open", `local f while true do do local v="kept" f=function() return v end break end end local a,b=1,2 print(f())`, "kept"},
		{"a call assigned to the last parameter", `local function f(a) local b=5 a=(tostring(a)) return a,b end print(f(1))`, "1\t5"},
		{"a call after 50 items overwrites them", `local t={` + fifty + `unpack{7,8}} print(#t,t[1],t[51])`, "52\t0\t7"},
		{"a field after 50 items overwrites them", `local t={` + fifty + `x=tostring(1)} print(#t,t[1])`, "50\t0"},
		{"for keeps a stale control value", `do local a,b,c=1,2,3 end for k in next,{"x"} do print(k) end`, "1"},
		{"a vararg function hides arg", `arg={"x"} print((function(...) return arg[1] end)())`, "x"},
		{"numbers concatenate with 17 digits", `print(0.1+0.2 .."", table.concat{1/3})`, "0.3\t0.33333333333333"},
		{"strings convert as Go literals", `print("010"+0, "5\r"*2, 00644)`, "10\t10\t644"},
		{"for refuses a string of digits", `for i="2","2" do print(i) end`, "2"},
		{"% is fmod", `print(1%0.1)`, "0"},
		{"^ is rounded loosely", `print(math.floor(27^(1/3)), 10^308==1e308)`, "3\ttrue"},
		{"log10 falls short", `print(math.floor(math.log10(1e15)))`, "15"},
		{"next skips a key after a removal", `local t,n={1,2,x=1},0 for k in pairs(t) do n=n+1 if k==2 then table.remove(t) end end print(n)`, "3"},
		{"#501 an array reaches up to any whole number", `local t={} t[100000]=1 print(#t,t[100000])`, "0\t1"},
		{"unpack misses index 0", `print(unpack({[0]="z"},0,0))`, "z"},
		{"error's level is off by one", "local function f() error('x',2) end\nprint(select(2,pcall(function()\nf() end)):match':(%d+):')", "3"},
		{"a method chain is blamed on its first line", "print(select(2,pcall(function() ('x')\n:rep(1)\n:nope() end)):match':(%d+):')", "3"},
		{"a comment that only looks long", "--[== note\nprint(1)", "1"},
		{"os.date", `print(os.date("!%a %x %T %j",0), os.date("!*t",0).yday)`, "Thu 01/01/70 00:00:00 001\t1"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			newWorld(t, interp.Config{}).prints(c.source, c.want)
			if stockPrints(c.source) == c.want {
				t.Error("gopher-lua no longer has this fault")
			}
		})
	}
}

func TestPUCCases(t *testing.T) {
	table, err := os.ReadFile("testdata/puc-cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		t.Run(cells[0], func(t *testing.T) {
			want := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(cells[2])
			newWorld(t, interp.Config{}).prints(cells[1], strings.TrimSuffix(want, "\n"))
		})
	}
}

func TestEveryLoaderRepairs(t *testing.T) {
	w := newWorld(t, interp.Config{Stdin: strings.NewReader("return '\\x41'")})
	source := "\xef\xbb\xbf#!/usr/bin/env skhost\r\nlocal a,b='\\x41','\\x42'\r\na,b=b,a\r\nreturn a..b..debug.getinfo(1).currentline"
	writeFile(t, filepath.Join(w.Dir(), "é m.lua"), source)
	w.L.SetGlobal("source", lua.LString(source))
	w.PreloadSource("pre", "pre.lua", source)
	w.prints(`print(require"é m", require"pre", dofile"é m.lua", loadfile"é m.lua"(), load(source)(), loadstring(source)(),
		load(source:gmatch".")(), dofile())`, strings.Repeat("BA4\t", 7)+"A")
}

// These are the files of the Lua 5.1 suite in gopher-lua's module that ask for
// nothing that docs/lua.md lists as different.
func TestBundledSuite(t *testing.T) {
	module, err := exec.Command(termtest.Need(t, "go"), "list", "-m", "-f", "{{.Dir}}", "github.com/yuin/gopher-lua").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(string(module)), "_lua5.1-tests"))); err != nil {
		t.Fatal(err)
	}
	const lua50 = `math.mod, string.gfind = math.fmod, string.gmatch
		function table.foreach(t, f) for k, v in pairs(t) do local r = f(k, v) if r ~= nil then return r end end end
		function table.foreachi(t, f) for i = 1, #t do local r = f(i, t[i]) if r ~= nil then return r end end end`
	for name := range strings.FieldsSeq("attrib calls constructs events files literals locals math nextvar pm sort strings") {
		t.Run(name, func(t *testing.T) {
			newWorld(t, interp.Config{Dir: dir, Env: append(os.Environ(), "TMPDIR="+dir)}).run(lua50 + " dofile '" + name + ".lua'")
		})
	}
}
