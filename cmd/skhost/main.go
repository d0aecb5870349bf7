// Command skhost runs Lua scripts that drive terminal programs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/watchdog"
)

// commands lists the subcommands. Each has a file of its own, and returns an error
// for main to print: status 1, or that of cli.Exit or usageError.
func commands() []*cli.Command {
	return slices.Concat(
		group("Scripts and tests", testCommand(), replCommand(), recordCommand(), renderCommand(), docCommand()),
		group("Sessions, for agents and shell scripts", append(sessionCommands(), mcpCommand())...),
		group("Setup", completionCommand()),
		group("Spools, for Ghostty and VS Code", serveCommand(), sendkeysCommand(), vscCommand()),
	)
}

// group gives commands their heading in the help, which sorts the headings.
func group(heading string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = heading
	}
	return commands
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == watchdog.Argument {
		term.EndLeft(os.Stdin)
		return
	}
	watchdog.Enable()
	os.Exit(run(os.Args))
}

// run returns the exit status, so that every deferred cleanup comes before the exit.
func run(args []string) (status int) {
	defer func() {
		if fault := recover(); fault != nil {
			status = report(fmt.Errorf("internal error: %v", fault))
		}
	}()
	ctx := watchSignals()
	err := stdout.check(newApp().RunContext(ctx, args))
	if stop, ok := stoppedBy(ctx, err); ok {
		if stop.worthReporting(err) {
			report(err)
		}
		return stop.status()
	}
	return report(err)
}

func newApp() *cli.App {
	app := &cli.App{
		Name:  "skhost",
		Usage: "drive terminal programs from Lua",
		UsageText: `skhost [options] script.lua [arguments]
skhost [options] -e CODE [arguments]
skhost [options] - [arguments]     (the script is on standard input)
skhost COMMAND [options]`,
		Writer:   &stdout,
		Flags:    append(hostFlags(), scriptFlags()...),
		Commands: commands(),
		Before:   keepScriptArguments,
		Action:   runScript,

		HideHelpCommand:           true, // "help" and "h" may be scripts or arguments
		HideVersion:               true, // which would claim -v
		DisableSliceFlagSeparator: true,
		OnUsageError:              onUsageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // the default exits, and skips cleanup
	}
	for _, command := range app.Commands {
		command.Before, command.OnUsageError, command.HideHelpCommand = beforeCommand, onUsageError, true
	}
	return app
}

func beforeCommand(c *cli.Context) error {
	catchSignals(c.Context)
	return refuseTrace(c)
}

// report prints an error, and returns the exit status for it.
func report(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := err.(*host.ExitError); ok { //nolint:errorlint // joined with another error, it is not the whole story
		return exit.Code
	}
	text := luaapi.Printable(err.Error())
	if script, ok := errors.AsType[*host.Error](err); text != "" && (!ok || script.File == "") {
		text = "skhost: " + text
	}
	if text != "" {
		fmt.Fprintln(os.Stderr, text)
	}
	if coded, ok := err.(cli.ExitCoder); ok { //nolint:errorlint // a wrapped *exec.ExitError is one too
		return coded.ExitCode()
	}
	return 1
}

// stoppedBy returns the signal that ended the command, if one did.
func stoppedBy(ctx context.Context, err error) (stopSignal, bool) {
	if stop, ok := errors.AsType[stopSignal](context.Cause(ctx)); ok {
		return stop, true
	}
	return brokenPipe, errors.Is(err, syscall.EPIPE) && outputIsBroken() // the error may outrun the signal
}
