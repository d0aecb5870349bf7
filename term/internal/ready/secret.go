package ready

import (
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// A Secret decides when one may be typed. It never goes as type-ahead.
type Secret struct {
	Prompt match.Pattern // or the usual ones
	settle Settle
}

// Asked reports whether the program shows a request that has not been answered.
// redrawn is set if only its having been drawn again tells it from the last.
func (s *Secret) Asked(o Observation) (asked, redrawn bool) {
	// A closed program could be a relay to an editor. Unless something shows that it is one, a prompt that is given is taken at its word.
	unseen := o.Unseen() && (s.Prompt.Len() == 0 || o.Carried() || o.Outside)
	asker := prompt.Asker{Screen: o.Screen, Line: o.Reader(), Kind: prompt.KindOf(o.Name), Unseen: unseen, Typed: o.Draft.Text}
	r, ok := asker.Secret(s.Prompt)
	if !ok || o.Unread+o.Inner.Unread > 0 {
		return false, false
	}
	if r.Text == "" { // only a program that is seen to read can ask without words
		return o.Reading && !o.Unseen(), false
	}
	last := o.Draft.Answered
	if last.Screen == nil {
		return true, false
	}
	shift := prompt.Moment{Screen: o.Screen, Scrolled: o.Scrolled}.Shift(last)
	if last.Line(r.Row+shift) != r.Text || !r.Passed && last.Cursor.Row != o.Screen.Cursor.Row+shift {
		return true, false
	}
	row := o.Screen.Flatten(vt.Region{Row: r.Row, Rows: 1})
	return row.Fresh(0, len(row.Text)), true
}

// Step reports whether the secret may go now.
func (s *Secret) Step(o Observation, now time.Time) bool {
	settled, line := s.settle.Step(o, now) != "", o.Reader()
	switch asked, redrawn := s.Asked(o); {
	case !asked:
		return false
	case line.Canonical && line.Echo && !o.Reading: // it may still turn echo off
		return false
	case settled:
		return true
	case redrawn, o.Unseen() && (o.EchoDue || o.Traffic.Entered && !o.Traffic.answeredFromAfar(now)):
		return false
	case o.Unseen():
		return o.Calm() && now.Sub(o.Traffic.Last) >= o.pause()
	}
	return o.Waiting()
}
