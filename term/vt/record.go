package vt

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// record is a row packed for the history: a byte of flags, then tokens. It
// refers to no table, and plain text takes a byte a cell. A token starts with:
//
//	0x00, 0x20-0x7e  a blank or an ASCII character
//	0x80-0xff        a rune in three bytes, big-endian, perhaps with tokenWide
//	tokenCluster     then a length and that much text; tokenWideCluster is the same
//	tokenPad         the padding that a wide character left
//	tokenInk         with the ink flags: how the cells that follow were printed
type record []byte

const (
	recordWrapped = 1 << iota
	recordFresh   // without this, inkFresh is out of date
)

const (
	tokenCluster     = 0x01
	tokenWideCluster = 0x02
	tokenPad         = 0x03
	tokenInk         = 0x10
	tokenRune        = 0x80
	tokenWide        = 0x40
)

const (
	inkFresh = 1 << iota
	inkProtected
	inkLook  // then pen.look in 8 bytes
	inkExtra // then the underline colour in 4, a length in 2, and that much link
)

// maxRowLinks is the most bytes of links that a record keeps.
const maxRowLinks = maxString

// appendRecord packs a row. Cells with that stamp are fresh.
func appendRecord(b []byte, r *row, cols int, t *tables, stamp cell) []byte {
	head, cells := len(b), r.cells[:r.used]
	b = append(b, 0)
	if r.wrapped {
		b[head], cells = recordWrapped, r.edit(cols, 0)
	}
	for !r.wrapped && len(cells) > 0 && cells[len(cells)-1] == 0 {
		cells = cells[:len(cells)-1]
	}
	var ink cell
	links := maxRowLinks
	for len(cells) > 0 {
		c := cells[0]
		if c&inkMask != ink {
			ink = c & inkMask
			token := byte(tokenInk)
			if c&stampMask == stamp {
				token |= inkFresh
				b[head] |= recordFresh
			}
			if c&cellProtected != 0 {
				token |= inkProtected
			}
			b, links = appendInk(b, token, t.pens[c.pen()], t, links)
		}
		switch v := c &^ inkMask; {
		case v < utf8.RuneSelf:
			b = slices.Grow(b, len(cells))
			n := packASCII(b[len(b):cap(b)], cells, ink)
			b, cells = b[:len(b)+n], cells[n:]
			continue
		case v&(cellCluster|cellPad) == 0:
			b, cells = appendRunes(b, cells, ink)
			continue
		case v&cellPad != 0:
			if r.wrapped && len(cells) == 1 {
				b = append(b, tokenPad)
			} else {
				b = append(b, 0)
			}
		default:
			text, token := t.texts[v&valueMask], byte(tokenCluster)
			if v&cellWide != 0 {
				token = tokenWideCluster
			}
			b = append(append(b, token, byte(len(text))), text...)
		}
		cells = cells[1:]
	}
	return b
}

// packASCII packs cells while they are ASCII in that ink, and returns how many were.
func packASCII(b []byte, cells []cell, ink cell) int {
	b = b[:len(cells)]
	i := 0
	for ; i+4 <= len(cells); i += 4 {
		// Each of these is its ASCII byte if the ink is the same, and more if not.
		from := (*[4]cell)(cells[i:])
		c0, c1, c2, c3 := from[0]^ink, from[1]^ink, from[2]^ink, from[3]^ink
		binary.LittleEndian.PutUint32(b[i:i+4], uint32(byte(c0))|uint32(byte(c1))<<8|uint32(byte(c2))<<16|uint32(c3)<<24)
		if c1, c2 = c0|c1, c0|c1|c2; c2|c3 >= utf8.RuneSelf {
			return i + isASCII(c0) + isASCII(c1) + isASCII(c2)
		}
	}
	for ; i < len(cells) && cells[i]^ink < utf8.RuneSelf; i++ {
		b[i] = byte(cells[i])
	}
	return i
}

// isASCII returns 1 or 0, without a branch.
func isASCII(c cell) int { return int((c/utf8.RuneSelf - 1) >> 63) }

// appendRunes packs cells while they are single runes in that ink, and returns the rest.
func appendRunes(b []byte, cells []cell, ink cell) ([]byte, []cell) {
	// Mixed text defeats branch prediction, so every cell stores four bytes and keeps what it needs.
	n := len(b)
	b = slices.Grow(b, 3*len(cells)+4)
	b = b[:cap(b)]
	for i, c := range cells {
		if c ^= ink; c&^(valueMask|cellWide|cellTail) != 0 {
			return b[:n], cells[i:]
		}
		token, size := uint32(c)<<24, 1
		long := uint32(c)<<8 | uint32(c&cellWide)*tokenWide | tokenRune<<24 // cellWide is 1<<24
		if c >= utf8.RuneSelf {
			token, size = long, 3
		}
		binary.BigEndian.PutUint32(b[n:n+4], token)
		n += size & (int(c/cellTail) - 1)
	}
	return b[:n], nil
}

// appendInk appends an ink token, with p's link if that fits in room, and returns the room left.
func appendInk(b []byte, token byte, p pen, t *tables, room int) ([]byte, int) {
	head := len(b)
	b = append(b, token)
	if p.look != 0 {
		b[head] |= inkLook
		b = binary.LittleEndian.AppendUint64(b, p.look)
	}
	if p.under != 0 || p.link != 0 {
		link := t.texts[p.link]
		if len(link) > room {
			link = ""
		}
		b[head] |= inkExtra
		b = binary.LittleEndian.AppendUint32(b, uint32(p.under))
		b = append(binary.LittleEndian.AppendUint16(b, uint16(len(link))), link...)
		room -= len(link)
	}
	return b, room
}

// nextToken returns the size of the token that b starts with, and the cells that it covers: none for ink.
func nextToken(b []byte) (size, width int) {
	switch t := b[0]; {
	case t >= tokenRune:
		return 3, 1 + int(t&tokenWide/tokenWide)
	case t >= ' ' || t == 0 || t == tokenPad:
		return 1, 1
	case t < tokenInk:
		return 2 + int(b[1]), int(t)
	}
	size = 1
	if b[0]&inkLook != 0 {
		size += 8
	}
	if b[0]&inkExtra != 0 {
		size += 6 + int(binary.LittleEndian.Uint16(b[size+4:]))
	}
	return size, 0
}

func tokenRuneValue(b []byte) rune { return rune(b[0]&0x1f)<<16 | rune(b[1])<<8 | rune(b[2]) }

func (r record) wrapped() bool { return r[0]&recordWrapped != 0 }
func (r record) fresh() bool   { return r[0]&recordFresh != 0 }

func (r record) line() Line {
	text := make([]byte, 0, 256)
	for b := r[1:]; len(b) > 0; {
		size := 1
		if b[0]-' ' < del-' ' || b[0] == 0 {
			text = append(text, max(b[0], ' '))
		} else if size, _ = nextToken(b); b[0] >= tokenRune {
			text = utf8.AppendRune(text, tokenRuneValue(b))
		} else if b[0] < tokenPad {
			text = append(text, b[2:size]...)
		}
		b = b[size:]
	}
	if !r.wrapped() {
		text = bytes.TrimRight(text, " ")
	}
	return Line{Text: string(text), Wrapped: r.wrapped(), Fresh: r.fresh()}
}

// unpack writes the record to a blank row, and gives its fresh cells that stamp.
func (r record) unpack(to *row, cols int, t *interner, stamp cell) {
	if !r.fresh() {
		stamp = 0
	}
	to.wrapped = r.wrapped()
	var ink cell
	for x, b := 0, r[1:]; len(b) > 0; {
		size, width := nextToken(b)
		c := cell(b[0])
		switch {
		case width == 0:
			ink = unpackInk(b[:size], t, stamp)
		case b[0] >= tokenRune:
			c = cell(tokenRuneValue(b))
		case b[0] == tokenPad:
			c = cellPad
		case size > 1:
			c = cellCluster | cell(t.textID(b[2:size]))
		}
		if width > 0 && x+width <= cols {
			cells := to.edit(cols, x+width)
			if cells[x] = c | ink; width == 2 {
				cells[x], cells[x+1] = c|ink|cellWide, ink|cellTail
			}
		}
		x, b = x+width, b[size:]
	}
}

func unpackInk(token []byte, t *interner, stamp cell) cell {
	var p pen
	flags, b := token[0], token[1:]
	if flags&inkLook != 0 {
		p.look, b = binary.LittleEndian.Uint64(b), b[8:]
	}
	if flags&inkExtra != 0 {
		p.under, p.link = Color(binary.LittleEndian.Uint32(b)), t.textID(b[6:])
	}
	ink := t.penCell(p)
	if flags&inkFresh != 0 {
		ink |= stamp
	}
	if flags&inkProtected != 0 {
		ink |= cellProtected
	}
	return ink
}
