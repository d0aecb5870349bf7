package term

import "github.com/skhost/skhost/term/redact"

// Secrets are texts that must not reach a file or a message. Add makes a text secret, and Redact
// replaces each character of one by "*". The stream and the screen that a script sees are left true,
// since a short secret would damage them. The zero value is ready, and safe across goroutines.
type Secrets struct{ redact.Set }

// AddAll makes another set's secrets secret here too.
func (s *Secrets) AddAll(other *Secrets) { s.Set.AddAll(&other.Set) }

// RedactScreen returns the screen without the secrets, even those that wrap or change style.
func (s *Secrets) RedactScreen(screen *Screen) *Screen {
	cells, title := s.Cells(screen.Screen), s.Redact(screen.Title)
	if cells == nil && title == screen.Title {
		return screen
	}
	return &Screen{screen.Starred(cells, title)}
}
