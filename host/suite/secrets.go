package suite

import (
	"sync"

	"github.com/skhost/skhost/term"
)

// allSecrets redacts what any of several files knew to be secret. It is safe across goroutines.
type allSecrets struct {
	mu   sync.Mutex
	sets []*term.Secrets
}

func (a *allSecrets) AddAll(set *term.Secrets) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sets = append(a.sets, set)
}

func (a *allSecrets) Redact(text string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, set := range a.sets {
		text = set.Redact(text)
	}
	return text
}

func (a *allSecrets) RedactScreen(screen *term.Screen) *term.Screen {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, set := range a.sets {
		screen = set.RedactScreen(screen)
	}
	return screen
}
