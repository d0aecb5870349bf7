package term

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// Pace slows typing down, for a program that takes fast input for a paste.
type Pace struct {
	Delay      time.Duration // between characters
	EnterDelay time.Duration // before Enter
}

// Send writes exactly these bytes, at once.
func (t *Terminal) Send(ctx context.Context, data []byte) error {
	return t.send(ctx, Event{Action: "send", Data: data})
}

func (t *Terminal) send(ctx context.Context, e Event) error {
	return t.withInput(ctx, "send", func(in *input) error {
		if t.keyboard.Overflow(e.Data) >= 0 {
			in.seen.Line = t.backend.Line()
		}
		in.tell(e)
		return in.putLines(e.Data, false)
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
		var e *echo.Line
		if !strings.ContainsAny(text, "\r\n") {
			e = in.draft(text, false)
		}
		in.tell(Event{Action: "paste", Text: text})
		err := in.put(key.Paste(text, in.modes()))
		in.keyboard.draft = e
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
				in.seen, err = in.until(ctx, t.opts.Ready, t.keyboard.MayInterrupt)
			} else if err == nil {
				err = in.await()
			}
			if err == nil {
				err = in.sleep(ready.ChordGap(in.seen, time.Now()))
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
	if _, err := t.until(ctx, t.opts.Ready, asleep); err != nil {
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
	t.stream.Resize(cols, rows)
	if err := errors.Join(t.emu.Resize(cols, rows), t.backend.Resize(cols, rows)); err != nil {
		return failf(KindIO, "cannot resize: %w", err)
	}
	t.announce()
	return nil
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
		var e *echo.Line
		if echoed {
			e = in.draft(line, enter)
		}
		if echoed && line != "" {
			in.tell(Event{Action: "type", Text: line})
		}
		err := in.text(line, pace.Delay)
		if err == nil && !enter {
			in.keyboard.draft = e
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

// draft adds text to the line whose echo is looked for. The caller sets keyboard.draft again if the line stays open.
func (in *input) draft(text string, enter bool) (e *echo.Line) {
	in.filter(func() { e = in.echoes.Type(in.keyboard.draft, text, enter, in.seen, !in.keyboard.Ahead) })
	in.keyboard.draft = nil
	return e
}

func (in *input) enterEcho(e *echo.Line) {
	in.filter(func() { in.echoes.Enter(e, in.seen, time.Now()) })
}
func (in *input) finishEcho(e *echo.Line) { in.filter(func() { in.echoes.Finish(e, time.Now()) }) }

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

func (in *input) enter(e *echo.Line, told, afterText bool, delay time.Duration) error {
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
	in.enterEcho(e)
	return in.put(key.Text("\n", in.modes()))
}

// chord sends the bytes of a key. Enter makes a typed line of the text before it.
func (in *input) chord(chord key.Chord, data []byte) error {
	if e := in.keyboard.draft; e != nil && chord.String() == "enter" {
		in.keyboard.draft = nil
		in.enterEcho(e)
		defer in.finishEcho(e)
	}
	return in.put(data)
}
