package luaapi_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
)

// TestLua runs each it() of testdata/*_test.lua as a subtest.
func TestLua(t *testing.T) {
	shim, err := os.ReadFile("testdata/shim.lua")
	files, _ := filepath.Glob("testdata/*_test.lua")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			a := newAPI(t, luaapi.Config{Libraries: fstest.MapFS{"sk/test.lua": {Data: shim}}})
			state := a.State()
			var tests []func()
			state.L.SetGlobal("register_test", state.L.NewFunction(func(L *lua.LState) int {
				name, body := L.CheckString(1), L.CheckFunction(2)
				tests = append(tests, func() {
					t.Run(name, func(t *testing.T) {
						_, err := state.Call(t.Context(), body)
						must(t, a.Explain(err))
						must(t, a.CloseTerminals(a.Terminals()...))
					})
				})
				return 0
			}))
			chunk, err := state.LoadFile(file)
			must(t, err)
			_, err = state.Call(t.Context(), chunk)
			must(t, a.Explain(err))
			for _, test := range tests {
				test()
			}
		})
	}
}
