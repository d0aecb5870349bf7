package vt

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v3/graphemes"
)

// class is what printing must know about a rune.
type class uint8

const (
	classWidth class = 3      // the cells that it takes alone
	classJoins class = 1 << 2 // it may form a grapheme cluster with an ordinary neighbour
)

const pageSize = 128

// classPages remembers the libraries' answers, a page at a time as text needs them.
var classPages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]class]

func classOf(r rune) class {
	page := classPages[uint32(r)/pageSize].Load()
	if page == nil {
		page = loadPage(r)
	}
	return page[uint32(r)%pageSize]
}

func loadPage(r rune) *[pageSize]class {
	page, first := new([pageSize]class), r-r%pageSize
	var buf [2 * utf8.UTFMax]byte
	for i := range page {
		r := first + rune(i)
		page[i] = class(runeWidth(r))
		if oneCluster(utf8.AppendRune(append(buf[:0], 'a'), r)) || oneCluster(utf8.AppendRune(utf8.AppendRune(buf[:0], r), r)) {
			page[i] |= classJoins
		}
	}
	classPages[r/pageSize].Store(page)
	return page
}

// runeWidth is wcwidth, which programs lay out their text by. The library
// measures whole clusters, and so differs on runes that are only parts of one.
func runeWidth(r rune) int {
	switch {
	case r == '\u00ad', unicode.Is(unicode.Regional_Indicator, r), unicode.Is(unicode.Prepended_Concatenation_Mark, r):
		return 1
	case r >= 0x1160 && r <= 0x11ff, r >= 0xd7b0 && r <= 0xd7ff: // Hangul vowels and finals
		return 0
	case unicode.In(r, unicode.Mn, unicode.Me):
		return 0
	case unicode.Is(unicode.Mc, r):
		return max(1, displaywidth.Rune(r))
	}
	return displaywidth.Rune(r)
}

func oneCluster(text []byte) bool {
	clusters := graphemes.FromBytes(text)
	return clusters.Next() && clusters.End() == len(text)
}

// charsets are the four designated character sets, each named by its final byte.
type charsets struct {
	sets   [4]byte // 0 is ASCII
	active uint8
	single uint8 // 2 or 3 for the next character only, after SS2 or SS3
}

func (c *charsets) designate(slot, set byte) {
	if set != '0' && set != 'A' {
		set = 0
	}
	c.sets[slot] = set
}

// plain says whether the next characters print as themselves.
func (c *charsets) plain() bool { return c.sets[c.active&3]|c.single == 0 }

// lineDrawing is the DEC special graphics set, from '`' on.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (c *charsets) translate(r rune) rune {
	set := c.sets[c.active]
	if c.single != 0 {
		set, c.single = c.sets[c.single], 0
	}
	switch {
	case set == '0':
		return LineDrawing(r)
	case set == 'A' && r == '#':
		return '£'
	}
	return r
}
