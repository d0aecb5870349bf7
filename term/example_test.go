package term_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/skhost/skhost/term"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	sh, err := term.Spawn([]string{"sh"}, term.Options{Env: map[string]string{"PS1": "$ "}})
	check(err)
	defer sh.Close()

	reply, err := sh.Ask(ctx, "echo $((6 * 7))", term.Text("$ "))
	check(err)
	fmt.Println(reply)

	check(sh.Line(ctx, "exit 3"))
	exit, err := sh.WaitExit(ctx)
	check(err)
	fmt.Println(exit.Code)
	// Output:
	// 42
	// 3
}

func ExampleTerminal_Wait() {
	t, err := term.Spawn([]string{"sh", "-c", `printf '\033[3;5Hversion 1.2;'; read x`})
	check(err)
	defer t.Close()

	m, err := t.Wait(context.Background(), term.MustRegexp(`version (\S+);`))
	check(err)
	fmt.Println(m.Groups[0].Text, "at", m.Row, m.Col)
	// Output: 1.2 at 3 5
}

func ExampleError() {
	t, err := term.Spawn([]string{"cat"})
	check(err)
	defer t.Close()

	_, err = t.Expect(context.Background(), term.Text("hello"), term.ExpectOptions{Timeout: 50 * time.Millisecond})
	if failure, ok := errors.AsType[*term.Error](err); ok {
		fmt.Println(failure.Kind)
		fmt.Println(failure.Message)
	}
	// Output:
	// timeout
	// timed out after 0.05 s waiting for "hello" in the output of cat
}
