package prompt

import (
	"slices"
	"strings"

	"github.com/skhost/skhost/term/vt"
)

// A stray line is one that was typed at no prompt, behind a carrier or while a command was away. Most are for a program that shows
// none. But the prompt may only have been late, as when a login is slow or an editor is leaving.

// Adopt makes a command of a stray line once a line editor has drawn it after a prompt.
func (c *Commands) Adopt(s *vt.Screen) {
	if c.stray == "" {
		return
	}
	lines, now, before := c.Lines, textAbove(s), textAbove(c.from)
	if len(lines) == 0 {
		if TextBelow(s) || inserting(s) { // the full-screen program is still there
			return
		}
		lines = []string{c.stray}
	}
	for i, line := range slices.Backward(lines) {
		for row := range strings.Lines(now) {
			row = strings.TrimRight(row, " \n")
			if prompt := c.promptBefore(row, strings.TrimRight(line, " ")); prompt != "" && strings.Count(now, row) > strings.Count(before, row) {
				lines = append([]string{row[len(prompt):]}, lines[i+1:]...)
				*c = Commands{Lines: lines, known: with(c.known, prompt), prompted: true, ahead: len(lines) - 1, from: s, entered: c.entered, foreground: c.foreground}
				return
			}
		}
	}
}

// promptBefore returns the prompt after which a row has a line, or "". The line's first keys may have been for the program that has left.
func (c Commands) promptBefore(row, line string) string {
	if prompt, drawn := strings.CutSuffix(row, line); drawn && line != "" && len(c.Lines) > 0 && c.IsPrompt(prompt) {
		return prompt
	}
	for _, prompt := range c.known {
		if rest, prompts := strings.CutPrefix(row, prompt); prompts && rest != "" && strings.HasSuffix(line, rest) && !strings.HasSuffix(line, row) {
			return prompt
		}
	}
	return ""
}

// Overtook reports whether a shell's prompt has come after a stray line, which it may not have read yet.
func (c Commands) Overtook(s *vt.Screen) bool {
	return c.stray != "" && len(c.Lines) > 0 && Shell(beforeCursor(s)) && strings.HasSuffix(beforeCursor(s), " ")
}

// Rest takes a screen on which the program has stopped. A prompt there shows that stray lines need one to be over. After
// a login that has shown nothing but their echo, it is the first, and each of them needs another.
func (c *Commands) Rest(s *vt.Screen, login bool) {
	if c.prompted || !c.Overtook(s) {
		return
	}
	c.prompted, c.waived = true, false
	if prompt := beforeCursor(s); login && squeeze(textAbove(s)) == squeeze(strings.Join(c.Lines, "")+prompt) {
		c.known, c.ahead = with(c.known, prompt), len(c.Lines)
	}
}

// Lingers reports whether a full-screen program has yet to leave the row in which it was given a line, as an
// editor does while it saves. What it writes there is no prompt, unless it reads as one.
func (c Commands) Lingers(s *vt.Screen) bool {
	return c.stray != "" && len(c.Lines) == 0 && s.Alt && c.inEnteredRow(s) && s.Line(s.Cursor.Row) != "" && !asks(s.BeforeCursor())
}
