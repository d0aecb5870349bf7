package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/term"
)

const (
	// slow is how long a program may work before a replay has to wait for it in so many
	// words. Input waits at least a second by itself, and a replay may be three times slower.
	slow = 330 * time.Millisecond
	// atOnce is how soon a program settles that does all its work before it reads again.
	atOnce = 30 * time.Millisecond
	// started is the stillness after which a silent command is taken to have started.
	started = 300 * time.Millisecond
	// burst is the time within which all output counts as one.
	burst = 50 * time.Millisecond
)

// longestEcho is how many of the last bytes that were typed may be on the screen.
const longestEcho = 16 << 10

// A pacer knows how far the script has got.
type pacer struct {
	person bool     // the actions are those of somebody who saw every screen
	early  []string // pieces of secrets that the screen may show

	previous *action       // nil at the start
	base     *term.Screen  // the screen that previous, or the run that it ends, was an answer to
	typed    []byte        // since the last wait, and so maybe echoed
	under    *term.Screen  // the main screen, as it was before a full-screen program covered it
	command  []byte        // what had been typed by then
	work     time.Duration // what the program has done since the script last waited
	settles  bool          // the program settled when it last had the time to
	pointer  term.Position
}

func (p *Planner) did(a action) {
	if p.previous = &a; a.kind == typed || a.kind == pasted || a.kind == sent {
		p.typed = append(p.typed, a.text...)
	} else if a.is("enter") {
		p.typed = append(p.typed, '\n')
	}
	p.typed = p.typed[max(len(p.typed)-longestEcho, 0):]
	if !a.screen.Alt {
		p.under, p.command = a.screen, p.typed
	}
	if !p.person {
		p.base, p.work = a.screen, 0
	}
}

// waitBefore writes the waits that stand for the pause before an action.
func (p *Planner) waitBefore(next action) {
	before := next.pause
	if before.state == term.Busy && before.printed > before.settling+slow { // it has gone back to work
		before.settled = ""
	}
	unsettled := before.settled == "" && before.length > slow
	if before.settled != "" || unsettled {
		p.settles = !unsettled || before.length-before.printed > started
	}
	switch {
	case next.kind == awaited && before.settled == "": // it is the wait that the pause needs
	case before.state == "" && before.settled == "" && !p.person: // whoever sent it did not wait either
	case !before.ready():
		p.waitWhileBusy(next)
	case before.state == term.Ended && !p.person:
		p.work = before.length
	case unsettled && !before.reached:
		p.work += before.length
		p.waitUntilReady(next, true)
	default:
		if !before.reached {
			p.work += before.settling
		}
		p.waitUntilReady(next, before.settled != "" && before.settled != term.Idle && !before.reached)
	}
}

// waitUntilReady is for an action that the program was waiting for. If the kernel did not prove that, unproven is set.
func (p *Planner) waitUntilReady(next action, unproven bool) {
	before, worked := next.pause, p.work > slow
	late, typing, cued := false, false, unproven
	if p.person {
		// Where the kernel cannot see the work, as behind ssh, all that shows of it is output that comes late.
		late = before.printed > slow && (unproven || before.printed > before.settling+slow)
		if typing = p.stillTyping(next); p.continues(next) && !worked && !late && (typing || next.kind != typed) {
			p.work = 0
			return
		}
		cued, unproven = late || next.kind != answered && (!typing || worked || next.kind == looked), false
	} else if before.seen != nil && before.seen.Text() != before.rested.Text() && next.kind != awaited {
		// Text that has gone on changing is chatter, which a replay need not see again.
		p.base, late = before.rested, before.seen.Text() == before.screen.Text()
		if cued = late; !late || p.cue(before) == "" && promptSign(before.screen) == "" {
			p.script.Comment("More output had come by here. If it matters, add a t:wait for it.")
		}
	}
	took, found := max(p.work, before.printed), ""
	if cued {
		found = p.cue(before)
	}
	// A list that follows the typing, or a program that draws from a timer, may still be catching up when it reads again.
	redrawn := p.base == nil && before.screen.Alt || p.base != nil && rowsChanged(p.base, before.screen, before.screen.Cursor.Row) > 1
	lagging := redrawn && (typing || before.settling > atOnce)
	prompted := found != "" && !before.screen.Alt && strings.HasSuffix(strings.TrimSpace(leftOfCursor(before.screen)), found)
	p.Wait(found, took)
	switch {
	case before.state == term.Ended:
		p.work = took
		return
	case late && !prompted && promptSign(before.screen) != "":
		p.Wait(promptSign(before.screen), took, "at_cursor = true")
	case !p.settles, before.reached:
	case (worked || lagging || unproven) && !prompted, next.kind == looked, interrupts(next), !p.person && (next.kind == sent || next.kind == resized):
		p.Settle(p.work)
	}
	if p.base, p.work = before.screen, 0; !typing {
		p.typed = nil
	}
}

// waitWhileBusy is for an action that the program was not waiting for: type-ahead, or an interrupt.
func (p *Planner) waitWhileBusy(next action) {
	before, stopping := next.pause, interrupts(next)
	if p.work += before.length; !stopping && next.kind != looked && (before.length < slow || p.continues(next)) {
		return
	}
	switch found := p.cue(before); {
	case found != "":
		p.Wait(found, p.work, "history = true")
	case !stopping:
		return
	case before.bursts > 2 && before.length-before.printed < started: // it keeps printing
		p.Discard()
		p.Method("expect", withOptions(timeout(p.work), `sk.re[[\S]]`)...)
	default:
		p.SettleQuiet(started, 0)
	}
	p.base, p.work = before.screen, 0
}

// stillTyping reports whether the last action was text that the program took as such.
func (p *Planner) stillTyping(next action) bool {
	switch last := p.previous; {
	case last == nil || last.kind != typed:
		return false
	case next.kind == looked || last.isEchoedOn(next.screen) || next.text == last.text:
	case p.commanded(next.pause):
		p.Break()
		return false
	default:
		p.base = next.screen
	}
	return true
}

// isEchoedOn reports whether a later screen shows typed text as such.
func (a action) isEchoedOn(s *term.Screen) bool {
	return s.Cursor.Row == a.screen.Cursor.Row && s.Alt == a.screen.Alt && strings.HasSuffix(leftOfCursor(s), a.text)
}

// commanded reports whether text that was not echoed led somewhere, as the q that leaves a pager does.
// What follows must then come in a read of its own, since it may be for another reader.
func (p *Planner) commanded(since *pause) bool {
	before, after := p.previous.screen, since.screen
	if before.Alt != after.Alt || before.Modes != after.Modes {
		return true
	}
	changed := rowsChanged(before, after, before.Cursor.Row)
	if !after.Alt {
		return changed > 0 || before.Cursor.Row != after.Cursor.Row
	}
	return changed > 1 || changed == 1 && p.cue(since) != ""
}

// continues reports whether an action goes on with what the last began, such as a word or a held key.
func (p *Planner) continues(a action) bool {
	if p.previous == nil {
		return false
	}
	if a.kind == pressed {
		return p.previous.is(a.text) && !a.is("enter") && !interrupts(a)
	}
	return a.kind == p.previous.kind && (a.kind != pointed || a.mouse.Button == p.previous.mouse.Button && p.previous.isGesture())
}

func (p *Planner) cue(before *pause) string {
	base, echoes := p.base, append([]string{string(p.typed)}, p.early...)
	if base != nil && base.Alt && !before.screen.Alt && p.under != nil { // what comes back into view is not new
		base, echoes = p.under, append(echoes, string(p.command))
	}
	if base != nil {
		base = p.secrets.RedactScreen(base)
	}
	found := cue(base, p.secrets.RedactScreen(before.screen), echoes...)
	if slices.ContainsFunc(p.early, func(piece string) bool { return piece != "" && strings.Contains(found, piece) }) {
		return ""
	}
	return found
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

// rowsChanged counts the rows whose text differs, but for one.
func rowsChanged(a, b *term.Screen, except int) (n int) {
	for row := 1; row <= b.Rows; row++ {
		if row != except && !b.SameRow(a.Screen, row) && a.Line(row) != b.Line(row) {
			n++
		}
	}
	return n
}
