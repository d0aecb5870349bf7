package stream

import (
	"bytes"
	"sync"

	"github.com/skhost/skhost/term/match"
)

// A Hit is what a Scan found. Its methods are safe across goroutines.
type Hit struct {
	match.Found
	// Dropped is how many bytes before the match were lost to the buffer's limit.
	Dropped int
	// Open is set if more output could make the match longer. Advance then goes on
	// searching, and may return another Hit or none.
	Open bool

	raw        bool
	start, end place
	output     output // without chunks if nothing is known to precede the match
	read       sync.Once
	before     string
}

// Offset returns where in the output the match ends.
func (h *Hit) Offset() int { return h.end.pos }

// last returns the offset after the last byte that made any of the match.
func (h *Hit) last() int { return h.end.pos + min(h.end.taken, 1) }

// rest returns what that byte made beyond the match.
func (h *Hit) rest() []byte {
	p := h.end
	return h.output.read(nil, &p, h.last(), false)
}

// Before returns the output that preceded the match, or "" if any was dropped. It does its work on the first call.
func (h *Hit) Before() string {
	h.read.Do(func() {
		if len(h.output.chunks) == 0 {
			return
		}
		p := h.start
		text := h.output.read(make([]byte, 0, h.last()-p.pos+1), &p, h.last(), h.raw)
		// An echo may have been marked in text that the search had passed already, so its offsets do not hold.
		h.before = string(text[:max(bytes.LastIndex(bytes.TrimSuffix(text, h.rest()), []byte(h.Text)), 0)])
	})
	return h.before
}
