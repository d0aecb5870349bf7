package record

import (
	"strings"
	"time"

	"github.com/skhost/skhost/host/luagen"
	"github.com/skhost/skhost/term"
)

// slow is how long a program may work before a replay has to wait for it in so many
// words. Input waits a second by itself, and a replay may be three times slower.
const slow = 330 * time.Millisecond

// A pacer writes the waits between actions: what the person saw before they went on.
type pacer struct {
	p       *luagen.Program
	secrets *term.Secrets

	last    *action       // nil at the start
	base    *term.Screen  // the screen that last, or the run that it ends, was an answer to
	typed   string        // since the last wait, and so maybe echoed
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
}

// between writes the waits for a pause. next is nil at the end of the recording.
func (w *pacer) between(p *pause, next *action) {
	if p.settled != "" || p.length > slow {
		w.settles = p.settled != ""
	}
	if w.owed += p.busy; w.last != nil && w.last.is("escape") && p.ready() && p.busy < 4*slow {
		w.owed -= p.busy // input waits out the escape timer by itself
	}
	if !p.ready() && p.state != term.Ended {
		w.whileBusy(p, next)
		return
	}
	// Where the kernel cannot see the work, as behind ssh, all that shows of it is output that comes late.
	late := p.changed > p.busy+slow
	worked := w.owed > slow
	if next != nil && w.continues(*next) && !worked && !late {
		w.owed = 0
		return
	}
	took := w.owed + max(p.changed-p.busy, 0)
	typing := w.last != nil && w.last.kind == typed
	// A list that follows the typing, or a program that draws from a timer, may still be catching up when it reads again.
	redrawn := w.base != nil && rowsChanged(w.base, p.screen, p.screen.Cursor.Row) > 1
	lagging := (typing || p.settled == term.Quiet) && (redrawn || w.base == nil && p.screen.Alt)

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
		w.p.Settle(w.owed)
	}
	if w.base, w.owed = p.screen, 0; !typing {
		w.typed = ""
	}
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
	base := w.base
	if base != nil {
		base = w.secrets.RedactScreen(base)
	}
	return luagen.Cue(base, w.secrets.RedactScreen(p.screen), w.typed)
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
