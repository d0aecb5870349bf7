package key

import (
	"strings"
	"unicode/utf8"
)

const (
	pasteStart = csi + "200~"
	pasteEnd   = csi + "201~"
)

// Text returns what a terminal sends when text is typed, each key pressed and
// released in turn. "\n", "\r\n" and "\r" are Enter, "\t" is Tab, and any other
// control character is the chord that makes it. Bytes that no key types pass
// unchanged.
func Text(text string, m Modes) []byte {
	text = returns(text)
	if m.Kitty == 0 && m.ModifyOtherKeys < 2 && !m.Newline {
		return []byte(text)
	}
	b := make([]byte, 0, len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		var c Chord
		switch {
		case r < ' ' || r == keyBackspace:
			c = classicChord([]byte{byte(r)}, Modes{Backarrow: m.Backarrow})
		case isCharacter(r) && (r != utf8.RuneError || size > 1):
			c = chordFor(r, 0)
		default:
			b = append(b, text[:size]...)
		}
		b = c.appendRelease(c.appendPress(b, m), m)
		text = text[size:]
	}
	return b
}

// Paste returns what a terminal sends when text is pasted. Newlines become CR.
// In a bracketed paste, the characters that could end it early (ESC, CSI, and
// ctrl+c, ctrl+z and ctrl+\, which raise signals) become visible symbols.
func Paste(text string, m Modes) []byte {
	text = returns(text)
	if !m.Paste {
		return []byte(text)
	}
	for _, swap := range [...][2]string{{"\x1b", "␛"}, {"\u009b", "␛["}, {"\x03", "␃"}, {"\x1a", "␚"}, {"\x1c", "␜"}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	b := make([]byte, 0, len(pasteStart)+len(text)+len(pasteEnd))
	return append(append(append(b, pasteStart...), text...), pasteEnd...)
}

// returns turns each newline into the CR that a keyboard sends.
func returns(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\r"), "\n", "\r")
}
