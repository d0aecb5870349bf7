package term

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// FindOptions narrow Find.
type FindOptions struct {
	Region Region
	Style  StyleTest // every cell of the match must pass, apart from spaces on which the style would not show
}

// Find returns the first match on the screen, or nil. It matches as Terminal.Wait does.
func (s *Screen) Find(p Pattern, options ...FindOptions) *Match {
	o := option(options)
	flat := s.Flatten(o.Region)
	return s.find(flat, p, s.styled(flat, o.Style))
}

// FindAll returns the matches on the screen that do not overlap, in reading order.
func (s *Screen) FindAll(p Pattern, options ...FindOptions) (all []*Match) {
	o := option(options)
	flat := s.Flatten(o.Region)
	if flat.Empty() {
		return nil
	}
	for _, found := range p.FindAll(flat.Text, s.styled(flat, o.Style)) {
		all = append(all, s.matchOf(flat, found))
	}
	return all
}

func (s *Screen) find(flat *vt.Flat, p Pattern, accept func(start, end int) bool) *Match {
	if found, ok := p.Find(flat.Text, accept); ok && !flat.Empty() {
		return s.matchOf(flat, found)
	}
	return nil
}

func (s *Screen) matchOf(flat *vt.Flat, found match.Found) *Match {
	row, col := flat.Pos(found.Start)
	return &Match{Text: found.Text, Index: found.Index, Groups: found.Groups, Position: Position{row, col}, Screen: s}
}

// styled accepts the parts of flat.Text that have a style, or all if that is nil.
func (s *Screen) styled(flat *vt.Flat, test StyleTest) func(start, end int) bool {
	return func(start, end int) bool {
		if test == nil {
			return true
		}
		_, failed := s.unstyled(flat, start, end, test)
		return !failed
	}
}

// unstyled returns the style of the first cell of flat.Text[start:end] that fails a test, if any does.
// Programs skip the spaces between words where those would look the same in any colour.
func (s *Screen) unstyled(flat *vt.Flat, start, end int, test StyleTest) (style vt.Style, failed bool) {
	skipsSpaces := false // by the style of the last cell that was not one
	for row, col := range cellsOf(flat, start, end) {
		cell := s.Cell(row, col)
		if cell.Text != " " {
			skipsSpaces = !cell.ShowsOnBlank()
		} else if skipsSpaces && !cell.ShowsOnBlank() {
			continue
		}
		if !test(cell.Style) {
			return cell.Style, true
		}
	}
	return vt.Style{}, false
}

// cellsOf yields the row and column of each cell that holds flat.Text[start:end].
func cellsOf(flat *vt.Flat, start, end int) iter.Seq2[int, int] {
	return func(yield func(row, col int) bool) {
		for i := start; i < end; i++ {
			if b := flat.Text[i]; b != '\n' && utf8.RuneStart(b) && !yield(flat.Pos(i)) {
				return
			}
		}
	}
}

// CheckRegion returns an error for a region that lies outside the screen, whatever is drawn.
func (s *Screen) CheckRegion(r Region) error {
	if _, err := s.Locate(Region{Row: r.Row, Col: r.Col, Rows: r.Rows, Cols: r.Cols}); err != nil {
		return failf(KindUsage, "%w", err)
	}
	return nil
}

// Looks reports whether another screen has the same size, text and styles.
func (s *Screen) Looks(like *Screen) bool { return len(s.ChangedRows(like.Screen)) == 0 }

// listPlaces says where matches are, a line each.
func (t *Terminal) listPlaces(all []*Match) (lines []string) {
	const most = 10
	shown := t.opts.Secrets.RedactScreen(all[0].Screen)
	for i, m := range all[:min(len(all), most)] {
		lines = append(lines, fmt.Sprintf("  %d. row %d, column %d: %s", i+1, m.Row, m.Col, strings.TrimSpace(shown.Line(m.Row))))
	}
	if len(all) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(all)-most))
	}
	return lines
}
