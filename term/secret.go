package term

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/ready"
)

// SecretOptions adjust Secret.
type SecretOptions struct {
	Timeout time.Duration
	// Prompt shows that the secret is wanted. The default is a request for a password,
	// passphrase, PIN or token, in one of many languages.
	Prompt Pattern
}

// Secret is Line for a password. It sends nothing until the program makes a request that has
// not been answered: it turns echo off in canonical mode, or shows a prompt or a field for
// one. It never types at a shell or into an editor. From then on the text is redacted.
func (t *Terminal) Secret(ctx context.Context, text string, options ...SecretOptions) error {
	if strings.ContainsAny(text, "\r\n") {
		return failf(KindUsage, "a secret is one line, and this one holds a line break")
	}
	o := option(options)
	t.opts.Secrets.Add(text)
	w := t.wait(ctx, o.Timeout)
	defer t.watch(&watcher{waiter: w})()
	decider := ready.Secret{Prompt: o.Prompt}
	for {
		// Handlers may type, so they run outside the turn at the keyboard.
		expired := w.expired()
		err := t.withInput(ctx, "type a secret", func(in *input) error {
			if in.seen = t.observe(); !decider.Step(in.seen, time.Now()) && !in.seen.Over {
				return errNotAsked
			}
			in.tell(Event{Kind: EventSecret, Text: text, Pattern: o.Prompt})
			in.keyboard.Prompted()
			return in.line(text, true, Pace{}, false)
		})
		if !errors.Is(err, errNotAsked) {
			return err
		}
		if expired {
			return t.fail(KindInput, fmt.Sprintf("the secret was not sent: in %s %s did not ask for one", seconds(w.limit), t.name),
				"It is sent at a request that has not been answered, and never at a shell or into an editor. For an unusual prompt, give it as an option.")
		}
		if err := w.poll(); err != nil {
			return err
		}
	}
}

var errNotAsked = errors.New("no secret was asked for")

// WantsSecret reports whether Secret, with its default prompt, would find the program asking for one now.
func (t *Terminal) WantsSecret() bool { return wantsSecret(t.look()) }

func wantsSecret(o ready.Observation) bool {
	asked, _ := new(ready.Secret).Asked(o)
	return asked
}
