package term

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// Secrets are texts that must not reach a file or a message. Each character of one
// is replaced by "*". The stream and the screen that a script sees are left true, since
// a short secret would damage them. The zero value is ready, and safe across goroutines.
type Secrets struct {
	mu    sync.Mutex
	texts []string // longest first; replaced, never changed
}

// Add makes a text secret from now on.
func (s *Secrets) Add(text string) {
	quoted := strconv.Quote(text) // as a message would show it
	s.add(text)
	s.add(quoted[1 : len(quoted)-1])
}

func (s *Secrets) add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text != "" && !slices.Contains(s.texts, text) {
		s.texts = append(slices.Clone(s.texts), text)
		slices.SortFunc(s.texts, func(a, b string) int { return len(b) - len(a) })
	}
}

// AddAll makes another set's secrets secret here too.
func (s *Secrets) AddAll(other *Secrets) {
	for _, text := range other.list() {
		s.add(text)
	}
}

func (s *Secrets) list() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.texts
}

// Redact returns text without the secrets.
func (s *Secrets) Redact(text string) string {
	for _, secret := range s.list() {
		text = strings.ReplaceAll(text, secret, strings.Repeat("*", utf8.RuneCountInString(secret)))
	}
	return text
}

// RedactScreen returns the screen without the secrets, even those that wrap or change style.
func (s *Secrets) RedactScreen(screen *Screen) *Screen {
	secrets := s.list()
	if len(secrets) == 0 {
		return screen
	}
	var patterns []Pattern
	for _, secret := range secrets {
		patterns = append(patterns, Text(secret))
	}
	mask, drawing := Mask{Pattern: Any(patterns...)}, render.VT(screen.Screen)
	if screen.Find(mask.Pattern) == nil && s.Redact(screen.Title+drawing) == screen.Title+drawing {
		return screen
	}
	// Screens are frozen, so draw a copy and write over it.
	emu, err := vt.New(vt.Config{Cols: screen.Cols, Rows: screen.Rows})
	if err != nil {
		return nil
	}
	emu.Feed([]byte(drawing))
	covers := mask.Covers(screen)
	for row := 1; row <= screen.Rows; row++ {
		for col := 1; col <= screen.Cols; col++ {
			if link := screen.Cell(row, col).Link; covers(row, col) || s.Redact(link) != link {
				emu.Feed(fmt.Appendf(nil, "\x1b[%d;%dH*", row, col))
			}
		}
	}
	clean := emu.Screen()
	clean.Cursor, clean.Title, clean.Alt = screen.Cursor, s.Redact(screen.Title), screen.Alt
	clean.Bells, clean.Modes, clean.Shell = screen.Bells, screen.Modes, screen.Shell
	return &Screen{clean}
}

// A redactor removes secrets from output that arrives in pieces.
type redactor struct {
	secrets *Secrets
	held    []byte // an end that may be the start of a secret or of a character
}

// pass returns what can be let through now. It stays good until the next call.
func (r *redactor) pass(p []byte) []byte {
	if len(r.held) > 0 {
		p = append(r.held, p...)
	}
	hold := 0
	if secrets := r.secrets.list(); len(secrets) > 0 {
		p = []byte(r.secrets.Redact(string(p)))
		for _, secret := range secrets {
			hold = max(hold, overlap(p, []byte(secret)))
		}
	}
	for n := 1; n < utf8.UTFMax && n <= len(p); n++ {
		if tail := p[len(p)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			hold = max(hold, n)
		}
	}
	r.held = bytes.Clone(p[len(p)-hold:])
	return p[:len(p)-hold]
}

// overlap returns the length of the longest end of text that is the start of other.
func overlap(text, other []byte) int {
	n := min(len(text), len(other))
	for !bytes.HasSuffix(text, other[:n]) {
		n--
	}
	return n
}
