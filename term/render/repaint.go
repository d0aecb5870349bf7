package render

import (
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
		// Terminals disagree on the width of clusters, so the next cell is placed anew.
		placed = !p.cell(c)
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

// cell writes a cell's text, and reports whether it had several characters.
func (p *pen) cell(c vt.Cell) (cluster bool) {
	text := printable(c.Text)
	first, size := utf8.DecodeRuneInString(text)
	// The first character goes outside mode 2027, where it cannot join the cell before.
	p.WriteString(text[:size])
	rest := text[size:]
	if rest == "" {
		return false
	}
	grows := c.Width == 2 && (displaywidth.Rune(first) < 2 || unicode.Is(unicode.Regional_Indicator, first))
	// Marks at the end need no mode, and in it could widen a cell that is narrow.
	joined := strings.TrimRightFunc(rest, joinsAlways)
	if grows {
		joined = rest
	}
	switch {
	case joined == "":
	case c.Width == 1: // in the last column it may be narrow for want of room, and must not wrap
		p.WriteString("\x1b[?7l\x1b[?2027h" + joined + "\x1b[?2027l\x1b[?7h")
	default:
		p.WriteString("\x1b[?2027h" + joined + "\x1b[?2027l")
	}
	p.WriteString(rest[len(joined):])
	return true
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
