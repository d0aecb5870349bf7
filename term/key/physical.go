package key

import "strings"

// symbolNames are those of the keys in lowerSymbols that are not digits.
var symbolNames = [...]struct {
	code rune
	name string
}{
	{'`', "backquote"}, {'-', "minus"}, {'=', "equal"}, {'[', "bracket_left"}, {']', "bracket_right"}, {'\\', "backslash"},
	{';', "semicolon"}, {'\'', "quote"}, {',', "comma"}, {'.', "period"}, {'/', "slash"},
}

// Physical spells the chord by where its key is on a US keyboard, as in "ctrl+key_c",
// which Parse also reads. It returns "" for a character that has no key there.
func (c Chord) Physical() string {
	name := specialOf(c.code).name
	switch {
	case c.code >= keyLeft && c.code <= keyDown:
		name = "arrow_" + name
	case c.code >= 'a' && c.code <= 'z':
		name = "key_" + string(c.code)
	case c.code >= '0' && c.code <= '9':
		name = "digit_" + string(c.code)
	}
	for _, s := range symbolNames {
		if s.code == c.code {
			name = s.name
		}
	}
	if name == "" || c.mods == 0 {
		return name
	}
	return c.mods.String() + "+" + name
}

// addOlderNames adds the names that Ghostty had before it took those of the W3C.
func addOlderNames(names map[string]rune) {
	for i, digit := range strings.Fields("zero one two three four five six seven eight nine") {
		names[digit] = '0' + rune(i)
	}
	names["left_bracket"], names["right_bracket"], names["grave_accent"], names["apostrophe"] = '[', ']', '`', '\''
	for _, s := range specials {
		if name, ok := strings.CutPrefix(s.name, "numpad_"); ok {
			names["kp_"+name] = s.code
		} else if name, side, ok := strings.Cut(s.name, "_"); ok && s.holds != 0 {
			names[side+"_"+strings.Replace(name, "meta", "super", 1)] = s.code
		}
	}
}
