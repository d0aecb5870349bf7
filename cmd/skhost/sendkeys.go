package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/spool"
)

// waitForGrace is how long waitfor's reply may take beyond its own timeout.
const waitForGrace = 5 * time.Second

func sendkeysCommand() *cli.Command {
	return &cli.Command{
		Name:      "sendkeys",
		Usage:     "send keys to skhost serve, or to Ghostty, through a spool",
		UsageText: "skhost sendkeys [--dir DIR] VERB [WORDS...]",
		Description: `type TEXT      stage text
key CHORD      stage a key, such as enter or ctrl+c
add LINE       stage TEXT:..., KEY:..., PROMPT:... or plain text
push           publish what is staged, as one file
send LINE      add and push
prompt TEXT    type the text and Enter, and print the reply
read           print the screen as JSON; also spelled gettext
waitfor        wait for --contains TEXT, or for --settle-ms of stillness
screenshot PATH  save the screen of skhost serve as .png, .svg, .html, .ansi or .txt

Flags may stand anywhere. After "VERB --", every word is text.
Exit status: 1 for an error, 2 if no reply came in time.`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "dir", Usage: "the spool `DIR`", EnvVars: []string{spool.GhosttyDirEnv}},
			&cli.StringFlag{Name: "resp-dir", Usage: "the `DIR` of replies, if not responses/ in the spool", EnvVars: []string{spool.GhosttyReplyDirEnv}},
			&cli.BoolFlag{Name: "wait", Usage: "type, key, send: publish now and print the reply", DisableDefaultText: true},
			&cli.StringFlag{Name: "id", Usage: "the request's `ID`; implies --wait"},
			&cli.BoolFlag{Name: "all", Usage: "read: the scrollback too", DisableDefaultText: true},
			&cli.UintFlag{Name: "lines", Usage: "read: only the last `N` lines", DefaultText: "the screen"},
			&cli.StringFlag{Name: "contains", Usage: "waitfor: the `TEXT` to wait for"},
			&cli.Uint64Flag{Name: "settle-ms", Usage: "waitfor: also stop after `MS` of stillness", DefaultText: "never"},
			&cli.Uint64Flag{Name: "timeout-ms", Usage: "give up after `MS`", Value: uint64(spool.DefaultTimeout.Milliseconds())},
			&cli.UintFlag{Name: "pid", Usage: "screenshot: the fork's window, which is not needed here", Hidden: true},
		},
		SkipFlagParsing: true,
		HideHelpCommand: true,
		Action: func(c *cli.Context) error {
			asking := []string{"wait", "id", "resp-dir", "timeout-ms"}
			return runProducer(c, []producerVerb{
				{"type", true, asking, sendkeysType},
				{"key", true, asking, sendkeysKey},
				{"add", true, asking, sendkeysAdd},
				{"send", true, asking, sendkeysSend},
				{"prompt", true, asking, sendkeysPrompt},
				{"push", false, nil, sendkeysPush},
				{"read", false, nil, sendkeysRead},
				{"gettext", false, nil, sendkeysRead},
				{"waitfor", false, nil, sendkeysWaitFor},
				{"screenshot", true, []string{"pid", "resp-dir", "timeout-ms"}, sendkeysScreenshot},
			})
		},
	}
}

// sendkeysPublisher makes the spool. With no staging name, staged lines are left alone.
func sendkeysPublisher(c *cli.Context, staging string) (*spool.Publisher, error) {
	p := &spool.Publisher{Dir: c.String("dir"), Staging: staging, ReplyDir: c.String("resp-dir")}
	if p.Dir == "" {
		return nil, fmt.Errorf("no spool directory: pass --dir or set %s", spool.GhosttyDirEnv)
	}
	return p, spool.Create(p.Dir)
}

func sendkeysWaits(c *cli.Context) bool { return c.Bool("wait") || c.String("id") != "" }

// sendkeysLine reads the words of add and send. Only three prefixes count, so
// that "send READ" and "send @bob hello" are typed.
func sendkeysLine(words []string) (spool.Request, error) {
	line := strings.Join(words, " ")
	if line == "" {
		return spool.Request{}, errors.New("give a line: TEXT:..., KEY:..., PROMPT:... or plain text")
	}
	prefix, text, colon := strings.Cut(line, ":")
	if verb := spool.Verb(strings.ToLower(prefix)); colon && (verb == spool.Text || verb == spool.Key || verb == spool.Prompt) {
		return spool.Request{Verb: verb, Text: text}, nil
	}
	return spool.Request{Verb: spool.Text, Text: line}, nil
}

func sendkeysType(c *cli.Context, words []string) error {
	return sendkeysStage(c, spool.Request{Verb: spool.Text, Text: strings.Join(words, " ")})
}

func sendkeysKey(c *cli.Context, words []string) error {
	return sendkeysStage(c, spool.Request{Verb: spool.Key, Text: strings.Join(words, " ")})
}

func sendkeysAdd(c *cli.Context, words []string) error {
	r, err := sendkeysLine(words)
	if err != nil {
		return err
	}
	return sendkeysStage(c, r)
}

func sendkeysStage(c *cli.Context, r spool.Request) error {
	if sendkeysWaits(c) {
		return sendkeysAsk(c, "", r)
	}
	lines, err := r.Encode()
	if err != nil {
		return err
	}
	p, err := sendkeysPublisher(c, spool.GhosttyStaging)
	if err != nil {
		return err
	}
	if err := p.Add(lines...); err != nil {
		return err
	}
	printProduced(c, "staged", asGiven(r, lines)...)
	return nil
}

// asGiven returns the lines of a request as the fork's client prints them, with a key as it was spelled.
func asGiven(r spool.Request, lines []string) []string {
	if r.Verb == spool.Key {
		return []string{"KEY:" + r.Text}
	}
	return lines
}

func sendkeysSend(c *cli.Context, words []string) error {
	r, err := sendkeysLine(words)
	if err != nil {
		return err
	}
	if sendkeysWaits(c) {
		return sendkeysAsk(c, spool.GhosttyStaging, r)
	}
	lines, err := r.Encode()
	if err != nil {
		return err
	}
	return sendkeysPublish(c, lines, asGiven(r, lines))
}

func sendkeysPush(c *cli.Context, _ []string) error {
	if sendkeysWaits(c) {
		// Empty text types nothing, and is answered after the lines before it.
		return sendkeysAsk(c, spool.GhosttyStaging, spool.Request{Verb: spool.Text})
	}
	return sendkeysPublish(c, nil, nil)
}

func sendkeysPublish(c *cli.Context, lines, shown []string) error {
	p, err := sendkeysPublisher(c, spool.GhosttyStaging)
	if err != nil {
		return err
	}
	_, ended := spool.Ended(p.Dir)
	path, err := p.Push(lines...)
	if err != nil {
		return err
	}
	printProduced(c, "staged", shown...)
	printProduced(c, "pushed", path)
	if ended != nil {
		report(fmt.Errorf("warning: %w; skhost will not type this into another", ended))
	}
	return nil
}

func sendkeysPrompt(c *cli.Context, words []string) error {
	return sendkeysAsk(c, "", spool.Request{Verb: spool.Prompt, Text: strings.Join(words, " ")})
}

func sendkeysRead(c *cli.Context, _ []string) error {
	return sendkeysAsk(c, "", spool.Request{Verb: spool.Read, All: c.Bool("all"), Lines: int(min(c.Uint("lines"), 1<<31-1))})
}

func sendkeysWaitFor(c *cli.Context, _ []string) error {
	if !c.IsSet("contains") && !c.IsSet("settle-ms") {
		return errors.New("waitfor needs --contains TEXT or --settle-ms MS")
	}
	return sendkeysAsk(c, "", spool.Request{
		Verb:    spool.WaitFor,
		Text:    c.String("contains"),
		Timeout: max(flagMilliseconds(c, "timeout-ms"), time.Millisecond),
		Settle:  flagMilliseconds(c, "settle-ms"),
	})
}

func sendkeysAsk(c *cli.Context, staging string, r spool.Request) error {
	p, err := sendkeysPublisher(c, staging)
	if err != nil {
		return err
	}
	r.ID = c.String("id")
	patience := flagMilliseconds(c, "timeout-ms")
	if r.Verb == spool.WaitFor {
		patience += waitForGrace
	}
	reply, err := printAnswer(c, patience, "  ", func(ctx context.Context) (spool.Reply, error) { return p.Ask(ctx, r) })
	if err == nil && !reply.OK {
		err = fmt.Errorf("the listener could not run the %s request", r.Verb)
	}
	return err
}
