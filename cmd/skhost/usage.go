package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/term/suggest"
)

// usageError is a mistake on the command line, which gives exit status 2.
func usageError(c *cli.Context, format string, args ...any) error {
	return cli.Exit(fmt.Sprintf(format, args...)+"\nRun '"+c.Command.HelpName+" --help' for usage.", 2)
}

// onUsageError replaces the default, which prints the whole help on standard output.
func onUsageError(c *cli.Context, err error, _ bool) error {
	name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return usageError(c, "%v", err)
	} else if (name == "s" || name == "session") && c.Command.Name == c.App.Name {
		return usageError(c, "%s goes after the command, as in: skhost line -s NAME TEXT", dashed(name))
	}
	var known []string
	for _, flag := range c.Command.Flags {
		for _, name := range flag.Names() {
			known = append(known, dashed(name))
		}
	}
	return usageError(c, "unknown option %s%s", dashed(name), suggest.Hint(dashed(name), known))
}

func dashed(flag string) string { return "--"[:min(len(flag), 2)] + flag }
