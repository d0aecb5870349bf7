package stream

import "slices"

// An output is the bytes that a Buffer has, with all that decides their text.
type output struct {
	size   size
	chunks [][]byte // all but the last are full
	base   int      // the offset of chunks[0]
	end    int
	echoes []span // in order; text leaves them out
	ended  bool
}

// A place is an offset, with all that is needed to go on reading text from it.
type place struct {
	pos   int
	plain plain
	// taken is how much of the text that the next byte makes has been read, since a match may end inside a REP or a gap.
	taken int
	// open is set while the text of this read or search ends in the middle of a
	// line, which an echo's line end must then close.
	open bool
}

// bytes returns the bytes at pos, up to the offset to or the end of their chunk.
func (b *output) bytes(pos, to int) []byte {
	chunk := b.chunks[(pos-b.base)/chunkSize][(pos-b.base)%chunkSize:]
	return chunk[:min(len(chunk), to-pos)]
}

// piece is bytes that also stops at the edges of an echo. It says whether the bytes are an echo's, and its last.
func (b *output) piece(pos, to int) (src []byte, echo, ends bool) {
	i, _ := slices.BinarySearchFunc(b.echoes, pos+1, func(e span, pos int) int { return e.to - pos })
	switch {
	case i == len(b.echoes):
		return b.bytes(pos, to), false, false
	case pos < b.echoes[i].from:
		return b.bytes(pos, min(to, b.echoes[i].from)), false, false
	}
	src = b.bytes(pos, min(to, b.echoes[i].to))
	return src, true, pos+len(src) == b.echoes[i].to
}

// read appends the bytes or the text from p up to the offset to, and moves p there.
func (b *output) read(dst []byte, p *place, to int, raw bool) []byte {
	for p.pos < to {
		if dst = b.readSome(dst, p, to, raw); p.plain.undo > 0 {
			dst = p.plain.takeBack(dst)
		}
	}
	return dst
}

// readSome is one step of read. It only adds to dst, and leaves it to the caller to take text back.
func (b *output) readSome(dst []byte, p *place, to int, raw bool) []byte {
	if raw {
		src := b.bytes(p.pos, to)
		p.pos += len(src)
		return append(dst, src...)
	}
	src, echo, ends := b.piece(p.pos, to)
	p.plain.size = b.size
	before, rewrote := len(dst), p.plain.rewrote
	dst, n := p.plain.append(dst, src)
	if p.pos += n; echo {
		dst, p.plain.undo, p.plain.rewrote = dst[:before], 0, rewrote
		if ends && n == len(src) && p.open {
			dst = append(dst, '\n')
		}
	}
	if b.ended && p.pos == b.end {
		dst = p.plain.finish(dst)
	}
	if p.taken > 0 && n > 0 {
		dst, p.taken = slices.Delete(dst, before, min(before+p.taken, len(dst))), 0
	}
	if len(dst) > before {
		p.open = dst[len(dst)-1] != '\n'
	}
	return dst
}

// blind returns the place at an offset before which the output is not known.
func blind(pos int) place {
	p := place{pos: pos}
	if pos > 0 {
		p.plain.row, p.plain.saved.row = unknownRow, unknownRow
	}
	return p
}

// skip returns the place at the offset to, without making text of what lies before it.
func (b *output) skip(p place, to int) place {
	const lookBack = 1024 // enough to know whether an escape sequence is open, and the column
	if from := max(to-lookBack, b.base); from > p.pos {
		p = blind(from)
	}
	var scratch [2 * lookBack]byte
	b.read(scratch[:0], &p, to, false)
	if p.open = false; p.plain.returned && p.plain.col == 0 {
		p.plain.endLine(nil, 0) // a CR that was held goes with the rest
	}
	return p
}
