// Package stream keeps a program's unread output, and reads or searches it as
// raw bytes or as text. Nothing here is safe across goroutines.
package stream

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

const chunkSize = 64 << 10

// A Buffer holds output until every Reader has passed it, up to a limit.
// Offsets count from the first byte of output.
type Buffer struct {
	output
	limit   int
	start   int // the first byte that is kept
	held    int // text stops here
	readers []*Reader
	lent    int    // a match refers to chunks below this offset, so they cannot be reused
	spare   []byte // a chunk to reuse
	tip     place  // where CutLine last looked from
	scratch []byte // for text that is only measured
}

type span struct{ from, to int }

// New returns a buffer that keeps at most limit unread bytes, for a screen of 80 by 24.
func New(limit int) *Buffer { return &Buffer{size: size{80, 24}, limit: limit, held: math.MaxInt} }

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
// move to a given row, which is how some devices end theirs and how tmux begins to scroll. end is empty if there is neither.
func (b *Buffer) CutLine(p []byte) (line, end, rest []byte) {
	line, rest, _ = bytes.Cut(p, []byte{'\n'})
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
		if e, _ := c.obey(t); e == jump && strings.IndexByte("Hfdr", t.final) >= 0 && t.in == control {
			return p[:from], p[from : i+n], p[i+n:]
		}
		i, from = i+n, i+n
	}
	return line, p[len(line) : len(p)-len(rest)], rest
}

// Finish says that the program has ended, so that nothing is left waiting for a next byte.
func (b *Buffer) Finish() { b.ended = true }

func (b *Buffer) stop(raw bool) int {
	if raw {
		return b.end
	}
	return min(b.end, b.held)
}

// lend returns a copy of the output that stays good up to the offset to.
func (b *Buffer) lend(to int) output {
	b.lent = max(b.lent, to)
	lent := b.output
	lent.chunks = slices.Clone(b.chunks[:(to-b.base+chunkSize-1)/chunkSize])
	return lent
}
