package ready

import (
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// An Input decides when one input may go. If its deadline passes the input goes as
// type-ahead, and later input does not wait again until the program has read.
type Input struct {
	*Typist
	Deadline time.Time
	// Chord is set for a key that is no text. A relay may have a use for it, whatever its program is doing.
	Chord bool
	// Text is set for the start of more than a key, and Line if Enter will follow. The input before may have ended the program.
	Text, Line bool

	began   time.Time
	settle  Settle
	raw     time.Time // since when a program that has shown no prompt has been in raw mode
	reading time.Time // since when a thread has been waiting for input
	lines   bool      // in canonical mode
	sleeper int       // the thread that seems to poll, and since when
	slept   time.Time
	cursor  vt.Cursor // and since when it has been there
	moved   time.Time
}

// Step reports whether the input may go now.
func (in *Input) Step(o Observation, now time.Time) bool {
	if in.began.IsZero() {
		in.began = now
	}
	if in.queued && o.Unread+o.Inner.Unread == 0 {
		if in.Ahead, in.queued = false, false; o.Hidden && now.Sub(o.Traffic.InputAt) < timing.Quiet {
			in.deaf = o.Foreground
		}
	}
	switch wanted := o.Over || in.wanted(o, now); {
	case wanted:
		if in.Ahead, in.queued = false, false; o.Canonical && o.Idle() && !o.Relayed {
			in.Editing = &o
		}
	case in.Ahead && (!o.Reading || o.Unseen()), !now.Before(in.Deadline), in.Chord && o.RelayReading && !o.Reading && now.Sub(in.began) >= timing.Silence:
		in.Ahead = true
	default:
		return false
	}
	return true
}

func (in *Input) wanted(o Observation, now time.Time) bool {
	t := o.Traffic
	if lines := o.Reader().Canonical; o.Reading && (in.reading.IsZero() || lines && !in.lines) {
		in.reading, in.lines = now, lines
	}
	// A quiet window settles a busy program too.
	settled := t.Settled == t.Count && o.Calm() && (o.Reading || o.Unseen() || o.polling()) || in.settle.Step(o, now) != ""
	switch {
	case o.Unread+o.Inner.Unread > 0, o.misreading(now):
		return false
	case !t.Typed && t.Answered() && o.loggingIn() && now.Sub(t.Last) < timing.Silence && !prompt.At(o.Screen) && !prompt.FullScreen(o.Screen):
		return false // a shell may take a while between the banner and its first prompt
	case in.Text && (in.Line || t.Entered && (t.Awaited != t.Input || o.Commands.Waiting())) && o.mayBeLeaving() && !in.caughtUp(o, now):
		return false
	case settled && (t.Typed || t.Answered() || !o.Unseen()):
		in.promptless = in.promptless && o.Commands.Waiting()
		return true
	case t.Escaped && !o.Reader().Canonical && t.Horizon(now) == timing.EscapeHorizon:
		// What follows too soon on Escape is taken for one sequence with it. A program that has drawn and stopped has made up its mind.
		waited := now.Sub(t.InputAt) - t.RoundTrip
		return o.Unseen() && (waited >= timing.RemoteEscape || waited >= timing.ShortEscape && t.Answered() && now.Sub(t.Last) >= o.pause())
	case o.Unseen():
		return in.unseenWants(o, now)
	case o.Reading && t.Entered && (!o.Reader().Canonical || t.Raw) && prompt.KindOf(o.Name) != prompt.AShell:
		// Enter may have set a short timer going, before which keys are lost, even by a program that has
		// left raw mode to exit. One that never settles gets the longest.
		return now.Sub(in.reading) >= timing.Horizon || now.Sub(t.InputAt) >= timing.Horizon && t.Typed && o.Calm() && !in.lines
	case o.Reading:
		return o.Calm() || now.Sub(in.reading) >= timing.ReaderGrace
	case !o.Calm() || !o.polling():
		return false
	case o.Timed != in.sleeper:
		in.sleeper, in.slept = o.Timed, now
	case now.Sub(in.slept) >= timing.Quiet:
		in.poller = o.Timed
	}
	return o.Timed == in.poller
}

// caughtUp reports whether all that the program had to say to the last input has come, even over a slow line.
// Output that goes on is an animation if it leaves the cursor in one place, or lasts too long for anything else.
func (in *Input) caughtUp(o Observation, now time.Time) bool {
	t, waited := o.Traffic, now.Sub(o.Traffic.InputAt)
	if in.moved.IsZero() || in.cursor != o.Screen.Cursor {
		in.cursor, in.moved = o.Screen.Cursor, t.Last
	}
	if now.Sub(in.moved) >= timing.Quiet && !t.replying(now) {
		return t.answeredFromAfar(now) || waited >= t.noAnswer()
	}
	return waited >= timing.Horizon+t.noAnswer() && t.Answered() && t.Last.Sub(t.run) >= timing.Backlog
}

// unseenWants judges a program that takes input whether or not it wants any. A line
// that overtakes its prompt is echoed twice, or flushed.
func (in *Input) unseenWants(o Observation, now time.Time) bool {
	t, raw := o.Traffic, !o.Reader().Canonical
	still, waited := now.Sub(t.Last), now.Sub(t.InputAt)
	awake := o.Running && now.Sub(in.began) < timing.ReaderGrace
	switch back := o.Return(now); {
	case !raw && !o.Reading && o.Foreground != in.deaf && t.Entered:
		return false // it has to answer the knock, or settle at a prompt
	case awake, o.Running && t.Entered:
		return false
	case !raw:
		return true
	case !t.Entered && !o.Outside && !o.Carried():
		return true
	case !t.Entered && in.Text && (!o.Draft.AtShell() || o.Draft.Edited):
		return t.answeredGivenPause(now) && still >= o.pause() || waited >= t.noAnswer()
	case !t.Entered:
		return t.Answered() || still >= timing.KeyGap
	case !t.Typed && (!t.Answered() || !o.Carried() && !prompt.At(o.Screen)):
		if in.raw.IsZero() { // ssh is so only once it has logged in
			in.raw = now
		}
		return now.Sub(in.raw) >= timing.Silence
	case !t.Typed:
		return prompt.At(o.Screen) || waited >= timing.Silence && prompt.FullScreen(o.Screen)
	case back == prompt.Back && prompt.At(o.Screen) && (o.Commands.Waiting() || o.Commands.Knows(o.Screen)) && t.answeredFromAfar(now) && !o.EchoDue:
		in.promptless = false
		return true
	case back != prompt.Away || !o.Commands.Waiting():
		in.promptless = false
		return o.Carried() && t.answeredGivenPause(now) && still >= o.pause() || waited >= timing.Horizon+t.noAnswer() && prompt.FullScreen(o.Screen)
	case in.promptless:
		return t.Answered() || still >= timing.KeyGap
	}
	// The command may be reading, as cat does. Lines keep until they are read, but a program that is starting may flush keys.
	need := timing.Quiet
	if in.Chord {
		need = timing.Silence
	}
	in.promptless = still >= need && (t.answeredFromAfar(now) || waited >= t.noAnswer())
	return in.promptless
}

// Unasked reports whether the last input went to a program that had not shown that it wanted any.
func (t *Typist) Unasked() bool { return t.Ahead || t.promptless }

// Prompted notes that the program has shown that it does.
func (t *Typist) Prompted() { t.Ahead, t.promptless = false, false }
