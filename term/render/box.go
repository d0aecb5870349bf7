package render

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/vt"
)

// Box returns the screen in a border that gives its size and title, with no
// final newline. Blank rows at the end are folded into a note. With color, the
// rows are styled and the cursor is marked; without, there are no escape sequences.
func Box(s *vt.Screen, color bool) string {
	shown := s.Rows
	for shown > 0 && isBlank(s, shown, color) {
		shown--
	}
	if shown == s.Rows-1 {
		shown++ // a note would save nothing
	}

	var p pen
	p.WriteString("┌" + border(s.Cols, fmt.Sprintf("%dx%d", s.Cols, s.Rows), s.Title) + "┐\n")
	for row := 1; row <= shown; row++ {
		p.WriteString("│")
		if color {
			p.row(s, row, cursorIn(s, row))
		} else {
			for run := range s.Runs(row) {
				p.WriteString(Printable(run.Text))
			}
		}
		p.WriteString("│\n")
	}
	note := ""
	if shown < s.Rows {
		note = fmt.Sprintf("%d blank rows", s.Rows-shown)
	}
	p.WriteString("└" + border(s.Cols, note, "") + "┘")
	return p.String()
}

func isBlank(s *vt.Screen, row int, color bool) bool {
	if color {
		return lastUsed(s, row) == 0 && cursorIn(s, row) == 0
	}
	return s.Line(row) == ""
}

// cursorIn returns the column of the cursor if it shows in this row, else 0.
func cursorIn(s *vt.Screen, row int) int {
	if s.Cursor.Visible && s.Cursor.Row == row {
		return s.Cursor.Col
	}
	return 0
}

// border returns a line of cols columns that holds label, and as much of title
// as fits. On a very narrow screen the label makes it longer.
func border(cols int, label, title string) string {
	if label == "" {
		return strings.Repeat("─", cols)
	}
	if len(label)+3 > cols {
		return label + strings.Repeat("─", max(0, cols-len(label)))
	}
	line := "─ " + label + " "
	if room := cols - len(label) - 7; title != "" && room > 1 {
		title = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
				return -1
			}
			return r
		}, Printable(title))
		line += "─ " + displaywidth.TruncateString(title, room, "…") + " "
	}
	return line + strings.Repeat("─", max(0, cols-displaywidth.String(line)))
}
