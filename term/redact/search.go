package redact

import (
	"strings"
	"unicode/utf8"
)

// A search follows the trie from each byte of a text, through other spellings and over gaps.
type search struct {
	text   string
	hidden []bool // for each byte of text
	more   bool   // the text is part of a stream
	cut    bool   // it ended in the middle of a secret
	gapped bool   // the path that is being tried has crossed a gap
	tried  map[state]bool
}

// A state is a place in the text, with the start of a secret behind it.
type state struct {
	*node
	at            int
	gapped, atGap bool
}

// run returns the offset of the first secret that more text may finish, or else the text's length.
func (m *search) run(s *Set) (open int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	open, m.cut, m.tried = len(m.text), false, nil
	if s.texts == nil {
		return open
	}
	for i, b := range []byte(m.text) {
		if s.first[b] {
			if m.step(&s.root, i); m.cut {
				open = min(open, i)
			}
		}
	}
	return open
}

// step reports whether a secret goes on from n with the character at i, and if so hides the rest of it.
func (m *search) step(n *node, i int) (found bool) {
	rest := m.text[i:]
	if rest == "" || m.more && n.depth > 0 && unfinishedEscape(rest) {
		m.cut = true
	}
	if rest == "" {
		return false
	}
	if next := n.child(rest[0]); next != nil && m.after(next, i+1) {
		m.hidden[i], found = true, true
	}
	if strings.IndexByte(escapeStarts, rest[0]) < 0 {
		return found
	}
	readEscape(rest, func(meaning string, size int) {
		if n.depth == 0 && strings.HasSuffix(rest[:size], meaning) {
			return // the secret is found from its own first character, and a backslash before that is no part of it
		}
		next := n
		for k := 0; k < len(meaning) && next != nil; k++ {
			next = next.child(meaning[k])
		}
		if next != nil && m.once(state{next, i + size, m.gapped, false}, func() bool { return m.after(next, i+size) }) {
			for k := range size {
				m.hidden[i+k], found = true, true
			}
		}
	})
	return found
}

// after reports whether a secret ends with n, or goes on at i or after a gap there.
func (m *search) after(n *node, i int) bool {
	whole := n.whole && (n.depth >= shortestCut || !m.gapped)
	if n.next == nil {
		return whole
	}
	if m.step(n, i) {
		return true
	}
	rest := m.text[i:]
	if next := strings.TrimLeft(rest, " "); n.longest < shortestCut || next != "" && strings.IndexByte(gapStarts, next[0]) < 0 {
		return whole
	}
	size := gapLength(rest, m.more)
	found := size > 0 && m.resume(n, i+size)
	if m.more || !endsRow(rest) {
		return found || whole
	}
	if !found && n.longest >= shortestScattered {
		// Other text may come between: a pane at the side, line numbers, the marks of a diff.
		_, next, _ := strings.Cut(rest[:min(len(rest), longestGap)], "\n")
		start := i + min(len(rest), longestGap) - len(next)
		next, _, _ = strings.Cut(next, "\n")
		for k := range next {
			if before, _ := utf8.DecodeLastRuneInString(next[:k]); k == 0 || strings.ContainsRune(padding+"\t+-", before) {
				found = m.resume(n, start+k) || found
			}
		}
	}
	return found || whole || n.depth >= shortestStart
}

// resume is step after a gap, which may have taken some of the secret's spaces.
func (m *search) resume(n *node, i int) bool {
	defer func(was bool) { m.gapped = was }(m.gapped)
	m.gapped = true
	return m.once(state{n, i, true, true}, func() bool {
		marked := strings.HasPrefix(m.text[i-1:], "\n+") || strings.HasPrefix(m.text[i-1:], "\n-") // as in a diff
		for ; n != nil; n = n.child(' ') {
			if m.step(n, i) || marked && m.step(n, i+1) {
				return true
			}
		}
		return false
	})
}

// once keeps the time polynomial where several paths lead to one state.
func (m *search) once(s state, try func() bool) bool {
	found, known := m.tried[s]
	if !known {
		if found = try(); m.tried == nil || len(m.tried) > 1<<16 {
			m.tried = map[state]bool{}
		}
		m.tried[s] = found
	}
	return found
}
