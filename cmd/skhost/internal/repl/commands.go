package repl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/scripts"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/suggest"
)

type command struct {
	name, argument, help string
	run                  func(r *REPL, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{".help", "[NAME]", "this, or the reference for a name such as t:wait; sk lists them", (*REPL).help},
		{".screen", "[T]", "show the screen again", (*REPL).screen},
		{".attach", "[T]", "use the program by hand, until Ctrl-]", (*REPL).attach},
		{".save", "FILE", "write the lines that worked as a script", func(r *REPL, _ context.Context, path string) error { return r.save(path, false) }},
		{".save!", "FILE", "the same, over a file that exists", func(r *REPL, _ context.Context, path string) error { return r.save(path, true) }},
		{".exit", "", "leave, and end the programs; so does Ctrl-D", func(*REPL, context.Context, string) error { return errQuit }},
	}
}

func commandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// isCommand tells ".help" from ".5 + 1".
func isCommand(source string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(source), ".")
	return ok && strings.IndexFunc(rest, unicode.IsLetter) == 0
}

func (r *REPL) command(ctx context.Context, line string) error {
	name, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
	for _, c := range commands() {
		if c.name == name {
			return c.run(r, ctx, strings.TrimSpace(argument))
		}
	}
	return fmt.Errorf("there is no command %s%s", name, suggest.Hint(name, commandNames()))
}

const overview = `Type Lua. Values are printed, and the screen is shown after input.

  t = sk.spawn { "vim", "notes.txt" }
  t:type "ihello"
  t:key "escape"
  t:wait "hello"

Tab completes names. Ctrl-C stops a wait, and keeps the programs.

`

func (r *REPL) help(_ context.Context, name string) error {
	if name == "" {
		fmt.Fprint(r.view.out, overview)
		for _, c := range commands() {
			fmt.Fprintf(r.view.out, "  %-13s %s\n", c.name+" "+c.argument, c.help)
		}
		return nil
	}
	manual, err := luaapi.Reference(scripts.Libraries())
	if err != nil {
		return err
	}
	if owner, method, ok := strings.Cut(name, ":"); ok && luaapi.TerminalOf(r.resolve(owner)) != nil {
		name = "t:" + method
	} else if name == "sk" {
		name = ""
	}
	text, err := manual.Help(name)
	fmt.Fprint(r.view.out, text)
	return err
}

func (r *REPL) screen(_ context.Context, name string) error {
	t, err := r.terminal(name)
	if err == nil {
		r.view.screen(t, r.label(t))
	}
	return err
}

// attach records what the person does, so that a saved script does it too.
func (r *REPL) attach(ctx context.Context, name string) error {
	t, err := r.terminal(name)
	switch {
	case err != nil:
		return err
	case !isTerminal(os.Stdin) || !isTerminal(os.Stdout):
		return errors.New(".attach needs a person at a terminal")
	case !t.Alive():
		return errors.New(t.Name() + " has ended")
	}
	r.view.note("Attached to " + t.Name() + ". Ctrl-] comes back.")
	f := r.follow(t)
	if err = f.Interact(ctx, term.InteractOptions{}); f.name == "" {
		r.script.Comment("What was done by hand is left out here, since no variable held the terminal.")
	} else if !t.Alive() {
		f.Conclude()
	}
	r.forgetSecrets()
	return errors.Join(err, r.settle(ctx, t))
}
