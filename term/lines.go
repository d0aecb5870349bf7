package term

import (
	"slices"
	"strings"

	"github.com/skhost/skhost/term/internal/proc"
)

// ReadsLines reports whether the program is known to take a line the same way however fast
// it is typed: the kernel edits it, or a shell is in the foreground.
func (t *Terminal) ReadsLines() bool {
	t.mu.Lock()
	line := t.backend.Line()
	t.mu.Unlock()
	if line.Canonical {
		return true
	}
	front, err := proc.Stat(line.Foreground)
	shells := []string{"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "tcsh"}
	return err == nil && line.Foreground > 0 && slices.Contains(shells, strings.TrimPrefix(front.Name, "-"))
}
