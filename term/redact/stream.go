package redact

import "unicode/utf8"

// A Stream redacts text that arrives in pieces. It holds back an end that may be the start of a secret or of a character.
type Stream struct {
	Secrets *Set
	held    search
	start   *node // of a secret, if the held text is just that
}

// Pass returns what can be let through now, which may be part of p.
func (r *Stream) Pass(p []byte) []byte {
	m := &r.held
	if last, _ := utf8.DecodeLastRune(p); m.text == "" && last != utf8.RuneError && r.Secrets.Len() == 0 {
		return p
	}
	m.text, m.hidden, m.more = m.text+string(p), append(m.hidden, make([]bool, len(p))...), true
	// A long secret that comes a byte at a time is not searched again from its start for each.
	if r.start = r.Secrets.follow(r.start, string(p)); r.start != nil {
		return nil
	}
	open := m.run(r.Secrets)
	for i := max(len(m.text)-utf8.UTFMax+1, 0); i < open; i++ {
		if !utf8.FullRuneInString(m.text[i:]) {
			open = i
		}
	}
	return r.take(open)
}

// Flush returns what is still held.
func (r *Stream) Flush() []byte {
	r.held.more = false
	r.held.run(r.Secrets)
	return r.take(len(r.held.text))
}

func (r *Stream) take(n int) []byte {
	m := &r.held
	out := star(m.text[:n], m.hidden[:n])
	if m.text, m.hidden = m.text[n:], m.hidden[:copy(m.hidden, m.hidden[n:])]; m.text == "" {
		r.start = nil
	} else {
		r.start = r.Secrets.follow(&r.Secrets.root, m.text)
	}
	return []byte(out)
}

// follow returns the node to which text leads from n, if a secret goes on from there. It allows a nil n.
func (s *Set) follow(n *node, text string) *node {
	if n == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i := range len(text) {
		if n = n.child(text[i]); n == nil || n.next == nil {
			return nil
		}
	}
	return n
}
