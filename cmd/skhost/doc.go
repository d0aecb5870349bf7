package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/scripts"
)

func docCommand() *cli.Command {
	return &cli.Command{
		Name:        "doc",
		Usage:       "print the Lua reference",
		UsageText:   "skhost doc [NAME]\nskhost doc --luals > sk.d.lua",
		Description: "NAME is a function, a type, a section or a library: t:wait, spawn, screen, input.\nWithout one, all names are listed.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "luals", Usage: "print definitions for the Lua language server", DisableDefaultText: true},
		},
		Action: printDoc,
	}
}

func printDoc(c *cli.Context) error {
	manual, err := luaapi.Reference(scripts.Libraries())
	if err != nil {
		return err
	}
	var text string
	switch {
	case c.NArg() > 1 || c.NArg() == 1 && c.Bool("luals"):
		return usageError(c, "give one name, or --luals alone")
	case c.Bool("luals"):
		text = manual.LuaLS()
	default:
		if text, err = manual.Help(c.Args().First()); err != nil {
			return cli.Exit(err, 2)
		}
	}
	_, err = fmt.Fprint(c.App.Writer, text)
	return err
}
