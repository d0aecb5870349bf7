package term

import (
	"time"

	"github.com/skhost/skhost/term/timing"
)

// A caller that consumes the stream, or a handler, may be slower than the program. Once it
// is a whole buffer behind, the terminal stops reading, so the program waits in its write
// and nothing is skipped. The program must not wait for ever on a consumer that has turned to
// something else. Then the oldest output is dropped, and a search that needed it is an error.

// pressure is what tells a slow consumer from one that has gone. All of it is under t.mu.
type pressure struct {
	consumed time.Time // when the caller last searched or read the stream
	// Since when, with the buffer full, no handler has been called and a call has been sending input.
	unhandled, typing time.Time
	ending            bool // the program has ended, so what it left is read whatever the limit
}

// consuming notes that the caller searches or reads the stream.
func (t *Terminal) consuming() {
	t.pressure.consumed, t.pressure.typing = time.Now(), time.Time{}
	t.unread.Insist(true)
}

// handling notes that a handler is new, or is about to be called.
func (t *Terminal) handling(h *handler) {
	t.pressure.unhandled = time.Time{}
	h.reader.Insist(true)
}

// full reports whether the output has to stay unread for now.
func (t *Terminal) full() bool {
	p := &t.pressure
	if p.ending || t.closed || !t.stream.Full() {
		p.unhandled, p.typing = time.Time{}, time.Time{}
		return false
	}
	now := time.Now()
	if p.unhandled.IsZero() {
		p.unhandled = now
	}
	if p.typing.IsZero() || len(t.typing) == 0 {
		p.typing = now
	}
	if now.Sub(p.consumed) > timing.Consumer || now.Sub(p.typing) > timing.ConsumerInput {
		t.unread.Insist(false)
	}
	if now.Sub(p.unhandled) > timing.Consumer {
		for _, h := range t.handlers {
			h.reader.Insist(false)
		}
	}
	return t.stream.Full()
}

// skipped returns an error if the search has been kept from some of the output.
func (s search) skipped() error {
	t := s.Terminal
	t.mu.Lock()
	missed := s.scan.Missed()
	t.mu.Unlock()
	if missed == 0 {
		return nil
	}
	err := failf(KindIO, "cannot search all the unread output of %s: %s; call discard to go on from here", t.name, t.dropNote(missed))
	err.Notes = []string{"Start to expect sooner, or raise buffer."}
	return err
}
