package key

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skhost/skhost/term/suggest"
)

// Mods is a set of modifier keys.
type Mods uint8

// The modifiers, with the bit values that escape sequences give them.
const (
	Shift Mods = 1 << iota
	Alt
	Ctrl
	Super

	allMods = Shift | Alt | Ctrl | Super
)

// modNames starts with the canonical names, in the order in which they are written.
var modNames = [...]struct {
	name string
	mod  Mods
}{
	{"ctrl", Ctrl}, {"alt", Alt}, {"shift", Shift}, {"super", Super},
	{"control", Ctrl}, {"opt", Alt}, {"option", Alt}, {"meta", Alt}, {"cmd", Super}, {"command", Super},
}

func modNamed(name string) Mods {
	for _, m := range modNames {
		if strings.EqualFold(m.name, name) {
			return m.mod
		}
	}
	return 0
}

func unknownMod(name string) error {
	var known []string
	for _, m := range modNames {
		known = append(known, m.name)
	}
	return fmt.Errorf("unknown modifier %.40q%s", name, suggest.Hint(name, known))
}

// ParseMods reads modifiers joined by "+", such as "ctrl+shift". "" is none.
func ParseMods(text string) (Mods, error) {
	if text == "" {
		return 0, nil
	}
	var mods Mods
	for name := range strings.SplitSeq(text, "+") {
		mod := modNamed(name)
		if mod == 0 {
			return 0, unknownMod(name)
		}
		mods |= mod
	}
	return mods, nil
}

// String returns the form that ParseMods reads.
func (m Mods) String() string {
	var names []string
	for _, n := range modNames[:4] {
		if m&n.mod != 0 {
			names = append(names, n.name)
		}
	}
	return strings.Join(names, "+")
}

// Chord is one key of a US keyboard, or any other character, with modifiers.
// Spellings of one chord, such as "!" and "shift+1", are equal. The zero Chord
// sends nothing.
type Chord struct {
	code rune
	mods Mods
	// nul marks ctrl+@, which by long custom means NUL, although the keys that
	// make it, ctrl+shift+2, send an escape sequence.
	nul bool
}

// chordFor returns the chord that types char, with more modifiers held.
func chordFor(char rune, mods Mods) Chord {
	code := unshifted(char)
	if code != char {
		mods |= Shift
	}
	return Chord{code: code, mods: mods}
}

// Parse reads a chord: a key and any modifiers, joined by "+" in any order,
// such as "ctrl+c", "Shift+Tab" or "ctrl++". A capital letter implies Shift
// only when it stands alone.
func Parse(text string) (Chord, error) {
	if text == "" {
		return Chord{}, errors.New("the key name is empty")
	}
	var mods Mods
	var key string
	for rest := text; rest != ""; {
		// A part is never empty, so a "+" at its start is the plus key.
		part := rest
		if i := strings.IndexByte(rest[1:], '+'); i >= 0 {
			part = rest[:i+1]
		}
		if rest = rest[len(part):]; rest == "+" {
			return Chord{}, fmt.Errorf(`chord %.40q ends in "+"; the plus key is written as in "ctrl++"`, text)
		}
		rest = strings.TrimPrefix(rest, "+")

		switch mod := modNamed(part); {
		case mod != 0:
			mods |= mod
		case key == "":
			key = part
		case keyNamed(key) == 0:
			return Chord{}, unknownMod(key)
		case keyNamed(part) == 0:
			return Chord{}, unknownMod(part)
		default:
			return Chord{}, fmt.Errorf("chord %.40q has two keys, %q and %q; press them one after the other", text, key, part)
		}
	}
	if key == "" {
		return Chord{}, fmt.Errorf(`chord %.40q has modifiers but no key; a modifier key itself is named as in "shift_left"`, text)
	}
	char := keyNamed(key)
	if char == 0 {
		return Chord{}, unknownKey(key)
	}
	c := chordFor(char, mods)
	if mods != 0 && unicode.IsLetter(char) {
		c.mods = mods
	}
	c.nul = char == '@' && mods&^Alt == Ctrl
	return c, nil
}

// keyNamed returns the key or character that name stands for, or 0.
func keyNamed(name string) rune {
	r, size := utf8.DecodeRuneInString(name)
	switch {
	case size < len(name):
		return foldedKeyNames()[fold(name)]
	case r == '\n':
		return keyEnter
	case r == utf8.RuneError && size == 1:
		return 0
	case isCharacter(r), r < utf8.RuneSelf && isKey(r):
		return r
	}
	return 0
}

func unknownKey(name string) error {
	if c, ok := foreignChord(name); ok {
		return fmt.Errorf("unknown key %.40q; did you mean %q?", name, c)
	}
	return fmt.Errorf("unknown key %.40q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(keyNames()))))
}

// foreignChord reads the notations of other tools: "C-c", "<C-c>", "ctrl-c" and "^C".
func foreignChord(name string) (Chord, bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "<"), ">")
	if key, ok := strings.CutPrefix(name, "^"); ok {
		name = "c-" + key
	}
	var mods Mods
	for {
		prefix, rest, _ := strings.Cut(name, "-")
		mod := modNamed(prefix) | map[string]Mods{"c": Ctrl, "m": Alt, "a": Alt, "s": Shift}[strings.ToLower(prefix)]
		if mod == 0 || rest == "" {
			char := keyNamed(strings.ToLower(name))
			return chordFor(char, mods), char != 0
		}
		mods, name = mods|mod, rest
	}
}

// String returns the canonical spelling, such as "ctrl+c", "page_up" or
// "alt+<", which Parse reads back.
func (c Chord) String() string {
	if c.code == 0 {
		return ""
	}
	mods, name := c.mods, specialOf(c.code).name
	if name == "" {
		name = string(c.code)
		spelledOut := c.code == '2' && mods&Ctrl != 0 && !c.nul // "ctrl+@" is another chord
		if mods&Shift != 0 && strings.ContainsRune(lowerSymbols, c.code) && !spelledOut {
			mods, name = mods&^Shift, string(shifted(c.code))
		}
	}
	if mods == 0 {
		return name
	}
	return mods.String() + "+" + name
}

// Text returns the character that the chord types, or "" if it is a command,
// such as "ctrl+c" or "enter".
func (c Chord) Text() string {
	if char := c.char(); char != 0 && c.mods&^Shift == 0 {
		return string(char)
	}
	return ""
}

// char returns the character on the key, given the state of Shift, or 0.
func (c Chord) char() rune {
	switch {
	case !isCharacter(c.code):
		if twin := specialOf(c.code).twin; isCharacter(twin) {
			return twin
		}
		return 0
	case c.mods&Shift != 0:
		return shifted(c.code)
	}
	return c.code
}

// Encode returns what a terminal in these modes sends when the chord goes down
// and when it comes up. The release is empty unless the program asked for Kitty
// event types, and the press is empty for a key that the modes cannot report.
func (c Chord) Encode(m Modes) (press, release []byte) {
	return c.appendPress(nil, m), c.appendRelease(nil, m)
}

func (c Chord) appendPress(b []byte, m Modes) []byte {
	switch {
	case c.code == 0:
		return b
	case m.Kitty != 0:
		return c.appendKittyPress(b, m)
	}
	return c.appendLegacy(b, m)
}

// Interrupts reports whether the chord is one of the three that raise a signal: ctrl+c, ctrl+z and ctrl+\.
func (c Chord) Interrupts() bool {
	name := c.String()
	return name == "ctrl+c" || name == "ctrl+z" || name == `ctrl+\`
}
