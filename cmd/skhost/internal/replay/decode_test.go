package replay

import (
	"slices"
	"testing"

	"github.com/skhost/skhost/term/key"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		name  string
		modes key.Modes
		reads []string
		want  []string
	}{
		{"Alt", key.Modes{}, []string{"\x1bj"}, []string{"alt+j"}},
		{"Escape, then a key", key.Modes{}, []string{"\x1b", "j"}, []string{"escape", "j"}},
		{"a terminal without modifyOtherKeys", key.Modes{ModifyOtherKeys: 2}, []string{"\x1b:\x01"}, []string{"escape", ":", "ctrl+a"}},
		{"a terminal without Kitty keys", key.Modes{Kitty: 1}, []string{"\x1b", "\x1bj\x1b[A"}, []string{"escape", "escape", "j", "up"}},
		{"Shift, a key and their releases", key.Modes{Kitty: 11}, []string{"\x1b[57441;2u\x1b[97;2u\x1b[97;2:3u\x1b[57441;1:3u"}, []string{"A"}},
		{"the keypad", key.Modes{Kitty: 1}, []string{"\x1b[57417u"}, []string{"numpad_left"}},
		{"replies, focus and a hovering mouse", key.Modes{}, []string{"\x1b[?62;4c\x1b]11;rgb:0", "0/00/00\x1b\\\x1b[I\x1b[<35;2;2M"}, nil},
		{"a character and a paste in pieces", key.Modes{}, []string{"\xe4\xb8", "\x96\x1b[200~a", "\rb\x1b[201~"}, []string{"世", "a\nb"}},
	} {
		var got []string
		var rest []byte
		for _, read := range c.reads {
			var actions []action
			actions, rest = decode(append(rest, read...), c.modes)
			for _, a := range actions {
				got = append(got, a.text)
			}
		}
		if !slices.Equal(got, c.want) || rest != nil {
			t.Errorf("%s: got %q and the rest %q, want %q", c.name, got, rest, c.want)
		}
	}
}
