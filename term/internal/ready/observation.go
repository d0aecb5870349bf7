// Package ready decides when a program has settled, and when it wants input. Its deciders
// take a series of observations and the time of each, and have no lock, clock or descriptor.
package ready

import (
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// An Observation is everything that can be known of the program at one moment.
type Observation struct {
	probe.Evidence
	probe.Line
	Traffic Traffic
	Screen  *vt.Screen
	// Moving is set if bytes moved during the look, are about to, or are part of an unfinished update.
	Moving   bool
	EchoDue  bool // the echo of a line that was sent is still to come
	Updating bool // a synchronized update is open
	Over     bool // the program has exited, or the terminal is closed
}

// Traffic is the history of a terminal that the deciders reason with.
type Traffic struct {
	Count    uint64        // of reads and inputs
	Last     time.Time     // of either
	Input    uint64        // Count at the last input
	Settled  uint64        // Count when the program last settled
	Tick     time.Duration // the longest timer that it had then, if it was not idle
	EscapeAt time.Time     // when the last input was sent, if it ended in a bare Escape
}

// Answered reports whether there has been output since the last input.
func (t Traffic) Answered() bool { return t.Count > t.Input }

// Horizon returns the longest timer that counts now.
func (t Traffic) Horizon(now time.Time) time.Duration {
	if now.Sub(t.EscapeAt) < timing.EscapeHorizon {
		return timing.EscapeHorizon
	}
	return timing.Horizon
}

// Calm reports whether nothing is happening at this instant.
func (o Observation) Calm() bool { return !o.Moving && !o.Running && o.Unread == 0 }

// Idle reports whether the kernel proves that only input can make the program go on.
func (o Observation) Idle() bool {
	return o.Calm() && o.Reading && !o.Hidden && !o.Outside && o.Timer == 0
}

// Relaying reports whether the terminal is served by something out of sight, as with ssh or a tmux client.
func (o Observation) Relaying() bool { return o.Outside && (o.Reading || !o.Canonical) }

// prompting reports whether the answer to the last input has left the cursor in the middle of a row, as a prompt does.
func (o Observation) prompting() bool {
	return o.Traffic.Answered() && !o.EchoDue && o.Screen.Cursor.Col > 1
}

// polling reports whether the program may be taking input between short sleeps, as games do.
func (o Observation) polling() bool {
	return !o.Reading && !o.Canonical && o.Timer > 0 && o.Timer <= timing.LongestPoll
}
