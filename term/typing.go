package term

import (
	"strings"
	"time"

	"github.com/clipperhouse/uax29/v3/graphemes"

	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/key"
)

// lines types text, with each newline as an Enter of its own.
func (in *input) lines(text string, pace Pace) error {
	if text == "" {
		return in.gone(in.action)
	}
	for line := range strings.Lines(newlines(text)) {
		line, enter := strings.CutSuffix(line, "\n")
		if err := in.awaitFor(ready.Input{Text: enter && line != "" || len(line) > 1, Line: enter}); err != nil {
			return err
		}
		if err := in.line(line, enter, pace, true); err != nil {
			return err
		}
	}
	return nil
}

// newlines turns every form of line end into "\n".
func newlines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// line types text, and perhaps Enter, for a program that has just been looked at. Unless it
// is a secret it is open: the listeners hear of it, and its echo is looked for.
func (in *input) line(text string, enter bool, pace Pace, open bool) error {
	var e *echo.Line
	if open {
		e = in.expectEcho(text, enter)
	}
	if open && text != "" {
		in.tell(Event{Action: "type", Text: text})
	}
	if err := in.text(text, pace.Delay); err != nil || !enter {
		in.keyboard.draft = e
		return err
	}
	defer in.finishEcho(e)
	if text != "" {
		if err := in.sleep(max(pace.EnterDelay, pace.Delay)); err != nil {
			return err
		}
		// If the text alone has ended the program, as "q" does a pager, the line has done its job.
		if err := in.await(); err != nil || !in.Alive() {
			return err
		}
	}
	if open {
		in.tell(Event{Action: "key", Text: "enter"})
	}
	return in.enter(e, key.Text("\n", in.modes()))
}

// text types a key at a time, unless the program could not tell that from one write.
func (in *input) text(text string, delay time.Duration) error {
	for first := true; text != ""; first = false {
		if !first {
			if err := in.sleep(delay); err != nil {
				return err
			}
			// A key may end the program, as it could have done within one read.
			if err := in.await(); err != nil || in.seen.Over {
				return err
			}
		}
		piece := text
		if delay > 0 || in.keyboard.KeyByKey(text, in.seen) {
			piece = graphemes.FromString(text).First()
		}
		if err := in.put(key.Text(piece, in.modes())); err != nil {
			return err
		}
		text = text[len(piece):]
	}
	return nil
}

// enter submits the line whose echo is e. A program out of sight that has drawn none of it does not echo,
// so a later copy of the text is its answer.
func (in *input) enter(e *echo.Line, data []byte) (err error) {
	if from := in.seen.Draft.From.Screen; e != nil && from != nil {
		echoed, limit := in.keyboard.Echoes(from, in.seen)
		if limit > 0 {
			limit -= time.Since(in.seen.Traffic.InputAt)
			in.seen, err = in.until(in.ctx, limit, func(ready.Observation, time.Time) bool { return in.drewSince(e) })
			if echoed = in.drewSince(e); err != nil {
				return err
			}
			in.keyboard.Learn(from, echoed)
		}
		if !echoed && in.seen.Traffic.Silent() && in.seen.Carried() {
			in.filter(func() { e.Doubt() })
		} else if !echoed {
			in.filter(func() { in.echoes.Silent(e, time.Now()) })
		}
	}
	in.filter(func() { in.echoes.Enter(e, in.seen, time.Now()) })
	return in.put(data)
}

func (in *input) drewSince(e *echo.Line) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.echoes.Begun(e)
}

// expectEcho adds text to the line whose echo is looked for. The caller sets keyboard.draft again if the line stays open.
func (in *input) expectEcho(text string, enter bool) (e *echo.Line) {
	in.filter(func() {
		if in.draft.Spent(in.now()) {
			in.echoes.Abandon(in.keyboard.draft, time.Now())
		}
		e = in.echoes.Type(in.keyboard.draft, text, enter, in.seen, !in.keyboard.Unasked())
	})
	in.keyboard.draft = nil
	return e
}

func (in *input) finishEcho(e *echo.Line) { in.filter(func() { in.echoes.Finish(e, time.Now()) }) }
