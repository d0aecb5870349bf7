package term

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/term/internal/stream"
)

// Ask discards the unread stream, types a line, and returns the reply: what the
// program prints before its next prompt, without the last newline. Of a text of
// several lines it returns all the replies, without the prompts between them.
func (t *Terminal) Ask(ctx context.Context, text string, prompt Pattern, timeout ...time.Duration) (string, error) {
	limit := cmp.Or(option(timeout), t.opts.Timeout)
	lines := strings.Split(newlines(text), "\n")
	last, err := t.askFirst(ctx, lines[0], prompt, limit)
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
	reply, err := t.awaitReply(ctx, prompt, last, limit)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(earlier.String()+reply, "\n"), nil
}

// A shownPrompt is one prompt, in two parts: what the pattern matched, and the
// lead before that on its row, such as the "bash-5.2" before "$ ".
type shownPrompt struct {
	lead, text string
	input      uint64 // the input that led to it, as traffic counts
}

// awaitReply returns what comes before the next prompt. last is the one at which the question was typed.
func (t *Terminal) awaitReply(ctx context.Context, prompt Pattern, last shownPrompt, limit time.Duration) (string, error) {
	t.mu.Lock()
	output, input := t.unread.Fork(), t.traffic.input
	t.mu.Unlock()
	m, err := t.Expect(ctx, prompt, ExpectOptions{Timeout: limit})
	t.mu.Lock()
	marked, isMarked := markedLead(output, prompt)
	output.Close()
	t.mu.Unlock()
	if err != nil {
		return "", err
	}
	reply, err := m.Before()
	if isMarked && strings.HasSuffix(reply, marked) {
		last = shownPrompt{lead: marked, text: m.Text}
	}
	if last.input = input; last.text == m.Text && strings.HasSuffix(reply, last.lead) {
		t.mu.Lock()
		t.asked = last
		t.mu.Unlock()
	}
	return withoutLead(reply, last.lead), err
}

// markedLead returns the lead of the prompt that ends the output, if a line editor has shown
// where that begins. Readline turns bracketed paste on just before it draws one.
func markedLead(output *stream.Reader, prompt Pattern) (lead string, ok bool) {
	const longest, pasteOn, pasteOff = 4 << 10, "\x1b[?2004h", "\x1b[?2004l"
	raw := output.Tail(longest, true)
	start := bytes.LastIndex(raw, []byte(pasteOn))
	if start < 0 || bytes.Contains(raw[start:], []byte(pasteOff)) {
		return "", false
	}
	text := output.Tail(len(raw)-start, false)
	found, ok := prompt.Find(text, nil)
	lead = string(text[:found.Start])
	return lead, ok && !strings.Contains(lead, "\n")
}

// askFirst discards the unread stream and types a line at the prompt. It returns that prompt.
func (t *Terminal) askFirst(ctx context.Context, line string, prompt Pattern, limit time.Duration) (last shownPrompt, err error) {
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
		last = t.promptAtCursor(prompt)
		return in.lines(line+"\n", Pace{}, true)
	})
	return last, err
}

// promptAtCursor takes all before the match on its row for the lead, unless the last
// Ask showed that some of it is a reply without a last newline.
func (t *Terminal) promptAtCursor(prompt Pattern) shownPrompt {
	flat := t.Screen().Flatten(Region{})
	found, ok := prompt.Find(flat.Text, atCursor(flat))
	if !ok {
		return shownPrompt{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asked.input == t.traffic.input && t.asked.text == found.Text {
		return t.asked
	}
	before := string(flat.Text[:found.Start])
	return shownPrompt{lead: before[len(wholeLines(before)):], text: found.Text}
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
