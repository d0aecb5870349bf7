package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/suggest"
)

// What sendkeys and vsc share. Both stand in for scripts that take flags
// anywhere among free text, exit 1 for a mistake and 2 when no answer comes.

// A producerVerb is one verb of sendkeys or vsc.
type producerVerb struct {
	name  string
	text  bool     // it takes free words, which may look like flags
	flags []string // those that it takes besides --dir
	run   func(c *cli.Context, words []string) error
}

// runProducer reads a command line that cli was told not to parse. After the
// verb, a flag that the verb does not take is one of its words, so that
// "type git log --all" loses nothing.
func runProducer(c *cli.Context, verbs []producerVerb) error {
	args, verb := c.Args().Slice(), producerVerb{}
	var words []string
	for literal := false; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		isFlag := !literal && strings.HasPrefix(arg, "-")
		var err error
		switch {
		case isFlag && arg == "--" && words == nil:
			literal = true
		case !verb.text && (isFlag && (arg == "-h" || arg == "--help") || arg == "help"):
			return cli.ShowSubcommandHelp(c)
		case isFlag && (!verb.text || strings.HasPrefix(arg, "--") && (name == "dir" || slices.Contains(verb.flags, name))):
			args, err = setProducerFlag(c, arg, args)
		case verb.run == nil:
			verb, err = findProducerVerb(verbs, arg)
		case verb.text:
			words = append(words, arg)
		default:
			err = fmt.Errorf("%s takes no argument such as %q", verb.name, arg)
		}
		if err != nil {
			return err
		}
	}
	if verb.run == nil {
		return fmt.Errorf("no verb given; see skhost %s --help", c.Command.Name)
	}
	return verb.run(c, words)
}

func findProducerVerb(verbs []producerVerb, name string) (producerVerb, error) {
	var known []string
	for _, verb := range verbs {
		if verb.name == name {
			return verb, nil
		}
		known = append(known, verb.name)
	}
	return producerVerb{}, fmt.Errorf("unknown verb %q%s", name, suggest.Hint(name, known))
}

// setProducerFlag sets the flag arg, and returns what its value leaves of rest.
func setProducerFlag(c *cli.Context, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(arg, "=")
	var known []string
	for _, flag := range c.Command.Flags {
		if known = append(known, "--"+flag.Names()[0]); name != known[len(known)-1] {
			continue
		}
		switch _, isBool := flag.(*cli.BoolFlag); {
		case hasValue:
		case isBool:
			value = "true"
		case len(rest) == 0:
			return nil, fmt.Errorf("%s needs a value", name)
		default:
			value, rest = rest[0], rest[1:]
		}
		if c.Set(name[2:], value) != nil {
			return nil, fmt.Errorf("bad value %q for %s", value, name)
		}
		return rest, nil
	}
	return nil, fmt.Errorf("unknown flag %q%s", name, suggest.Hint(name, known))
}

// flagMilliseconds reads a flag as a duration, of at most about 30 years.
func flagMilliseconds(c *cli.Context, name string) time.Duration {
	return time.Duration(min(c.Uint64(name), 1e12)) * time.Millisecond
}

// awaitAnswer runs ask with a deadline.
func awaitAnswer[T any](c *cli.Context, patience time.Duration, ask func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(c.Context, patience)
	defer cancel()
	answer, err := ask(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = cli.Exit(fmt.Sprintf("timed out after %v: %v", patience, err), 2)
	} else if errors.Is(err, spool.ErrEnded) {
		err = cli.Exit(fmt.Sprintf("no reply can come: %v", err), 2)
	}
	return answer, err
}

// printAnswer is awaitAnswer, and prints the answer as JSON.
func printAnswer[T any](c *cli.Context, patience time.Duration, indent string, ask func(context.Context) (T, error)) (T, error) {
	answer, err := awaitAnswer(c, patience, ask)
	if err != nil {
		return answer, err
	}
	out := json.NewEncoder(c.App.Writer)
	out.SetEscapeHTML(false)
	out.SetIndent("", indent)
	return answer, out.Encode(answer)
}

// stageLines adds lines to what p has staged, and lists them.
func stageLines(c *cli.Context, p *spool.Publisher, lines ...string) error {
	if err := p.Add(lines...); err != nil {
		return err
	}
	printProduced(c, "staged", lines...)
	return nil
}

// printProduced writes "label: text" lines, with control characters spelled out.
func printProduced(c *cli.Context, label string, texts ...string) {
	var out strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&out, "%s: %s\n", label, luaapi.Printable(text))
	}
	fmt.Fprint(c.App.Writer, out.String())
}
