// Package redact finds secrets in a text, a stream or a screen, and puts a star for each of their
// characters. It finds those that overlap, wrap, have escape sequences in them, or are spelt with escapes.
package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// The shorter a text, the likelier it is to turn up by chance. These are lengths in bytes.
const (
	shortestCut       = 4  // of a secret that is found across a gap, and of a piece that a screen has cut off
	shortestScattered = 8  // of one that is found anywhere on the next line, or in base64
	shortestStart     = 12 // of a start that is hidden where a line ends, though the rest never comes
)

// A Set holds secrets in a trie, so the time of a search does not depend on their number.
// Its zero value is ready, and it is safe across goroutines.
type Set struct {
	mu     sync.RWMutex
	texts  []string
	root   node
	first  [256]bool           // the bytes at which a secret may start
	byTail map[string][]string // the secrets by their last shortestCut bytes

	shown shownScreens
}

// A node stands for the start of some secrets.
type node struct {
	bytes          string  // what may come next
	next           []*node // for each of those
	depth, longest int     // the length of this start, and of its longest secret
	whole          bool    // a secret ends here
	added          bool    // and is one of Set.texts
}

func (n *node) child(b byte) *node {
	if i := strings.IndexByte(n.bytes, b); i >= 0 {
		return n.next[i]
	}
	return nil
}

// Add makes a text secret from now on, with or without the spaces around it. A blank one is ignored.
func (s *Set) Add(text string) {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.insert(text)
	if end.added {
		return
	}
	end.added, s.texts = true, append(s.texts, text)
	s.insert(trimmed)
	for _, b := range []byte(escapeStarts) {
		s.first[b] = true
	}
	if len(trimmed) > shortestCut {
		if s.byTail == nil {
			s.byTail = map[string][]string{}
		}
		tail := trimmed[len(trimmed)-shortestCut:]
		s.byTail[tail] = append(s.byTail[tail], trimmed)
	}
	// In base64, as in an Authorization header, a secret has three spellings, by what comes before it.
	for lead := 0; lead < 3 && len(trimmed) >= shortestScattered; lead++ {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, lead), trimmed...))
		s.insert(encoded[(8*lead+5)/6 : 8*(lead+len(trimmed))/6])
	}
}

func (s *Set) insert(text string) *node {
	n := &s.root
	for i := range len(text) {
		if n.child(text[i]) == nil {
			n.bytes, n.next = n.bytes+text[i:i+1], append(n.next, &node{depth: i + 1})
		}
		n = n.child(text[i])
		n.longest = max(n.longest, len(text))
	}
	n.whole, s.first[text[0]] = true, true
	return n
}

// AddAll makes another set's secrets secret here too.
func (s *Set) AddAll(other *Set) {
	other.mu.RLock()
	texts := other.texts
	other.mu.RUnlock()
	for _, text := range texts {
		s.Add(text)
	}
}

// Len returns the number of secrets, which only grows.
func (s *Set) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.texts)
}

// Find says of each byte of text whether it is part of a secret.
func (s *Set) Find(text string) []bool {
	hidden := s.find(text)
	s.shown.hide(s, text, hidden)
	return hidden
}

// find is Find without the screens that Remember was given.
func (s *Set) find(text string) []bool {
	m := search{text: text, hidden: make([]bool, len(text))}
	m.run(s)
	return m.hidden
}

// Redact returns text without the secrets.
func (s *Set) Redact(text string) string {
	if s.Len() == 0 {
		return text
	}
	return star(text, s.Find(text))
}

func star(text string, hidden []bool) string {
	if !slices.Contains(hidden, true) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for i, size := 0, 0; i < len(text); i += size {
		if _, size = utf8.DecodeRuneInString(text[i:]); hidden[i] {
			b.WriteByte('*')
		} else {
			b.WriteString(text[i : i+size])
		}
	}
	return b.String()
}
