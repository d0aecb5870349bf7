package prompt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skhost/skhost/term/vt"
)

// Return says whether a program has come back from a line, as far as its output shows.
type Return int

// The degrees.
const (
	Away   Return = iota // nothing shows it
	Likely               // something like a prompt, or a full-screen program, has come
	Back                 // a prompt that is known has come, or no line is under way
)

// Judge looks at a screen that has had time to show the last Enter. newcomer is set if a
// program other than a relay is reading the terminal, in that foreground group.
func (c Commands) Judge(s *vt.Screen, foreground int, newcomer bool) Return {
	if len(c.Lines) == 0 {
		return Back
	}
	row := beforeCursor(s)
	if above := aboveLogLines(s); above < s.Cursor.Row {
		if i := slices.IndexFunc(c.known, func(p string) bool { return strings.TrimRight(p, " ") == s.Line(above) }); i >= 0 {
			row = c.known[i]
		}
	}
	switch prompt := c.promptIn(row); {
	case c.echoes(row, prompt), c.Unmoved(s):
		return Away
	case s.Alt && !c.from.Alt:
		return Likely
	case c.begun > c.ahead && s.Modes.Paste && At(s) && (c.stray == "" || c.begun > 1), s.Shell.Commands > c.from.Shell.Commands+c.ahead:
		return Back
	case c.begun > 0 && s.Modes.Paste && (At(s) || c.ahead == 0) && c.stray == "":
		return Likely // it may be about to take a line that was typed ahead, or a background job has written after its prompt
	case prompt != "" && c.ahead > 0:
		if back := c.caughtUp(s, prompt); back != Back || s.Modes.Paste || !c.from.Modes.Paste {
			return back
		}
		return Likely
	case prompt != "" && (s.Modes.Paste || !c.from.Modes.Paste) && c.stray == "":
		return Back
	case prompt != "", asks(row), c.endsAsKnown(row), newcomer && foreground != c.foreground, c.interactive(s):
		return Likely
	case active().MatchString(row) && !strings.HasPrefix(row, c.from.BeforeCursor()): // a prompt library's next question
		return Likely
	case !c.prompted && hasFreshText(s):
		return Likely
	}
	return Away
}

// Unmoved reports whether the prompt that had the last Enter is still where it was, and has not been drawn
// again. Whatever has come since, such as a status bar or a log line, is then no sign that the Enter was read.
func (c Commands) Unmoved(s *vt.Screen) bool {
	if !c.prompted {
		return false
	}
	was, row := c.entered, aboveLogLines(s)
	same := c.inEnteredRow(s) && s.BeforeCursor() == was.BeforeCursor() && s.Line(row-1) == was.Line(row-1) && At(s)
	if row < s.Cursor.Row {
		same = s.Line(row) == was.Line(aboveLogLines(was))
	}
	return same && !hasFreshText(s.Crop(vt.Region{Row: row, Rows: 1}))
}

// Refused reports whether that prompt is a question, which may turn an answer down and leave its row alone.
func (c Commands) Refused(s *vt.Screen) bool { return c.Unmoved(s) && !c.AtShell() }

func (c Commands) inEnteredRow(s *vt.Screen) bool {
	return s.Alt == c.entered.Alt && s.Cursor.Row == c.entered.Cursor.Row
}

// promptIn returns the start of a row if that is a known prompt, or differs from one only in its middle.
func (c Commands) promptIn(row string) string {
	for _, p := range slices.Backward(c.known) {
		if strings.HasPrefix(row, p) && (row == p || Shell(p)) {
			return p
		}
		if Shell(p) && Shell(row) && len(p) > 3 && strings.HasPrefix(row, p[:2]) && strings.HasSuffix(p, " ") == strings.HasSuffix(row, " ") {
			return row
		}
	}
	return ""
}

// Knows reports whether the cursor is at a prompt at which a line has been typed.
func (c Commands) Knows(s *vt.Screen) bool { return c.promptIn(beforeCursor(s)) != "" }

// IsPrompt reports whether a text is a shell's prompt, and not just output that ends as one does, such as "<name> ".
func (c Commands) IsPrompt(text string) bool {
	if !Shell(text) {
		return false
	}
	sign, _ := lastSign(text)
	return strings.TrimSpace(c.promptIn(text)) == strings.TrimSpace(text) || sign != '>' && !slices.ContainsFunc(c.known, Shell)
}

// endsAsKnown reports whether a row ends in the symbol and the space that a known prompt ends in, whatever that symbol is.
func (c Commands) endsAsKnown(row string) bool {
	sign, _ := lastSign(row)
	end := string(sign) + " "
	return unicode.Is(unicode.So, sign) && strings.HasSuffix(row, end) && slices.ContainsFunc(c.known, func(p string) bool { return strings.HasSuffix(p, end) })
}

// echoes reports whether a row is one of the lines, or the start of one after its prompt.
func (c Commands) echoes(row, prompt string) bool {
	typed := row[min(len(prompt), len(row)):]
	return strings.TrimSpace(typed) != "" && slices.ContainsFunc(c.Lines, func(line string) bool {
		return prompt != "" && (line == "" || c.edited || strings.HasPrefix(line, typed)) || line != "" && typed == line
	})
}

// caughtUp judges whether each line that was typed ahead has had its prompt. A shell
// without a line editor shows one and goes straight on to the next line.
func (c Commands) caughtUp(s *vt.Screen, prompt string) Return {
	text := textAbove(s)
	at := strings.LastIndex(text, c.Lines[len(c.Lines)-1]+"\n")
	scrolledOff := at < 0
	at = max(at, 0)
	before := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
	switch {
	case asks(before), strings.Count(text[at:], strings.TrimRight(prompt, " ")) > c.ahead, !s.Alt && c.shown > c.ahead:
		return Back
	case scrolledOff && (c.shown == 0 || s.Alt): // its prompts cannot be counted
		return Likely
	}
	return Away
}

// interactive reports whether a program has taken the screen over without leaving the primary one, or within a multiplexer.
func (c Commands) interactive(s *vt.Screen) bool {
	was, is := c.from.Modes, s.Modes
	hidden := !s.Cursor.Visible && c.from.Cursor.Visible && (s.Alt || offersChoice(s))
	spread := textBelow(s, 2) && (!textBelow(c.from, 2) || TextBelow(s))
	return is.AppCursor && !was.AppCursor || is.Mouse != was.Mouse && is.Mouse != 0 || hidden || spread
}

// pointer starts the question that a prompt library is on, or the selected item of a menu.
var pointer = lazy(`^[\s│]*[?◆┃❯›>●▸▶] +\S`)

// offersChoice tells a menu or a field from a progress display, which hides the cursor too.
func offersChoice(s *vt.Screen) bool {
	return drawnCursorPrompt(s) > 0 || slices.ContainsFunc(s.Lines(), pointer().MatchString)
}
