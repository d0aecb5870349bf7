package prompt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

// News tells what is new on a screen since the last input from what is left over or only painted again.
type News struct {
	Now, Before Moment // Before is zero until there has been input
	Commands    Commands
	EchoSeen    bool // the first echo of each of those lines has been recognised

	now, before []byte
}

// New reports whether some text of the screen has been drawn since, and stands there more often than it did.
func (n *News) New(flat *vt.Flat, start, end int) bool {
	if fresh := flat.Fresh(start, end); !fresh || n.Before.Screen == nil {
		return fresh
	}
	if n.now == nil {
		n.now, n.before = n.Now.Flatten(vt.Region{}).Text, n.Before.Flatten(vt.Region{Row: 1 + n.Now.Shift(n.Before)}).Text
	}
	text := flat.Text[start:end]
	return bytes.Count(n.now, text) > bytes.Count(n.before, text)
}

// Echo reports whether some text of the screen may be the echo of a line that is not over.
// A line editor draws type-ahead a second time, after its prompt.
func (n *News) Echo(flat *vt.Flat, start, end int) bool {
	text, c := string(flat.Text[start:end]), n.Commands
	if text == "" || !slices.ContainsFunc(c.Lines, func(line string) bool { return strings.Contains(line, text) }) {
		return false
	}
	rowStart := bytes.LastIndexByte(flat.Text[:start], '\n') + 1
	row, _, _ := strings.Cut(string(flat.Text[rowStart:]), "\n")
	if n.inTitle(flat, start, row, text) || c.typedAhead(string(flat.Text[rowStart:start]), text) {
		return true
	}
	if n.New(flat, start, end) {
		return !n.EchoSeen || slices.ContainsFunc(c.known, func(p string) bool {
			return strings.HasPrefix(row, p) && c.echoes(strings.TrimRight(row, " "+borders), p)
		})
	}
	// Old text is one if its row holds a line, or a part of a line that is too long for it.
	row = squeeze(strings.Trim(row, " <"+borders))
	return !n.EchoSeen && !n.Now.Alt || slices.ContainsFunc(c.Lines, func(line string) bool {
		line = squeeze(line)
		return line != "" && (strings.Contains(row, line[:min(len(line), n.Now.Cols/4)]) || strings.Contains(line, row))
	})
}

// typedAhead reports whether some text, with what stands before it in its row, is a shell's prompt and the start of
// a line that was typed ahead, or at no prompt. That prompt may be a new one, as when it tells the time.
func (c Commands) typedAhead(before, text string) bool {
	ahead := c.Lines
	if c.prompted && c.stray == "" {
		ahead = ahead[1:]
	}
	return slices.ContainsFunc(ahead, func(line string) bool {
		for at := range min(len(line), len(before)) {
			if prompt, ok := strings.CutSuffix(before, line[:at]); ok && strings.HasPrefix(line[at:], text) && (Shell(prompt) || slices.Contains(c.known, prompt)) {
				return true
			}
		}
		return false
	})
}

// inTitle reports whether some text is in a multiplexer's status or frame, as part of the line that
// is running. fish and Oh My Zsh make that the window's title, which may be cut short.
func (n *News) inTitle(flat *vt.Flat, start int, row, text string) bool {
	const topRows = 2
	at, _ := flat.Pos(start)
	if !n.Now.Alt || !n.Commands.Prompted() || at > topRows && at <= n.Now.Cursor.Row {
		return false
	}
	return slices.ContainsFunc(n.Commands.Lines, func(line string) bool {
		before, _, found := strings.Cut(line, text)
		return found && strings.Contains(row, before+text)
	}) && n.Commands.Judge(n.Now.Screen, 0, false) == Away
}
