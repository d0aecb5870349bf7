// Package stream keeps a program's unread output, and reads or searches it as
// raw bytes or as text. Nothing here is safe across goroutines.
package stream

import (
	"math"
	"slices"
)

const chunkSize = 64 << 10

// A Buffer holds output until every Reader has passed it, up to a limit.
// Offsets count from the first byte of output.
type Buffer struct {
	limit      int
	chunks     [][]byte // all but the last are full
	base       int      // the offset of chunks[0]
	start, end int      // the bytes that are kept
	echoes     []span   // in order; text leaves them out
	held       int      // text stops here
	ended      bool
	readers    []*Reader
	lent       int    // a match refers to chunks below this offset, so they cannot be reused
	spare      []byte // a chunk to reuse
}

type span struct{ from, to int }

// New returns a buffer that keeps at most limit unread bytes.
func New(limit int) *Buffer { return &Buffer{limit: limit, held: math.MaxInt} }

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

// Trim lets go of what every reader has passed, and drops the oldest bytes past the limit.
func (b *Buffer) Trim() {
	needed := b.end
	for _, r := range b.readers {
		needed = min(needed, r.pos)
	}
	b.start = max(b.start, needed, b.end-b.limit)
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

// Hold keeps the bytes from an offset on out of the text, until it is known whether they are an echo.
func (b *Buffer) Hold(from int) { b.held = from }

// Unhold ends a Hold.
func (b *Buffer) Unhold() { b.held = math.MaxInt }

// Holding reports whether a Hold keeps anything back.
func (b *Buffer) Holding() bool { return b.held < b.end }

// MarkEcho leaves an echoed line, with its line end, out of the text.
func (b *Buffer) MarkEcho(from, to int) { b.echoes = append(b.echoes, span{from, to}) }

// Finish says that the program has ended, so that nothing is left waiting for a next byte.
func (b *Buffer) Finish() { b.ended = true }

// A place is an offset, with all that is needed to go on reading text from it.
type place struct {
	pos   int
	plain plain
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

// read appends the bytes or the text from p up to the offset to, and moves p there.
func (b *Buffer) read(dst []byte, p *place, to int, raw bool) []byte {
	for p.pos < to {
		before := len(dst)
		i, _ := slices.BinarySearchFunc(b.echoes, p.pos+1, func(e span, pos int) int { return e.to - pos })
		var src []byte
		switch {
		case raw:
			src = b.bytes(p.pos, to)
			dst = append(dst, src...)
		case i == len(b.echoes):
			src = b.bytes(p.pos, to)
			dst = p.plain.append(dst, src)
		case p.pos < b.echoes[i].from:
			src = b.bytes(p.pos, min(to, b.echoes[i].from))
			dst = p.plain.append(dst, src)
		default:
			src = b.bytes(p.pos, min(to, b.echoes[i].to))
			dst = p.plain.append(dst, src)[:before]
			if p.open && p.pos+len(src) == b.echoes[i].to {
				dst = append(dst, '\n')
			}
		}
		p.pos += len(src)
		if !raw && b.ended && p.pos == b.end && p.plain.cr {
			dst, p.plain.cr = append(dst, '\r'), false
		}
		if len(dst) > before {
			p.open = dst[len(dst)-1] != '\n'
		}
	}
	return dst
}

// skip returns the place at the offset to, without making text of what lies before it.
func (b *Buffer) skip(p place, to int) place {
	const lookBack = 1024 // enough to know whether an escape sequence is open
	if from := max(to-lookBack, b.start); from > p.pos {
		p = place{pos: from}
	}
	var scratch [lookBack + 1]byte
	b.read(scratch[:0], &p, to, false)
	return place{pos: to, plain: plain{syntax: p.plain.syntax, midLine: p.plain.midLine}}
}

// lend returns a copy of the buffer that stays good up to the offset to.
func (b *Buffer) lend(to int) *Buffer {
	b.lent = max(b.lent, to)
	n := (to - b.base + chunkSize - 1) / chunkSize
	return &Buffer{chunks: slices.Clone(b.chunks[:n]), base: b.base, end: b.end, ended: b.ended, echoes: b.echoes}
}
