package interp_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

// FuzzSource checks that any text either is a syntax error with a line in
// range, or compiles to code that the VM runs without a fault.
func FuzzSource(f *testing.F) {
	everyday, err := os.ReadFile("testdata/everyday.txt")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(everyday)) {
		f.Add(line)
	}
	f.Add("\xef\xbb\xbf#!x\r\nlocal s = '\\x41\\u{e9}\\z\n \\\n' --[==[\n]==] ::a:: s = [[\n]] .. 7 // 0x.8p1 goto b ::b::")
	f.Add("local t = {} function t:m(...) repeat local a = ... t.f = function() return a end until a return self end t:m(1)\n:m(2)")
	f.Fuzz(func(t *testing.T, source string) {
		s, err := interp.New(interp.Config{Sandbox: true})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		fn, err := s.Load("f", source)
		if err != nil {
			lines := 1 + strings.Count(source, "\n") + strings.Count(source, "\r")
			if e, ok := errors.AsType[*interp.Error](err); !ok || !e.Syntax || e.Line < 1 || e.Line > lines {
				t.Fatalf("%#v", err)
			}
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err = s.Call(ctx, fn)
		if fault, ok := errors.AsType[*interp.FaultError](err); ok {
			t.Fatal(fault, fault.GoStack)
		}
	})
}

// FuzzQuoting checks that the source rewriting reads back what %q writes.
func FuzzQuoting(f *testing.F) {
	f.Add("\x1b[0m\x0033\r\n\n\r\\x41\"'--[[\xff")
	w := newWorld(f, interp.Config{})
	check, err := w.Load("q", `local s = ... assert(load(("return %q"):format(s))() == s)`)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := w.Call(t.Context(), check, lua.LString(text)); err != nil {
			t.Fatal(err)
		}
	})
}
