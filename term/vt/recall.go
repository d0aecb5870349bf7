package vt

import (
	"encoding/binary"
	"math/bits"
)

// A recall remembers what SGR sequences did. Coloured output repeats a few of them
// over and over, and looking one up costs far less than reading it and interning its pen.
type recall struct {
	entries *[1 << recallBits]recalled // nil until there has been much to remember
	seen    int
}

const (
	recallBits = 10
	// recallAfter is how many control sequences make the entries worth their memory.
	recallAfter = 4000
)

// A recalled is one sequence applied to one pen. Pens are indexes into the present tables.
type recalled struct {
	sequence [2]uint64 // from after "ESC [" to the final byte, and zeros
	from, to uint32
}

// csi reads the control sequence whose "ESC [" came just before p, and returns how many bytes it took.
func (e *native) csi(p []byte) int {
	const letter = 0x40
	if e.recall.entries == nil || len(p) < 16 {
		if e.recall.seen++; e.recall.seen == recallAfter {
			e.recall.entries = new([1 << recallBits]recalled)
		}
		return e.parseCSI(p)
	}
	// Of the bytes that belong in a sequence, only the final one has the bit of a letter.
	head, tail := binary.LittleEndian.Uint64(p), binary.LittleEndian.Uint64(p[8:])
	inHead, inTail := head&(letter*ones), tail&(letter*ones)
	headMask, borrow := bits.Sub64(inHead, 1, 0)
	headMask, tailMask := headMask^inHead, (inTail-borrow)^inTail
	n := (bits.Len64(headMask) + bits.Len64(tailMask) + 1) / 8
	if p[n-1] != 'm' {
		return e.parseCSI(p)
	}
	head, tail = head&headMask, tail&tailMask
	from := e.ink.pen()
	entry := &e.recall.entries[(head^bits.RotateLeft64(tail, 29)^uint64(from)<<40)*odd>>(64-recallBits)]
	if (entry.sequence[0]^head)|(entry.sequence[1]^tail)|uint64(entry.from^from) == 0 {
		e.pen, e.ink = e.tab.pens[entry.to], e.ink.withPen(entry.to)
		return n
	}
	return e.learn(entry, recalled{sequence: [2]uint64{head, tail}, from: from}, p, n)
}

// learn reads a sequence of n bytes that ends in "m", and remembers it if all it does is change the pen.
func (e *native) learn(entry *recalled, r recalled, p []byte, n int) int {
	for _, b := range p[:n-1] {
		if b < '0' || b > ';' {
			return e.parseCSI(p)
		}
	}
	e.parseCSI(p)
	r.to = e.ink.pen()
	*entry = r // if a sweep has just changed the indexes, it has also put these entries out of use
	return n
}

func (e *native) parseCSI(p []byte) int {
	e.beginCSI()
	return e.csiBytes(p)
}
