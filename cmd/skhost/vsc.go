package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/vscode"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/suggest"
)

func vscCommand() *cli.Command {
	return &cli.Command{
		Name:      "vsc",
		Usage:     "drive VS Code through a spool",
		UsageText: "skhost vsc [--dir DIR] [--result] VERB [WORDS...]",
		Description: `do ACTION...   publish these actions, each [@id ]verb:payload, as one file
send ACTION    publish what is staged, then this action
push           publish what is staged
dir            print the spool directory
status         say which window listens
install        install the listener in the editor; words after -- go to the editor

These stage one action:
create PATH [BODY...], open PATH, cmd ID [JSON-ARRAY], type TEXT, insert TEXT,
goto LINE[:COL], def LINE:COL, ctrlclick LINE:COL, run COMMAND, save, key CHORD

Flags may stand anywhere. After "VERB --", every word is text.
Exit status: 1 for an error or a failed action, 2 if no result came in time.`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "dir", Usage: "the spool `DIR`", EnvVars: []string{spool.VSCodeDirEnv}, DefaultText: "~/.vscode-sendkeys"},
			&cli.BoolFlag{Name: "result", Usage: "do, send, push: wait, and print the results as JSON", DisableDefaultText: true},
			&cli.Uint64Flag{Name: "timeout-ms", Usage: "give up on results after `MS`", Value: uint64(spool.DefaultTimeout.Milliseconds())},
			&cli.StringFlag{Name: "bin", Usage: "install: the `EDITOR` command", Value: "code"},
		},
		SkipFlagParsing: true,
		HideHelpCommand: true,
		Action: func(c *cli.Context) error {
			asking := []string{"result", "timeout-ms"}
			verbs := []producerVerb{
				{"do", true, asking, vscDo},
				{"send", true, asking, vscSend},
				{"push", false, nil, func(c *cli.Context, _ []string) error { return vscPublish(c, spool.VSCodeStaging, nil) }},
				{"dir", false, nil, vscPrintDir},
				{"status", false, nil, vscStatus},
				{"install", true, []string{"bin"}, vscInstall},
			}
			for _, name := range vscode.Verbs() {
				stage := func(c *cli.Context, words []string) error { return vscStage(c, name, words) }
				verbs = append(verbs, producerVerb{name, name != "save", nil, stage})
			}
			return runProducer(c, verbs)
		},
	}
}

func vscDir(c *cli.Context) (dir string, err error) {
	if dir = c.String("dir"); dir == "" {
		if dir, err = spool.VSCodeDir(os.Getenv); err != nil {
			return "", err
		}
	}
	return filepath.Abs(dir)
}

func vscPublisher(c *cli.Context, staging string) (*spool.Publisher, error) {
	dir, err := vscDir(c)
	if err != nil {
		return nil, err
	}
	return &spool.Publisher{Dir: dir, Staging: staging}, spool.Create(dir)
}

func vscStage(c *cli.Context, verb string, words []string) error {
	a := spool.Action{Verb: verb, Payload: strings.Join(words, " ")}
	switch {
	case len(words) == 0 && verb != "save":
		return fmt.Errorf("%s needs an argument; see skhost vsc --help", verb)
	case verb == "create":
		a.Payload, a.Body = words[0], strings.Join(words[1:], " ")
	}
	line, err := a.Encode()
	if err != nil {
		return err
	}
	p, err := vscPublisher(c, spool.VSCodeStaging)
	if err != nil {
		return err
	}
	return stageLines(c, p, line)
}

func vscDo(c *cli.Context, words []string) error {
	if len(words) == 0 {
		return errors.New(`give one or more actions, such as "open:main.go"`)
	}
	return vscPublish(c, "", words)
}

func vscSend(c *cli.Context, words []string) error {
	return vscPublish(c, spool.VSCodeStaging, []string{strings.Join(words, " ")})
}

func vscPublish(c *cli.Context, staging string, lines []string) error {
	p, err := vscPublisher(c, staging)
	if err != nil {
		return err
	}
	actions := make([]spool.Action, len(lines))
	for i, line := range lines {
		if actions[i], err = spool.ParseAction(line); err == nil {
			err = vscCheckVerb(c, p.Dir, actions[i].Verb)
		}
		if err != nil {
			return err
		}
	}
	if !c.Bool("result") {
		path, err := p.Send(actions...)
		if err == nil {
			printProduced(c, "pushed", path)
		}
		return err
	}
	results, err := printAnswer(c, flagMilliseconds(c, "timeout-ms"), "", func(ctx context.Context) (spool.Results, error) {
		return p.Do(ctx, actions...)
	})
	for _, result := range results {
		if !result.OK {
			return errors.New("an action failed")
		}
	}
	return err
}

// vscCheckVerb refuses a verb that the listener is known to lack. Another
// listener, such as sk.watch, may have verbs of its own.
func vscCheckVerb(c *cli.Context, dir, verb string) error {
	if slices.Contains(vscode.Verbs(), verb) {
		return nil
	}
	owner, err := spool.Listener(dir)
	if err != nil {
		fmt.Fprintf(c.App.ErrWriter, "note: VS Code has no verb %q%s\n", verb, suggest.Hint(verb, vscode.Verbs()))
	} else if owner.Verbs != nil && !slices.Contains(owner.Verbs, verb) {
		return fmt.Errorf("unknown verb %q%s", verb, suggest.Hint(verb, owner.Verbs))
	}
	return nil
}

func vscPrintDir(c *cli.Context, _ []string) error {
	dir, err := vscDir(c)
	if err == nil {
		fmt.Fprintln(c.App.Writer, dir)
	}
	return err
}

func vscStatus(c *cli.Context, _ []string) error {
	dir, err := vscDir(c)
	if err != nil {
		return err
	}
	owner, err := spool.Listener(dir)
	if errors.Is(err, spool.ErrNoListener) {
		return fmt.Errorf(`no window is listening on %s; run "skhost vsc install", then open a folder in VS Code and trust it`, dir)
	} else if err != nil {
		return err
	}
	printProduced(c, "watching", dir)
	printProduced(c, "window", fmt.Sprintf("%s, pid %d", owner.Name, owner.PID))
	return nil
}

func vscInstall(c *cli.Context, words []string) error {
	if slices.Equal(words, []string{"--help"}) || slices.Equal(words, []string{"-h"}) {
		return cli.ShowSubcommandHelp(c)
	}
	err := vscode.Install(c.Context, c.String("bin"), words, c.App.Writer)
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%q is not on PATH; name the editor's command with --bin", c.String("bin"))
	} else if err != nil {
		return cli.Exit(err.Error(), 1) // or the editor's own status would pass for ours
	}
	return nil
}
