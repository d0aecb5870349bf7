package vt

import "sort"

// Flat is the searchable text of a screen. Rows are joined by "\n", except
// across a soft wrap. A row ends at its last non-blank cell or just before the
// cursor, whichever is later, so that a prompt keeps its trailing space.
// It is not safe across goroutines.
type Flat struct {
	Text   []byte
	Cursor int // the cursor's offset in Text, or -1 outside the region

	outdated bool    // nothing is fresh
	screen   *Screen // cropped to the region
	place    Place   // where that is
	spans    []span  // one for each row

	// The cell that was located last, from which one nearby is a few steps away.
	last struct{ y, x, start int }
}

// span is a row's share of Flat.Text.
type span struct{ offset, cols int32 }

// Flatten returns the text inside r. Soft wraps count only if r has the full width.
func (s *Screen) Flatten(r Region) *Flat {
	f := &Flat{Cursor: -1, outdated: s.outdated != nil && s.outdated.Load()}
	f.screen, f.place = s.crop(r)
	s = f.screen
	f.spans = make([]span, len(s.rows))
	b := make([]byte, 0, s.textSize())
	for y, r := range s.rows {
		last := y == len(s.rows)-1
		joined := r.wrapped && !last
		x, end := 0, s.Cols
		if !joined {
			end = r.textEnd()
		} else if r.at(end-1)&cellPad != 0 {
			end--
		}
		f.spans[y].offset = int32(len(b))
		if y == s.Cursor.Row-1 && !s.outside {
			x = s.Cursor.Col - 1
			if s.pending {
				x++
			} else if r.at(x)&cellTail != 0 {
				x--
			}
			b = s.appendSpan(b, r, 0, x)
			f.Cursor, end = len(b), max(end, x)
		}
		b = s.appendSpan(b, r, x, end)
		f.spans[y].cols = int32(end)
		if !joined && !last {
			b = append(b, '\n')
		}
	}
	f.Text = b
	return f
}

// Empty says whether the region was not on the screen, so that not even an empty pattern is in it.
func (f *Flat) Empty() bool { return len(f.spans) == 0 }

// locate returns the cell that holds a byte of Text, counting from 0 in the
// region, and the offset at which that cell starts.
func (f *Flat) locate(offset int) (y, x, start int) {
	y = max(0, sort.Search(len(f.spans), func(y int) bool { return int(f.spans[y].offset) > offset })-1)
	if len(f.spans) == 0 {
		return 0, 0, 0
	}
	r, start := f.screen.rows[y], int(f.spans[y].offset)
	if f.last.y == y && f.last.x > 0 {
		x, start = f.last.x, f.last.start
	}
	for ; start > offset && x > 0; x-- {
		start -= f.screen.tab.textLen(r.at(x - 1))
	}
	for ; x < int(f.spans[y].cols); x++ {
		n := f.screen.tab.textLen(r.at(x))
		if start+n > offset {
			break
		}
		start += n
	}
	f.last.y, f.last.x, f.last.start = y, x, start
	return y, x, start
}

// Pos returns the position, on the whole screen, of the cell that holds a byte
// of Text. For a "\n" or the end of Text it is just past the row's text.
func (f *Flat) Pos(offset int) (row, col int) {
	y, x, _ := f.locate(offset)
	if f.place.Rows == nil {
		return y + 1, x + 1
	}
	return f.place.Rows[y], f.place.Col + x
}

// Fresh says whether some cell of Text[start:end] was printed since the last
// Mark. Being scrolled, shifted or erased does not count.
func (f *Flat) Fresh(start, end int) bool {
	if start >= end || f.outdated {
		return false
	}
	s := f.screen
	y, x, at := f.locate(start)
	for y < len(f.spans) && at < end {
		if x < int(f.spans[y].cols) {
			c := s.rows[y].at(x)
			if c&stampMask == s.stamp {
				return true
			}
			at += s.tab.textLen(c)
			x++
		} else if x, y = 0, y+1; y < len(f.spans) {
			at = int(f.spans[y].offset)
		}
	}
	return false
}
