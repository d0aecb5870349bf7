// Package turn is a lock whose callers can give up.
package turn

import (
	"context"
	"errors"
	"time"
)

// A Turn is a lock that can be given up on.
type Turn chan struct{}

// New returns a turn that is free.
func New() Turn { return make(Turn, 1) }

// ErrStalled says that nothing moved for as long as the limit.
var ErrStalled = errors.New("stalled")

// Take waits for the turn, for at most limit.
func (t Turn) Take(ctx context.Context, limit time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	default:
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case t <- struct{}{}:
		return nil
	case <-timer.C:
		return ErrStalled
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Give ends the turn.
func (t Turn) Give() { <-t }
