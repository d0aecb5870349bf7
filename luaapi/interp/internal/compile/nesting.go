package compile

import (
	"slices"
	"strings"
)

// A Nesting follows source line by line, at a cost that does not grow with the lines before. The zero value is ready.
type Nesting struct {
	open    []opener
	pending strings.Builder // the lines since a string or a comment began that has not ended
	long    bool            // that is in long brackets
}

// Add takes the next line, and reports whether the source so far is sure to be unfinished, if it is valid.
func (n *Nesting) Add(line string) (unfinished bool) {
	if n.pending.WriteString(line + "\n"); n.long && !strings.Contains(line, "]]") && !strings.Contains(line, "=]") {
		return true
	}
	defer func() {
		if fault, ok := recover().(*Error); ok {
			unfinished, n.long = fault.Incomplete, strings.HasPrefix(fault.Message, "unfinished long")
		}
	}()
	m := &mender{rest: n.pending.String(), open: slices.Clone(n.open)}
	for m.rest != "" {
		m.token()
	}
	n.pending.Reset()
	n.open, n.long = m.open, false
	code := strings.TrimSpace(m.String())
	return len(m.open) > 0 || code != "" && (strings.HasSuffix(code, "..") && !strings.HasSuffix(code, "...") || strings.ContainsAny(code[len(code)-1:], ",+-*/="))
}
