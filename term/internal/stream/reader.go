package stream

import "slices"

// A Reader is one consumer's place in a Buffer.
type Reader struct {
	buf *Buffer
	place
	moves int // counts the changes of place, so that a Scan can tell that it is stale
	// shelved are closed scans that have come a long way since the last move, oldest first.
	shelved []*Scan
	// searched is where the output that is still needed starts: the reader's
	// place, or how far a scan has come without finding a match.
	searched int
	insists  bool
}

// Reader returns a new reader at the oldest byte that is kept.
func (b *Buffer) Reader() *Reader { return b.add(blind(b.start)) }

// Fork returns a new reader at the same place.
func (r *Reader) Fork() *Reader { return r.buf.add(r.from()) }

func (b *Buffer) add(p place) *Reader {
	r := &Reader{buf: b, place: p, searched: p.pos}
	b.readers = append(b.readers, r)
	return r
}

// Close frees the buffer from keeping bytes for r.
func (r *Reader) Close() {
	r.buf.readers = slices.DeleteFunc(r.buf.readers, func(o *Reader) bool { return o == r })
}

// Insist sets whether the buffer keeps, past its limit, what r has yet to search. See Buffer.Full.
func (r *Reader) Insist(on bool) { r.insists = on }

// Dropped returns how many bytes the buffer dropped before r could read them.
func (r *Reader) Dropped() int { return max(r.buf.start-r.pos, 0) }

// from returns the place of the first byte that r can still read.
func (r *Reader) from() place {
	if r.Dropped() > 0 {
		return blind(r.buf.start)
	}
	return r.place
}

func (r *Reader) move(p place) {
	p.open = false
	r.place, r.searched = p, p.pos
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

// Final returns what is unread, less that many bytes at its end, with each line as it finally reads, and leaves it unread.
func (r *Reader) Final(less int) string {
	p := r.from()
	return r.buf.final(p, max(min(r.buf.stop(false), r.buf.end-less), p.pos))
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
