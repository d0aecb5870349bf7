package stream

import (
	"slices"

	"github.com/skhost/skhost/term/match"
)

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
	missed  int
}

// longestOpen is the length at which a match stops growing, since each new Hit costs all of it.
const longestOpen = 64 << 10

// Scan starts a search, or takes up the same one where it was closed, so that
// to poll a growing backlog is linear too. Close it when done.
func (r *Reader) Scan(p match.Pattern, raw bool) *Scan {
	if raw {
		p = p.ForBytes()
	}
	for i, s := range r.shelved {
		if s.raw == raw && s.pattern.Equal(p) {
			r.shelved = slices.Delete(r.shelved, i, i+1)
			return s
		}
	}
	return &Scan{reader: r, pattern: p, search: p.Search(r.buf.limit), raw: raw, moves: r.moves, at: r.from(), missed: r.Dropped()}
}

// Close ends the scan.
func (s *Scan) Close() {
	const longWay, mostShelved = 4 << 10, 32
	r := s.reader
	if r.Dropped() == 0 {
		r.searched = r.pos // the next search may be for something else
	}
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
	s.advance()
	switch r := s.reader; {
	case s.hit == nil || s.hit.Open:
		r.searched = s.at.pos
	case r.Dropped() > 0:
		r.searched = s.hit.end.pos
	default:
		r.searched = r.pos
	}
	return s.hit
}

// Missed returns how many bytes were dropped before the scan could search them.
func (s *Scan) Missed() int { return s.missed }

func (s *Scan) advance() {
	b := s.reader.buf
	if s.moves != s.reader.moves || (s.hit == nil || s.hit.Open) && s.at.pos < b.start {
		s.search.Reset()
		s.moves, s.at, s.hit, s.missed = s.reader.moves, s.reader.from(), nil, s.reader.Dropped()
	}
	if s.hit != nil && (!s.hit.Open || s.at.pos >= b.stop(s.raw) && !b.ended) {
		return
	}
	// Steps start small, so that a match near the front of a large backlog is cheap.
	const firstStep, lastStep = 256, 16 << 10
	begin, known := s.at, s.search.Len()
	s.decided = false
	for !s.decided && s.at.pos < b.stop(s.raw) {
		step := min(firstStep+2*(s.at.pos-s.reader.pos), lastStep)
		s.decided = s.search.Extend(func(text []byte) []byte {
			return b.readSome(text, &s.at, min(s.at.pos+step, b.stop(s.raw)), s.raw)
		})
		if s.at.plain.undo == 0 {
			continue
		}
		// Text that is about to be taken back was there to be read.
		if s.judge(begin, known, false) && (!s.at.plain.overstruck || s.hit.End < s.search.Len()) {
			s.decided = true
			return
		}
		s.search.Retract(s.at.plain.takeBack)
		begin, known, s.decided = s.at, s.search.Len(), false
		if s.hit != nil && s.hit.End > known {
			s.hit = nil
		}
	}
	s.judge(begin, known, b.ended)
}

// judge sets the hit for the text so far, which had the length known at the place begin
// and has only grown since. It reports whether there is one that cannot grow.
func (s *Scan) judge(begin place, known int, final bool) bool {
	found, ok := s.search.Result(final)
	if !ok {
		s.hit = nil
		return false
	}
	// A match ends in the new text, unless it was there before.
	if s.hit != nil && s.hit.End == found.End {
		s.hit = s.newHit(found, s.hit.end, true)
	} else {
		s.hit = s.newHit(found, s.locate(begin, found.End-known), true)
	}
	s.hit.Open = !final && len(found.Text) < longestOpen && s.search.CanGrow()
	return !s.hit.Open
}

// Rest returns an empty match at the end of the output, for a wait that ends without text.
func (s *Scan) Rest() *Hit {
	end := s.at
	if end.plain.undo = 0; s.raw {
		end = s.reader.buf.skip(s.reader.from(), s.at.pos)
	}
	return s.newHit(match.Found{}, end, false)
}

// locate returns the first place that lies n bytes of text after p.
func (s *Scan) locate(p place, n int) place {
	b := s.reader.buf
	if s.raw {
		return b.skip(s.reader.from(), p.pos+max(n, 0))
	}
	// Text is seldom longer than its bytes, so most matches take one long step and one short.
	for most := chunkSize; n > 0 && p.pos < s.at.pos; {
		step, next := max(min(n-1, most), 1), p
		b.scratch = b.readSome(b.scratch[:0], &next, min(p.pos+step, s.at.pos), false)
		switch made := len(b.scratch); {
		case made >= n && step > 1:
			most = step / 2
		case made > n:
			p.taken += n
			return p
		default:
			p, n = next, n-made
			p.plain.undo = 0
		}
	}
	return p
}

func (s *Scan) newHit(found match.Found, end place, matched bool) *Hit {
	hit := &Hit{Found: found, Dropped: s.reader.Dropped(), start: s.reader.place, end: end, raw: s.raw}
	if hit.Dropped == 0 && (!matched || found.Start > 0) {
		hit.output = s.reader.buf.lend(hit.last())
	}
	return hit
}

// Commit consumes the output through a hit. The scan then goes on after it.
func (s *Scan) Commit(hit *Hit) { s.reader.move(hit.end) }
