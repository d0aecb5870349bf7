// Package ready decides when a program has settled, and when it wants input. Its deciders
// take a series of observations and the time of each, and have no lock, clock or descriptor.
package ready

import (
	"cmp"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// An Observation is everything that can be known of the program at one moment.
type Observation struct {
	probe.Evidence
	probe.Line
	Traffic  Traffic
	Commands prompt.Commands
	Draft    prompt.Draft
	Scrolled int64 // how many rows have left the screen
	Screen   *vt.Screen
	// Moving is set if bytes moved during the look, are about to, or are part of an unfinished update.
	Moving   bool
	EchoDue  bool // the echo of a line that was sent is still to come
	Updating bool // a synchronized update is open
	Over     bool // the program has exited, or the terminal is closed
}

// Reader returns the settings of the terminal that the program itself is on.
func (o Observation) Reader() probe.Line {
	if o.Relayed {
		return o.Inner
	}
	return o.Line
}

// Calm reports whether nothing is happening at this instant.
func (o Observation) Calm() bool { return !o.Moving && !o.Running && o.Unread+o.Inner.Unread == 0 }

// Idle reports whether the kernel proves that only input can make the program go on.
func (o Observation) Idle() bool {
	return o.Waiting() && !o.Hidden && !o.Unproven && !o.Polling && o.Timer == 0
}

// Waiting reports whether the kernel shows the program itself to be waiting for input.
func (o Observation) Waiting() bool { return o.Calm() && o.Reading && !o.Unseen() }

// Unseen reports whether only the bytes can show what the program is doing. It is behind
// a relay whose work is done elsewhere, as with ssh, or is closed and could be such a relay.
func (o Observation) Unseen() bool {
	raw := !o.Reader().Canonical
	return o.Outside && (o.Reading || raw) || o.Hidden && (raw || !o.Reading)
}

// Carried reports whether the terminal is known to be served by a program that only passes bytes on.
func (o Observation) Carried() bool {
	return o.Unseen() && (o.Threads == 0 || prompt.KindOf(o.Name) == prompt.ACarrier)
}

// loggingIn reports whether that has started a session of its own, in which no line has been typed at a prompt.
func (o Observation) loggingIn() bool {
	return o.Unseen() && prompt.LogsIn(o.Name) && !o.Commands.Prompts()
}

// mayBeLeaving reports whether the last input may have ended a program behind a carrier, with
// no line to wait for. Text that has been drawn where it was typed did not.
func (o Observation) mayBeLeaving() bool {
	t, s := o.Traffic, o.Screen
	switch from := cmp.Or(o.Draft.From.Screen, o.Draft.Answered.Screen); {
	case !o.Carried(), !t.Typed, t.Escaped, o.Draft.Shown(s):
		return false
	case prompt.At(s):
		return o.Commands.Lingers(s)
	case prompt.FullScreen(s), from != nil && prompt.FullScreen(from):
		return true
	}
	return o.Commands.Prompts() && !o.Draft.AtShell() && (!t.Entered || len(o.Commands.Lines) == 0)
}

// misreading reports whether the program may still be taking an answer to its query for the start of a key.
func (o Observation) misreading(now time.Time) bool {
	return now.Sub(o.Traffic.misread) < timing.ShortEscape && !o.Idle()
}

// Return judges whether the program has come back from the lines that were typed.
func (o Observation) Return(now time.Time) prompt.Return {
	switch {
	case len(o.Commands.Lines) == 0, o.Waiting():
		return prompt.Back
	case !o.Unseen(), o.EchoDue, o.Traffic.Entered && !o.Traffic.answeredFromAfar(now):
		return prompt.Away
	case o.Commands.Refused(o.Screen) && now.Sub(o.Traffic.InputAt) >= timing.Silence+o.Traffic.noAnswer():
		return prompt.Likely
	}
	return o.Commands.Judge(o.Screen, o.Foreground, !o.Canonical && !o.Carried())
}

// EchoLost reports whether an echo that is due will not be recognised any more, since the program is past it.
func (o Observation) EchoLost(now time.Time) bool {
	if !o.EchoDue || o.Idle() {
		return o.EchoDue
	}
	t := o.Traffic
	return o.Unseen() && t.Answered() && now.Sub(t.Last) >= t.noAnswer() && o.Commands.Prompted() && o.Commands.Judge(o.Screen, 0, false) == prompt.Back
}

// Returned reports whether the program is back for good, and not just between two lines that were typed ahead.
func (o Observation) Returned(now time.Time) bool {
	return (o.Waiting() || o.Calm() && now.Sub(o.Traffic.Last) >= o.pause()) && o.Return(now) == prompt.Back
}

// FollowCommands brings the look's Commands up to date with what it shows.
func (o *Observation) FollowCommands(now time.Time) {
	if o.Commands.Adopt(o.Screen); o.AsksAgain(now) {
		o.Commands.Rest(o.Screen, o.loggingIn())
	}
	if len(o.Commands.Lines) > 0 && o.Returned(now) {
		o.Commands.End(prompt.Back)
	}
}

// AsksAgain reports whether a program out of sight has answered the last input, and stopped at what may be a prompt.
func (o Observation) AsksAgain(now time.Time) bool {
	rests := o.Unseen() && o.Calm() && o.Traffic.answeredFromAfar(now) && now.Sub(o.Traffic.Last) >= o.pause()
	return rests && (prompt.At(o.Screen) || prompt.FullScreen(o.Screen))
}

// pause is the gap after which an answer from out of sight is taken to be whole.
func (o Observation) pause() time.Duration { return timing.Pause + o.Traffic.RoundTrip/8 }

// polling reports whether the program may be taking input between short sleeps, as games do.
func (o Observation) polling() bool {
	return !o.Reading && !o.Reader().Canonical && o.Timer > 0 && o.Timer <= timing.LongestPoll
}
