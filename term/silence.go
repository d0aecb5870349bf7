package term

import (
	"time"
)

// WithSilence returns a view of the same terminal whose waits also time out once there has been
// no output for this long since they began. Zero sets no such limit.
func (t *Terminal) WithSilence(limit time.Duration) *Terminal {
	view := *t
	view.silence = limit
	return &view
}

// A silence is a wait's limit on the time without output.
type silence struct {
	limit   time.Duration
	end     time.Time   // the wait's own deadline
	sources []*Terminal // whose output counts
	reached bool        // it is what ended the wait
}

// limitSilence brings the deadline forward, for expired to put it back as output comes.
func (w *waiter) limitSilence(t *Terminal) {
	if t.silence <= 0 || t.silence >= w.limit {
		return
	}
	if w.silence == nil {
		w.silence = &silence{limit: t.silence, end: w.deadline}
		w.deadline = w.began.Add(t.silence)
	}
	w.silence.sources = append(w.silence.sources, t)
}

// extend returns the deadline that the last output gives.
func (s *silence) extend(deadline time.Time) time.Time {
	for _, t := range s.sources {
		t.mu.Lock()
		t.catchUp()
		if later := t.heard.Add(s.limit); later.After(deadline) {
			deadline = later
		}
		t.mu.Unlock()
	}
	if s.reached = deadline.Before(s.end); !s.reached {
		return s.end
	}
	return deadline
}

// waited says, for an error, how long a wait that has timed out took.
func (w *waiter) waited() string {
	if w.silence != nil && w.silence.reached {
		return seconds(w.silence.limit) + " without output"
	}
	return seconds(w.limit)
}
