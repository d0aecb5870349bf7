package term

import "strings"

// Recent is the end of a terminal's history. Rows are numbered from the first that it ever had.
type Recent struct {
	// Lines are as those of History, from the row First on. OnScreen are the same from Top, the screen's top row.
	Lines, OnScreen []string
	First, Top      int64
}

// Recent is History from a row on, or from the nearest that there is. It costs only what it returns.
func (t *Terminal) Recent(row int64) Recent {
	split := func(text string) (lines []string) {
		for line := range strings.Lines(strings.TrimRight(text, " \n")) {
			lines = append(lines, strings.TrimRight(line, " \n"))
		}
		return lines
	}
	past := t.pastFrom(row)
	screen := string(past.screen.Flatten(Region{}).Text)
	return Recent{Lines: split(string(past.text) + screen), OnScreen: split(screen), First: past.next - int64(len(past.rows)), Top: past.next}
}
