package host_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/skhost/skhost/host"
)

func Example() {
	h, err := host.New(host.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	err = h.RunString(context.Background(), "greet.lua", `
		local t = sk.spawn "printf 'Name: '; read name; echo Hello, $name!"
		t:expect "Name: "
		t:line "Lua"
		print(t:expect(sk.re"Hello.*!").text)`)
	fmt.Println(err)
	// Output:
	// Hello, Lua!
	// <nil>
}

func ExampleHost_Register() {
	h, err := host.New(host.Config{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	err = errors.Join(
		h.Register("shout", strings.ToUpper),
		h.Preload("text", map[string]any{"words": strings.Fields, "version": 2}),
		h.RunString(context.Background(), "main.lua", `
			local text = require "text"
			print(shout(text.words("one two")[2]) .. " " .. text.version)`),
	)
	fmt.Println(err)
	// Output:
	// TWO 2
	// <nil>
}

func ExampleError() {
	scripts := fstest.MapFS{"login.lua": {Data: []byte(`sk.spawn("echo no route to host"):expect "Password:"`)}} // or an embed.FS
	h, err := host.New(host.Config{FS: scripts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	if failure, ok := errors.AsType[*host.Error](h.RunFile(context.Background(), "login.lua")); ok {
		fmt.Println(failure.File, failure.Line, failure.Kind, failure.Screen.Line(1))
	}
	// Output: login.lua 1 exited no route to host
}

func ExampleConfig_sandbox() {
	h, err := host.New(host.Config{Stdout: os.Stdout, Sandbox: true, AllowSpawn: func(c host.Command) error {
		if !slices.Equal(c.Argv, []string{"cat"}) || len(c.Env) > 0 {
			return errors.New("only a plain cat may run")
		}
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	fmt.Println(h.RunString(context.Background(), "main.lua", `print(sk.spawn {"cat"}:line("hi"):expect("hi"))`))
	fmt.Println(h.RunString(context.Background(), "main.lua", `sk.spawn {"ls"}`))
	// Output:
	// hi
	// <nil>
	// main.lua:1: starting "ls" was refused: only a plain cat may run
}
