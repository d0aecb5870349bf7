package main

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/repl"
	"github.com/skhost/skhost/cmd/skhost/internal/session"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
	_ "github.com/skhost/skhost/cmd/skhost/internal/socket/shortcut" // which takes most steps before main begins
	"github.com/skhost/skhost/luaapi"
)

// An invocation is a session command with its arguments.
type invocation struct {
	*cli.Context
	*session.Parsed
	step string
	name string // of the session, if one was given
	json bool
}

// sessionCommands makes a command of each that a step declares, and adds those that are no step.
func sessionCommands() (commands []*cli.Command) {
	for _, step := range session.Steps() {
		for _, command := range step.Commands {
			run := (*invocation).takeStep
			switch command.Name {
			case "start":
				run = (*invocation).start
			case "stop":
				run = (*invocation).stop
			}
			commands = append(commands, sessionCommand(command, run))
		}
	}
	return append(commands,
		sessionCommand(session.Command{Name: "list", Help: "list the sessions, with those of MCP and of t:share", Extra: []session.Option{session.JSONOption()}}, (*invocation).list),
		sessionCommand(session.Command{Name: "attach", Help: "watch a session live; Ctrl-T takes over, and Ctrl-] leaves", Extra: []session.Option{session.NameOption()}}, (*invocation).attach),
		skillCommand(), serveSessionCommand())
}

// sessionCommand leaves the parsing to the declaration, since options may follow the text.
func sessionCommand(declared session.Command, run func(*invocation) error) *cli.Command {
	command := &cli.Command{Name: declared.Name, Usage: declared.Help, SkipFlagParsing: true,
		UsageText: strings.TrimSpace("skhost " + declared.Name + " [options] " + declared.Operands)}
	if strings.Contains(declared.Operands, "TEXT") || declared.Operands == "CODE" {
		command.Description = "- reads the text from standard input. After -- every word is text."
	}
	command.Action = func(c *cli.Context) error {
		parsed, err := declared.Parse(c.Args().Slice(), func() (string, error) { return repl.Abandonable(c.Context, readText) })
		if errors.Is(err, session.ErrHelp) {
			command.Flags = flagsOf(declared)
			return cli.ShowCommandHelp(c.Lineage()[1], declared.Name)
		} else if err != nil {
			return cmp.Or(c.Err(), usageError(c, "%v", err))
		}
		in := &invocation{Context: c, Parsed: parsed, step: declared.Step, name: os.Getenv(place.NameEnv), json: parsed.Extra["json"] == true}
		name, given := parsed.Extra["session"].(string)
		if given {
			in.name = name
		}
		if err := socket.CheckName(in.name); err != nil && (given || in.name != "") {
			return usageError(c, "%v", err)
		}
		return in.failure(run(in))
	}
	declaredCommands[command] = declared
	return command
}

// declaredCommands spares each start the making of flags, which only help and completion read.
var declaredCommands = map[*cli.Command]session.Command{}

func flagsOf(declared session.Command) (flags []cli.Flag) {
	for _, o := range declared.Options() {
		switch o.Kind { //nolint:exhaustive // the rest take one value
		case reflect.Bool:
			flags = append(flags, &cli.BoolFlag{Name: o.Name, Usage: o.Help, DisableDefaultText: true})
		case reflect.Map:
			flags = append(flags, &cli.StringFlag{Name: o.Name, Usage: o.Help + ", each as `NAME=VALUE`"})
		default:
			flags = append(flags, &cli.StringFlag{Name: o.Name, Aliases: strings.Fields(o.Short), Usage: o.Help})
		}
	}
	return flags
}

func readText() (string, error) {
	text, err := io.ReadAll(io.LimitReader(os.Stdin, socket.LongestText+1))
	if len(text) > socket.LongestText {
		return "", fmt.Errorf("the text is over %d MiB", socket.LongestText>>20)
	}
	return string(text), err
}

// failure gives an error that did not come from a session its exit status, and its form under --json.
func (in *invocation) failure(err error) error {
	if _, told := errors.AsType[cli.ExitCoder](err); err == nil || told || in.Err() != nil {
		return cmp.Or(in.Err(), err)
	}
	status := socket.Failed
	if errors.Is(err, socket.ErrNone) || errors.Is(err, socket.ErrDied) {
		status = socket.NoSession
	}
	if in.json {
		return in.printFailure(err.Error(), status)
	}
	return cli.Exit(err, status)
}

// printFailure is for --json.
func (in *invocation) printFailure(message string, status int) error {
	return cmp.Or(in.printJSON(map[string]any{"success": false, "error": message}), error(cli.Exit("", status)))
}

func (in *invocation) printJSON(value any) error {
	return in.print(socket.Reply{Output: session.JSONLine(value)})
}

// print shows a reply, of which no character acts on the caller's terminal.
func (in *invocation) print(reply socket.Reply) error {
	if _, err := io.WriteString(in.App.Writer, luaapi.Printable(reply.Output)); err != nil {
		return err
	}
	if reply.Status == 0 && reply.Error == "" {
		return nil
	}
	return cli.Exit(reply.Error, reply.Status)
}

// dial connects to the session that was named, or else to the only one.
func (in *invocation) dial() (*socket.Conn, error) {
	names, err := []string{in.name}, error(nil)
	if in.name == "" {
		names, err = socket.Names()
	}
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("%w: skhost start makes one", socket.ErrNone)
	case len(names) == 1:
		in.name = names[0]
		conn, err := socket.Dial(in.name)
		if errors.Is(err, socket.ErrNone) {
			if others, _ := socket.Names(); others != nil {
				err = fmt.Errorf("%w: the sessions are %s", err, strings.Join(others, ", "))
			}
		}
		return conn, err
	}
	// The one that is left after another has died may not be the one that is meant.
	for _, name := range names {
		if conn, err := socket.Dial(name); errors.Is(err, socket.ErrDied) {
			return nil, err
		} else if err == nil {
			conn.Close()
		}
	}
	return nil, usageError(in.Context, "there are %d sessions: %s\nChoose one with -s NAME or $%s.", len(names), strings.Join(names, ", "), place.NameEnv)
}

func (in *invocation) takeStep() error {
	conn, err := in.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	return in.stepOn(conn)
}

func (in *invocation) stepOn(conn *socket.Conn) error {
	args, err := json.Marshal(in.Parsed.Args)
	if err != nil {
		return err
	}
	reply, err := conn.Ask(in.Context.Context, in.name, socket.Request{Version: versionName(), Step: in.step, Args: args, JSON: in.json})
	if err != nil {
		return err
	}
	if in.json && reply.Output == "" && reply.Status != 0 { // it was refused before the step
		return in.printFailure(reply.Error, reply.Status)
	}
	return in.print(reply)
}
