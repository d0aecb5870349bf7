package key

import (
	"encoding/hex"
	"os"
	"strconv"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) Chord {
	t.Helper()
	c, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestReference(t *testing.T) {
	data, err := os.ReadFile("testdata/keys.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimRight(string(data), "\n"), "\n")[1:]
	if len(rows) != 2352 {
		t.Fatalf("%d rows, want 2352", len(rows))
	}
	for _, row := range rows {
		f := strings.Split(row, "\t")
		m, ok := map[string]Modes{"legacy": {}, "app_cursor": {AppCursor: true}, "modify_other_keys": {ModifyOtherKeys: 2}}[f[0]]
		if !ok {
			if m.Kitty, err = strconv.Atoi(strings.TrimPrefix(f[0], "kitty")); err != nil {
				t.Fatal(err)
			}
		}
		press, release := mustParse(t, f[1]).Encode(m)
		if hex.EncodeToString(press) != f[2] || hex.EncodeToString(release) != f[3] {
			t.Errorf("%s %s = %x, %x; want %s, %s", f[0], f[1], press, release, f[2], f[3])
		}
	}
}

func TestEncodeBeyondReference(t *testing.T) {
	for _, tc := range []struct {
		chord          string
		m              Modes
		press, release string
	}{
		{"ctrl+@", Modes{}, "\x00", ""},
		{"ctrl+@", Modes{Kitty: 5}, "\x1b[50:64;6u", ""},
		{`ctrl+\`, Modes{}, "\x1c", ""},
		{"ctrl+3", Modes{}, "\x1b", ""},
		{"ctrl+8", Modes{}, "\x7f", ""},
		{"ctrl++", Modes{}, "\x1b[43;5u", ""},
		{"super+s", Modes{}, "\x1b[115;9u", ""},
		{"super+up", Modes{AppCursor: true}, "\x1b[1;9A", ""},
		{"f13", Modes{}, "\x1b[1;2P", ""},
		{"ctrl+f25", Modes{}, "\x1b[1;5P", ""},
		{"f25", Modes{Kitty: 3}, "\x1b[57388u", "\x1b[57388;1:3u"},
		{"enter", Modes{Newline: true}, "\r\n", ""},
		{"backspace", Modes{Backarrow: true}, "\b", ""},
		{"ctrl+backspace", Modes{Backarrow: true}, "\x7f", ""},
		{"alt+backspace", Modes{Backarrow: true}, "\x1b\b", ""},
		{"numpad_5", Modes{}, "5", ""},
		{"shift+numpad_5", Modes{}, "5", ""},
		{"numpad_5", Modes{AppKeypad: true}, "\x1bOu", ""},
		{"ctrl+numpad_add", Modes{AppKeypad: true}, "\x1bO5k", ""},
		{"numpad_enter", Modes{}, "\r", ""},
		{"numpad_enter", Modes{AppKeypad: true}, "\x1bOM", ""},
		{"numpad_enter", Modes{Kitty: 1}, "\x1b[57414u", ""},
		{"numpad_up", Modes{AppCursor: true}, "\x1bOA", ""},
		{"numpad_begin", Modes{}, "\x1b[E", ""},
		{"numpad_begin", Modes{Kitty: 1}, "\x1b[57427u", ""},
		{"numpad_1", Modes{Kitty: 1}, "1", ""},
		{"numpad_1", Modes{Kitty: 31}, "\x1b[57400;;49u", "\x1b[57400;1:3u"},
		{"ctrl+a", Modes{ModifyOtherKeys: 1}, "\x01", ""},
		{"ctrl+i", Modes{ModifyOtherKeys: 1}, "\t", ""},
		{"alt+a", Modes{ModifyOtherKeys: 1}, "\x1ba", ""},
		{"A", Modes{ModifyOtherKeys: 1}, "A", ""},
		{"ctrl+1", Modes{ModifyOtherKeys: 1}, "\x1b[27;5;49~", ""},
		{"ctrl+;", Modes{ModifyOtherKeys: 1}, "\x1b[27;5;59~", ""},
		{"É", Modes{}, "É", ""},
		{"alt+é", Modes{}, "\x1bé", ""},
		{"ctrl+é", Modes{}, "\x1b[233;5u", ""},
		{"alt+é", Modes{ModifyOtherKeys: 2}, "\x1b[27;3;233~", ""},
		{"É", Modes{Kitty: 31}, "\x1b[233:201;2;201u", "\x1b[233:201;2:3u"},
		{"世", Modes{Kitty: 8}, "\x1b[19990u", ""},
		{"up", Modes{Kitty: 1, AppCursor: true}, "\x1b[A", ""},
		{"caps_lock", Modes{}, "", ""},
		{"shift_left", Modes{Kitty: 3}, "", ""},
		{"shift_left", Modes{Kitty: 11}, "\x1b[57441;2u", "\x1b[57441;1:3u"},
	} {
		press, release := mustParse(t, tc.chord).Encode(tc.m)
		if string(press) != tc.press || string(release) != tc.release {
			t.Errorf("%s under %+v = %q, %q; want %q, %q", tc.chord, tc.m, press, release, tc.press, tc.release)
		}
	}
}

func TestText(t *testing.T) {
	for _, tc := range []struct {
		text string
		m    Modes
		want string
	}{
		{"Hi, 世界\t\r\n\n\r\xff\x1b", Modes{}, "Hi, 世界\t\r\r\r\xff\x1b"},
		{"a\n\x00\x7f\b", Modes{Newline: true}, "a\r\n\x00\x7f\b"},
		{"aB!\n\x03", Modes{ModifyOtherKeys: 2}, "a\x1b[27;2;66~!\r\x03"},
		{"aB \t\n\x03\x1b", Modes{Kitty: 1}, "aB \t\r\x1b[99;5u\x1b[27u"},
		{"a\n", Modes{Kitty: 3}, "a\x1b[97;1:3u\r"},
		{"?\n\xff\ue00d", Modes{Kitty: 28}, "\x1b[47:63;2;63u\x1b[13u\xff\ue00d"},
	} {
		if got := Text(tc.text, tc.m); string(got) != tc.want {
			t.Errorf("Text(%q, %+v) = %q, want %q", tc.text, tc.m, got, tc.want)
		}
	}
}

func TestPaste(t *testing.T) {
	for _, tc := range []struct {
		text      string
		bracketed bool
		want      string
	}{
		{"a\nb\r\nc\x1b", false, "a\rb\rc\x1b"},
		{"a\n\tb", true, "\x1b[200~a\r\tb\x1b[201~"},
		{"\x1b[20\x1b[201~1~\u009b201~\x03", true, "\x1b[200~␛[20␛[201~1~␛[201~␃\x1b[201~"},
	} {
		if got := Paste(tc.text, Modes{Paste: tc.bracketed}); string(got) != tc.want {
			t.Errorf("Paste(%q) = %q, want %q", tc.text, got, tc.want)
		}
	}
}

func BenchmarkChord(b *testing.B) {
	for b.Loop() {
		c, _ := Parse("ctrl+shift+page_down")
		c.Encode(Modes{Kitty: 31})
	}
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("The quick brown fox, 世界!\n", 2000)
	for name, m := range map[string]Modes{"legacy": {}, "kitty1": {Kitty: 1}, "kitty31": {Kitty: 31}} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text, m)
			}
		})
	}
}
