package match

import (
	"slices"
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

// Closest returns what comes nearest in text to one of the pattern's literals, or "".
func (p Pattern) Closest(text string) (near string, offset int) {
	const most = 8
	literals := p.Literals()
	for _, literal := range literals[:min(len(literals), most)] {
		if near, offset = Nearest(text, literal); near != "" {
			break
		}
	}
	return near, offset
}

// Hints points out literal text that was probably meant as something else.
func (p Pattern) Hints(raw bool) []string {
	for _, literal := range p.Literals() {
		has := func(part string) bool { return strings.Contains(literal, part) }
		if !raw && (has("\r\n") || has("\x1b")) {
			return []string{"The text that is searched has no escape sequences, and no CR before an LF, unless it is expected raw."}
		}
		if slices.ContainsFunc([]string{".*", ".+", `\d`, `\s`, `\w`, "%d+", "%s+", "%w+", "]+"}, has) {
			return []string{"This pattern is matched literally. It looks like a regular expression, which has to be marked as one."}
		}
	}
	return nil
}
