package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/repl"
	"github.com/skhost/skhost/host"
)

func replCommand() *cli.Command {
	return &cli.Command{
		Name:        "repl",
		Usage:       "try Lua line by line, and see the screen after each",
		UsageText:   "skhost repl [options] [-- COMMAND [arguments]]",
		Description: "COMMAND is started as t. Type .help at the prompt. Plain skhost is the same, without a command.",
		Flags:       hostFlags(),
		Action:      runREPL,
	}
}

func runREPL(c *cli.Context) error {
	cfg, err := hostConfig(c)
	if err != nil {
		return err
	}
	if !isTerminal(os.Stdin) {
		cfg.Stdin = nil // it is the REPL's own
	}
	return withHost(c, cfg, func(h *host.Host) error {
		err := serveREPL(c.Context, repl.New(h, repl.Config{Command: c.Args().Slice(), History: historyPath(), Out: &stdout}))
		if errors.Is(err, repl.ErrFailed) {
			return cli.Exit("", 1)
		}
		return err
	})
}

// serveREPL has a person's Ctrl-C stop only the line that is running.
func serveREPL(ctx context.Context, r *repl.REPL) error {
	if isTerminal(os.Stdin) {
		handleInterrupts(ctx, r.Interrupt)
		defer handleInterrupts(ctx, nil)
	}
	return r.Run(ctx)
}

// historyPath follows the XDG Base Directory Specification. It returns "" if no history is to be kept.
func historyPath() string {
	if path, set := os.LookupEnv("SKHOST_HISTORY"); set {
		return path
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "skhost", "history")
}
