package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/vt"
)

// prologue hides the cursor, clears the screen, and undoes what would bend a
// repaint: style, link, character set, insert and origin modes, no autowrap, margins.
const prologue = "\x1b[?25l\x1b[0m\x1b]8;;\x1b\\\x1b(B\x0f\x1b[4l\x1b[?6l\x1b[?7h\x1b[?69l\x1b[r\x1b[H\x1b[2J"

// VT returns escape sequences that repaint the screen: fed to an emulator of the
// same size, they give the same cells, soft wraps and cursor. They also suit a
// real terminal of that size or larger; they ask it nothing and leave its title alone.
func VT(s *vt.Screen) string {
	var p pen
	p.Grow(s.Rows*s.Cols + 2*len(prologue))
	p.WriteString(prologue)
	for row := 1; row <= s.Rows; row++ {
		p.paint(s, row)
	}
	p.use(vt.Style{})
	p.moveTo(s.Cursor.Row, s.Cursor.Col)
	if s.Cursor.Visible {
		p.WriteString("\x1b[?25h")
	}
	return p.String()
}

func (p *pen) use(style vt.Style) {
	p.setStyle(style)
	p.setLink(style.Link)
}

func (p *pen) paint(s *vt.Screen, row int) {
	wraps := s.Wrapped(row) && row < s.Rows
	padded := wraps && endsInPadding(s, row)
	end := s.Cols
	if padded {
		end--
	} else if !wraps {
		end = lastUsed(s, row)
	}
	placed := false
	for col := 1; col <= end; col++ {
		c := s.Cell(row, col)
		if c.Width == 0 {
			continue
		}
		if !placed {
			p.moveTo(row, col)
		}
		p.use(c.Style)
		text := Printable(c.Text)
		// Terminals disagree on the width of clusters, so the cell after one is placed anew.
		if placed = utf8.RuneCountInString(text) == 1; placed {
			p.WriteString(text)
		} else {
			p.cluster(text, c.Width, row, col, s.Cols)
		}
	}
	// A soft wrap comes only from printing past the edge. Printing a blank there,
	// and not the next row's text, does no harm on a wider terminal.
	switch {
	case padded:
		p.moveTo(row, s.Cols)
		p.use(s.Cell(row, s.Cols).Style)
		p.WriteString("\u3000")
		p.use(vt.Style{})
		p.WriteString("\b\b\x1b[K")
	case wraps:
		p.use(vt.Style{})
		p.WriteByte(' ')
	}
}

// endsInPadding reports whether the last cell of a wrapped row is no text, but
// was left over by a wide character that did not fit.
func endsInPadding(s *vt.Screen, row int) bool {
	if s.Cell(row, s.Cols).Text != " " || s.Cell(row+1, 1).Width != 2 {
		return false
	}
	offset := 0
	for col := 1; col < s.Cols; col++ {
		offset += len(s.Cell(row, col).Text)
	}
	at, _ := s.Flatten(vt.Region{Row: row, Rows: 2}).Pos(offset)
	return at > row
}

// cluster writes a cell of several characters; the cursor is on it, at row and col.
func (p *pen) cluster(text string, width, row, col, cols int) {
	first, size := utf8.DecodeRuneInString(text)
	// Marks at the end need no mode, and in mode 2027 could widen a cell that is narrow.
	end := max(size, len(strings.TrimRightFunc(text, joinsAlways)))
	if width == 2 && (displaywidth.Rune(first) < 2 || unicode.Is(unicode.Regional_Indicator, first)) {
		end = len(text)
	}
	if end == size {
		p.WriteString(text)
		return
	}
	// The first character goes outside the mode, where it cannot join the cell before.
	output := text[:size] + "\x1b[?2027h" + text[size:end] + "\x1b[?2027l" + text[end:]
	if width == 2 || displaywidth.String(text[:end]) < 2 {
		p.WriteString(output)
		return
	}
	// A wide cluster stays narrow only in the last column with autowrap off.
	// It is made there, and pulled into place.
	p.moveTo(row, cols)
	p.WriteString("\x1b[?7l" + output + "\x1b[?7h")
	if col < cols {
		p.use(vt.Style{})
		p.moveTo(row, col)
		p.WriteString("\x1b[" + strconv.Itoa(cols-col) + "P")
	}
}

// joinsAlways reports whether r has no width, and so joins the cell before it in any mode.
func joinsAlways(r rune) bool {
	hangulTail := r >= 0x1160 && r <= 0x11ff || r >= 0xd7b0 && r <= 0xd7ff
	shown := r == '\u00ad' || unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	return hangulTail || unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) && !shown
}

// lastUsed returns the last column of a row that is not a plain blank, or 0.
func lastUsed(s *vt.Screen, row int) int {
	col := s.Cols
	for col > 0 && s.Cell(row, col) == (vt.Cell{Text: " ", Width: 1}) {
		col--
	}
	return col
}
