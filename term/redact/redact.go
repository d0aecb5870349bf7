// Package redact finds secrets in a text, a stream or a screen, and puts a star for each
// of their characters. It finds those that overlap, wrap, or have escape sequences in them.
package redact

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Set holds secrets in a trie, so the time of a search does not depend on their number.
// Its zero value is ready, and it is safe across goroutines.
type Set struct {
	mu    sync.RWMutex
	texts []string
	root  node
	first [256]bool // the bytes that start a secret
}

// A node stands for the start of some secrets.
type node struct {
	bytes string  // what may come next
	next  []*node // for each of those
	whole bool    // a secret ends here
	long  bool    // one has four bytes or more; shorter ones would be found across gaps by chance
}

func (n *node) child(b byte) *node {
	if i := strings.IndexByte(n.bytes, b); i >= 0 {
		return n.next[i]
	}
	return nil
}

// Add makes a text secret from now on.
func (s *Set) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts = append(s.texts, text)
	quoted := strconv.Quote(text) // as a message would show it
	for _, form := range []string{text, quoted[1 : len(quoted)-1]} {
		n := &s.root
		for i := range len(form) {
			if n.child(form[i]) == nil {
				n.bytes, n.next = n.bytes+form[i:i+1], append(n.next, new(node))
			}
			n = n.child(form[i])
			n.long, s.first[form[0]] = n.long || len(form) >= 4, true
		}
		n.whole = true
	}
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

// Find says of each byte of text whether it is part of a secret.
func (s *Set) Find(text string) []bool {
	r := Stream{Secrets: s}
	r.search(text)
	return r.hidden
}

// Redact returns text without the secrets.
func (s *Set) Redact(text string) string { return star(text, s.Find(text)) }

func star(text string, hidden []bool) string {
	if !slices.Contains(hidden, true) {
		return text
	}
	var b strings.Builder
	for i, size := 0, 0; i < len(text); i += size {
		if _, size = utf8.DecodeRuneInString(text[i:]); hidden[i] {
			b.WriteByte('*')
		} else {
			b.WriteString(text[i : i+size])
		}
	}
	return b.String()
}

// A Stream redacts text that arrives in pieces. It holds back an end that may be the start of a secret or of a character.
type Stream struct {
	Secrets *Set
	text    string
	hidden  []bool // for each byte of text
	cut     bool   // text ended in the middle of a secret
}

// Pass returns what can be let through now.
func (r *Stream) Pass(p []byte) []byte { return r.take(r.search(string(p))) }

// Flush returns what is still held.
func (r *Stream) Flush() []byte { return r.take(len(r.text)) }

func (r *Stream) take(n int) []byte {
	out := star(r.text[:n], r.hidden[:n])
	r.text, r.hidden = r.text[n:], r.hidden[n:]
	return []byte(out)
}

// search adds to the text and follows the trie from each byte. It returns how many bytes no later text can make secret.
func (r *Stream) search(more string) (final int) {
	r.Secrets.mu.RLock()
	defer r.Secrets.mu.RUnlock()
	r.text, r.hidden, r.cut = r.text+more, append(r.hidden, make([]bool, len(more))...), false
	if r.Secrets.texts == nil {
		final = max(len(r.text)-utf8.UTFMax, 0)
	}
	for i := final; i < len(r.text); i++ {
		if r.Secrets.first[r.text[i]] {
			r.step(&r.Secrets.root, i)
		}
		if final == i && !r.cut && (r.text[i] < utf8.RuneSelf || utf8.FullRuneInString(r.text[i:])) {
			final++
		}
	}
	return final
}

// step reports whether a secret goes on from n with the byte at i, and if so hides the rest of it.
func (r *Stream) step(n *node, i int) bool {
	if i >= len(r.text) {
		r.cut = r.cut || n.next != nil
		return false
	}
	if n = n.child(r.text[i]); n == nil {
		return false
	}
	found := r.step(n, i+1)
	if !found && n.long && (n.child(' ') == nil || !strings.HasPrefix(r.text[i+1:], " ")) { // the step over a space tries the gap
		end := i + 1 + gap(r.text[i+1:])
		marked := strings.HasPrefix(r.text[end-1:], "\n+") || strings.HasPrefix(r.text[end-1:], "\n-") // as in a diff
		for rest := n; end > i+1 && rest != nil && !found; rest = rest.child(' ') {                    // a row loses its last spaces
			found = r.step(rest, end) || marked && r.step(rest, end+1)
		}
	}
	r.hidden[i] = r.hidden[i] || found || n.whole
	return found || n.whole
}

// padding stands at the sides of a row, and is no gap by itself. U+FFFD matches the start of a character.
const padding = " |│┃║\uFFFD"

// gapPattern matches escape sequences, whole or cut short, and what comes between rows that are drawn, printed, or quoted.
var gapPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[` + padding + `\t\r\n\x08]|\\[nr]|", ?"|\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\a\x1b]*\a?|[ -/]*[0-~]?))+`)
})

// gap returns the length of what text starts with that may interrupt a secret, up to 2 KB.
func gap(text string) int {
	if text != "" && strings.Contains(padding+"\t\r\n\b\\\"\x1b", text[:1]) {
		if gap := gapPattern().FindString(text[:min(len(text), 2<<10)]); strings.Trim(gap, padding) != "" || gap == text {
			return len(gap)
		}
	}
	return 0
}
