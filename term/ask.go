package term

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
)

// Ask waits until earlier lines are over, discards the unread stream, types a line, and returns
// the reply: what the program prints before the prompt at which it stops, with each line as it
// finally reads, and without the last newline. Of a text of several lines it returns all the
// replies, without the prompts between them.
func (t *Terminal) Ask(ctx context.Context, text string, prompt Pattern, timeout ...time.Duration) (string, error) {
	a := asking{Terminal: t, ctx: ctx, prompt: prompt, limit: cmp.Or(option(timeout), t.Timeout())}
	var replies strings.Builder
	lines := strings.Split(newlines(text), "\n")
	for i, line := range lines {
		reply, err := a.exchange(line, i == len(lines)-1)
		if err != nil {
			return "", err
		}
		replies.WriteString(reply)
	}
	return strings.TrimSuffix(replies.String(), "\n"), nil
}

// An asking is one call of Ask.
type asking struct {
	*Terminal
	ctx    context.Context
	prompt Pattern
	limit  time.Duration
	from   *Screen        // at the present line
	output *stream.Reader // of all that has come since
	blind  bool           // the peer had shown nothing before the line
	shown  string         // and this by its Enter
}

// exchange types one line, and returns its reply.
func (a *asking) exchange(line string, last bool) (string, error) {
	defer func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.output != nil {
			a.output.Close()
		}
	}()
	if err := a.withInput(a.ctx, "type", func(in *input) error { return a.begin(in, line) }); err != nil {
		return "", err
	}
	var ended bool
	var err error
	if last {
		ended, err = a.finish(line)
	} else { // the prompt for a further line may be another, such as "... ", or none
		_, _, err = a.Settle(a.ctx, SettleOptions{Timeout: a.limit})
	}
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	reply, whole, dropped := "", true, a.output.Dropped()
	switch s := a.visible(); {
	case ended:
		reply = a.output.Final(0)
	case s.Alt && a.from.Alt && (prompt.At(a.from.Screen) || prompt.At(s)):
		reply, whole = a.leads.ScreenReply(s, a.from.Screen, line, a.prompt)
	default:
		reply = a.leads.Reply(a.output, a.prompt)
	}
	a.mu.Unlock()
	switch {
	case dropped > 0:
		return "", failf(KindIO, "the reply is incomplete: %s", a.dropNote(dropped))
	case !whole:
		return "", a.fail(KindIO, "the reply is incomplete: its start has left the screen, and a multiplexer shows no more than that",
			"Give the terminal more rows, or send the output to a file.")
	}
	return reply, nil
}

// begin types the line once the program is back from all before it.
func (a *asking) begin(in *input, line string) (err error) {
	decider, back := ready.Ask{Prompt: a.prompt}, false
	input := ready.Input{Typist: &in.keyboard.Typist, Deadline: after(Forever)}
	in.keyboard.Ahead = false
	in.seen, err = in.until(a.ctx, max(a.limit, in.readyLimit()), func(o ready.Observation, now time.Time) bool {
		wanted := o.Unseen() && o.Traffic.Typed && !o.Reader().Canonical || input.Step(o, now)
		back = decider.MayBegin(o, now) && wanted
		return back
	})
	if err != nil {
		return err
	} else if !back && !in.seen.Over {
		return in.fail(KindTimeout, fmt.Sprintf("timed out after %s waiting for %s to be back from earlier input", seconds(max(a.limit, in.readyLimit())), a.name),
			"The line was not typed, since the next prompt would not have been its own. If the program shows no prompt, settle with a quiet window first.")
	}
	a.Discard()
	a.mu.Lock()
	a.from, a.output = frozen(a.visible()), a.unread.Fork()
	a.leads.Learn(a.from.Screen, a.prompt)
	a.commands.Forget()
	in.seen.Commands = a.commands
	a.mu.Unlock()
	in.keyboard.Prompted()
	a.blind = in.seen.Unseen() && !in.seen.Traffic.Typed && in.seen.Traffic.Silent()
	if err := in.line(line, true, Pace{}, true); err != nil || !a.blind {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.shown = strings.Join(a.before.Lines(), "")
	return nil
}

// overtook reports whether the line may have gone before the peer's first prompt. One that
// had shown nothing, but was listening, begins with the echo or answers at once.
func (a *asking) overtook(line string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.blind && (!strings.HasPrefix(line, a.shown) || a.shown == "" && a.traffic.Late)
}

// finish consumes the stream through the prompt at which the program stops. It reports whether an exit or a timeout matched instead.
func (a *asking) finish(line string) (ended bool, err error) {
	w := a.wait(a.ctx, a.limit)
	m, err := a.Expect(a.ctx, a.prompt, ExpectOptions{Timeout: a.limit})
	if err != nil || m.Index == a.prompt.IndexOf(match.EOF) || m.Index == a.prompt.IndexOf(match.Timeout) {
		return true, err
	}
	if a.overtook(line) && !strings.HasSuffix(m.Text, "\n") { // a peer whose replies end with their line has no prompt
		return false, a.fail(KindIO, "the reply is in doubt: "+a.name+" had shown nothing when the line was typed, so this prompt may be its first",
			"Expect the prompt before the first line. A console that is silent until it gets a key shows one after an empty line.")
	}
	defer a.watch(&watcher{waiter: w})()
	for decider := (ready.Ask{Prompt: a.prompt}); ; {
		expired, o := w.expired(), a.observe()
		last, current := a.passPrompts(o)
		if current && decider.Whole(o, last, time.Now()) && !w.handlers.pending() {
			return o.Over && !last && a.prompt.IndexOf(match.EOF) >= 0, nil
		}
		if expired {
			return false, a.timedOut(w, a.name+" to stop at "+a.prompt.String(), "That has been printed, but the program went on. To take the first match, expect it.")
		}
		if err := w.poll(); err != nil {
			return false, err
		}
	}
}

// passPrompts consumes through the latest match. It reports whether that ends the output, and whether the look has seen all of it.
func (a *asking) passPrompts(o ready.Observation) (last, current bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	scan := a.unread.Scan(a.prompt, false)
	defer scan.Close()
	for hit := scan.Advance(); hit != nil && hit.Text != ""; hit = scan.Advance() {
		scan.Commit(hit)
	}
	const longest = 2 << 10
	after := a.unread.Tail(longest, false)
	// The match may have been in an editor's hint, which has since turned out to be part of the echo.
	hint := len(after) == 0 && slices.Contains(a.unread.Tail(longest, true), '\n')
	return prompt.Ends(after) && !hint, a.traffic.Count == o.Traffic.Count || o.Over
}
