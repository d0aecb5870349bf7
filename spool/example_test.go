package spool_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skhost/skhost/spool"
)

// A listener and a producer, which would normally be two processes.
func Example() {
	dir, err := os.MkdirTemp("", "spool")
	if err != nil {
		log.Fatal(err)
	}
	watcher, err := spool.Watch(dir, spool.Options{Report: func(err error) { log.Print(err) }})
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	defer watcher.Close()

	ctx := context.Background()
	go func() {
		_ = watcher.ServeRequests(ctx, func(_ context.Context, r spool.Request) (spool.Reply, error) {
			fmt.Println(r.Verb, r.Text)
			return spool.Reply{}, nil
		})
	}()

	producer := &spool.Publisher{Dir: dir}
	reply, err := producer.Ask(ctx, spool.Request{Verb: spool.Text, Text: "ls\n"})
	fmt.Println(reply.Delivered, err)
	// Output:
	// text ls
	// key enter
	// true <nil>
}
