package key

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A key is known by its number in the Kitty protocol: the character that it
// types without Shift, a control code, or a private-use code point.
const (
	keyTab       = '\t'
	keyEnter     = '\r'
	keyEscape    = 0x1b
	keyBackspace = 0x7f

	keyInsert   = 57348
	keyDelete   = 57349
	keyLeft     = 57350
	keyRight    = 57351
	keyUp       = 57352
	keyDown     = 57353
	keyPageUp   = 57354
	keyPageDown = 57355
	keyHome     = 57356
	keyEnd      = 57357
	keyF1       = 57364
	keyF3       = keyF1 + 2
	keyF4       = keyF1 + 3
	keyF12      = keyF1 + 11
	keyF25      = keyF1 + 24
	keyNumpad0  = 57399
)

// special describes a key that is not named by the character that it types.
type special struct {
	code   rune
	name   string
	number int  // sent as CSI number ~
	letter byte // sent as CSI letter or SS3 letter
	twin   rune // on the numpad: the main key or character that it stands for
	keypad byte // on the numpad: sent as SS3 keypad in application mode
	lock   bool // a lock or modifier key, which only "report all keys" reports
	holds  Mods // the modifier that is on while this key is down
}

// specials is the one table behind names, encoding and decoding. Where two keys
// send the same bytes, decoding gives the earlier one.
var specials = [...]special{
	{code: keyEnter, name: "enter"},
	{code: keyTab, name: "tab"},
	{code: keyBackspace, name: "backspace"},
	{code: keyEscape, name: "escape"},
	{code: ' ', name: "space"},
	{code: keyInsert, name: "insert", number: 2},
	{code: keyDelete, name: "delete", number: 3},
	{code: keyPageUp, name: "page_up", number: 5},
	{code: keyPageDown, name: "page_down", number: 6},
	{code: keyUp, name: "up", letter: 'A'},
	{code: keyDown, name: "down", letter: 'B'},
	{code: keyRight, name: "right", letter: 'C'},
	{code: keyLeft, name: "left", letter: 'D'},
	{code: keyHome, name: "home", letter: 'H'},
	{code: keyEnd, name: "end", letter: 'F'},
	{code: keyF1, name: "f1", letter: 'P'},
	{code: keyF1 + 1, name: "f2", letter: 'Q'},
	{code: keyF3, name: "f3", number: 13}, // under Kitty flags, where CSI R would read as a cursor report
	{code: keyF4, name: "f4", letter: 'S'},
	{code: keyF1 + 4, name: "f5", number: 15},
	{code: keyF1 + 5, name: "f6", number: 17},
	{code: keyF1 + 6, name: "f7", number: 18},
	{code: keyF1 + 7, name: "f8", number: 19},
	{code: keyF1 + 8, name: "f9", number: 20},
	{code: keyF1 + 9, name: "f10", number: 21},
	{code: keyF1 + 10, name: "f11", number: 23},
	{code: keyF12, name: "f12", number: 24},
	{code: keyF1 + 12, name: "f13", number: 25},
	{code: keyF1 + 13, name: "f14", number: 26},
	{code: keyF1 + 14, name: "f15", number: 28},
	{code: keyF1 + 15, name: "f16"}, // rxvt's number for it is the menu key's
	{code: keyF1 + 16, name: "f17", number: 31},
	{code: keyF1 + 17, name: "f18", number: 32},
	{code: keyF1 + 18, name: "f19", number: 33},
	{code: keyF1 + 19, name: "f20", number: 34},
	{code: keyF1 + 20, name: "f21", number: 42},
	{code: keyF1 + 21, name: "f22", number: 43},
	{code: keyF1 + 22, name: "f23", number: 44},
	{code: keyF1 + 23, name: "f24", number: 45},
	{code: keyF1 + 24, name: "f25", number: 46},
	{code: keyNumpad0, name: "numpad_0", twin: '0', keypad: 'p'},
	{code: keyNumpad0 + 1, name: "numpad_1", twin: '1', keypad: 'q'},
	{code: keyNumpad0 + 2, name: "numpad_2", twin: '2', keypad: 'r'},
	{code: keyNumpad0 + 3, name: "numpad_3", twin: '3', keypad: 's'},
	{code: keyNumpad0 + 4, name: "numpad_4", twin: '4', keypad: 't'},
	{code: keyNumpad0 + 5, name: "numpad_5", twin: '5', keypad: 'u'},
	{code: keyNumpad0 + 6, name: "numpad_6", twin: '6', keypad: 'v'},
	{code: keyNumpad0 + 7, name: "numpad_7", twin: '7', keypad: 'w'},
	{code: keyNumpad0 + 8, name: "numpad_8", twin: '8', keypad: 'x'},
	{code: keyNumpad0 + 9, name: "numpad_9", twin: '9', keypad: 'y'},
	{code: 57409, name: "numpad_decimal", twin: '.', keypad: 'n'},
	{code: 57410, name: "numpad_divide", twin: '/', keypad: 'o'},
	{code: 57411, name: "numpad_multiply", twin: '*', keypad: 'j'},
	{code: 57412, name: "numpad_subtract", twin: '-', keypad: 'm'},
	{code: 57413, name: "numpad_add", twin: '+', keypad: 'k'},
	{code: 57414, name: "numpad_enter", twin: keyEnter, keypad: 'M'},
	{code: 57415, name: "numpad_equal", twin: '=', keypad: 'X'},
	{code: 57416, name: "numpad_separator", twin: ',', keypad: 'l'},
	{code: 57417, name: "numpad_left", twin: keyLeft},
	{code: 57418, name: "numpad_right", twin: keyRight},
	{code: 57419, name: "numpad_up", twin: keyUp},
	{code: 57420, name: "numpad_down", twin: keyDown},
	{code: 57421, name: "numpad_page_up", twin: keyPageUp},
	{code: 57422, name: "numpad_page_down", twin: keyPageDown},
	{code: 57423, name: "numpad_home", twin: keyHome},
	{code: 57424, name: "numpad_end", twin: keyEnd},
	{code: 57425, name: "numpad_insert", twin: keyInsert},
	{code: 57426, name: "numpad_delete", twin: keyDelete},
	{code: 57427, name: "numpad_begin", letter: 'E'},
	{code: 57358, name: "caps_lock", lock: true},
	{code: 57359, name: "scroll_lock", lock: true},
	{code: 57360, name: "num_lock", lock: true},
	{code: 57361, name: "print_screen"},
	{code: 57362, name: "pause"},
	{code: 57363, name: "context_menu", number: 29},
	{code: 57441, name: "shift_left", lock: true, holds: Shift},
	{code: 57442, name: "control_left", lock: true, holds: Ctrl},
	{code: 57443, name: "alt_left", lock: true, holds: Alt},
	{code: 57444, name: "meta_left", lock: true, holds: Super},
	{code: 57447, name: "shift_right", lock: true, holds: Shift},
	{code: 57448, name: "control_right", lock: true, holds: Ctrl},
	{code: 57449, name: "alt_right", lock: true, holds: Alt},
	{code: 57450, name: "meta_right", lock: true, holds: Super},
}

// findSpecial returns the first special key that matches, or the zero value.
func findSpecial(match func(*special) bool) special {
	for i := range specials {
		if match(&specials[i]) {
			return specials[i]
		}
	}
	return special{}
}

// specialOf returns the zero value for a key that is named by its character.
func specialOf(code rune) special {
	if code != ' ' && isCharacter(code) {
		return special{}
	}
	return findSpecial(func(s *special) bool { return s.code == code })
}

// isCharacter reports whether r can name the key that types it. Kitty keeps
// the private-use area for keys that type nothing.
func isCharacter(r rune) bool {
	return r >= ' ' && r < 0x7f || r >= 0xa0 && r < 0xd800 || r > 0xf8ff && r <= unicode.MaxRune
}

func isKey(code rune) bool { return isCharacter(code) || specialOf(code).code != 0 }

// The symbol keys of a US keyboard, without and with Shift.
const (
	lowerSymbols = "`1234567890-=[]\\;',./"
	upperSymbols = "~!@#$%^&*()_+{}|:\"<>?"
)

// shifted returns what a character key types with Shift.
func shifted(code rune) rune {
	if i := strings.IndexRune(lowerSymbols, code); i >= 0 {
		return rune(upperSymbols[i])
	}
	if upper := unicode.ToUpper(code); unicode.ToLower(upper) == code {
		return upper
	}
	return code
}

// unshifted returns the key that types char.
func unshifted(char rune) rune {
	if i := strings.IndexRune(upperSymbols, char); i >= 0 {
		return rune(lowerSymbols[i])
	}
	if lower := unicode.ToLower(char); unicode.ToUpper(lower) == char {
		return lower
	}
	return char
}

// keyNames maps every name of a key, in snake case, to the key or its character.
var keyNames = sync.OnceValue(func() map[string]rune {
	names := map[string]rune{
		"esc": keyEscape, "return": keyEnter, "del": keyDelete, "ins": keyInsert,
		"pgup": keyPageUp, "pgdn": keyPageDown,
		"arrow_up": keyUp, "arrow_down": keyDown, "arrow_left": keyLeft, "arrow_right": keyRight,
		"plus": '+',
	}
	for _, s := range symbolNames {
		names[s.name] = s.code
	}
	addOlderNames(names)
	for _, s := range specials {
		names[s.name] = s.code
	}
	names["numpad_comma"] = names["numpad_separator"]
	for r := 'a'; r <= 'z'; r++ {
		names["key_"+string(r)] = r
	}
	for i := range 10 {
		names["digit_"+strconv.Itoa(i)] = '0' + rune(i)
	}
	return names
})

// foldedKeyNames is keyNames by folded name.
var foldedKeyNames = sync.OnceValue(func() map[string]rune {
	names := make(map[string]rune, len(keyNames()))
	for name, code := range keyNames() {
		names[fold(name)] = code
	}
	return names
})

// fold makes "page_up", "PageUp" and "pageup" one name.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}
