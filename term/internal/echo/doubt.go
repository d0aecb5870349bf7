package echo

import (
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
)

// Doubt is for a line of which nothing was drawn before Enter, by a peer that has shown nothing at all.
// If it speaks at once it was listening, and does not echo. Otherwise it may be a login that is
// slow to begin, so the echo is looked for in its first output.
func (e *Line) Doubt() { e.doubted = true }

// Heard notes that output has come. late is set if the peer's first did not come at once.
func (f *Filter) Heard(late bool, now time.Time) {
	for _, e := range f.pending {
		if !e.doubted || !e.lapses.IsZero() {
			continue
		}
		if e.lapses = now; late {
			e.lapses = now.Add(timing.Echo)
		}
	}
	f.lapse(now)
}

// lapse takes the lines in doubt whose time is up to have no echo.
func (f *Filter) lapse(now time.Time) {
	if f.drop(func(e *Line) bool { return !e.lapses.IsZero() && !now.Before(e.lapses) }, now) {
		f.Seen = len(f.pending) == 0
	}
}

// quotes reports whether the cursor's row has a line in doubt after words that are no prompt, as an error message does.
func (f *Filter) quotes(e *Line) bool {
	if !e.doubted {
		return false
	}
	s := f.Emulator.Screen()
	before, ends := strings.CutSuffix(s.Line(s.Cursor.Row), string(e.verbatim))
	return ends && before != "" && !prompt.Shell(before)
}
