package key

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// EventKind says which fields of an Event are set.
type EventKind int

// The kinds of input.
const (
	UnknownEvent EventKind = iota // bytes that mean nothing here
	TextEvent                     // Text: a run of typed characters, without Enter or Tab
	ChordEvent                    // Chord and Release; also Text, if the press types a character
	PasteEvent                    // Text, with newlines as "\n"
	MouseEvent                    // Mouse
	ReportEvent                   // the terminal's own doing: an answer to a query, or a focus report
)

// Event is one thing that a terminal sent.
type Event struct {
	Kind    EventKind
	Text    string
	Chord   Chord
	Release bool // the key came up. A repeat is another press
	Mouse   Mouse
}

// maxSequence bounds the wait for the end of a CSI or SS3 sequence.
const maxSequence = 256

// Decode reads the first event of what a terminal in these modes sent, and
// returns how many bytes it took, or 0 if the event is incomplete. It also
// reads the forms that other terminals use for the same keys.
//
// Terminals write each key whole. So unless Kitty flags are set, input that
// ends after ESC is Escape, and input that ends one character later is Alt with
// that character, even if a longer sequence starts in the same way.
func Decode(input []byte, m Modes) (e Event, n int) {
	if len(input) == 0 {
		return Event{}, 0
	}
	if input[0] != esc {
		return decodeClassic(input, 0, m)
	}
	if len(input) <= 2 {
		if m.Kitty != 0 && (len(input) == 1 || strings.IndexByte("[O]P_", input[1]) >= 0) {
			return Event{}, 0
		}
		return decodeClassic(input, len(input)-1, m)
	}
	switch next := input[2]; input[1] {
	case '[', 'O':
		return decodeSequence(input, m)
	case esc:
		if next == '[' || next == 'O' {
			return decodeClassic(input[:1], 0, m)
		}
	case ']', 'P', '_':
		if strings.IndexByte("0123456789>!GlL", next) >= 0 {
			return decodeString(input, m)
		}
	}
	return decodeClassic(input, 1, m)
}

// decodeClassic reads text or a control byte at input[at]. If at is 1, an ESC came first.
func decodeClassic(input []byte, at int, m Modes) (Event, int) {
	if !utf8.FullRune(input[at:]) {
		return Event{}, 0
	}
	r, size := utf8.DecodeRune(input[at:])
	n := at + size
	switch {
	case at == 0 && isText(r, size):
		for {
			if r, size = utf8.DecodeRune(input[n:]); !isText(r, size) {
				return Event{Kind: TextEvent, Text: string(input[:n])}, n
			}
			n += size
		}
	case r < utf8.RuneSelf:
		if r == keyEnter && m.Newline && bytes.HasPrefix(input[n:], []byte("\n")) {
			n++
		}
		return chordEvent(classicChord(input[:n], m), false), n
	case isText(r, size) && isCharacter(r):
		return chordEvent(chordFor(r, Alt), false), n
	}
	return Event{}, n
}

// isText reports whether a decoded rune is valid and no control character.
func isText(r rune, size int) bool {
	return r >= ' ' && r < 0x7f || r >= 0xa0 && (r != utf8.RuneError || size > 1)
}

// classicChord returns the best-known chord that sends these bytes: one ASCII
// byte, perhaps after ESC. Asking the encoder keeps the two from disagreeing.
func classicChord(sent []byte, m Modes) Chord {
	var alt Mods
	char := rune(sent[0])
	if len(sent) > 1 && sent[0] == esc {
		alt, char = Alt, rune(sent[1])
	}
	var buf [16]byte
	sends := func(c Chord, m Modes) bool { return bytes.Equal(c.appendLegacy(buf[:0], m), sent) }
	// The second round is for a key that was sent before the program changed modes.
	for _, m := range [...]Modes{m, {}} {
		if c := chordFor(char, alt); isKey(char) && sends(c, m) {
			return c
		}
		if c := (Chord{code: keyBackspace, mods: alt}); sends(c, m) {
			return c
		}
		for _, k := range " abcdefghijklmnopqrstuvwxyz\\]^_0189" {
			if c := chordFor(k, Ctrl|alt); sends(c, m) {
				return c
			}
		}
	}
	return Chord{}
}

func chordEvent(c Chord, release bool) Event {
	if c.code == 0 {
		return Event{}
	}
	e := Event{Kind: ChordEvent, Chord: c, Release: release}
	if !release {
		e.Text = c.Text()
	}
	return e
}

// decodeString reads an OSC, DCS or APC reply.
func decodeString(input []byte, m Modes) (Event, int) {
	end := 2 + bytes.IndexFunc(input[2:], func(r rune) bool { return r < ' ' })
	switch {
	case end < 2, string(input[end:]) == "\x1b":
		return Event{}, 0
	case input[end] == '\a':
		return Event{Kind: ReportEvent}, end + 1
	case input[end] == esc && input[end+1] == '\\':
		return Event{Kind: ReportEvent}, end + 2
	}
	return decodeClassic(input, 1, m) // it was an Alt chord, and then typing
}

// decodeSequence reads what starts with CSI or SS3.
func decodeSequence(input []byte, m Modes) (Event, int) {
	end := 2
	for end < len(input) && end < maxSequence && input[end] >= ' ' && input[end] < '@' {
		end++
	}
	if end == len(input) {
		return Event{}, 0
	}
	if input[end] < '@' || input[end] > '~' {
		return decodeClassic(input, 1, m)
	}
	body, final, n := string(input[2:end]), input[end], end+1
	switch {
	case input[1] == 'O':
		return chordEvent(ss3Chord(parseParams(body), final), false), n
	case string(input[:n]) == pasteStart:
		text, _, ok := bytes.Cut(input[n:], []byte(pasteEnd))
		if !ok {
			return Event{}, 0
		}
		return Event{Kind: PasteEvent, Text: strings.ReplaceAll(returns(string(text)), "\r", "\n")}, n + len(text) + len(pasteEnd)
	case body == "" && final == 'M':
		return decodeMouseBytes(input, n, m.MouseFormat)
	}
	return decodeCSI(body, final, m), n
}

// decodeMouseBytes reads the three characters at input[n] that follow CSI M.
func decodeMouseBytes(input []byte, n int, format MouseFormat) (Event, int) {
	var v [3]int
	for i := range v {
		if n == len(input) || format == FormatUTF8 && !utf8.FullRune(input[n:]) {
			return Event{}, 0
		}
		r, size := rune(input[n]), 1
		if format == FormatUTF8 {
			r, size = utf8.DecodeRune(input[n:])
		}
		v[i], n = int(r)-mouseOffset, n+size
	}
	return decodeMouse(v[0], v[1], v[2], false, FormatX10), n
}
