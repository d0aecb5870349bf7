package echo

import (
	"time"

	"github.com/skhost/skhost/term/timing"
)

// Doubt is for a line of which nothing was drawn before Enter, by a peer that has shown nothing at all.
// If it speaks at once it was listening, and does not echo. Otherwise it may be a login that is
// slow to begin, so the echo is looked for in its first output.
func (f *Filter) Doubt(e *Line, now time.Time) { e.answerBy = now.Add(timing.Quiet) }

// heard notes that there is output.
func (f *Filter) heard(now time.Time) {
	for _, e := range f.pending {
		if e.answerBy.IsZero() || !e.lapses.IsZero() {
			continue
		}
		if e.lapses = now; !now.Before(e.answerBy) {
			e.lapses = now.Add(timing.Echo)
		}
	}
	f.Lapse(now)
}

// Lapse takes the lines in doubt whose time is up to have no echo.
func (f *Filter) Lapse(now time.Time) {
	if f.drop(func(e *Line) bool { return !e.lapses.IsZero() && !now.Before(e.lapses) }, now) {
		f.Seen = len(f.pending) == 0
	}
}
