package prompt

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// At reports whether the cursor is at what may be a prompt. The alternate screen has both
// multiplexers and editors, so there it must also be at the end of its pane's text.
func At(s *vt.Screen) bool {
	row := beforeCursor(s)
	spaced := strings.HasSuffix(row, " ") && strings.Trim(row, " "+borders) != "" && !padded(row)
	switch {
	case marksLineEnd(s):
		return false
	case !s.Alt:
		return s.Cursor.Visible && (spaced || asks(row))
	case spaced && Shell(row):
		return !TextBelow(s)
	case !s.Cursor.Visible || inserting(s):
		return false
	case Shell(row):
		return !TextBelow(s)
	}
	return (spaced || asks(row) && !slices.Contains(pagerPrompts, row)) && !textBelow(s, 2)
}

// pagerPrompts look like questions, and take single keys.
var pagerPrompts = []string{":", "(END)"}

// beforeCursor returns the row up to the cursor that a person sees. Neovim's terminal
// draws its own, and may park the hidden one a cell short of that.
func beforeCursor(s *vt.Screen) string {
	row, col := s.Cursor.Row, s.Cursor.Col
	if s.Alt && !s.Cursor.Visible && (s.Cell(row, col+1).Attr&^s.Cell(row, col).Attr)&vt.Inverse != 0 {
		return s.BeforeCursor() + s.Cell(row, col).Text
	}
	return s.BeforeCursor()
}

// inserting reports whether the last row names a mode in which an editor takes text.
func inserting(s *vt.Screen) bool {
	last := s.Line(s.Rows)
	return strings.Contains(last, "INSERT") || strings.Contains(last, "REPLACE")
}

// FullScreen reports whether a program takes single keys, to judge by its screen.
func FullScreen(s *vt.Screen) bool { return (s.Alt || !s.Cursor.Visible) && !At(s) }

// Shell reports whether text ends as the prompt of a shell, a REPL or a device does.
func Shell(text string) bool {
	if padded(text) {
		return false
	}
	sign, rest := lastSign(text)
	switch before, _ := utf8.DecodeLastRuneInString(rest); sign {
	case '%': // and not a percentage
		return strings.HasSuffix(text, " ") && (before < '0' || before > '9')
	case '#', '>': // and not a progress bar
		return !strings.HasSuffix(rest, "##") && !strings.HasSuffix(rest, "==")
	}
	// Oh My Zsh puts its sign first, and Powerline ends in an arrowhead.
	return strings.ContainsRune("$❯➜λ»\ue0b0", sign) || strings.HasPrefix(strings.TrimLeft(text, borders), "➜ ") && strings.HasSuffix(text, " ")
}

// padded reports whether text ends in a run of blanks, such as zsh and fish write on their way to a prompt.
func padded(text string) bool { return strings.HasSuffix(text, "   ") }

// marksLineEnd reports whether the last thing before the cursor is the sign with which zsh and fish begin those blanks.
func marksLineEnd(s *vt.Screen) bool {
	row := s.BeforeCursor()
	cell := s.Cell(s.Cursor.Row, s.Cursor.Col-1-(len(row)-len(strings.TrimRight(row, " "))))
	return cell.Text == "⏎" || (cell.Text == "#" || cell.Text == "%") && cell.Attr&vt.Inverse != 0
}

// asks reports whether text ends as a prompt or a question does.
func asks(text string) bool {
	sign, _ := lastSign(text)
	continues := slices.Contains([]string{"... ", "| "}, strings.TrimLeft(text, " "))
	return Shell(text) || continues || strings.ContainsRune(":?])›：？", sign)
}

func lastSign(text string) (sign rune, rest string) {
	text = strings.TrimRight(text, " ")
	sign, size := utf8.DecodeLastRuneInString(text)
	return sign, text[:len(text)-size]
}

// borders are what boxes and panes are drawn with.
const borders = "│┃║─━═┌┐└┘╭╮╰╯├┤┬┴┼╔╗╚╝▊▎▔▁|"

// textBelow looks across all panes. It reports whether there is any, but for borders and some rows of status at the bottom.
func textBelow(s *vt.Screen, status int) bool {
	for row := s.Cursor.Row + 1; row <= s.Rows-status; row++ {
		if strings.Trim(s.Line(row), " "+borders) != "" {
			return true
		}
	}
	return false
}

// TextBelow reports whether there is any below the cursor in its pane, but for the rows of a multiplexer's status.
func TextBelow(s *vt.Screen) bool {
	s = s.Crop(pane(s))
	for row := s.Cursor.Row + 1; row <= s.Rows; row++ {
		if strings.HasPrefix(s.Line(row), "──") {
			return textBelow(s, max(s.Rows-row, 2))
		}
	}
	return textBelow(s, 2)
}

func hasFreshText(s *vt.Screen) bool {
	flat := s.Flatten(vt.Region{})
	return flat.Fresh(0, len(flat.Text))
}

// Matches reports whether a pattern ends at the cursor.
func Matches(s *vt.Screen, prompt match.Pattern) bool {
	flat := s.Flatten(vt.Region{})
	_, there := prompt.Find(flat.Text, AtCursor(flat))
	return there
}

// AtCursor accepts a match that only blanks separate from the cursor.
func AtCursor(flat *vt.Flat) func(start, end int) bool {
	textEnd := len(bytes.TrimRight(flat.Text[:max(flat.Cursor, 0)], " "))
	return func(_, end int) bool { return textEnd <= end && end <= flat.Cursor }
}

// pane returns the columns between the borders on each side of the cursor.
func pane(s *vt.Screen) (r vt.Region) {
	for col := 1; col <= s.Cols; col++ {
		if s.Cell(s.Cursor.Row, col).Text != "│" {
			continue
		}
		if col >= s.Cursor.Col {
			r.Cols = col - max(r.Col, 1)
			break
		}
		r.Col = col + 1
	}
	return r
}

// textAbove returns the text of the cursor's pane up to the cursor.
func textAbove(s *vt.Screen) string {
	flat := s.Flatten(pane(s))
	return string(flat.Text[:max(flat.Cursor, 0)])
}
