package ready

import (
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/timing"
)

// An Ask decides when a line may be typed whose reply is wanted, and when that reply is whole.
type Ask struct {
	Prompt match.Pattern
	settle Settle
}

// prompts reports whether the prompt is at the cursor, and is not the one at which the last line was typed.
func (a *Ask) prompts(o Observation, now time.Time) bool {
	return prompt.Matches(o.Screen, a.Prompt) && (!o.Unseen() || !o.Traffic.Typed || !o.EchoDue && o.Traffic.answeredFromAfar(now) && (!o.Commands.Unmoved(o.Screen) || o.Return(now) != prompt.Away))
}

// MayBegin reports whether all earlier lines are over, so that the next prompt will be this line's.
// It is for a program that is out of sight: Input shows as much of any other.
func (a *Ask) MayBegin(o Observation, now time.Time) bool {
	settled := a.settle.Step(o, now) != ""
	switch {
	case !o.Unseen():
		return true
	case o.misreading(now):
		return false
	case o.Commands.TypedAt(a.Prompt) && o.Return(now) == prompt.Away: // whatever a quiet window has said
		return false
	case o.Traffic.Settled == o.Traffic.Count && !o.Commands.Waiting():
		return true
	case !o.Traffic.Typed:
		return a.prompts(o, now) || prompt.At(o.Screen) && settled || !o.Traffic.Answered() && now.Sub(o.Traffic.Last) >= timing.Silence
	case o.Commands.Ahead(), o.Commands.Overtook(o.Screen):
		return o.Returned(now) || settled
	}
	if a.prompts(o, now) || o.Commands.Prompted() && o.Return(now) == prompt.Back {
		return true
	}
	// A peer that has never prompted may have nothing to say. Any other, or a login, may be on its way to a prompt.
	if !o.Commands.Prompts() {
		return settled && o.Draft.From.Screen == nil || now.Sub(o.Traffic.Last) >= o.Traffic.noAnswer() && (!o.loggingIn() || !o.Commands.Waiting())
	}
	if prompt.At(o.Screen) {
		return settled && !o.Commands.Lingers(o.Screen)
	}
	return settled && (o.Commands.Prompted() || o.Commands.Covered(o.Screen)) && now.Sub(o.Traffic.Last) >= timing.Quiet
}

// Whole is for a reply that has held the prompt. last says that nothing has followed the latest match.
// A reply may hold it by chance, so the program has to have stopped as well.
func (a *Ask) Whole(o Observation, last bool, now time.Time) bool {
	settled := a.settle.Step(o, now) != ""
	if o.Screen.Alt { // a multiplexer paints old prompts again
		last = false
	}
	switch {
	case settled && (!o.Unseen() || last || !o.Commands.Prompted()):
		return true
	case !last && !a.prompts(o, now):
		return settled && o.Return(now) == prompt.Back
	case !o.Unseen():
		return o.Waiting()
	}
	back := o.Return(now)
	switch {
	case back == prompt.Away && o.Screen.Alt:
		return false
	case back != prompt.Back && o.Commands.AtShell(): // a prompt that is new may be a part of the reply, at which the link has stalled
		return o.Calm() && now.Sub(o.Traffic.Last) >= timing.Quiet
	}
	return o.Calm() && (o.Commands.Editing() && back == prompt.Back || now.Sub(o.Traffic.Last) >= o.pause())
}
