package main

import (
	_ "embed"
	"io"

	"github.com/urfave/cli/v2"
)

//go:embed SKILL.md
var skill string

func skillCommand() *cli.Command {
	return &cli.Command{
		Name:      "skill",
		Usage:     "print a guide to these commands for an agent",
		UsageText: "skhost skill > SKILL.md",
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usageError(c, "skill takes no arguments, and got %q", c.Args().First())
			}
			_, err := io.WriteString(c.App.Writer, skill)
			return err
		},
	}
}
