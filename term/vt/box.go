package vt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The characters that boxes are drawn with. A junction serves as any corner that it has the arms of.
const (
	crossings    = "+┼╋╬╪╫┿╂"
	topLefts     = "┌┍┎┏╒╓╔╭├┝┠┣╞╟╠┡┢┬┯┰┳╤╥╦" + crossings
	topRights    = "┐┑┒┓╕╖╗╮┤┥┨┫╡╢╣┩┪┬┯┰┳╤╥╦" + crossings
	bottomLefts  = "└┕┖┗╘╙╚╰├┝┠┣╞╟╠┡┢┴┷┸┻╧╨╩" + crossings
	bottomRights = "┘┙┚┛╛╜╝╯┤┥┨┫╡╢╣┩┪┴┷┸┻╧╨╩" + crossings
	verticals    = "|│┃║╎╏┆┇┊┋"
	blockRules   = "▀▄▔▁█" // the top and bottom of a border of block elements
)

func isBlock(r rune) bool { return r >= 0x2580 && r <= 0x259f }

func isBorder(r rune) bool { return r >= 0x2500 && r <= 0x259f }

func oneOf(set string, r rune) bool { return r != 0 && strings.ContainsRune(set, r) }

// runeAt returns the character of a cell, or 0 for a blank, a cluster or a place outside the screen.
func (s *Screen) runeAt(row, col int) rune {
	if c := s.row(row).at(col - 1); c&cellCluster == 0 {
		return rune(c & valueMask)
	}
	return 0
}

// A frame is the border of a drawn box.
type frame struct{ top, left, bottom, right int }

func (f frame) inside() Place {
	return rectangle(f.top+1, f.left+1, f.bottom-f.top-1, f.right-f.left-1)
}

// frames lists the boxes that have an inside, in reading order of their first corners.
func (s *Screen) frames() (list []frame) {
	followed := sides{}
	for row := 1; row < s.Rows-1; row++ {
		for col := 1; col < len(s.row(row).cells); col++ {
			if f, ok := s.frameAt(row, col, followed); ok {
				list = append(list, f)
			}
		}
	}
	return list
}

// frameAt follows a border from its top left corner. Only the left side has to be whole, since the right may hold a scroll bar.
func (s *Screen) frameAt(top, left int, followed sides) (frame, bool) {
	corner := s.runeAt(top, left)
	if isBlock(corner) {
		return s.blockFrameAt(top, left)
	}
	if !oneOf(topLefts, corner) || !oneOf(verticals, s.runeAt(top+1, left)) {
		return frame{}, false
	}
	for right := left + 2; right <= s.Cols; right++ {
		if !oneOf(topRights, s.runeAt(top, right)) {
			continue
		}
		columns := [2]int{left, right}
		if followed[columns].last < top+2 {
			followed[columns] = s.descend(top+2, left, right)
		}
		if bottom := followed[columns].bottom; bottom >= top+2 {
			return frame{top, left, bottom, right}, true
		}
		if !followed[columns].cornered || oneOf(verticals, s.runeAt(top+1, right)) && !oneOf(topLefts, s.runeAt(top, right)) {
			break
		}
	}
	return frame{}, false
}

// A descent is the way down the left side of a box.
type descent struct {
	last     int  // row that was looked at
	bottom   int  // the row of the bottom border, or 0
	cornered bool // the side has a corner, so a box of another width may end there
}

// sides holds the latest descent for each left and right column. In a table, the boxes that start at each rule share one.
type sides map[[2]int]descent

func (s *Screen) descend(from, left, right int) (d descent) {
	side := func(r rune) bool { return oneOf(verticals, r) || oneOf(bottomLefts, r) || oneOf(bottomRights, r) }
	for d.last = from; side(s.runeAt(d.last, left)); d.last++ {
		corner := oneOf(bottomLefts, s.runeAt(d.last, left))
		if d.cornered = d.cornered || corner; !corner || !oneOf(bottomRights, s.runeAt(d.last, right)) {
			continue
		}
		// A plain rule divides one box. One with a title starts the next.
		if d.bottom = d.last; !oneOf(topLefts, s.runeAt(d.last, left)) || s.labels(d.last, left, right) != nil {
			break
		}
	}
	return d
}

// blockFrameAt is frameAt for a border of block elements, whose corners may look like its sides.
func (s *Screen) blockFrameAt(top, left int) (frame, bool) {
	side := func(row, col int) bool { return isBlock(s.runeAt(row, col)) }
	rule := func(row, col int) bool { return oneOf(blockRules, s.runeAt(row, col)) }
	if !rule(top, left+1) || !side(top+1, left) || rule(top+1, left+1) {
		return frame{}, false
	}
	f := frame{top: top, left: left, bottom: top + 2, right: left + 2}
	for f.right <= s.Cols && (!side(top, f.right) || !side(top+1, f.right) || !rule(top, f.right-1)) {
		f.right++
	}
	for side(f.bottom, left) && (!rule(f.bottom, left+1) || !rule(f.bottom, f.right-1)) {
		f.bottom++
	}
	return f, side(f.bottom, left) && side(f.bottom, f.right)
}

// labels returns the pieces of text on a row, between two columns, without the border and ornaments around them.
func (s *Screen) labels(row, left, right int) (list []string) {
	for piece := range strings.FieldsFuncSeq(string(s.appendSpan(nil, s.row(row), left, right-1)), isBorder) {
		if piece = strings.Trim(piece, " -=|+"); piece != "" {
			list = append(list, piece)
		}
	}
	return list
}

// box returns the inside of the box with a title. A whole title in the top border comes first, then words
// of such a title, then a whole title in the first row inside or in the bottom border.
func (s *Screen) box(title string) (Place, error) {
	var (
		found  [3][]frame
		titles []string
	)
	for _, f := range s.frames() {
		above := s.labels(f.top, f.left, f.right)
		first := s.labels(f.top+1, f.left, f.right)
		switch {
		case slices.Contains(above, title):
			found[0] = append(found[0], f)
		case slices.ContainsFunc(above, func(label string) bool { return hasWords(label, title) }):
			found[1] = append(found[1], f)
		case slices.Contains(first, title), slices.Contains(s.labels(f.bottom, f.left, f.right), title):
			found[2] = append(found[2], f)
		}
		if above == nil {
			above = first
		}
		titles = append(titles, above...)
	}
	for _, frames := range found {
		if len(frames) == 1 {
			return frames[0].inside(), nil
		} else if len(frames) > 1 {
			return Place{}, fmt.Errorf("%d boxes have the region's title %q", len(frames), title)
		}
	}
	if titles == nil {
		return Place{}, fmt.Errorf("no box has the region's title %q, or any other", title)
	}
	return Place{}, fmt.Errorf("no box has the region's title %q; the titles are %q", title, titles[:min(len(titles), 12)])
}

// hasWords says whether text holds part, other than inside a longer word.
func hasWords(text, part string) bool {
	words := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ") + " "
	}
	return strings.Contains(text, part) && strings.Contains(words(text), words(part))
}
