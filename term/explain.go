package term

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/skhost/skhost/term/render"
)

// fail makes an error that shows the screen and says what the program is doing.
func (t *Terminal) fail(kind Kind, message string, notes ...string) *Error {
	if kind != KindExited && kind != KindClosed {
		_, doing := t.State()
		notes = append(notes, doing)
		if n := t.look().Unread; n == 1 {
			notes = append(notes, "1 typed byte is unread.")
		} else if n > 1 {
			notes = append(notes, fmt.Sprintf("%d typed bytes are unread.", n))
		}
	}
	t.mu.Lock()
	if t.unasked && kind != KindClosed {
		t.unasked, notes = false, append(notes, "Earlier input went as type-ahead, since the program had not shown that it wanted any. It may have been lost.")
	}
	t.mu.Unlock()
	secrets := t.opts.Secrets
	for i, note := range notes {
		notes[i] = render.Printable(secrets.Redact(note))
	}
	return &Error{Kind: kind, Message: render.Printable(secrets.Redact(message)), Notes: notes, Screen: secrets.RedactScreen(t.Screen())}
}

func (t *Terminal) timedOut(w *waiter, what string, notes ...string) error {
	return t.fail(KindTimeout, fmt.Sprintf("timed out after %s waiting for %s", w.waited(), what), notes...)
}

// endedFirst is the error of a wait whose terminal was closed, or whose program ended.
func (t *Terminal) endedFirst(w *waiter, what string, notes ...string) error {
	if t.isClosed() {
		return t.gone("wait for " + what)
	}
	return t.fail(KindExited, fmt.Sprintf("%s after %s of waiting for %s", t.ending(), seconds(time.Since(w.began)), what), notes...)
}

// gone returns the error for an action on a terminal that is closed or whose program has ended, or nil.
func (t *Terminal) gone(action string) error {
	if t.isClosed() {
		return t.fail(KindClosed, fmt.Sprintf("cannot %s: the terminal is closed", action))
	}
	if !t.Alive() {
		return t.fail(KindExited, fmt.Sprintf("cannot %s: %s", action, t.ending()))
	}
	return nil
}

func (t *Terminal) isClosed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.closed
}

func (t *Terminal) dropNote(dropped int) string {
	return fmt.Sprintf("%d bytes were dropped, because the buffer keeps %d unread bytes", dropped, t.opts.Buffer)
}

// streamNotes says why a pattern may have been missed in the stream.
func (t *Terminal) streamNotes(p Pattern, raw bool) []string {
	const recent = 16 << 10
	t.mu.Lock()
	dropped, unread := t.unread.Dropped(), string(t.unread.Tail(recent, raw))
	t.mu.Unlock()
	var notes []string
	if dropped > 0 {
		notes = append(notes, t.dropNote(dropped)+".")
	}
	if m := t.Screen().Find(p); m != nil {
		return append(notes, fmt.Sprintf("It is on the screen at row %d, column %d, but not in the unread output: it was consumed already, "+
			"or is the echo of a typed line, or was drawn in pieces. A wait on the screen would find it.", m.Row, m.Col))
	}
	if near, _ := p.Closest(t.opts.Secrets.Redact(unread)); near != "" {
		notes = append(notes, fmt.Sprintf("The closest unread text is %q.", near))
	} else {
		notes = append(notes, t.nearestOnScreen(p)...)
	}
	return append(notes, p.Hints(raw)...)
}

// screenNotes says why a pattern may have been missed on the screen.
func (t *Terminal) screenNotes(p Pattern, o WaitOptions) []string {
	if m := t.Screen().Find(p); m != nil {
		where := fmt.Sprintf("at row %d, column %d", m.Row, m.Col)
		switch {
		case o.Gone:
			return []string{"It is still there, " + where + "."}
		case o.AtCursor:
			return []string{"It is on the screen " + where + ", which is not at the cursor."}
		case o.Region != Region{}:
			return []string{"It is on the screen " + where + ", outside the region."}
		}
	}
	history := historySearch{pattern: p}
	if m, _ := history.search(t, true); m != nil && !o.History {
		return []string{fmt.Sprintf("It has scrolled into history, %d rows above the screen. Search the history too, or expect it in the output.", 1-m.Row)}
	}
	t.mu.Lock()
	_, passed := p.Find(t.unread.Tail(1<<20, false), nil)
	t.mu.Unlock()
	if passed {
		return []string{"It was printed, but is no longer on the screen. To catch text that passes, expect it in the output."}
	}
	return append(t.nearestOnScreen(p), p.Hints(false)...)
}

func (t *Terminal) nearestOnScreen(p Pattern) []string {
	flat := t.opts.Secrets.RedactScreen(t.Screen()).Flatten(Region{})
	near, offset := p.Closest(string(flat.Text))
	if near == "" {
		return nil
	}
	row, col := flat.Pos(offset)
	return []string{fmt.Sprintf("The closest text on the screen is %q, at row %d, column %d.", near, row, col)}
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(math.Round(d.Seconds()*1000)/1000, 'f', -1, 64) + " s"
}
