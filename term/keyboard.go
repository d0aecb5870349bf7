package term

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/internal/turn"
	"github.com/skhost/skhost/term/key"
)

// keyboard is what one input leaves for the next.
type keyboard struct {
	ready.Typist
	pointer Position
	// draft is the echo of the text that was typed last, if that is all of a line but its Enter.
	draft *echo.Line
}

// An input is one call's turn at the keyboard.
type input struct {
	*Terminal
	ctx    context.Context
	action string            // what the call does, for its errors
	seen   ready.Observation // the last look at the program
	began  time.Time
}

// withInput runs do when it is this call's turn to send input.
func (t *Terminal) withInput(ctx context.Context, action string, do func(*input) error) error {
	if err := t.typing.Take(ctx, Forever); err != nil {
		return err
	}
	defer t.typing.Give()
	return do(&input{Terminal: t, ctx: ctx, action: action, began: time.Now()})
}

// readyLimit is how long input waits for the program to want it.
func (t *Terminal) readyLimit() time.Duration { return max(cmp.Or(t.opts.Ready, t.Timeout()), 0) }

// await waits until the program wants input.
func (in *input) await() error { return in.awaitFor(ready.Input{}) }

func (in *input) awaitFor(decider ready.Input) (err error) {
	if in.resumeEditing() {
		return nil
	}
	limit := in.readyLimit()
	decider.Typist, decider.Deadline = &in.keyboard.Typist, after(limit)
	if in.seen, err = in.until(in.ctx, limit, decider.Step); in.keyboard.Ahead && limit > 0 {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.unasked = true
	}
	return err
}

// resumeEditing spares a look at a program that cannot have seen the last input, since
// the kernel keeps a canonical line until it ends. It takes in the echo.
func (in *input) resumeEditing() bool {
	o := in.keyboard.Editing
	if o == nil {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.over() || in.backend.Line() != o.Line {
		in.keyboard.Editing = nil
		return false
	}
	in.catchUp()
	in.seen = *o
	in.seen.Traffic, in.seen.Screen, in.seen.Commands, in.seen.Draft = in.traffic, in.visible(), in.commands, in.draft
	return true
}

func (in *input) sleep(d time.Duration) error {
	if d <= 0 {
		return nil
	}
	return in.waiter(in.ctx, d).sleep()
}

func (in *input) modes() key.Modes {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.emu.Modes()
}

// tell tells the listeners of an input that is about to go.
func (in *input) tell(e Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.wrapped.follow(in.stream, e); len(in.listeners) == 0 || in.over() {
		return
	}
	if e.Kind, e.Began = cmp.Or(e.Kind, EventInput), in.began; in.seen.Screen != nil {
		e.State, _ = in.describe(in.seen)
		e.WantsSecret = wantsSecret(in.seen)
	}
	in.emit(e)
}

// noteInput marks the moment from which drawn text is fresh, or fails if the program has gone.
func (t *Terminal) noteInput(action string, data []byte, seen ready.Observation) error {
	t.mu.Lock()
	if t.over() {
		t.mu.Unlock()
		return t.gone(action)
	}
	defer t.mu.Unlock()
	t.mark()
	answered := t.traffic.Answered() && !t.echoes.Due()
	if len(data) > 0 && t.commands.Follow(&t.draft, data, t.before, answered, seen.Foreground, seen.Carried()) {
		t.echoes.Submit()
	}
	t.traffic.Send(data, seen.Reader(), time.Now())
	return nil
}

// put writes input for a program that has just been looked at.
func (in *input) put(data []byte) error {
	if in.opts.Newline != "" && string(data) == "\r" {
		data = []byte(in.opts.Newline)
	}
	return in.putLines(data, !in.keyboard.Ahead)
}

// putLines writes data without losing any to canonical mode's limit. A line that is
// too long goes in pieces, each pushed to the reader by the end-of-file character,
// if the program is reading; nobody knows in what mode type-ahead will be read.
func (in *input) putLines(data []byte, reading bool) error {
	for in.seen.Canonical {
		n := in.keyboard.Overflow(data)
		if n < 0 {
			break
		}
		if !probe.PushesLines || !reading || in.seen.EOF != 0x04 {
			advice := "A longer line can be typed or pasted while the program is waiting for it."
			if !probe.PushesLines {
				advice = "Break it into shorter lines, pass it in a file, or run `stty -icanon` before the program reads it."
			}
			return in.fail(KindInput, fmt.Sprintf("cannot %s a line of more than %d bytes: in canonical mode the kernel would drop the rest", in.action, probe.LongestLine), advice)
		}
		if err := in.putBytes(append(data[:n:n], in.seen.EOF)); err != nil {
			return err
		}
		data = data[n:]
	}
	return in.putBytes(data)
}

func (in *input) putBytes(data []byte) error {
	if len(data) == 0 {
		return in.gone(in.action)
	}
	if err := in.noteInput(in.action, data, in.seen); err != nil {
		return err
	}
	if draft := in.keyboard.draft; draft != nil {
		in.filter(func() { in.echoes.Abandon(draft, time.Now()) })
		in.keyboard.draft = nil
	}
	sent, err := in.write(in.ctx, data, in.Timeout())
	in.keyboard.Sent(data[:sent], in.seen.Line)
	switch {
	case err == nil, in.ctx.Err() != nil:
		return in.ctx.Err()
	case errors.Is(err, turn.ErrStalled):
		return in.fail(KindTimeout, fmt.Sprintf("timed out after %s waiting for %s to read its input: it took %d of %d bytes", seconds(in.Timeout()), in.name, sent, len(data)))
	}
	if gone := in.gone(in.action); gone != nil {
		return gone
	}
	return failf(KindIO, "cannot %s: %w", in.action, err)
}
