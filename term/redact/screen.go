package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

// Cells returns the parts of rows that show a secret, or link to one.
func (s *Set) Cells(screen *vt.Screen) (regions []vt.Region) {
	flat := screen.Flatten(vt.Region{})
	hidden := s.Find(string(flat.Text))
	for i := range hidden {
		if hidden[i] {
			row, col := flat.Pos(i)
			if i == 0 || !hidden[i-1] || regions[len(regions)-1].Row != row {
				regions = append(regions, vt.Region{Row: row, Col: col, Rows: 1})
			}
			last := &regions[len(regions)-1]
			last.Cols = col + screen.Cell(row, col).Width - last.Col
		}
	}
	for row := 1; row <= screen.Rows; row++ {
		for run := range screen.Runs(row) {
			if s.Redact(run.Style.Link) != run.Style.Link {
				regions = append(regions, vt.Region{Row: row, Col: run.Col, Rows: 1, Cols: run.Cols})
			}
		}
	}
	return regions
}

// RedactQuoting is Redact for a text that may quote screens, with a secret cut by a mask, a region or a
// change of style. It looks up on them each piece between what diffs, snapshots and strings put around one.
func (s *Set) RedactQuoting(text string, screens ...*vt.Screen) string {
	shown := ""
	for _, screen := range screens {
		shown += string(screen.Flatten(vt.Region{}).Text) + "\n"
	}
	hidden, secret := s.Find(text), s.Find(shown)
	if slices.Contains(secret, true) {
		pieces := regexp.MustCompile(`(?m)(?:^[-+]|<masked>|\\n|[ ░│|"*\n])*(.*?) *(?:<masked>|\\n|[░│|"*]|$)`)
		for _, m := range pieces.FindAllStringSubmatchIndex(text, -1) {
			for at := range len(shown) {
				for i := 0; i < m[3]-m[2] && strings.HasPrefix(shown[at:], text[m[2]:m[3]]); i++ {
					hidden[m[2]+i] = hidden[m[2]+i] || secret[at+i]
				}
			}
		}
	}
	return star(text, hidden)
}
