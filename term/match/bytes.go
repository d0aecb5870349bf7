package match

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// ForBytes returns the pattern with which to Search bytes that need not be UTF-8. If an alternative
// names a byte above 127, as \xff or \377 do, each byte is a character in the whole list, so "."
// takes one. Any other pattern stays as it is.
func (p Pattern) ForBytes() Pattern {
	if !slices.ContainsFunc(p.alts, alt.namesByte) {
		return p
	}
	q := newPattern(slices.Clone(p.alts)...)
	q.bytewise = true
	for i, a := range q.alts {
		if a.re == nil {
			continue
		}
		// Only a range between characters of several bytes can fail. It is then left to match no byte.
		if re, err := a.re.forBytes(); err == nil {
			q.alts[i].re = re
		}
	}
	return q
}

func (a alt) namesByte() bool {
	if a.re == nil {
		return !utf8.ValidString(a.literal)
	}
	for s := a.re.source; len(s) >= len(`\xff`); s = s[1:] {
		if s[0] != '\\' {
			continue
		}
		if s = s[1:]; s[0] == 'x' && strings.ContainsAny(s[1:2], "89abcdefABCDEF") || s[0] == '2' || s[0] == '3' {
			return true
		}
	}
	return false
}

func bytesAsRunes(s string) []rune {
	chars := make([]rune, len(s))
	for i := range len(s) {
		chars[i] = rune(s[i])
	}
	return chars
}

// byteRunes gives package regexp each byte as a character.
type byteRunes struct{ bytes *bytes.Reader }

func (r byteRunes) ReadRune() (char rune, size int, err error) {
	b, err := r.bytes.ReadByte()
	return rune(b), 1, err
}
