package vt

import "math/bits"

// interner gives each distinct pen, cluster and link one index.
type interner struct {
	tables
	slots   []uint32 // an open-addressed hash table of indexes into pens; 0 is empty
	shift   uint8    // turns a hash into a slot
	textIDs map[string]uint32
	weight  int // about how many bytes the entries take
}

// What an entry adds to interner.weight, beside the bytes of a text.
const (
	penWeight  = 32
	textWeight = 64
)

// odd is the multiplier that spreads keys over a hash table.
const odd = 0x9e3779b97f4a7c15

func newInterner() interner {
	return interner{pens: []pen{{}}, texts: []string{""}}
}

// slot returns where p is in the hash table, or where it belongs.
func (t *interner) slot(p pen) *uint32 {
	hi, lo := bits.Mul64(p.look^(uint64(p.under)<<32|uint64(p.link))*odd, odd)
	for i := int((hi ^ lo) * odd >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; *s == 0 || t.pens[*s] == p {
			return s
		}
	}
}

// penCell returns a blank cell in the style of p.
func (t *interner) penCell(p pen) cell {
	if p == (pen{}) {
		return 0
	}
	if 2*len(t.pens) > len(t.slots) {
		t.grow()
	}
	s := t.slot(p)
	if *s == 0 {
		*s = uint32(len(t.pens))
		t.pens = append(t.pens, p)
		t.weight += penWeight
	}
	return cell(*s) << penShift
}

func (t *interner) grow() {
	t.slots = make([]uint32, max(32, 4*len(t.slots)))
	t.shift = uint8(64 - bits.TrailingZeros(uint(len(t.slots))))
	for i := 1; i < len(t.pens); i++ {
		*t.slot(t.pens[i]) = uint32(i)
	}
}

// textID returns the index of text, which it copies.
func (t *interner) textID(text []byte) uint32 {
	if id, ok := t.textIDs[string(text)]; ok || len(text) == 0 {
		return id
	}
	if t.textIDs == nil {
		t.textIDs = map[string]uint32{}
	}
	s, id := string(text), uint32(len(t.texts))
	t.textIDs[s] = id
	t.texts = append(t.texts, s)
	t.weight += textWeight + len(s)
	return id
}

// sweep forgets the pens, clusters and links that are on no screen any more,
// once enough have gathered to pay for the work. It changes the indexes in all
// cells, so callers hold none.
func (e *native) sweep() {
	if e.tab.weight > e.sweepAt {
		e.rebuildTables()
	}
}

// minSweep is the weight that may always gather between sweeps.
const minSweep = 256 << 10

func (e *native) rebuildTables() {
	// Frozen screens still read the old tables, so those are left as they are.
	old := e.tab.tables
	e.tab, e.recall = newInterner(), recall{}
	moveText := func(id uint32) uint32 { return e.tab.textID([]byte(old.texts[id])) }
	moved := make([]cell, len(old.pens))
	e.eachCell(func(c cell) cell {
		id := c.pen()
		if id != 0 && moved[id] == 0 {
			p := old.pens[id]
			p.link = moveText(p.link)
			moved[id] = e.tab.penCell(p)
		}
		if c&cellCluster != 0 {
			c = c&^valueMask | cell(moveText(uint32(c&valueMask)))
		}
		return c.withPen(moved[id].pen())
	})
	e.pen.link = moveText(e.pen.link)
	e.loadPen()
	e.sweepAt = e.tab.weight*3/2 + max(minSweep, e.cols*e.rows*penWeight)
}
