package key

import "unicode/utf8"

// The Kitty keyboard flags. Flag 1, which tells ambiguous keys apart, is implied by any other.
const (
	kittyEvents     = 2  // report releases
	kittyAlternates = 4  // report the shifted character
	kittyAllKeys    = 8  // report text keys as escape sequences too
	kittyText       = 16 // report the text that a key types
)

// Kitty's event types.
const (
	eventPress   = 1
	eventRelease = 3
)

func (c Chord) appendKittyPress(b []byte, m Modes) []byte {
	if m.Kitty&kittyAllKeys == 0 {
		switch char := c.char(); {
		case c.mods == 0 && c.staysLegacy():
			return c.appendControlKey(b, m)
		case char != 0 && (c.mods == 0 || c.mods == Shift && char != ' '):
			return utf8.AppendRune(b, char)
		}
	}
	return c.appendKitty(b, m.Kitty, eventPress)
}

func (c Chord) appendRelease(b []byte, m Modes) []byte {
	if c.code == 0 || m.Kitty&kittyEvents == 0 || m.Kitty&kittyAllKeys == 0 && c.staysLegacy() {
		return b
	}
	return c.appendKitty(b, m.Kitty, eventRelease)
}

// staysLegacy reports the keys that keep their old bytes, so that a person can
// still type "reset" after a program dies with the flags on.
func (c Chord) staysLegacy() bool {
	return c.code == keyEnter || c.code == keyTab || c.code == keyBackspace
}

// appendKitty writes CSI key:shifted ; modifiers:event ; text u, less the parts
// that have their default value.
func (c Chord) appendKitty(b []byte, flags, event int) []byte {
	s := specialOf(c.code)
	if s.lock && flags&kittyAllKeys == 0 {
		return b
	}
	mods := c.mods &^ s.holds
	if event == eventPress {
		mods |= s.holds
	}
	number, final := int(c.code), byte('u')
	// The keys of a PC keyboard up to F12 keep the shape of their legacy sequences.
	if c.code >= keyInsert && c.code <= keyEnd || c.code >= keyF1 && c.code <= keyF12 {
		number, final = s.number, '~'
		if s.letter != 0 {
			number, final = 1, s.letter
		}
	}
	showEvent := event == eventRelease || flags&kittyEvents != 0 && final == s.letter
	char := c.char()

	b = append(b, csi...)
	if final == s.letter && mods == 0 && !showEvent {
		return append(b, final)
	}
	b = appendInt(b, number)
	if flags&kittyAlternates != 0 && isCharacter(c.code) && char != c.code {
		b = appendInt(append(b, ':'), int(char))
	}
	showText := flags&kittyText != 0 && event == eventPress && char != 0 && mods&^Shift == 0
	if mods != 0 || showEvent {
		b = appendInt(append(b, ';'), mods.param())
	} else if showText {
		b = append(b, ';')
	}
	if showEvent {
		b = appendInt(append(b, ':'), event)
	}
	if showText {
		b = appendInt(append(b, ';'), int(char))
	}
	return append(b, final)
}
