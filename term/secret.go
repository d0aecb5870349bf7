package term

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
)

// SecretOptions adjust Secret.
type SecretOptions struct {
	Timeout time.Duration
	// Prompt at the cursor shows that the secret is wanted. The default, which counts only
	// in raw mode, is a request for a password, passphrase, PIN or token.
	Prompt Pattern
}

// Secret is Line for a password. It sends nothing until the program has turned echo
// off in canonical mode, or shows the prompt at the cursor. From then on the text is
// redacted from logs, casts and errors.
func (t *Terminal) Secret(ctx context.Context, text string, options ...SecretOptions) error {
	if strings.ContainsAny(text, "\r\n") {
		return failf(KindUsage, "a secret is one line, and this one holds a line break")
	}
	o := option(options)
	t.opts.Secrets.Add(text)
	w := t.wait(ctx, o.Timeout)
	defer t.watch(&watcher{waiter: w})()
	var settled ready.Settle
	for {
		// Handlers may type, so they run outside the turn at the keyboard.
		err := t.withInput(ctx, "type a secret", func(in *input) error {
			l := t.observe()
			asked, fresh := prompt.Secret(l.Screen, l.Line, o.Prompt)
			if calm := settled.Step(l, time.Now()) != ""; !l.Over && (!asked || !fresh && !calm) {
				return errNotAsked
			}
			if err := in.await(); err != nil {
				return err
			}
			// A program that prints its prompt and is not reading yet may still turn echo off.
			early := in.keyboard.Ahead && in.seen.Echo && !in.seen.Hidden
			if asked, _ = prompt.Secret(in.seen.Screen, in.seen.Line, o.Prompt); (!asked || early) && !in.seen.Over {
				return errNotAsked
			}
			in.tell(Event{Kind: EventSecret, Text: text, Pattern: o.Prompt})
			return in.lines(text+"\n", Pace{}, false)
		})
		if !errors.Is(err, errNotAsked) {
			return err
		}
		if w.expired() {
			return t.fail(KindInput, fmt.Sprintf("the secret was not sent: in %s %s did not ask for one", seconds(w.limit), t.name),
				"It is sent once echo is off in canonical mode, or the prompt is at the cursor. For an unusual prompt, give it as an option.")
		}
		if err := w.poll(); err != nil {
			return err
		}
	}
}

var errNotAsked = errors.New("no secret was asked for")

// WantsSecret reports whether Secret, with its default prompt, would find the program asking for one now.
func (t *Terminal) WantsSecret() bool {
	o := t.look()
	asked, _ := prompt.Secret(o.Screen, o.Line, Pattern{})
	return asked
}
