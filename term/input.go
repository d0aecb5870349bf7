package term

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/timing"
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
	return t.withInput(ctx, "type", func(in *input) error { return in.lines(text, option(pace)) })
}

// Line types text and then, in a read of its own, Enter. Expect skips the line's echo.
func (t *Terminal) Line(ctx context.Context, text string, pace ...Pace) error {
	return t.withInput(ctx, "type", func(in *input) error { return in.lines(text+"\n", option(pace)) })
}

// Paste sends text as a paste, bracketed if the program asked for that.
func (t *Terminal) Paste(ctx context.Context, text string) error {
	return t.withInput(ctx, "paste", func(in *input) error {
		if err := in.await(); err != nil {
			return err
		}
		var e *echo.Line
		if !strings.ContainsAny(text, "\r\n") {
			e = in.expectEcho(text, false)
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
				in.seen, err = in.until(ctx, t.readyLimit(), ready.MayInterrupt)
			} else if err == nil {
				err = in.awaitFor(ready.Input{Chord: chord.Text() == ""})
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
	if _, err := t.until(ctx, min(t.readyLimit(), timing.Silence), asleep); err != nil {
		return err
	}
	return t.resize(cols, rows)
}

func (t *Terminal) resize(cols, rows int) error {
	if err := t.noteInput("resize", nil, ready.Observation{}); err != nil {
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

// chord sends the bytes of a key. Enter makes a typed line of the text before it.
func (in *input) chord(chord key.Chord, data []byte) error {
	if e := in.keyboard.draft; e != nil && chord.String() == "enter" {
		in.keyboard.draft = nil
		defer in.finishEcho(e)
		return in.enter(e, data)
	}
	return in.put(data)
}
