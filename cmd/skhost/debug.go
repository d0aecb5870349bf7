package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/skhost/skhost/cmd/skhost/internal/repl"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
)

// debugInREPL opens the REPL where a script has paused or a test has failed.
func debugInREPL(ctx context.Context, h *host.Host, stop luaapi.Stop) error {
	if stop.Failure != "" {
		fmt.Fprintf(os.Stderr, "\n%s\n\n", stop.Failure)
	} else {
		fmt.Fprintf(os.Stderr, "paused at %s:%d\n", luaapi.Printable(stop.File), stop.Line)
	}
	defer h.API().Observe(h.API().Observer()) // the REPL has its own
	r := repl.New(h, repl.Config{History: historyPath(), Out: &stdout, Stop: &stop})
	if err := serveREPL(ctx, r); !errors.Is(err, repl.ErrFailed) { // a line that failed is not the script's
		return err
	}
	return nil
}
