package key

import (
	"strconv"
	"unicode"
	"unicode/utf8"
)

const (
	esc = 0x1b
	csi = "\x1b["
	ss3 = "\x1bO"
)

// appendLegacy encodes a press as xterm does, with or without modifyOtherKeys.
func (c Chord) appendLegacy(b []byte, m Modes) []byte {
	s := specialOf(c.code)
	switch {
	case s.keypad != 0 && m.AppKeypad:
		b = append(b, ss3...)
		if c.mods != 0 {
			b = appendInt(b, c.mods.param())
		}
		return append(b, s.keypad)
	case isCharacter(s.twin):
		return chordFor(s.twin, c.mods&^Shift).appendLegacy(b, m)
	case s.twin != 0:
		return Chord{code: s.twin, mods: c.mods}.appendLegacy(b, m)
	case s.number != 0 || s.letter != 0:
		return c.appendFunction(b, s, m)
	case isCharacter(c.code):
		return c.appendCharacter(b, m)
	case c.code <= keyBackspace:
		return c.appendControlKey(b, m)
	}
	return b
}

// appendFunction encodes the cursor, editing and function keys.
func (c Chord) appendFunction(b []byte, s special, m Modes) []byte {
	switch letter := 'P' + byte(c.code-keyF1); {
	// In terminfo, each further dozen of function keys is the first with a modifier.
	case c.code == keyF25:
		return Chord{code: c.code - 24, mods: c.mods | Ctrl}.appendLegacy(b, m)
	case c.code > keyF12 && c.code < keyF25:
		return Chord{code: c.code - 12, mods: c.mods | Shift}.appendLegacy(b, m)
	case c.code < keyF1 || c.code > keyF4:
	case c.mods == 0:
		return append(b, esc, 'O', letter)
	default:
		return appendCSI(b, letter, 1, c.mods.param())
	}
	if c.mods == 0 {
		switch {
		case s.letter != 0 && m.AppCursor:
			return append(b, esc, 'O', s.letter)
		case s.letter != 0:
			return append(b, esc, '[', s.letter)
		}
		return appendCSI(b, '~', s.number)
	}
	if s.letter != 0 {
		return appendCSI(b, s.letter, 1, c.mods.param())
	}
	return appendCSI(b, '~', s.number, c.mods.param())
}

// appendControlKey encodes Enter, Tab, Escape and Backspace.
func (c Chord) appendControlKey(b []byte, m Modes) []byte {
	all := m.ModifyOtherKeys >= 2
	switch {
	case c.code == keyBackspace && (!all || c.mods&^Ctrl == 0):
		if (c.mods&Ctrl != 0) != m.Backarrow {
			return c.appendAlt(b, '\b')
		}
		return c.appendAlt(b, keyBackspace)
	case c.code == keyTab && c.mods == Shift && !all:
		return append(b, csi+"Z"...)
	case c.mods == 0, c.mods == Alt && (!all || c.code == keyEscape):
		b = c.appendAlt(b, c.code)
		if c.code == keyEnter && m.Newline {
			b = append(b, '\n')
		}
		return b
	}
	return c.appendOtherKey(b, c.code)
}

// appendCharacter encodes a key that types a character.
func (c Chord) appendCharacter(b []byte, m Modes) []byte {
	char := c.char()
	if code, ok := c.controlCode(m.ModifyOtherKeys); ok {
		return c.appendAlt(b, code)
	}
	// At level 2 xterm also reports Shift with the characters that have a control code.
	shiftCounts := c.mods&Shift != 0 && (char == ' ' || char >= '@' && char <= '~')
	switch {
	case m.ModifyOtherKeys >= 2 && (c.mods&^Shift != 0 || shiftCounts):
		return c.appendOtherKey(b, char)
	case c.mods&(Ctrl|Super) == 0:
		return c.appendAlt(b, char)
	case m.ModifyOtherKeys == 1:
		return c.appendOtherKey(b, char)
	case char != c.code && !unicode.IsLetter(char):
		return appendCSI(b, 'u', int(char), (c.mods &^ Shift).param()) // the symbol implies Shift
	}
	return appendCSI(b, 'u', int(c.code), c.mods.param())
}

// controlCode returns the single byte that Ctrl makes of the key, if it makes
// one at this level of modifyOtherKeys.
func (c Chord) controlCode(level int) (rune, bool) {
	if c.mods&(Ctrl|Super) != Ctrl {
		return 0, false
	}
	switch char := c.char(); {
	case char == 'i', char == 'm', char == '[':
		return char & 0x1f, level < 2 // level 2 tells these from Tab, Enter and Escape
	case char == '-':
		return 0x1f, level < 2
	case char >= 'a' && char <= 'z', char >= '\\' && char <= '_', char == '~':
		return char & 0x1f, true
	case char == ' ', char == '2', c.nul:
		return 0, true
	case char >= '3' && char <= '7':
		return esc + char - '3', true
	case char == '/':
		return 0x1f, true
	case char == '8', char == '?':
		return 0x7f, true
	case char == '0', char == '1', char == '9':
		return char, level != 1
	}
	return 0, false
}

// appendAlt writes r, after an ESC if Alt is down.
func (c Chord) appendAlt(b []byte, r rune) []byte {
	if c.mods&Alt != 0 {
		b = append(b, esc)
	}
	return utf8.AppendRune(b, r)
}

// appendOtherKey writes the modifyOtherKeys form.
func (c Chord) appendOtherKey(b []byte, char rune) []byte {
	return appendCSI(b, '~', 27, c.mods.param(), int(char))
}

// param returns the modifiers as an escape sequence's parameter.
func (m Mods) param() int { return int(m) + 1 }

func appendCSI(b []byte, final byte, params ...int) []byte {
	return append(appendParams(append(b, csi...), params...), final)
}

func appendParams(b []byte, params ...int) []byte {
	for i, p := range params {
		if i > 0 {
			b = append(b, ';')
		}
		b = appendInt(b, p)
	}
	return b
}

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }
