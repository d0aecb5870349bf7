package vt

// blockRows is how many records share an allocation.
const blockRows = 128

// history is the scrollback: a queue of records, numbered without gaps.
type history struct {
	limit       int
	first, next int64 // the rows kept
	base        int64 // the number of the first record in blocks[0]
	freshFrom   int64 // earlier rows came before the last Mark
	blocks      []*block
	spare       *block // the last one dropped, so that a full history allocates nothing
}

type block struct {
	data   []byte
	starts [blockRows]uint32
	// ends is how many of the rows end a line, once counted is set.
	ends    int
	counted bool
}

// place returns the block of row n, and n's index in it.
func (h *history) place(n int64) (*block, int) {
	i := uint64(n - h.base)
	return h.blocks[i/blockRows], int(i % blockRows)
}

// at returns row n, which is valid until the history changes.
func (h *history) at(n int64) record {
	b, i := h.place(n)
	r := record(b.data[b.starts[i]:])
	if i < blockRows-1 && n < h.next-1 {
		r = b.data[b.starts[i]:b.starts[i+1]]
	}
	if n < h.freshFrom {
		r[0] &^= recordFresh
	}
	return r
}

// open adds a row, and returns the block to whose data the caller must append its record.
func (h *history) open() *block {
	if h.next-h.base == int64(len(h.blocks))*blockRows {
		b := h.spare
		if b == nil {
			b = new(block)
			if n := len(h.blocks); n > 0 {
				b.data = make([]byte, 0, len(h.blocks[n-1].data)*9/8)
			}
		}
		b.data = b.data[:0]
		h.blocks, h.spare = append(h.blocks, b), nil
	}
	b, i := h.place(h.next)
	b.starts[i], b.counted = uint32(len(b.data)), false
	h.next++
	return b
}

// push adds a row, whatever the limit.
func (h *history) push(r *row, cols int, t *tables, stamp cell) {
	b := h.open()
	b.data = appendRecord(b.data, r, cols, t, stamp)
}

// trim drops the oldest rows that are over the limit.
func (h *history) trim() {
	h.first = max(h.first, h.next-int64(h.limit))
	if n := (h.first - h.base) / blockRows; n > 0 {
		h.spare, h.base = h.blocks[0], h.base+n*blockRows
		kept := copy(h.blocks, h.blocks[n:])
		clear(h.blocks[kept:])
		h.blocks = h.blocks[:kept]
	}
}

// truncate drops the rows from n on.
func (h *history) truncate(n int64) {
	if n < h.next {
		b, i := h.place(n)
		b.data = b.data[:b.starts[i]]
		kept := (n-h.base)/blockRows + 1
		clear(h.blocks[kept:])
		h.blocks, h.next, h.freshFrom = h.blocks[:kept], n, min(h.freshFrom, n)
	}
}

// linesBefore returns how many lines end in the rows before end. Whole blocks are counted once.
func (h *history) linesBefore(end int64) (lines int) {
	count := func(from, to int64) (ends int) {
		for n := from; n < to; n++ {
			if h.at(n)[0]&recordWrapped == 0 {
				ends++
			}
		}
		return ends
	}
	for n := h.first; n < min(end, h.next); {
		b, i := h.place(n)
		to := min(n+int64(blockRows-i), end, h.next)
		switch {
		case to-n < blockRows:
			lines += count(n, to)
		case b.counted:
			lines += b.ends
		default:
			b.ends, b.counted = count(n, to), true
			lines += b.ends
		}
		n = to
	}
	return lines
}

// renumber moves all numbers on by n.
func (h *history) renumber(n int64) {
	h.first, h.next, h.base, h.freshFrom = h.first+n, h.next+n, h.base+n, h.freshFrom+n
}

// emptied returns a history without rows, whose numbers follow those of h.
func (h *history) emptied() history {
	return history{limit: h.limit, first: h.next, next: h.next, base: h.next}
}

func (h *history) clear() { *h = h.emptied() }

// unwrapLast notes that the screen's first row does not continue the history.
func (h *history) unwrapLast() {
	if h.next > h.first {
		h.at(h.next - 1)[0] &^= recordWrapped
		b, _ := h.place(h.next - 1)
		b.counted = false
	}
}
