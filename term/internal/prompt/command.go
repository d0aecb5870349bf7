package prompt

import (
	"slices"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// Commands follows the lines that were submitted and are not over. It is a value: a copy
// stays as it was. The zero value has none.
type Commands struct {
	Lines []string // their texts, oldest first
	// edited is set if only the end of some is known.
	edited bool
	// waived is set once they no longer keep the program from settling. Their echoes are still no answer.
	waived bool

	known      []string   // the prompts at which lines were typed, the latest last
	prompted   bool       // the first of Lines was typed at one
	ahead      int        // how many followed it while the program was away
	from       *vt.Screen // at the first
	foreground int        // likewise
	begun      int        // how many lines an editor has begun since
	shown      int        // how often the prompt has been written, in just its own bytes, with lines ahead
	seam       seam
	entered    *vt.Screen // at the last Enter
	stray      string     // see stray.go
	returned   bool       // the last line is over, and was typed at a prompt
}

const mostLines, mostPrompts = 64, 8

// Follow notes input that goes at a moment, which adds to the draft. answered is set if the screen has had time to show
// the last input. It reports whether that submits a line.
func (c *Commands) Follow(d *Draft, data []byte, now Moment, answered bool, foreground int, carried bool) bool {
	if d.Spent(now) {
		*d = Draft{Answered: d.From}
	}
	if d.From.Screen == nil && answered && c.Waiting() {
		if back := c.Judge(now.Screen, 0, false); back != Away {
			c.End(back)
		}
	}
	line, submitted := d.Add(data, now)
	if submitted {
		c.Submit(d.Plain, d.Answered.Screen, now.Screen, foreground, carried)
		c.edited = c.edited || line != d.Plain
	} else if d.From.Screen == nil {
		c.Interrupt()
	}
	return submitted
}

// Submit notes a line that began on the screen from, and whose Enter is being sent on the screen now.
// Behind a carrier, text that is typed at no prompt is a command too.
func (c *Commands) Submit(text string, from, now *vt.Screen, foreground int, carried bool) {
	if c.entered = now; c.Waiting() && c.prompted {
		c.Lines, c.ahead = append(slices.Clip(c.Lines[max(len(c.Lines)-mostLines, 0):]), text), c.ahead+1
		return
	}
	earlier, prompt, covered := c.Lines, beforeCursor(from), carried && c.Covered(from)
	away := c.prompted && c.Judge(from, foreground, false) == Away // only a quiet window has let it settle
	*c = Commands{known: c.known, from: from, entered: now, foreground: foreground, prompted: At(from)}
	switch {
	case !c.prompted && covered:
		c.Lines, c.prompted, c.from = []string{text}, true, now
	case c.prompted:
		c.Lines, c.known = []string{text}, with(c.known, prompt)
	case (carried || away) && text != "":
		if c.stray = text; away || !FullScreen(from) {
			c.Lines = append(slices.Clip(earlier[max(len(earlier)-mostLines, 0):]), text)
		}
	}
}

// with returns the known prompts, with one as the latest.
func with(known []string, prompt string) []string {
	known = append(slices.DeleteFunc(slices.Clone(known), func(p string) bool { return p == prompt }), prompt)
	return known[max(len(known)-mostPrompts, 0):]
}

// Covered reports whether a program out of sight is at its prompt, even if other output has come after that.
func (c Commands) Covered(s *vt.Screen) bool {
	return c.returned || s.Modes.Paste && !s.Alt && s.Cursor.Visible
}

// Output notes a read. Line editors turn bracketed paste on as they begin a line.
func (c *Commands) Output(p []byte) {
	if len(c.Lines) == 0 {
		return
	}
	c.begun += c.seam.count(p, "\x1b[?2004h")
	if c.ahead > 0 && len(c.known) > 0 {
		c.shown += c.seam.count(p, c.known[len(c.known)-1])
	}
	c.seam.keep(p)
}

// Interrupt notes a key that ends a command or its input, after which lines and prompts no longer pair up.
func (c *Commands) Interrupt() { c.ahead, c.begun, c.shown = 0, 0, 0 }

// Open reports whether more may yet be learnt of a line.
func (c Commands) Open() bool { return len(c.Lines) > 0 || c.stray != "" }

// Waiting reports whether a line keeps the program from settling.
func (c Commands) Waiting() bool { return len(c.Lines) > 0 && !c.waived }

// Prompted reports whether that line was typed at a prompt.
func (c Commands) Prompted() bool { return c.Waiting() && c.prompted }

// AtShell reports whether that is the prompt of a shell, a REPL or a device, and no question.
func (c Commands) AtShell() bool { return c.prompted && (Shell(beforeCursor(c.from)) || !At(c.from)) }

// TypedAt reports whether a line that is not over was typed at a prompt of this pattern.
func (c Commands) TypedAt(prompt match.Pattern) bool {
	return c.prompted && Matches(c.from, prompt)
}

// Prompts reports whether any line has been typed at a prompt.
func (c Commands) Prompts() bool { return c.known != nil }

// Ahead reports whether lines were typed while the program was away.
func (c Commands) Ahead() bool { return c.ahead > 0 }

// Editing reports whether a line editor has begun a line since the last, and has none to take that was typed ahead.
func (c Commands) Editing() bool { return c.begun > 0 && c.ahead == 0 }

// End notes how surely the lines are over.
func (c *Commands) End(r Return) {
	if c.waived = true; r == Back {
		*c = Commands{known: c.known, returned: c.prompted}
	}
}

// Forget drops the lines, on the word of a caller who knows the program's prompt.
func (c *Commands) Forget() { *c = Commands{known: c.known, returned: c.returned} }
