package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skhost/skhost/term/vt"
)

// Cells returns the parts of rows that show a secret, or link to one.
func (s *Set) Cells(screen *vt.Screen) (regions []vt.Region) {
	if s.Len() == 0 {
		return nil
	}
	if whole, place := screen.Origin(); whole != nil {
		for _, r := range s.Cells(whole) {
			first, end := max(r.Col-place.Col+1, 1), min(r.Col+r.Cols-place.Col+1, screen.Cols+1)
			if y, shown := slices.BinarySearch(place.Rows, r.Row); shown && first < end {
				regions = append(regions, vt.Region{Row: y + 1, Col: first, Rows: 1, Cols: end - first})
			}
		}
		return regions
	}
	flat := screen.Flatten(vt.Region{})
	hidden := s.find(string(flat.Text))
	for i := range s.scrolled(string(flat.Text)) {
		hidden[i] = true
	}
	for i := range hidden {
		if hidden[i] && flat.Text[i] != '\n' {
			row, col := flat.Pos(i)
			if i == 0 || !hidden[i-1] || regions == nil || regions[len(regions)-1].Row != row {
				regions = append(regions, vt.Region{Row: row, Col: col, Rows: 1})
			}
			last := &regions[len(regions)-1]
			last.Cols = col + screen.Cell(row, col).Width - last.Col
		}
	}
	for row := 1; row <= screen.Rows; row++ {
		for run := range screen.Runs(row) {
			if run.Style.Link != "" && slices.Contains(s.find(run.Style.Link), true) {
				regions = append(regions, vt.Region{Row: row, Col: run.Col, Rows: 1, Cols: run.Cols})
			}
		}
	}
	return regions
}

// scrolled returns the length of the end of a secret with which the text of a screen starts. The rest has scrolled away.
func (s *Set) scrolled(text string) (length int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	line, _, _ := strings.Cut(text, "\n")
	for end := shortestCut; end <= len(line); end++ {
		if slices.ContainsFunc(s.byTail[line[end-shortestCut:end]], func(secret string) bool { return strings.HasSuffix(secret, line[:end]) }) {
			length = end
		}
	}
	return length
}

var quotedPieces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^[-+]|<masked>|\\n|[ ░│|"*\n])*(.*?) *(?:<masked>|\\n|[░│|"*]|$)`)
})

// RedactQuoting is Redact for a text that may quote screens, with a secret cut by a mask, a region or a
// change of style. It looks up on them each piece between what diffs, snapshots and strings put around one.
func (s *Set) RedactQuoting(text string, screens ...*vt.Screen) string {
	if s.Len() == 0 {
		return text
	}
	shown := ""
	for _, screen := range screens {
		shown += string(screen.Flatten(vt.Region{}).Text) + "\n"
	}
	hidden, secret := s.Find(text), s.find(shown)
	if slices.Contains(secret, true) {
		for _, m := range quotedPieces().FindAllStringSubmatchIndex(text, -1) {
			piece := text[m[2]:m[3]]
			for at := 0; piece != ""; at++ {
				skip := strings.Index(shown[at:], piece)
				if at += skip; skip < 0 {
					break
				}
				for i := range len(piece) {
					hidden[m[2]+i] = hidden[m[2]+i] || secret[at+i]
				}
			}
		}
	}
	return star(text, hidden)
}
