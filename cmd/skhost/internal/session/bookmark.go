package session

import (
	"math"
	"sync"

	"github.com/skhost/skhost/term"
)

// A bookmark is how much of a terminal's history a reader has had. It is safe across goroutines.
type bookmark struct {
	mu    sync.Mutex
	top   int64    // the number of the screen's top row then
	lines []string // from there on
}

// advance returns the lines from the bookmark on, how many of those are as they were, and how many rows before them have left the scrollback unseen.
func (b *bookmark) advance(t *term.Terminal) (lines []string, same int, lost int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := t.Recent(b.top)
	for now.First == b.top && same < min(len(b.lines), len(now.Lines)) && b.lines[same] == now.Lines[same] {
		same++
	}
	if same == len(now.Lines) && same < len(b.lines) { // lines have gone, so the one that ends the screen now is news
		same = max(same-1, 0)
	}
	lost = max(now.First-b.top-int64(len(b.lines)), 0)
	b.top, b.lines = now.Top, now.OnScreen
	return now.Lines, same, lost
}

// skip is advance for a reader that does not care what it has missed.
func (b *bookmark) skip(t *term.Terminal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := t.Recent(math.MaxInt64)
	b.top, b.lines = now.Top, now.OnScreen
}
