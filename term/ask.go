package term

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/stream"
)

// Ask discards the unread stream, types a line, and returns the reply: what the
// program prints before its next prompt, without the last newline. Of a text of
// several lines it returns all the replies, without the prompts between them.
func (t *Terminal) Ask(ctx context.Context, text string, prompt Pattern, timeout ...time.Duration) (string, error) {
	limit := cmp.Or(option(timeout), t.Timeout())
	lines := strings.Split(newlines(text), "\n")
	if err := t.askFirst(ctx, lines[0], prompt, limit); err != nil {
		return "", err
	}
	t.mu.Lock()
	a := asking{Terminal: t, ctx: ctx, prompt: prompt, limit: limit, output: t.unread.Fork()}
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		a.output.Close()
	}()
	for _, line := range lines[1:] {
		if err := a.next(line); err != nil {
			return "", err
		}
	}
	m, err := t.Expect(ctx, prompt, ExpectOptions{Timeout: limit})
	if err != nil {
		return "", err
	}
	reply, err := m.Before()
	a.keep(reply, m.Index)
	return strings.TrimSuffix(a.replies.String(), "\n"), err
}

// askFirst discards the unread stream and types a line at the prompt.
func (t *Terminal) askFirst(ctx context.Context, line string, prompt Pattern, limit time.Duration) error {
	return t.withInput(ctx, "type", func(in *input) error {
		if err := in.await(); err != nil {
			return err
		}
		// Without proof that the program is waiting, its last prompt may still be on the way.
		if !in.seen.Idle() && !in.seen.Over {
			o := WaitOptions{AtCursor: true, Timeout: max(min(t.opts.Ready, limit), 1)}
			if _, err := t.WithoutHandlers().Wait(ctx, Any(prompt, Timeout(), EOF()), o); err != nil {
				return err
			}
		}
		t.Discard()
		screen := t.Screen()
		t.mu.Lock()
		t.leads.Learn(screen.Screen, prompt)
		t.mu.Unlock()
		return in.lines(line+"\n", Pace{}, true)
	})
}

// An asking is one call of Ask, once its first line is typed.
type asking struct {
	*Terminal
	ctx     context.Context
	prompt  Pattern
	limit   time.Duration
	output  *stream.Reader // of all that has come since
	replies strings.Builder
}

// next takes the reply to the last line, and types a further one.
func (a *asking) next(line string) error {
	// The prompt for that may be another, such as "... ", or none.
	if _, _, err := a.Settle(a.ctx, SettleOptions{Timeout: a.limit}); err != nil {
		return err
	}
	output, err := a.Read()
	if err != nil {
		return err
	}
	whole := output[:strings.LastIndexByte(output, '\n')+1]
	if found, ok := a.prompt.Find([]byte(output), func(_, end int) bool { return end > len(whole) }); ok {
		a.keep(output[:found.Start], found.Index)
	} else {
		a.replies.WriteString(whole)
	}
	return a.Line(a.ctx, line)
}

// keep adds what came before a match of one of the prompt's alternatives.
func (a *asking) keep(before string, index int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.replies.WriteString(a.leads.Trim(before, a.prompt, index, a.output))
}
