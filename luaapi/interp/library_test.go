package interp_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skhost/skhost/luaapi/interp"
)

func TestAdditions(t *testing.T) {
	w := newWorld(t, interp.Config{})
	for source, want := range map[string]string{
		`7 // 2, -7 // 2, 2 * 7 // 2 * 3, "9" // 2, 0x.8p1`:                                                                                       "3 -4 21 4 1",
		`table.pack(1, nil).n, table.unpack(table.move({1, 2, 3}, 1, 3, 2))`:                                                                      "2 1 1 2 3",
		`("a"):rep(3, ","), ("%s %5s"):format(nil, true), #("%120s"):format""`:                                                                    "a,a,a nil  true 120",
		`xpcall(math.max, print, 1, 2)`:                                                                                                           "true 2",
		`load("return x", "=x", "t", {x = 4})(), rawlen "ab", math.log(8, 2), math.tointeger(.5)`:                                                 "4 2 3 nil",
		`utf8.char(233, 0x4e16), utf8.len "é世", utf8.codepoint("é世", 1, -1)`:                                                                      "é世 2 233 19990",
		`utf8.offset("aé世", 3), utf8.offset("aé世", -1), utf8.offset("aé世", 0, 3), utf8.offset("a", 2), utf8.offset("a", 3), utf8.offset("a", -2)`: "4 4 2 2 nil nil",
		`utf8.len "a\255"`: "nil 2",
		`(function() local r = "" for p, c in utf8.codes "é世a" do r = r .. p .. ":" .. c .. "," end return r end)()`:                        "1:233,3:19990,6:97,",
		`("é世"):match(utf8.charpattern), ("a\0b"):find("\0b?")`:                                                                             "é 2 3",
		`bit32.band(0xff, 0x3c, -1), bit32.bor(1, 4), bit32.lshift(1, 32), bit32.rshift(-1, 28), bit32.bnot(0)`:                             "60 5 0 15 4294967295",
		`#setmetatable({}, {__len = function() return 7 end}), pairs(setmetatable({}, {__pairs = function() return 1, 2, 3 end}))`:          "7 1 2 3",
		`(function() local c = coroutine.create(coroutine.yield) coroutine.resume(c) return coroutine.close(c), coroutine.status(c) end)()`: "true dead",
		`(function(a) local b = 2 debug.setlocal(1, 2, 5) return b, debug.getlocal(1, 1) end)(1)`:                                           "5 a 1",
	} {
		if got := strings.ReplaceAll(w.run("print("+source+")"), "\t", " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestGoto(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.prints(`local fs, i = {}, 0
		::again:: local v = i fs[#fs + 1] = function() return v end i = i + 1
		if i < 3 then goto again end
		for j = 1, 3 do
			local k = j * 10 fs[#fs + 1] = function() return k end
			if j == 2 then goto continue end
			local step = 1 k = k + step
			::continue::
		end
		for a = 1, 3 do for b = 1, 3 do fs[#fs + 1] = function() return a + b end if b == 2 then goto out end end end
		::out:: for _, f in ipairs(fs) do io.write(f(), " ") end`, "0 1 2 11 20 31 2 3 ")
}

func TestManyConstants(t *testing.T) {
	var source strings.Builder
	source.WriteString("local t = {")
	for i := range 40_000 {
		fmt.Fprintf(&source, "'s%d', k%d = %d.5,", i, i, i)
	}
	source.WriteString("} late = t.k39999 function t:method() return self[40000] end print(late + 0.25, t:method(), t.k7 == 7.5, t.none == nil)")
	newWorld(t, interp.Config{}).prints(source.String(), "39999.75\ts39999\ttrue\ttrue")
}

func TestRequire(t *testing.T) {
	files := fstest.MapFS{
		"app/main.lua":      {Data: []byte(`print(require "both", require "lib.only", require "both" == require "both")`)},
		"app/both.lua":      {Data: []byte(`return "beside"`)},
		"app/loop.lua":      {Data: []byte(`require "loop"`)},
		"app/bad.lua":       {Data: []byte("\n)")},
		"app/flaky.lua":     {Data: []byte(`assert(ready, "not yet")`)},
		"path/both.lua":     {Data: []byte(`return "path"`)},
		"path/lib/only.lua": {Data: []byte(`return ...`)},
	}
	dir := filepath.Join(t.TempDir(), "odd; name?")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	for _, cfg := range []interp.Config{{Dir: dir}, {FS: files}, {FS: files, Sandbox: true}} {
		cfg.Path = []string{"path"}
		w := newWorld(t, cfg)
		fn, err := w.LoadFile("./app/main.lua")
		if err == nil {
			_, err = w.Call(t.Context(), fn)
		}
		if err != nil || w.out.String() != "beside\tlib.only\ttrue\n" {
			t.Errorf("%q, %v", w.out, err)
		}
		w.fails(`require "loop"`, "app/loop.lua:1: module 'loop' requires itself")
		w.fails(`require "bad"`, "app/bad.lua:2: syntax error")
		w.fails(`require "strnig"`, "module 'strnig' not found; did you mean \"string\"?\n\tno file 'app/strnig.lua'")
		w.prints(`print(pcall(require, "flaky")) ready = true print(require "flaky")`, "false\tapp/flaky.lua:1: not yet\ntrue")
	}
}

func TestSandbox(t *testing.T) {
	w := newWorld(t, interp.Config{Sandbox: true, Env: []string{"SECRET=1"}, Path: []string{"."}, Stdin: strings.NewReader("typed\n")})
	writeFile(t, filepath.Join(w.Dir(), "m.lua"), "print 'ran'")
	for _, source := range []string{
		`io.open "m.lua"`, `io.lines "m.lua"`, `io.input "m.lua"`, `io.output "m.lua"`, `io.popen "true"`, `io.tmpfile()`,
		`os.execute "true"`, `os.remove "m.lua"`, `os.rename("m.lua", "n.lua")`, `os.tmpname()`, `os.setenv("A", "b")`,
		`dofile "m.lua"`, `loadfile "m.lua"`, `require "io".open "m.lua"`,
	} {
		if err := w.failure(source, "not allowed in the sandbox"); !errors.Is(err, interp.ErrSandbox) {
			t.Errorf("%s: %#v", source, err)
		}
	}
	w.fails(`package.path = "`+w.Dir()+`/?.lua" require "m"`, "not found")
	w.PreloadSource("given", "given.lua", "return 1")
	w.prints(`print(os.getenv "SECRET", os.getenv "PATH", debug.getupvalue, debug.getinfo(1).func, package.loadlib, require "given", io.read())`,
		"nil\tnil\tnil\tnil\tnil\t1\ttyped")
}
