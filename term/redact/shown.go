package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/skhost/skhost/term/vt"
)

// Remember notes a screen that a script has been given. If a secret wraps on it, or a region has cut
// one, Find knows the rows that hold the pieces, even one at a time. It keeps the last 32 screens.
func (s *Set) Remember(screen *vt.Screen) {
	m := &s.shown
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.screens[m.last].screen != screen {
		m.last = (m.last + 1) % len(m.screens)
		m.screens[m.last] = shownScreen{screen: screen}
	}
}

type shownScreens struct {
	mu      sync.Mutex
	screens [32]shownScreen
	last    int
}

type shownScreen struct {
	screen  *vt.Screen
	secrets int // how many there were when rows was made
	rows    []cutRow
}

// A cutRow holds a piece of a secret that no search of the row alone would find.
type cutRow struct {
	text   string // without the spaces at its ends
	hidden []bool
}

// hide marks the pieces in each place where text quotes a whole row.
func (m *shownScreens) hide(s *Set, text string, hidden []bool) {
	secrets := s.Len()
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range m.screens {
		shown := &m.screens[i]
		if shown.screen != nil && shown.secrets != secrets {
			shown.secrets, shown.rows = secrets, s.cutRows(shown.screen)
		}
		for _, row := range shown.rows {
			if len(row.text) < shortestCut && (len(row.text) == 1 || row.text != text) {
				continue
			}
			for at := 0; ; at += len(row.text) {
				skip := strings.Index(text[at:], row.text)
				if at += skip; skip < 0 {
					break
				}
				before, _ := utf8.DecodeLastRuneInString(text[:at])
				if after, _ := utf8.DecodeRuneInString(text[at+len(row.text):]); inWord(before) || inWord(after) {
					continue // a longer row, which may hold another secret
				}
				for k, secret := range row.hidden {
					hidden[at+k] = hidden[at+k] || secret
				}
			}
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (s *Set) cutRows(screen *vt.Screen) (rows []cutRow) {
	cells := s.Cells(screen)
	starred := screen.Starred(cells, "")
	for _, r := range slices.CompactFunc(cells, func(a, b vt.Region) bool { return a.Row == b.Row }) {
		line := screen.Line(r.Row)
		hidden := make([]bool, 0, len(line))
		for col := 1; len(hidden) < len(line) && col <= screen.Cols; col++ {
			text := screen.Cell(r.Row, col).Text
			secret := text != starred.Cell(r.Row, col).Text
			for range len(text) {
				hidden = append(hidden, secret)
			}
		}
		text := strings.TrimLeft(line, " ")
		if hidden = hidden[len(line)-len(text) : len(line)]; !slices.Equal(hidden, s.find(text)) {
			rows = append(rows, cutRow{text, hidden})
		}
	}
	return rows
}
