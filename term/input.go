package term

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// Pace slows typing down, for a program that takes fast input for a paste.
type Pace struct {
	Delay      time.Duration // between characters
	EnterDelay time.Duration // before Enter
}

// An input is one call's turn at the keyboard.
type input struct {
	*Terminal
	ctx    context.Context
	action string // what the call does, for its errors
	seen   look   // the last look at the program
	began  time.Time
}

// withInput runs do when it is this call's turn to send input.
func (t *Terminal) withInput(ctx context.Context, action string, do func(*input) error) error {
	if err := t.typing.take(ctx, Forever); err != nil {
		return err
	}
	defer t.typing.give()
	return do(&input{Terminal: t, ctx: ctx, action: action, began: time.Now()})
}

// tell tells the listeners of an input that is about to go.
func (in *input) tell(e Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.listeners) == 0 || in.exit != nil || in.closed {
		return
	}
	if e.Kind, e.Began = cmp.Or(e.Kind, EventInput), in.began; in.seen.screen != nil {
		e.State = in.seen.state()
		e.WantsSecret, _ = in.seen.asksForSecret(Pattern{})
	}
	in.emit(e)
}

// Send writes exactly these bytes, at once.
func (t *Terminal) Send(ctx context.Context, data []byte) error {
	return t.withInput(ctx, "send", func(in *input) error {
		if t.typist.overflow(data) >= 0 {
			t.mu.Lock()
			in.seen.discipline = t.pty.discipline()
			t.mu.Unlock()
		}
		in.tell(Event{Action: "send", Data: data})
		return in.putLines(data, false)
	})
}

// Type types text under the program's keyboard mode. Each newline is Enter, as in Line.
func (t *Terminal) Type(ctx context.Context, text string, pace ...Pace) error {
	return t.withInput(ctx, "type", func(in *input) error { return in.lines(text, option(pace), true) })
}

// Line types text and then, in a read of its own, Enter. Expect skips the line's echo.
func (t *Terminal) Line(ctx context.Context, text string, pace ...Pace) error {
	return t.withInput(ctx, "type", func(in *input) error { return in.lines(text+"\n", option(pace), true) })
}

// Paste sends text as a paste, bracketed if the program asked for that.
func (t *Terminal) Paste(ctx context.Context, text string) error {
	return t.withInput(ctx, "paste", func(in *input) error {
		if err := in.await(); err != nil {
			return err
		}
		var e *echo
		if !strings.ContainsAny(text, "\r\n") {
			e = in.draft(text, false)
		}
		in.tell(Event{Action: "paste", Text: text})
		err := in.put(key.Paste(text, in.modes()))
		in.typist.draft = e
		return err
	})
}

// Key presses and releases each chord, such as "ctrl+c" or "Enter", in a read of
// its own. If any chord is unknown, none is sent.
func (t *Terminal) Key(ctx context.Context, chords ...string) error {
	return t.KeyEvery(ctx, 0, chords...)
}

// KeyEvery is Key with a delay between the chords.
func (t *Terminal) KeyEvery(ctx context.Context, delay time.Duration, chords ...string) error {
	return t.press(ctx, "key", delay, chords, func(press, release []byte) []byte { return append(press, release...) })
}

// KeyDown presses a chord and does not release it.
func (t *Terminal) KeyDown(ctx context.Context, chord string) error {
	return t.press(ctx, "key_down", 0, []string{chord}, func(press, _ []byte) []byte { return press })
}

// KeyUp releases a chord. Only a program that asked for Kitty event types is told.
func (t *Terminal) KeyUp(ctx context.Context, chord string) error {
	return t.press(ctx, "key_up", 0, []string{chord}, func(_, release []byte) []byte { return release })
}

func (t *Terminal) press(ctx context.Context, action string, delay time.Duration, names []string, pick func(press, release []byte) []byte) error {
	chords := make([]key.Chord, len(names))
	for i, name := range names {
		var err error
		if chords[i], err = key.Parse(name); err != nil {
			return failf(KindUsage, "%w", err)
		}
	}
	return t.withInput(ctx, "", func(in *input) (err error) {
		for i, chord := range chords {
			in.action = "press " + chord.String()
			if i > 0 {
				err = in.sleep(delay)
			}
			if err == nil && chord.Interrupts() {
				err = in.awaitInterrupt()
			} else if err == nil {
				err = in.await()
			}
			if err == nil && in.seen.relaying() && !in.seen.canonical {
				err = in.sleep(pasteGap - time.Since(in.seen.traffic.last))
			}
			if err == nil {
				in.tell(Event{Action: action, Text: chord.String()})
				err = in.chord(chord, pick(chord.Encode(in.modes())))
			}
			if err != nil {
				break
			}
		}
		return err
	})
}

// Resize changes the size of the screen, and tells the program.
func (t *Terminal) Resize(ctx context.Context, cols, rows int) error {
	if err := vt.CheckSize(cols, rows); err != nil {
		return failf(KindUsage, "%w", err)
	}
	if s := t.Screen(); s.Cols == cols && s.Rows == rows {
		return t.gone("resize")
	}
	// A program that is still starting has no handler for the signal yet.
	if _, err := t.asleep(ctx, t.opts.Ready); err != nil {
		return err
	}
	return t.resize(cols, rows)
}

func (t *Terminal) resize(cols, rows int) error {
	if err := t.noteInput("resize", nil); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	t.emit(Event{Kind: EventResize, Cols: cols, Rows: rows})
	if err := errors.Join(t.emu.Resize(cols, rows), t.pty.resize(cols, rows)); err != nil {
		return failf(KindIO, "cannot resize: %w", err)
	}
	t.announce()
	return nil
}

// noteInput marks the moment from which drawn text is fresh, or fails if the program has gone.
func (t *Terminal) noteInput(action string, data []byte) error {
	t.mu.Lock()
	if t.exit != nil || t.closed {
		t.mu.Unlock()
		return t.gone(action)
	}
	defer t.mu.Unlock()
	t.emu.Mark()
	t.traffic.count++
	t.traffic.input, t.traffic.last, t.traffic.escapeAt = t.traffic.count, time.Now(), time.Time{}
	if bytes.HasSuffix(data, []byte{0x1b}) {
		t.traffic.escapeAt = t.traffic.last
	}
	return nil
}

func (in *input) await() (err error) {
	in.seen, err = in.ready(in.ctx)
	return err
}

// awaitInterrupt does not wait for the program to want input. It only keeps an interrupt
// from overtaking a command that was typed just now, which the kernel would then flush
// or the shell would not have started.
func (in *input) awaitInterrupt() (err error) {
	const headStart = 100 * time.Millisecond
	until := after(min(headStart-time.Since(in.typist.at), in.opts.Ready))
	in.seen, err = in.asleep(in.ctx, time.Until(until))
	if err == nil && !in.typist.midLine && (in.seen.Hidden || in.seen.relaying()) {
		err = in.sleep(time.Until(until)) // nothing shows when it has started
	}
	return err
}

func (in *input) sleep(d time.Duration) error {
	if d <= 0 {
		return nil
	}
	return newWaiter(in.ctx, d, nil).sleep()
}

func (in *input) modes() key.Modes {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.emu.Modes()
}

// lines types text, with each newline as an Enter of its own. Unless the text is a
// secret, the echo of each line that it ends is looked for.
func (in *input) lines(text string, pace Pace, echoed bool) error {
	if text == "" {
		return in.gone(in.action)
	}
	for line := range strings.Lines(newlines(text)) {
		line, enter := strings.CutSuffix(line, "\n")
		if err := in.await(); err != nil {
			return err
		}
		var e *echo
		if echoed {
			e = in.draft(line, enter)
		}
		if echoed && line != "" {
			in.tell(Event{Action: "type", Text: line})
		}
		err := in.text(line, pace.Delay)
		if err == nil && !enter {
			in.typist.draft = e
			return nil
		}
		if err == nil {
			err = in.enter(e, echoed, line != "", max(pace.EnterDelay, pace.Delay))
		}
		if in.finishEcho(e); err != nil {
			return err
		}
	}
	return nil
}

// newlines turns every form of line end into "\n".
func newlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// draft adds text to the line whose echo is looked for. The caller sets typist.draft again if the line stays open.
func (in *input) draft(text string, enter bool) *echo {
	progress := drafted
	if enter {
		progress = typingText
	}
	e := in.expectEcho(in.typist.draft, text, progress, in.seen, !in.typist.ahead)
	in.typist.draft = nil
	return e
}

func (in *input) text(text string, delay time.Duration) error {
	if delay <= 0 {
		return in.put(key.Text(text, in.modes()))
	}
	for i, char := range strings.Split(text, "") {
		if i > 0 {
			if err := in.sleep(delay); err != nil {
				return err
			}
		}
		if err := in.put(key.Text(char, in.modes())); err != nil {
			return err
		}
	}
	return nil
}

func (in *input) enter(e *echo, told, afterText bool, delay time.Duration) error {
	if afterText {
		if err := in.sleep(delay); err != nil {
			return err
		}
		// If the text alone has ended the program, as "q" does a pager, the line has done its job.
		if err := in.await(); err != nil || !in.Alive() {
			return err
		}
	}
	if told {
		in.tell(Event{Action: "key", Text: "enter"})
	}
	in.enterEcho(e, in.seen)
	return in.put(key.Text("\n", in.modes()))
}

// chord sends the bytes of a key. Enter makes a typed line of the text before it.
func (in *input) chord(chord key.Chord, data []byte) error {
	if e := in.typist.draft; e != nil && chord.String() == "enter" {
		in.typist.draft = nil
		in.enterEcho(e, in.seen)
		defer in.finishEcho(e)
	}
	return in.put(data)
}

// put writes input for a program that has just been looked at.
func (in *input) put(data []byte) error {
	return in.putLines(data, !in.typist.ahead)
}

// lineEnds are the bytes after which canonical mode's line is empty again.
const lineEnds = "\r\n\x03\x04\x15\x1a\x1c"

// overflow returns the offset of the first byte of data that a canonical line would have no room for, or -1.
func (t *typist) overflow(data []byte) int {
	for pos, room := 0, longestLine-t.column; len(data)-pos > room; room = longestLine {
		end := bytes.LastIndexAny(data[pos:pos+room+1], lineEnds)
		if end < 0 {
			return pos + room
		}
		pos += end + 1
	}
	return -1
}

// putLines writes data without losing any to canonical mode's limit. A line that is
// too long goes in pieces, each pushed to the reader by the end-of-file character,
// if the program is reading; nobody knows in what mode type-ahead will be read.
func (in *input) putLines(data []byte, reading bool) error {
	for in.seen.canonical {
		n := in.typist.overflow(data)
		if n < 0 {
			break
		}
		if !reading || in.seen.eof != 0x04 {
			return in.fail(KindInput, fmt.Sprintf("cannot %s a line of more than %d bytes: in canonical mode the kernel would drop the rest", in.action, longestLine),
				"A longer line can be typed or pasted while the program is waiting for it.")
		}
		if err := in.putBytes(append(data[:n:n], in.seen.eof)); err != nil {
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
	if err := in.noteInput(in.action, data); err != nil {
		return err
	}
	if in.typist.draft != nil {
		in.abandonEcho(in.typist.draft)
		in.typist.draft = nil
	}
	sent, err := in.write(in.ctx, data, in.opts.Timeout)
	end := bytes.LastIndexAny(data[:sent], lineEnds)
	if in.typist.column += sent; end >= 0 {
		in.typist.column = sent - end - 1
	}
	if in.seen.foreground != 0 && !in.seen.canonical {
		in.typist.column = 0
	}
	in.typist.column = min(in.typist.column, longestLine)
	in.typist.midLine, in.typist.at = end != sent-1, time.Now()
	if end >= 0 {
		in.typist.editing = nil
	}
	in.typist.queued = in.typist.ahead && (in.typist.queued || end >= 0 || !in.seen.canonical)
	switch {
	case err == nil, in.ctx.Err() != nil:
		return in.ctx.Err()
	case errors.Is(err, errStalled):
		return in.fail(KindTimeout, fmt.Sprintf("timed out after %s waiting for %s to read its input: it took %d of %d bytes", seconds(in.opts.Timeout), in.name, sent, len(data)))
	}
	if gone := in.gone(in.action); gone != nil {
		return gone
	}
	return failf(KindIO, "cannot %s: %w", in.action, err)
}
