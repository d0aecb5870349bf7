package suite

import (
	"bytes"
	"fmt"
	"io"
	"sync"
)

// keptOutput is how much is kept of the start of what a test prints, and of the end.
const keptOutput = 128 << 10

// A capture keeps the two ends of what a test prints. It is safe across goroutines.
type capture struct {
	mu         sync.Mutex
	head, tail []byte
	total      int
	direct     io.Writer
}

// through has output go to w and not be kept, until it is called with nil.
func (c *capture) through(w io.Writer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.direct = w
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.direct != nil {
		return c.direct.Write(p)
	}
	c.total += len(p)
	n := min(len(p), keptOutput-len(c.head))
	c.head, c.tail = append(c.head, p[:n]...), append(c.tail, p[max(n, len(p)-keptOutput):]...)
	if len(c.tail) > 2*keptOutput {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-keptOutput:]...)
	}
	return len(p), nil
}

// take returns the output since the last take.
func (c *capture) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	head, tail, total := c.head, c.tail, c.total
	c.head, c.tail, c.total = nil, nil, 0
	if total <= 2*keptOutput {
		return string(head) + string(tail)
	}
	// Cutting between lines leaves no half of a secret, which redaction would miss.
	head = head[:bytes.LastIndexByte(head, '\n')+1]
	_, tail, _ = bytes.Cut(tail[len(tail)-keptOutput:], []byte("\n"))
	return fmt.Sprintf("%s[%d bytes left out]\n%s", head, total-len(head)-len(tail), tail)
}
