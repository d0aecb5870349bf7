package stream

import (
	"bytes"
	"slices"
	"sync"

	"github.com/skhost/skhost/term/match"
)

// A Reader is one consumer's place in a Buffer.
type Reader struct {
	buf *Buffer
	place
	moves int // counts the changes of place, so that a Scan can tell that it is stale
	// shelved are closed scans that have come a long way since the last move, oldest first.
	shelved []*Scan
}

// Reader returns a new reader at the oldest byte that is kept.
func (b *Buffer) Reader() *Reader { return b.add(place{pos: b.start}) }

// Fork returns a new reader at the same place.
func (r *Reader) Fork() *Reader { return r.buf.add(r.from()) }

func (b *Buffer) add(p place) *Reader {
	r := &Reader{buf: b, place: p}
	b.readers = append(b.readers, r)
	return r
}

// Close frees the buffer from keeping bytes for r.
func (r *Reader) Close() {
	r.buf.readers = slices.DeleteFunc(r.buf.readers, func(o *Reader) bool { return o == r })
}

// Dropped returns how many bytes the buffer dropped before r could read them.
func (r *Reader) Dropped() int { return max(r.buf.start-r.pos, 0) }

// from returns the place of the first byte that r can still read.
func (r *Reader) from() place {
	if r.Dropped() > 0 {
		return place{pos: r.buf.start}
	}
	return r.place
}

func (r *Reader) move(p place) {
	p.open = false
	r.place = p
	r.moves++
	r.shelved = nil
	r.buf.Trim()
}

// Read takes all that is unread, as text or raw.
func (r *Reader) Read(raw bool) []byte {
	p, to := r.from(), r.buf.stop(raw)
	data := r.buf.read(make([]byte, 0, max(to-p.pos, 0)), &p, to, raw)
	if raw {
		p = r.buf.skip(r.from(), to)
	}
	r.move(p)
	return data
}

// Discard drops all that is unread.
func (r *Reader) Discard() { r.move(r.buf.skip(r.from(), r.buf.end)) }

// Tail returns the last most bytes of what is unread, as text or raw, and leaves them unread.
func (r *Reader) Tail(most int, raw bool) []byte {
	p := r.from()
	if from := r.buf.end - most; from > p.pos {
		p = r.buf.skip(p, from)
	}
	return r.buf.read(nil, &p, r.buf.end, raw)
}

// A Scan searches a reader's unread output as it arrives, and consumes nothing until Commit.
type Scan struct {
	reader  *Reader
	pattern match.Pattern
	search  *match.Search
	raw     bool
	moves   int
	at      place
	hit     *Hit
	decided bool // no more output could change the hit
}

// A Hit is what a Scan found.
type Hit struct {
	match.Found
	// Dropped is how many bytes before the match were lost to the buffer's limit.
	Dropped int
	// Before returns the output that preceded the match, or "" if any was dropped.
	// It is safe across goroutines, and does its work on the first call.
	Before func() string
	end    place
}

// Offset returns where in the output the match ends.
func (h *Hit) Offset() int { return h.end.pos }

// Scan starts a search, or takes up the same one where it was closed, so that
// to poll a growing backlog is linear too. Close it when done.
func (r *Reader) Scan(p match.Pattern, raw bool) *Scan {
	for i, s := range r.shelved {
		if s.raw == raw && s.pattern.Equal(p) {
			r.shelved = slices.Delete(r.shelved, i, i+1)
			return s
		}
	}
	return &Scan{reader: r, pattern: p, search: p.Search(r.buf.limit), raw: raw, moves: r.moves, at: r.from()}
}

// Close ends the scan.
func (s *Scan) Close() {
	const longWay, mostShelved = 4 << 10, 32
	r := s.reader
	if s.moves != r.moves || s.at.pos-r.pos < longWay || s.hit != nil && !s.decided {
		s.search.Close()
		return
	}
	if r.shelved = append(r.shelved, s); len(r.shelved) > mostShelved {
		r.shelved = slices.Delete(r.shelved, 0, 1)
	}
}

// Advance searches the output that is new since the last call, and returns the
// match if there is one. It starts over if the reader has moved.
func (s *Scan) Advance() *Hit {
	b := s.reader.buf
	if s.moves != s.reader.moves || s.hit == nil && s.at.pos < b.start {
		s.search.Reset()
		s.moves, s.at, s.hit = s.reader.moves, s.reader.from(), nil
	}
	if s.hit != nil {
		return s.hit
	}
	// Steps start small, so that a match near the front of a large backlog is cheap.
	const firstStep, lastStep = 256, 16 << 10
	begin, known := s.at, s.search.Len()
	s.decided = false
	for step := firstStep; !s.decided && s.at.pos < b.stop(s.raw); step = min(4*step, lastStep) {
		s.decided = s.search.Extend(func(text []byte) []byte {
			return b.read(text, &s.at, min(s.at.pos+step, b.stop(s.raw)), s.raw)
		})
	}
	found, ok := s.search.Result(b.ended)
	if ok {
		// The match was not there at the last call, so it ends in what this one read.
		s.hit = s.newHit(found, s.locate(begin, found.End-known), found.Start)
	}
	return s.hit
}

// Rest returns an empty match at the end of the output, for a wait that ends without text.
func (s *Scan) Rest() *Hit {
	if s.raw {
		return s.newHit(match.Found{}, s.reader.buf.skip(s.reader.from(), s.at.pos), s.search.Len())
	}
	return s.newHit(match.Found{}, s.at, s.search.Len())
}

// locate returns the place n bytes of text after p.
func (s *Scan) locate(p place, n int) place {
	b := s.reader.buf
	if s.raw {
		return b.skip(s.reader.from(), p.pos+max(n, 0))
	}
	var text []byte
	for n > 0 && p.pos < s.at.pos {
		// Text is never longer than its bytes, but for one CR that was held.
		before := p
		text = b.read(text[:0], &p, min(p.pos+min(max(n-1, 1), chunkSize), s.at.pos), false)
		if n -= len(text); n < 0 {
			before.plain.cr = false
			return before
		}
	}
	return p
}

func (s *Scan) newHit(found match.Found, end place, before int) *Hit {
	hit := &Hit{Found: found, Dropped: s.reader.Dropped(), end: end, Before: func() string { return "" }}
	if hit.Dropped == 0 && before > 0 {
		to := min(end.pos+1, s.at.pos) // one more, for a CR that was held
		lent, p, raw := s.reader.buf.lend(to), s.reader.place, s.raw
		hit.Before = sync.OnceValue(func() string {
			text := lent.read(make([]byte, 0, to-p.pos+1), &p, to, raw)
			// An echo may have been marked in text that the search had passed already.
			if before > len(text) || !bytes.HasPrefix(text[before:], []byte(found.Text)) {
				return string(text[:max(bytes.LastIndex(text, []byte(found.Text)), 0)])
			}
			return string(text[:before])
		})
	}
	return hit
}

// Commit consumes the output through a hit. The scan then goes on after it.
func (s *Scan) Commit(hit *Hit) { s.reader.move(hit.end) }
