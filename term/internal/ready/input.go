package ready

import (
	"time"

	"github.com/skhost/skhost/term/timing"
)

// An Input decides when one input may go. If its deadline passes the input goes as
// type-ahead, and later input does not wait again until the program has read.
type Input struct {
	*Typist
	Deadline time.Time

	escape  Settle
	reading time.Time // since when a thread has been waiting for input
	sleeper int       // the thread that seems to poll, and since when
	slept   time.Time
}

// Step reports whether the input may go now.
func (in *Input) Step(o Observation, now time.Time) bool {
	if in.queued && o.Unread == 0 {
		in.Ahead, in.queued = false, false
	}
	switch wanted := o.Over || in.wanted(o, now); {
	case wanted:
		if in.Ahead, in.queued = false, false; o.Canonical && o.Idle() {
			in.Editing = &o
		}
	case in.Ahead && !o.Reading, !now.Before(in.Deadline):
		in.Ahead = true
	default:
		return false
	}
	return true
}

func (in *Input) wanted(o Observation, now time.Time) bool {
	if o.Unread > 0 {
		return false
	}
	// What follows too soon on Escape is taken for one sequence with it.
	if now.Sub(o.Traffic.EscapeAt) < timing.EscapeHorizon && !o.Canonical && o.Traffic.Settled != o.Traffic.Count {
		in.escape.weak = timing.RemoteEscape
		return in.escape.Step(o, now) != ""
	}
	switch {
	case o.Relaying() && !in.remoteWants(o, now):
		return false
	case o.Reading:
		if in.reading.IsZero() {
			in.reading = now
		}
		return o.Calm() || now.Sub(in.reading) >= timing.ReaderGrace
	case !o.Calm():
		return false
	case o.Relaying():
		return true
	case o.Hidden && (in.midLine || !o.Canonical && o.prompting()):
		return now.Sub(o.Traffic.Last) >= timing.KeyGap
	case o.Hidden:
		return in.still(o, now)
	case !o.polling():
		return false
	case o.Timed != in.sleeper:
		in.sleeper, in.slept = o.Timed, now
	case now.Sub(in.slept) >= timing.Quiet:
		in.poller = o.Timed
	}
	return o.Timed == in.poller
}

// remoteWants judges the program behind a relay, which takes input whether or not that
// program does. A line that overtakes its prompt is echoed twice, or flushed.
func (in *Input) remoteWants(o Observation, now time.Time) bool {
	switch {
	case o.Canonical: // the relay is only a program with a socket
		return true
	case in.midLine:
		return o.Traffic.Answered() || now.Sub(o.Traffic.Last) >= timing.KeyGap
	case o.prompting():
		in.promptless = false
	case in.promptless, o.Traffic.Settled == o.Traffic.Count:
	case in.still(o, now), !now.Before(in.Deadline):
		in.promptless = true
	default:
		return false
	}
	return true
}

// still reports whether a program has been so for the quiet window. One that has
// neither written nor been typed at is taken to be starting.
func (in *Input) still(o Observation, now time.Time) bool {
	return now.Sub(o.Traffic.Last) >= timing.Quiet && (o.Traffic.Answered() || !in.at.IsZero())
}
