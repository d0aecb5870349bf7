package suite

import (
	"context"
	"fmt"
	"time"
)

// A limit ends a context when its time is up. Unlike a deadline, it can stand still for a person.
type limit struct {
	timer *time.Timer
	end   time.Time
}

type timeoutCause time.Duration

func (limit timeoutCause) Error() string {
	return fmt.Sprintf("stopped here at the time limit of %g s", time.Duration(limit).Seconds())
}

func newLimit(d time.Duration, cancel context.CancelCauseFunc) *limit {
	const century = 100 * 365 * 24 * time.Hour
	return &limit{time.AfterFunc(d, func() { cancel(timeoutCause(d)) }), time.Now().Add(min(d, century))}
}

// suspend stops the clock until resume is called.
func (l *limit) suspend() (resume func()) {
	if l == nil || !l.timer.Stop() {
		return func() {}
	}
	left := time.Until(l.end)
	return func() {
		l.end = time.Now().Add(left)
		l.timer.Reset(left)
	}
}
