package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	xterm "golang.org/x/term"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "use a program by hand, and get a script that does the same",
		UsageText: "skhost record [-o FILE] [--force] [--video FILE] -- COMMAND [arguments]",
		Description: "The recording ends when the program does. Without -o the script is named after the\n" +
			"program, as vim.lua or vim-2.lua, or goes to standard output if that is redirected.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the script to `FILE`; - for standard output"},
			&cli.BoolFlag{Name: "force", Usage: "replace FILE if it exists", DisableDefaultText: true},
			&cli.StringFlag{Name: "video", Usage: "also write a video to `FILE`, which the flags below describe"},
		}, videoFlags()...),
		Action: runRecord,
	}
}

func isTerminal(f *os.File) bool { return xterm.IsTerminal(int(f.Fd())) }

func runRecord(c *cli.Context) error {
	if !c.Args().Present() {
		return usageError(c, "name the program to record, as in: skhost record -- vim notes.txt")
	}
	if !isTerminal(os.Stdin) {
		return errors.New("recording needs a person at a terminal, and standard input is not one")
	}
	path, err := scriptPath(c)
	if err != nil {
		return err
	}
	return withHost(c, host.Config{}, func(h *host.Host) error {
		argv, o := c.Args().Slice(), h.API().TerminalOptions()
		o.Cols, o.Rows, _ = xterm.GetSize(int(os.Stdin.Fd())) // without a size, the default will do
		started, err := recordVideo(c, h, &o)
		if err != nil {
			return err
		}
		t, err := term.Spawn(argv, o)
		if err == nil {
			started(t)
			err = h.API().Adopt(t)
		}
		if err != nil {
			return err
		}
		display := os.Stdout
		if !isTerminal(display) {
			display = os.Stdin
		}
		script := replay.Script{Secrets: t.Secrets()}
		planner := replay.Follow(t, script.Spawn("local t", argv, term.Options{Cols: o.Cols, Rows: o.Rows}))
		err = planner.Interact(c.Context, term.InteractOptions{Out: display, NoEscape: true})
		if planner.Conclude(); t.Alive() {
			script.Comment("The recording was stopped here, with the program still running.")
		}
		return errors.Join(err, writeScript(path, c.Bool("force"), &script), script.Err())
	})
}

func recordVideo(c *cli.Context, h *host.Host, terminal *term.Options) (started func(*term.Terminal), err error) {
	o, err := videoOptions(c, c.String("video"))
	if err != nil || !c.IsSet("video") {
		return func(*term.Terminal) {}, err
	}
	terminal.Theme = o.Picture.Theme
	return h.API().RecordVideo(terminal, o)
}

// scriptPath returns where the script will go, or "-". It tries the file now, so that a bad path
// costs the person nothing, but leaves none, which would show in what they record.
func scriptPath(c *cli.Context) (string, error) {
	path := c.String("output")
	if path == "-" || path == "" && !isTerminal(os.Stdout) {
		return "-", nil
	}
	if path == "" {
		program := filepath.Base(c.Args().First())
		stem := strings.TrimLeft(strings.TrimSuffix(program, filepath.Ext(program)), ".-")
		path = stem + ".lua"
		for n := 2; ; n++ {
			if err := tryCreating(path); !errors.Is(err, fs.ErrExist) {
				return path, err
			}
			path = fmt.Sprintf("%s-%d.lua", stem, n)
		}
	}
	if err := tryCreating(path); !errors.Is(err, fs.ErrExist) {
		return path, err
	}
	if !c.Bool("force") {
		return "", fmt.Errorf("%s exists; choose another name, or replace it with --force", path)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	return path, f.Close()
}

func tryCreating(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(path))
}

// writeScript puts the script in its error if it cannot be written, so that it is not lost.
func writeScript(path string, replace bool, script *replay.Script) error {
	source, variables := script.Text()
	if path == "-" {
		_, err := fmt.Print(source)
		return err
	} else if err := replay.Save(path, source, replace); err != nil {
		return fmt.Errorf("%w\nThis is the script:\n%s", err, source)
	}
	fmt.Fprintln(os.Stderr, luaapi.Printable(replay.Saved(path, variables)))
	return nil
}
