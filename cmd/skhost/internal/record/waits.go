package record

import (
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/term"
)

// slow is how long a program may work before a replay has to wait for it in so many
// words. Input waits a second by itself, and a replay may be three times slower.
const slow = 330 * time.Millisecond

// atOnce is how soon a program settles that does all its work before it reads again.
const atOnce = 30 * time.Millisecond

// A pacer writes the waits between actions: what the person saw before they went on.
type pacer struct {
	p       *luagen.Program
	secrets *term.Secrets
	early   []string // as in Recording

	last    *action       // nil at the start
	base    *term.Screen  // the screen that last, or the run that it ends, was an answer to
	typed   string        // since the last wait, and so maybe echoed
	under   *term.Screen  // the main screen, as it was before a full-screen program covered it
	command string        // what had been typed by then
	owed    time.Duration // the work that the program has done since the script last waited
	settles bool          // the program settled when it last had the time to
}

func (w *pacer) did(a action) {
	w.last = &a
	if a.kind == typed || a.kind == pasted {
		w.typed += a.text
	} else if a.is("enter") {
		w.typed += "\n"
	}
	if !a.screen.Alt {
		w.under, w.command = a.screen, w.typed
	}
}

// between writes the waits for a pause. next is nil at the end of the recording.
func (w *pacer) between(p *pause, next *action) {
	if p.settled != "" || p.length > slow {
		w.settles = p.settled != ""
	}
	if w.owed += p.busy; !p.ready() {
		w.whileBusy(p, next)
		return
	}
	// Where the kernel cannot see the work, as behind ssh, all that shows of it is output that comes late.
	late := p.changed > p.busy+slow
	worked := w.owed > slow
	typing := w.last != nil && w.last.kind == typed
	if typing && next != nil && !w.last.isEchoedOn(p.screen) && next.text != w.last.text {
		if typing = !w.commanded(p); typing {
			w.base = p.screen
		} else {
			w.p.Break()
		}
	}
	if next != nil && w.continues(*next) && !worked && !late && (typing || next.kind != typed) {
		w.owed = 0
		return
	}
	took := w.owed + max(p.changed-p.busy, 0)
	// A list that follows the typing, or a program that draws from a timer, may still be catching up when it reads again.
	redrawn := w.base != nil && rowsChanged(w.base, p.screen, p.screen.Cursor.Row) > 1
	lagging := (typing || p.settling > atOnce) && (redrawn || w.base == nil && p.screen.Alt)

	cue := ""
	if (!typing || worked || late || next == nil) && (next == nil || next.kind != answered || late) {
		cue = w.cue(p)
	}
	w.p.Wait(cue, took)
	prompted := cue != "" && !p.screen.Alt && strings.HasSuffix(strings.TrimSpace(leftOfCursor(p.screen)), cue)
	switch {
	case p.state == term.Ended:
		w.owed = took
		return
	case late && !prompted && promptSign(p.screen) != "":
		w.p.WaitAtCursor(promptSign(p.screen), took)
	case !w.settles:
	case worked && !prompted, lagging && !prompted, next == nil, interrupts(*next):
		w.p.Settle(max(w.owed, p.settling))
	}
	if w.base, w.owed = p.screen, 0; !typing {
		w.typed = ""
	}
}

// isEchoedOn reports whether a later screen shows typed text as such.
func (a action) isEchoedOn(s *term.Screen) bool {
	return s.Cursor.Row == a.screen.Cursor.Row && s.Alt == a.screen.Alt && strings.HasSuffix(leftOfCursor(s), a.text)
}

// commanded reports whether text that was not echoed led somewhere, as the q that leaves a pager does.
// What follows must then come in a read of its own, since it may be for another reader.
func (w *pacer) commanded(p *pause) bool {
	before, after := w.last.screen, p.screen
	if before.Alt != after.Alt || before.Modes != after.Modes {
		return true
	}
	changed := rowsChanged(before, after, before.Cursor.Row)
	if !after.Alt {
		return changed > 0 || before.Cursor.Row != after.Cursor.Row
	}
	return changed > 1 || changed == 1 && w.cue(p) != ""
}

// continues reports whether an action goes on with what the last began, such as a word or a held key.
func (w *pacer) continues(a action) bool {
	if w.last == nil {
		return false
	}
	if a.kind == pressed {
		return w.last.is(a.text) && !a.is("enter") && !interrupts(a)
	}
	return a.kind == w.last.kind && (a.kind != pointed || a.mouse.Button == w.last.mouse.Button && w.last.isGesture())
}

// whileBusy is for input that the program was not waiting for: type-ahead, or an interrupt.
func (w *pacer) whileBusy(p *pause, next *action) {
	stopping := next != nil && interrupts(*next)
	if !stopping && next != nil && (p.length < slow || w.continues(*next)) {
		return
	}
	switch cue := w.cue(p); {
	case cue != "":
		w.p.WaitInHistory(cue, w.owed)
		w.base, w.owed = p.screen, 0
	case stopping:
		w.p.WaitStarted(p.changes > 2 && p.length-p.changed < luagen.Started, w.owed)
	}
	if stopping {
		w.base, w.owed = p.screen, 0
	}
}

func (w *pacer) cue(p *pause) string {
	base, echoes := w.base, append([]string{w.typed}, w.early...)
	if base != nil && base.Alt && !p.screen.Alt && w.under != nil { // what comes back into view is not new
		base, echoes = w.under, append(echoes, w.command)
	}
	if base != nil {
		base = w.secrets.RedactScreen(base)
	}
	cue := luagen.Cue(base, w.secrets.RedactScreen(p.screen), echoes...)
	if slices.ContainsFunc(w.early, func(piece string) bool { return piece != "" && strings.Contains(cue, piece) }) {
		return ""
	}
	return cue
}

// promptSign returns the "$" or its like that ends a prompt at the cursor, or "".
func promptSign(s *term.Screen) string {
	left := strings.TrimRight(leftOfCursor(s), " ")
	for _, sign := range []string{"$", "#", "%", ">", "❯"} {
		if strings.HasSuffix(left, sign) && !s.Alt {
			return sign
		}
	}
	return ""
}
