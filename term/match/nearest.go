package match

import (
	"strings"
	"unicode"
)

// Nearest returns the stretch of text that is most like want, ignoring case, and
// its offset. It returns "" if more than a third of want would have to change.
func Nearest(text, want string) (near string, offset int) {
	const longest = 200
	chars := []rune(strings.ToLower(want))
	chars = chars[:min(len(chars), longest)]

	// Edit distance with a free start: column[i] is the cheapest way to have
	// matched chars[:i] here, and where that way began.
	type way struct{ cost, start int }
	column := make([]way, len(chars)+1)
	for i := range column {
		column[i].cost = i
	}
	best := len(chars)/3 + 1
	for pos, r := range text {
		end := min(pos+len(string(r)), len(text))
		diagonal := column[0]
		column[0] = way{0, end}
		for i, c := range chars {
			w := diagonal
			if c != unicode.ToLower(r) {
				w.cost++
			}
			diagonal = column[i+1]
			for _, other := range [...]way{column[i], column[i+1]} {
				if other.cost+1 < w.cost {
					w = way{other.cost + 1, other.start}
				}
			}
			column[i+1] = w
		}
		if w := column[len(chars)]; w.cost < best || w.cost == best && near != "" && w.start == offset {
			best, near, offset = w.cost, text[w.start:end], w.start
		}
	}
	return near, offset
}
