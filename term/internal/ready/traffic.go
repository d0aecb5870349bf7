package ready

import (
	"bytes"
	"slices"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/timing"
)

// Traffic is the history of a terminal that the deciders reason with.
type Traffic struct {
	Count   uint64        // of reads and inputs
	Last    time.Time     // of either
	Input   uint64        // Count at the last input
	InputAt time.Time     // or the start
	Typed   bool          // there has been input
	Entered bool          // the last input ended a line, or there has been none
	Escaped bool          // it ended in a bare Escape
	Raw     bool          // it went to a reader in raw mode
	Awaited uint64        // Input when a wait last found new text
	Settled uint64        // Count when the program last settled
	Tick    time.Duration // the longest timer that it had then, if it was not idle
	Poll    probe.Poll    // or the loop that it was found to have in a thread of its own

	// RoundTrip is how long the other end takes to answer a key. Until it has, this is a guess from its first output.
	RoundTrip time.Duration
	samples   [3]time.Duration
	sampling  time.Time // when the key went whose answer will be the next sample

	heard   time.Time // the last read
	resumed int       // how often the output has gone on by itself after a pause, since it was last quiet
	run     time.Time // when the output since then began
	misread time.Time // the last answer that could be taken for the start of a key
	replied time.Time // the last answer to a query

	// Late is set if the first output of all did not follow an input at once, so that the peer may not have been listening.
	Late bool
}

// Start returns the traffic of a new terminal.
func Start(now time.Time) Traffic {
	return Traffic{Count: 1, Input: 1, Last: now, InputAt: now, Entered: true}
}

// Send notes an input to a reader with those settings.
func (t *Traffic) Send(data []byte, reader probe.Line, now time.Time) {
	t.Raw = !reader.Canonical
	t.Entered = len(data) > 0 && bytes.ContainsAny(data[len(data)-1:], lineEnds)
	t.Escaped = bytes.HasSuffix(data, []byte{0x1b})
	// An answer is a sample only if it cannot be that of an earlier key, and holds no work.
	lost := now.Sub(t.sampling) >= timing.Quiet+2*t.RoundTrip
	if alone := now.Sub(t.InputAt) >= t.RoundTrip || t.samples[0] == 0; alone && lost && !t.Entered && !t.Escaped {
		t.sampling = now
	} else if lost {
		t.sampling = time.Time{}
	}
	if now.Sub(t.heard) >= timing.Quiet {
		t.resumed = 0
	}
	t.Count++
	t.Input, t.Last, t.InputAt, t.Typed = t.Count, now, now, true
}

// Receive notes a read.
func (t *Traffic) Receive(now time.Time) {
	switch {
	case !t.sampling.IsZero():
		sample := min(max(now.Sub(t.sampling), 1), timing.LongestTrip)
		if t.samples[0] == 0 {
			t.samples = [3]time.Duration{sample, sample, sample}
		}
		t.samples, t.sampling = [3]time.Duration{sample, t.samples[0], t.samples[1]}, time.Time{}
		sorted := t.samples
		slices.Sort(sorted[:])
		t.RoundTrip = sorted[1]
	case t.RoundTrip == 0:
		t.RoundTrip = min(2*now.Sub(t.InputAt)+1, timing.LongestTrip/2)
	}
	if gap := now.Sub(t.heard); gap >= timing.Quiet {
		t.resumed, t.run = 0, now
	} else if gap >= timing.Pause && t.Answered() {
		t.resumed++
	}
	t.Late = t.Late || t.Silent() && now.Sub(t.InputAt) >= timing.FirstAnswer
	t.Count++
	t.Last, t.heard = now, now
}

// Reply notes that answers to queries have been written. It counts, so that no look that began before is calm.
func (t *Traffic) Reply(now time.Time) {
	t.Count++
	t.replied = now
}

// Answering takes those answers as they are made. A report of the cursor in the first row begins as a key with a
// modifier does, so a reader such as BusyBox's waits for more of that, and loses what comes meanwhile.
func (t *Traffic) Answering(answers []byte, now time.Time) {
	if bytes.HasPrefix(answers, []byte("\x1b[1;")) && bytes.HasSuffix(answers, []byte("R")) {
		t.misread = now
	}
}

// replying reports whether what a distant program makes of that answer may still be on its way.
func (t Traffic) replying(now time.Time) bool {
	return t.samples[0] != 0 && now.Sub(t.replied) < t.RoundTrip*5/4+timing.Pause
}

// animated reports whether the program draws of its own accord, so that neither output nor a pause after it shows an answer.
func (t Traffic) animated() bool { return t.resumed >= 2 }

// Silent reports whether there has been no output at all.
func (t Traffic) Silent() bool { return t.heard.IsZero() }

// Answered reports whether there has been output since the last input.
func (t Traffic) Answered() bool { return t.Count > t.Input }

// answeredFromAfar is Answered without the output that was on its way already.
func (t Traffic) answeredFromAfar(now time.Time) bool {
	if t.samples[0] == 0 { // a guess is no reason to disbelieve an answer, only to wait for more
		return t.Answered()
	}
	return t.Answered() && (t.Last.Sub(t.InputAt) >= t.RoundTrip*3/4 || now.Sub(t.InputAt) >= t.noAnswer())
}

// answeredGivenPause is answeredFromAfar for a caller that also waits for a pause. On a link with next to no delay
// the pause lasts many round trips, and an answer that beats the last one is only a key that took less work.
func (t Traffic) answeredGivenPause(now time.Time) bool {
	return t.answeredFromAfar(now) || t.Answered() && t.RoundTrip < timing.Pause/10
}

// couldAnswer reports whether the last input has been answered, or could have been for some time.
func (t Traffic) couldAnswer(since time.Duration, now time.Time) bool {
	return t.answeredFromAfar(now) || t.samples[0] == 0 || now.Sub(t.InputAt) >= t.RoundTrip+since
}

// noAnswer is how long it takes to know that an input gets none.
func (t Traffic) noAnswer() time.Duration {
	if t.RoundTrip == 0 { // there has been no output to judge by
		return timing.Silence
	}
	return timing.Quiet + 2*t.RoundTrip
}

// Horizon returns the longest timer that counts now.
func (t Traffic) Horizon(now time.Time) time.Duration {
	if t.Escaped && now.Sub(t.InputAt) < timing.EscapeHorizon {
		return timing.EscapeHorizon
	}
	return timing.Horizon
}
