package ready

import (
	"fmt"
	"slices"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// Grounds are why a program counts as settled, or "" if it does not.
type Grounds string

// The grounds.
const (
	Idle   Grounds = "idle"
	Quiet  Grounds = "quiet"
	Exited Grounds = "exited"
)

// A Settle decides when a program has finished reacting. The zero value is ready.
type Settle struct {
	Quiet time.Duration // stillness that counts even for a busy program, or 0
	// Changes lists the rows that differ between two screens, if some of them do not matter.
	Changes func(a, b *vt.Screen) []int

	screen  *vt.Screen
	input   uint64
	changed time.Time // the last change of the screen, or input
	rows    []int     // the rows that changed in the latest changes
	calm    time.Time // the first calm look after that, or zero
	worked  bool      // some look was not calm

	longest    time.Duration // of all the timers seen
	timer      time.Duration // the one that is being waited out
	timerSeen  time.Time
	timerTurns uint64
	first      probe.Poll // the timer as it was seen then
	poller     int
}

// Step returns the grounds on which the program has settled, if it has.
func (s *Settle) Step(o Observation, now time.Time) Grounds {
	s.follow(o, now)
	switch {
	case o.Over:
		return Exited
	case o.Idle():
		return Idle
	case s.Quiet > 0 && now.Sub(s.changed) >= s.Quiet && !o.Updating && (!o.Carried() || o.Traffic.couldAnswer(s.Quiet, now)):
		return Quiet
	case !o.Calm():
		s.worked = true
		return ""
	}
	if s.calm.IsZero() {
		if s.calm = now; !s.worked && o.Unseen() {
			s.calm = s.changed
		}
	}
	window, again := timing.Quiet, o.Traffic.Settled == o.Traffic.Count
	if o.Reading && o.Timer > 0 && !o.Carried() {
		// If the timer is a one-off, the program will be idle once it has fired.
		// If it is a ticker, a program that has begun to answer finishes by the next tick.
		if s.followTimer(o, now); !again && (now.Sub(s.timerSeen) < s.timer+timing.TimerSlack || o.Turns == s.timerTurns) {
			return ""
		}
	}
	switch {
	case o.Unseen():
		var possible bool
		if window, possible = unseenWindow(o, now); !possible {
			return ""
		}
		if now.Sub(o.Traffic.Last) < window { // output that changes nothing is no pause
			window = timing.Quiet
		}
	case o.Relayed && o.Timer > 0 && !o.Traffic.Answered() && o.Traffic.Horizon(now) == timing.EscapeHorizon:
		return "" // the relay is holding Escape back, and shows only the nearest of its timers
	case o.Reading && o.Timer == 0 && !o.Polling: // it is closed, so its timers do not show
		window = timing.Pause
	case o.Reading:
		if o.Traffic.Answered() {
			window = timing.Pause
		}
	case o.polling() && (o.Timed == s.poller || again):
	default:
		s.calm, s.poller = time.Time{}, o.Timed
		return ""
	}
	if s.Quiet == 0 && (again || now.Sub(s.calm) >= window) {
		return Quiet
	}
	return ""
}

// unseenWindow returns how long a program that only its bytes show has to be still, if any stillness will do.
func unseenWindow(o Observation, now time.Time) (window time.Duration, possible bool) {
	t, back := o.Traffic, o.Return(now)
	waited, answered := now.Sub(t.InputAt), t.answeredGivenPause(now)
	switch {
	case o.Commands.Waiting() && back == prompt.Away, o.Carried() && t.replying(now) && !prompt.At(o.Screen):
		return 0, false
	case o.Reader().Canonical && !o.Reading: // it did not answer the knock
		return timing.Quiet, prompt.At(o.Screen)
	case !answered && t.Escaped:
		return timing.Quiet, waited >= timing.RemoteEscape+t.RoundTrip
	case !answered:
		return timing.Quiet, waited >= t.noAnswer()
	case o.Outside && !o.Carried(): // a program of its own may be waiting for a server
		return timing.Quiet, true
	case t.Escaped, !t.Typed, o.Commands.AtShell() && back == prompt.Away, !t.Entered && t.animated(), t.Entered && (back != prompt.Back || !prompt.At(o.Screen) || o.Commands.Lingers(o.Screen)):
		return timing.Quiet, true
	}
	return o.pause(), true
}

// Remember notes in a terminal's traffic that the program was found settled.
func (s *Settle) Remember(o Observation, t *Traffic) {
	if o.Calm() {
		t.Settled = o.Traffic.Count
	}
	switch {
	case o.Idle():
		t.Tick, t.Poll = 0, probe.Poll{}
	case o.Threads > 1 && o.Timer > timing.Pause && s.first == (probe.Poll{Thread: o.Timed, Timeout: o.Timer}) && o.Turns != s.timerTurns:
		// An event loop sleeps until its next timer, whichever that is. The very same timeout twice is a loop that has no others.
		t.Tick, t.Poll = 0, s.first
	case s.longest > 0:
		t.Tick = s.longest
	}
}

// followTimer notes the longest timer since the last change.
func (s *Settle) followTimer(o Observation, now time.Time) {
	// A ticker shows the time to its next tick, so its period is best known from last time.
	if s.timer == 0 || o.Timer > s.timer+timing.TimerSlack {
		s.timer, s.timerSeen, s.timerTurns = max(o.Timer, o.Traffic.Tick), now, o.Turns
		s.first = probe.Poll{Thread: o.Timed, Timeout: o.Timer}
	}
	s.longest = max(s.longest, o.Timer)
}

// follow restarts the clocks when the screen has changed or there has been input. Out of
// sight a new mode counts too, since a program sets that just before it draws.
func (s *Settle) follow(o Observation, now time.Time) {
	previous := s.screen
	s.screen = o.Screen
	if previous == nil {
		s.input, s.changed = o.Traffic.Input, o.Traffic.Last
		return
	}
	if s.Changes == nil {
		s.Changes = (*vt.Screen).ChangedRows
	}
	rows := s.Changes(previous, o.Screen)
	if len(rows) == 0 && s.input == o.Traffic.Input && (previous.Modes == o.Screen.Modes || !o.Unseen()) {
		return
	}
	if len(rows) > 0 {
		s.rows = rows
	}
	s.input, s.changed, s.calm, s.timer = o.Traffic.Input, now, time.Time{}, 0
}

// Advice says what to do about a program that did not settle.
func (s *Settle) Advice(o Observation, now time.Time) string {
	if o.Unseen() && o.Commands.Waiting() && o.Return(now) == prompt.Away {
		return "No prompt has come since the last line, and nothing else can show that the program is back. " +
			"If it shows none, give a quiet window, or wait for its text."
	}
	if len(s.rows) == 0 || now.Sub(s.changed) > max(timing.Horizon+timing.Quiet, s.Quiet) {
		return "The screen is still. To take that as settled while the program is busy, give a quiet window."
	}
	rows := fmt.Sprintf("Row %d keeps", s.rows[0])
	if len(s.rows) > 1 {
		rows = fmt.Sprintf("%d rows, from row %d to row %d, keep", len(s.rows), s.rows[0], slices.Max(s.rows))
	}
	return rows + " changing. If that is a clock or a spinner, ignore it by region or by pattern."
}
