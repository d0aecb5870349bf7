package session

import (
	"context"
	"sync"
	"time"
)

// A queue gives turns in the order in which they were asked for. The zero value is empty.
type queue struct {
	mu   sync.Mutex
	last chan struct{}
}

// A turn is a place in a queue. Its owner must call leave, once.
type turn struct{ ahead, done chan struct{} }

func (q *queue) join() turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := turn{ahead: q.last, done: make(chan struct{})}
	q.last = t.done
	return t
}

// await blocks until all that are ahead have left.
func (t turn) await(ctx context.Context) error {
	if t.ahead != nil {
		select {
		case <-t.ahead:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// leave does not block. Those behind a turn that was given up still wait for those ahead of it.
func (t turn) leave() {
	go func() {
		if t.ahead != nil {
			<-t.ahead
		}
		close(t.done)
	}()
}

// An overtaking lets other calls pass a script that takes longer than an input, and those
// that are queued behind it, since it may be waiting for one of them. The zero value is ready.
type overtaking struct {
	mu      sync.Mutex
	allowed context.Context // is done once that is so
	allow   context.CancelFunc
}

func (o *overtaking) current() (context.Context, context.CancelFunc) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.allowed == nil {
		o.allowed, o.allow = context.WithCancel(context.Background())
	}
	return o.allowed, o.allow
}

// hold calls leave once overtaking is allowed, unless forget comes first.
func (o *overtaking) hold(leave func()) (forget func() bool) {
	allowed, _ := o.current()
	return context.AfterFunc(allowed, leave)
}

// begin times the script that starts now.
func (o *overtaking) begin() (end func()) {
	_, allow := o.current()
	timer := time.AfterFunc(replyLimit, allow)
	return func() {
		if !timer.Stop() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.allowed = nil
		}
	}
}
