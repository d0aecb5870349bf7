package ready

import (
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
)

// A Standing decides when text that is not new may be believed. It may be left over from
// before the last input, so the program has to have dealt with that. The zero value is ready.
type Standing struct {
	Settle
	since time.Time // from when the program has been taking input, with the text there
}

// Step takes looks at which the text is there, and returns the grounds if the program has settled.
// In a program that takes input and never settles, the text counts once it has stood for long enough.
func (s *Standing) Step(o Observation, now time.Time) (why Grounds, stands bool) {
	if why = s.Settle.Step(o, now); why != "" {
		return why, true
	}
	taking := o.Reading || o.polling()
	if o.Unseen() {
		taking = !o.Reader().Canonical && (!o.Commands.Waiting() || o.Return(now) != prompt.Away)
	}
	switch {
	case o.Unread+o.Inner.Unread > 0, !taking && !o.Running:
		s.since = time.Time{}
	case s.since.IsZero() && taking:
		// A program that was answering all along has had its time already.
		s.since = now
		if !o.Traffic.Entered && !o.Traffic.Escaped {
			s.since = o.Traffic.InputAt
		}
	}
	limit := timing.Standing + o.Traffic.RoundTrip
	return "", taking && !s.since.IsZero() && now.Sub(s.since) >= limit && o.Traffic.Horizon(now) == timing.Horizon
}

// Restart notes that the text has gone.
func (s *Standing) Restart() { s.since = time.Time{} }

// Paused reports whether the output has come to an end for now, so that a match at its end cannot grow.
func Paused(o Observation, now time.Time) bool {
	still := now.Sub(o.Traffic.Last)
	return o.Over || o.Waiting() || o.Calm() && (still >= timing.Quiet || still >= o.pause() && o.Unseen() && prompt.At(o.Screen))
}

// StandsAtTimeout reports whether old text counts at the end of a wait, in a program that has been busy throughout. It does
// not while a command that could replace it is under way. Nor does the absence of text that was never there.
func StandsAtTimeout(o Observation, neverThere bool, now time.Time) bool {
	running := o.Traffic.Entered && o.Commands.Waiting() && o.Return(now) == prompt.Away
	return !neverThere && !running && (!o.Traffic.Typed || now.Sub(o.Traffic.InputAt) >= timing.Standing)
}

// WhyNotStanding is the note of a wait that then fails.
func WhyNotStanding(gone bool) string {
	if gone {
		return "It is not there, but the program has not settled, and may yet show it."
	}
	return "It is on the screen, but was there before the last input, which the program has not finished with."
}

// An Absence decides when text has gone. A program that redraws erases first, so a short absence proves nothing.
type Absence struct {
	Seen  bool // the text has been there
	since time.Time
}

// Note takes each new screen.
func (a *Absence) Note(there bool, o Observation, now time.Time) {
	switch a.Seen = a.Seen || there; {
	case there:
		a.since = time.Time{}
	case a.since.IsZero() && o.Traffic.Answered():
		a.since = now
	}
}

// Lasted reports whether the text has gone, whatever the program is doing.
func (a *Absence) Lasted(now time.Time) bool {
	return a.Seen && !a.since.IsZero() && now.Sub(a.since) >= timing.Quiet
}
