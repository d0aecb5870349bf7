package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// Snapshot files hold these marks and the spelling of styles, so neither may change.
const (
	RegionMark = "░"
	MatchMark  = "<masked>"
)

// A stretch is text in one style, from a column on.
type stretch struct {
	col   int
	text  string
	style vt.Style
}

// Describe returns the rows of a screen and its stretches of style, in a form that is the same from run to run.
// The error says why the region is not there.
func Describe(whole *term.Screen, secrets *term.Secrets, mask term.Mask, region term.Region) (rows, styles []string, err error) {
	place, err := whole.Locate(region)
	if err != nil {
		return nil, nil, err
	}
	s, left := secrets.RedactScreen(whole).Pick(place), place.Col-1
	inRegion, inMatch := term.Mask{Regions: mask.Regions}.Covers(whole), term.Mask{Pattern: mask.Pattern}.Covers(whole)
	stretchesOf := func(row int) (list []stretch) {
		if len(mask.Regions) == 0 && mask.Pattern.Len() == 0 {
			for run := range s.Runs(row) {
				list = append(list, stretch{run.Col, run.Text, run.Style})
			}
			return list
		}
		for col := 1; col <= s.Cols; col++ {
			switch cell := s.Cell(row, col); {
			case inRegion(place.Rows[row-1], left+col):
				list = append(list, stretch{col, RegionMark, vt.Style{}})
			case inMatch(place.Rows[row-1], left+col):
				cell.Link = "" // it usually repeats the text
				list = append(list, stretch{col, "\x00", cell.Style})
			case cell.Width == 0 && inRegion(place.Rows[row-1], left+col-1):
				list = append(list, stretch{col, RegionMark, vt.Style{}})
			default:
				cell.Link = masked(cell.Link, mask.Pattern)
				list = append(list, stretch{col, cell.Text, cell.Style})
			}
		}
		return list
	}
	for row := 1; row <= s.Rows; row++ {
		line := [][]stretch{stretchesOf(row)}
		for ; row < s.Rows && s.Wrapped(row); row++ {
			line = append(line, stretchesOf(row+1))
		}
		// Where a line wraps, and the columns of what follows a match, depend on the match's width.
		joined := slices.Concat(line...)
		elastic := slices.ContainsFunc(joined, isMatch)
		if elastic {
			line = [][]stretch{slices.CompactFunc(joined, func(a, b stretch) bool { return isMatch(a) && isMatch(b) })}
		}
		for _, cells := range line {
			text, styled := describeRow(len(rows)+1, cells, elastic)
			rows, styles = append(rows, text), append(styles, styled...)
		}
	}
	return withoutBlankEnd(rows), styles, nil
}

// masked returns text with one mark for each run that a pattern covers.
func masked(text string, pattern term.Pattern) string {
	if text == "" {
		return ""
	}
	kept := []byte(text)
	pattern.Each([]byte(text), func(start, end int) { clear(kept[start:end]) })
	return strings.ReplaceAll(string(slices.CompactFunc(kept, func(a, b byte) bool { return a|b == 0 })), "\x00", MatchMark)
}

// isMatch is true of a cell that a pattern covers, which holds a byte that no screen does.
func isMatch(s stretch) bool { return s.text == "\x00" }

func describeRow(number int, cells []stretch, elastic bool) (row string, styles []string) {
	var b strings.Builder
	for len(cells) > 0 {
		first, start := cells[0], b.Len()
		for ; len(cells) > 0 && cells[0].style == first.style; cells = cells[1:] {
			b.WriteString(strings.Replace(cells[0].text, "\x00", MatchMark, 1))
		}
		text, style := b.String()[start:], first.style
		blank := strings.Trim(text, " ") == "" && !style.ShowsOnBlank()
		switch {
		case blank || style == vt.Style{}:
		case elastic:
			styles = append(styles, fmt.Sprintf(`%d:* %s "%s"`, number, styleWords(style), text))
		default:
			styles = append(styles, fmt.Sprintf(`%d:%d %s "%s"`, number, first.col, styleWords(style), text))
		}
	}
	return strings.TrimRight(b.String(), " "), styles
}

func styleWords(s vt.Style) string {
	var words []string
	for i, name := range [...]string{"bold", "faint", "italic", "underline", "blink", "inverse", "hidden", "strike", "overline",
		"double", "curly", "dotted", "dashed"} {
		if s.Attr&(vt.Bold<<i) != 0 {
			words = append(words, name)
		}
	}
	for i, color := range [...]vt.Color{s.Fg, s.Bg, s.UnderlineColor} {
		if color != 0 {
			words = append(words, [...]string{"fg=", "bg=", "line="}[i]+color.String())
		}
	}
	if s.Link != "" {
		words = append(words, "link="+s.Link)
	}
	return strings.Join(words, " ")
}
