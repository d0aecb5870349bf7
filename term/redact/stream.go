package redact

import "unicode/utf8"

// A Stream redacts text that arrives in pieces. It holds back an end that may be the start of a secret or of a character.
type Stream struct {
	Secrets *Set
	held    search
}

// Pass returns what can be let through now, which may be part of p.
func (r *Stream) Pass(p []byte) []byte {
	m := &r.held
	if last, _ := utf8.DecodeLastRune(p); m.text == "" && last != utf8.RuneError && r.Secrets.Len() == 0 {
		return p
	}
	m.text, m.hidden, m.more = m.text+string(p), append(m.hidden, make([]bool, len(p))...), true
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
	m.text, m.hidden = m.text[n:], m.hidden[:copy(m.hidden, m.hidden[n:])]
	return []byte(out)
}
