package stream

// Pass consumes the output through a hit that another reader of the buffer found, unless r is beyond it.
func (r *Reader) Pass(hit *Hit) {
	if r.pos < hit.end.pos {
		r.move(hit.end)
	}
}

// Tip returns a new reader of the output that is still to come, for raw scans.
func (b *Buffer) Tip() *Reader { return b.add(place{pos: b.end}) }
