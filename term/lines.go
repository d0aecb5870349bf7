package term

import (
	"slices"
	"strings"
)

// ReadsLines reports whether the program is known to take a line the same way however fast
// it is typed: it waits for one that the kernel edits, or it is a shell at its prompt.
func (t *Terminal) ReadsLines() bool {
	o := t.look()
	shells := []string{"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "tcsh"}
	return o.Reading && !o.Running && (o.Canonical || slices.Contains(shells, strings.TrimPrefix(o.Name, "-")))
}
