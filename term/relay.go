package term

import (
	"bytes"
	"sync"
	"time"

	"github.com/skhost/skhost/term/timing"
)

// mostRelayed is how far, in bytes, a Relay's reader may fall behind.
const mostRelayed = 16 << 20

// A Relay hands events to a reader that may be slow, on a goroutine of its own, so that the
// terminal never waits for it. A reader that keeps up has each event before the terminal goes on.
type Relay struct {
	read func(e Event, skipped int)

	mu      sync.Mutex
	queue   []Event
	size    int
	skipped int           // the events dropped since the reader had its last
	done    chan struct{} // closed when the queue is empty again; nil while it is
}

// NewRelay returns a relay to read. If that falls 16 MiB behind, the oldest events are
// dropped, and skipped says how many went before this one.
func NewRelay(read func(e Event, skipped int)) *Relay { return &Relay{read: read} }

// Send is the Listener.
func (r *Relay) Send(e Event) {
	e.Data = bytes.Clone(e.Data)
	r.mu.Lock()
	r.queue, r.size = append(r.queue, e), r.size+e.size()
	for r.size > mostRelayed && len(r.queue) > 1 {
		r.take()
		r.skipped++
	}
	behind := r.done != nil
	if !behind {
		r.done = make(chan struct{})
		go r.deliver()
	}
	r.mu.Unlock()
	if !behind {
		r.Flush(timing.Handover)
	}
}

// Flush waits, for at most limit, until the reader has had every event.
func (r *Relay) Flush(limit time.Duration) {
	r.mu.Lock()
	done := r.done
	r.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-time.After(limit):
		}
	}
}

func (e Event) size() int {
	const overhead = 512
	return len(e.Data) + len(e.Text) + overhead
}

func (r *Relay) take() Event {
	e := r.queue[0]
	r.queue[0], r.queue, r.size = Event{}, r.queue[1:], r.size-e.size()
	return e
}

func (r *Relay) deliver() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.queue) > 0 {
		e, skipped := r.take(), r.skipped
		r.skipped = 0
		r.mu.Unlock()
		r.read(e, skipped)
		r.mu.Lock()
	}
	close(r.done)
	r.done = nil
}
