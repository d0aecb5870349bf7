package key

import (
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string]string{
		"ctrl+c":                 "Ctrl+C c+control CTRL+KeyC ctrl+key_c",
		"shift+a":                "A shift+A Shift+KeyA",
		"shift+é":                "É",
		"!":                      "shift+1 shift+! shift+Digit1 shift+digit_1",
		"+":                      "plus shift+equal",
		"ctrl++":                 "++ctrl ctrl+shift+=",
		"ctrl+alt++":             "ctrl+++alt",
		"ctrl+@":                 "Control+@",
		"ctrl+shift+2":           "shift+ctrl+@",
		"escape":                 "esc Escape \x1b",
		"enter":                  "return Enter \n \r",
		"delete":                 "del",
		"page_up":                "PageUp pgup pageup PAGE_UP",
		"page_down":              "pgdn",
		"up":                     "ArrowUp arrow_up",
		"[":                      "BracketLeft bracket_left",
		"numpad_0":               "Numpad0",
		"alt+f25":                "meta+F25 opt+f25 f25+option",
		"ctrl+alt+shift+super+x": "cmd+shift+alt+ctrl+x x+command+shift+alt+ctrl",
	} {
		for text := range strings.SplitSeq(spellings, " ") {
			if c := mustParse(t, text); c.String() != want || c != mustParse(t, want) {
				t.Errorf("Parse(%q) = %q, want %q", text, c, want)
			}
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":           "empty",
		"entre":      `unknown key "entre"; did you mean "enter"?`,
		"ctlr+c":     `unknown modifier "ctlr"; did you mean "ctrl"?`,
		"c+ctlr":     `unknown modifier "ctlr"`,
		"ctrl+pgdwn": `did you mean "pgdn"?`,
		"C-c":        `did you mean "ctrl+c"?`,
		"^C":         `did you mean "ctrl+c"?`,
		"<Esc>":      `did you mean "escape"?`,
		"ctrl-alt-x": `did you mean "ctrl+alt+x"?`,
		"ctrl+":      `ends in "+"`,
		"ctrl+shift": "no key",
		"a+b":        "two keys",
		"f26":        "unknown key",
		"\xff":       "unknown key",
		"\x01":       "unknown key",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v, want %s", text, err, want)
		}
	}
}

func TestParseMods(t *testing.T) {
	for mods := range allMods + 1 {
		if got, err := ParseMods(mods.String()); got != mods || err != nil {
			t.Errorf("ParseMods(%q) = %v, %v", mods, got, err)
		}
	}
	if _, err := ParseMods("ctrl+shfit"); err == nil || !strings.Contains(err.Error(), `"shift"`) {
		t.Errorf("got %v, want a hint", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"ctrl+c", "++ctrl", "alt+ctrl+@", "İ", "shift+ß", "ǅ", "super+Ⓐ", "<C-->", "Shift+F3", "\ufffd", "+"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(c.String()); again != c || err != nil {
			t.Errorf("%q is %#v, but its spelling %q is %#v, %v", text, c, c, again, err)
		}
	})
}
