package term

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"
)

// Ask discards the unread stream, types a line, and returns the reply: what the
// program prints before its next prompt, without the last newline. Of a text of
// several lines it returns all the replies, without the prompts between them.
func (t *Terminal) Ask(ctx context.Context, text string, prompt Pattern, timeout ...time.Duration) (string, error) {
	limit := cmp.Or(option(timeout), t.opts.Timeout)
	lines := strings.Split(newlines(text), "\n")
	lead, err := t.askFirst(ctx, lines[0], prompt, limit)
	if err != nil {
		return "", err
	}
	var earlier strings.Builder
	for _, line := range lines[1:] {
		// The prompt for a further line may be another, such as "... ", or none.
		if _, _, err := t.Settle(ctx, SettleOptions{Timeout: limit}); err != nil {
			return "", err
		}
		output, err := t.Read()
		if err == nil {
			err = t.Line(ctx, line)
		}
		if err != nil {
			return "", err
		}
		earlier.WriteString(wholeLines(output))
	}
	m, err := t.Expect(ctx, prompt, ExpectOptions{Timeout: limit})
	if err != nil {
		return "", err
	}
	reply, err := m.Before()
	return strings.TrimSuffix(earlier.String()+withoutLead(reply, lead), "\n"), err
}

// askFirst discards the unread stream and types a line at the prompt. It returns that prompt's lead.
func (t *Terminal) askFirst(ctx context.Context, line string, prompt Pattern, limit time.Duration) (lead string, err error) {
	err = t.withInput(ctx, "type", func(in *input) error {
		if err := in.await(); err != nil {
			return err
		}
		// Without proof that the program is waiting, its last prompt may still be on the way.
		if !in.seen.idle() && !in.seen.over {
			o := WaitOptions{AtCursor: true, Timeout: max(min(t.opts.Ready, limit), 1)}
			if _, err := t.Wait(WithoutHandlers(ctx), Any(prompt, Timeout(), EOF()), o); err != nil {
				return err
			}
		}
		t.Discard()
		lead = t.Screen().leadOf(prompt)
		return in.lines(line+"\n", Pace{}, true)
	})
	return lead, err
}

// leadOf returns the part of the prompt at the cursor that the pattern leaves out, such as the "bash-5.2" before "$ ".
func (s *Screen) leadOf(prompt Pattern) string {
	flat := s.Flatten(Region{})
	found, ok := prompt.Find(flat.Text, atCursor(flat))
	if !ok {
		return ""
	}
	lead := string(flat.Text[:found.Start])
	return lead[len(wholeLines(lead)):]
}

// lineFiller is how zsh and fish get to the start of a row before a prompt: a
// mark, a row of blanks, and a CR. What follows on that line is the prompt.
var lineFiller = sync.OnceValue(func() Pattern { return MustRegexp(`[%#⏎¶~]? {16,}\r`) })

// withoutLead removes the start of the next prompt from a reply. lead is that of the last prompt.
func withoutLead(reply, lead string) string {
	last := len(wholeLines(reply))
	if strings.Contains(reply[last:], " \r") {
		if filler, ok := lineFiller().Find([]byte(reply[last:]), nil); ok {
			return reply[:last+filler.Start]
		}
	}
	return strings.TrimSuffix(reply, lead)
}

// wholeLines returns text up to and including its last newline.
func wholeLines(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }
