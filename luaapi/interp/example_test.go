package interp_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

// A Go function gives a Lua callback a time limit, and the script carries on.
func ExampleState_Call() {
	s, err := interp.New(interp.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	s.L.SetGlobal("finishes", s.L.NewFunction(func(l *lua.LState) int {
		ctx, cancel := context.WithTimeout(l.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := s.Call(ctx, l.CheckFunction(1))
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			interp.Raise(l, err)
		}
		l.Push(lua.LBool(err == nil))
		return 1
	}))

	fn, err := s.Load("limit.lua", `
		print(finishes(function() while true do end end))
		prnt "carried on"`)
	if err == nil {
		_, err = s.Call(context.Background(), fn)
	}
	fmt.Println(err)
	// Output:
	// false
	// limit.lua:3: attempt to call global 'prnt' (a nil value)
}
