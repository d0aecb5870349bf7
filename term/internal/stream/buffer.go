// Package stream keeps a program's unread output, and reads or searches it as
// raw bytes or as text. Nothing here is safe across goroutines.
package stream

import (
	"bytes"
	"math"
	"slices"
)

const chunkSize = 64 << 10

// A Buffer holds output until every Reader has passed it, up to a limit.
// Offsets count from the first byte of output.
type Buffer struct {
	limit      int
	size       size
	chunks     [][]byte // all but the last are full
	base       int      // the offset of chunks[0]
	start, end int      // the bytes that are kept
	echoes     []span   // in order; text leaves them out
	held       int      // text stops here
	ended      bool
	readers    []*Reader
	lent       int    // a match refers to chunks below this offset, so they cannot be reused
	spare      []byte // a chunk to reuse
	tip        place  // where CutLine last looked from
	scratch    []byte // for text that is only measured
}

type span struct{ from, to int }

// New returns a buffer that keeps at most limit unread bytes, for a screen of 80 by 24.
func New(limit int) *Buffer { return &Buffer{limit: limit, size: size{80, 24}, held: math.MaxInt} }

// Resize sets the size of the screen, which decides where the cursor's moves end.
func (b *Buffer) Resize(cols, rows int) { b.size = size{cols, rows} }

// End returns the number of bytes of output so far.
func (b *Buffer) End() int { return b.end }

// Append adds output. Call Trim once the running scans have seen it.
func (b *Buffer) Append(p []byte) {
	b.end += len(p)
	for len(p) > 0 {
		if n := len(b.chunks); n == 0 || len(b.chunks[n-1]) == chunkSize {
			// The first chunk grows as it fills, since most programs print little.
			if b.spare == nil && n > 0 {
				b.spare = make([]byte, 0, chunkSize)
			}
			b.chunks, b.spare = append(b.chunks, b.spare), nil
		}
		last := &b.chunks[len(b.chunks)-1]
		n := min(len(p), chunkSize-len(*last))
		*last, p = append(*last, p[:n]...), p[n:]
	}
}

// Trim lets go of what every reader has passed, and drops the oldest bytes past
// the limit, unless a reader that insists has yet to search them.
func (b *Buffer) Trim() {
	needed, dropped := b.end, b.end-b.limit
	for _, r := range b.readers {
		if needed = min(needed, r.pos); r.insists && r.searched >= b.start {
			dropped = min(dropped, r.searched)
		}
	}
	b.start = max(b.start, needed, dropped)
	for b.base+chunkSize <= b.start {
		if b.base >= b.lent {
			b.spare = b.chunks[0][:0]
		}
		b.chunks[0], b.chunks = nil, b.chunks[1:]
		b.base += chunkSize
	}
	for len(b.echoes) > 0 && b.echoes[0].to <= b.start {
		b.echoes = b.echoes[1:]
	}
}

// Full reports whether a reader that insists is a whole limit behind. No more output should be added then.
func (b *Buffer) Full() bool {
	return slices.ContainsFunc(b.readers, func(r *Reader) bool {
		// What is held back can only be read once more has come.
		return r.insists && r.searched >= b.start && b.end-r.searched >= b.limit && r.searched < b.held
	})
}

// Hold keeps the bytes from an offset on out of the text, until it is known whether they are an echo.
func (b *Buffer) Hold(from int) { b.held = from }

// Unhold ends a Hold.
func (b *Buffer) Unhold() { b.held = math.MaxInt }

// Holding reports whether a Hold keeps anything back.
func (b *Buffer) Holding() bool { return b.held < b.end }

// MarkEcho leaves an echoed line, with its line end, out of the text.
func (b *Buffer) MarkEcho(from, to int) { b.echoes = append(b.echoes, span{from, to}) }

// CutLine cuts output that is about to be appended around what ends its first line: an LF, or a
// move to a given row, which is how some devices end theirs. end is empty if there is neither.
func (b *Buffer) CutLine(p []byte) (line, end, rest []byte) {
	line, rest, _ = bytes.Cut(p, []byte{'\n'})
	if bytes.IndexByte(line, esc) >= 0 {
		b.tip = b.skip(b.tip, b.end)
		c, from := b.tip.plain.cursor, 0
		c.size = b.size
		for i := 0; i < len(line); {
			if c.syntax == ground && printable(line[i]) {
				text, n := c.shown(line[i:])
				c.pass(text)
				i, from = i+n, i+n
				continue
			}
			t, n := c.next(line[i:])
			if e, _ := c.obey(t); e == jump && (t.final == 'H' || t.final == 'f' || t.final == 'd') && t.in == control {
				return p[:from], p[from : i+n], p[i+n:]
			}
			i, from = i+n, i+n
		}
	}
	return line, p[len(line) : len(p)-len(rest)], rest
}

// Finish says that the program has ended, so that nothing is left waiting for a next byte.
func (b *Buffer) Finish() { b.ended = true }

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

func (b *Buffer) stop(raw bool) int {
	if raw {
		return b.end
	}
	return min(b.end, b.held)
}

// bytes returns the bytes at pos, up to the offset to or the end of their chunk.
func (b *Buffer) bytes(pos, to int) []byte {
	chunk := b.chunks[(pos-b.base)/chunkSize][(pos-b.base)%chunkSize:]
	return chunk[:min(len(chunk), to-pos)]
}

// piece is bytes that also stops at the edges of an echo. It says whether the bytes are an echo's, and its last.
func (b *Buffer) piece(pos, to int) (src []byte, echo, ends bool) {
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
func (b *Buffer) read(dst []byte, p *place, to int, raw bool) []byte {
	for p.pos < to {
		if dst = b.readSome(dst, p, to, raw); p.plain.undo > 0 {
			dst = p.plain.takeBack(dst)
		}
	}
	return dst
}

// readSome is one step of read. It only adds to dst, and leaves it to the caller to take text back.
func (b *Buffer) readSome(dst []byte, p *place, to int, raw bool) []byte {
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
func (b *Buffer) skip(p place, to int) place {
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

// lend returns a copy of the buffer that stays good up to the offset to.
func (b *Buffer) lend(to int) *Buffer {
	b.lent = max(b.lent, to)
	n := (to - b.base + chunkSize - 1) / chunkSize
	return &Buffer{chunks: slices.Clone(b.chunks[:n]), size: b.size, base: b.base, end: b.end, ended: b.ended, echoes: b.echoes}
}
