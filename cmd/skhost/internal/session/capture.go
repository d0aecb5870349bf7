package session

import (
	"sync"
)

// A capture keeps the start of what is printed. A command in the background may write at any time.
type capture struct {
	mu    sync.Mutex
	text  []byte
	total int
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// More is kept than is shown, so that a secret across the cut is still found.
	c.text = append(c.text, p[:min(len(p), 2*textLimit-len(c.text))]...)
	c.total += len(p)
	return len(p), nil
}

func (c *capture) take() (text string, total int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	text, total, c.text, c.total = string(c.text), c.total, nil, 0
	return text, total
}
