package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/repl"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term/suggest"
)

func scriptFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "e", Usage: "run `CODE` in place of a file"},
		traceFlag(),
		&cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true},
	}
}

// keepScriptArguments stops the first argument of "skhost -e CODE doc" from being taken for a command.
func keepScriptArguments(c *cli.Context) error {
	if c.IsSet("e") {
		c.Command.Subcommands = nil
	}
	return nil
}

// runScript is the action when no command is named.
func runScript(c *cli.Context) error {
	if c.Bool("version") {
		return printVersion(c)
	}
	go catchSignals(c.Context) // beside the making of the host, which waits for it
	cfg, err := hostConfig(c)
	if err != nil {
		return err
	}
	if c.IsSet("e") {
		cfg.Args = c.Args().Slice()
		return runSource(c, cfg, "(command line)", c.String("e"))
	}
	if !c.Args().Present() {
		if err := refuseTrace(c); err != nil {
			return err
		}
		return runREPL(c)
	}
	script := c.Args().First()
	if cfg.Args = c.Args().Tail(); len(cfg.Args) > 0 && cfg.Args[0] == "--" {
		cfg.Args = cfg.Args[1:]
	}
	if script == "-" {
		source, err := repl.Abandonable(c.Context, func() (string, error) {
			source, err := io.ReadAll(os.Stdin)
			return string(source), err
		})
		if err != nil {
			return err
		}
		return runSource(c, cfg, "stdin", source)
	}
	if _, err := os.Stat(script); errors.Is(err, fs.ErrNotExist) {
		return noSuchScript(c, script)
	}
	return withScript(c, cfg, script, func(h *host.Host) error { return h.RunFile(c.Context, script) })
}

func runSource(c *cli.Context, cfg host.Config, name, source string) error {
	return withScript(c, cfg, name, func(h *host.Host) error { return h.RunString(c.Context, name, source) })
}

func noSuchScript(c *cli.Context, name string) error {
	if name == "help" {
		return cli.ShowAppHelp(c)
	}
	if strings.ContainsAny(name, "./") {
		return usageError(c, "cannot open %s: no such file", name)
	}
	var known []string
	for _, command := range c.App.Commands {
		if !command.Hidden {
			known = append(known, command.Name)
		}
	}
	if _, err := os.Stat(name + ".lua"); err == nil {
		known = []string{name + ".lua"}
	}
	return usageError(c, "%q is neither a command nor a file%s", name, suggest.Hint(name, known))
}
