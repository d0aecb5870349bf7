package term

import "github.com/skhost/skhost/term/internal/backend"

// LineSettings are those of a pty, as stty shows them:
//
//	Canonical, Echo, Signals, OutputProcessing bool
//	Changed []string // how they differ from those at the start, such as "echo is off"
type LineSettings = backend.Settings

// LineSettings returns the settings that the program has made, also after its exit.
// It returns false for a connection, and for a program that Close ended.
func (t *Terminal) LineSettings() (LineSettings, bool) {
	if pty, ok := t.backend.(*backend.Pty); ok {
		return pty.Settings()
	}
	return LineSettings{}, false
}
