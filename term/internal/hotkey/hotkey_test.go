package hotkey

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/key"
)

// filter returns what passes, with the index of each sequence in angle brackets where it was found.
func filter(t *testing.T, modes key.Modes, reads ...string) string {
	var f Filter
	for _, text := range []string{"~.", "ctrl+a x", "f5", "ctrl+]", "+++"} {
		s, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		f.Sequences = append(f.Sequences, s)
	}
	var out []byte
	for _, read := range reads {
		for input := []byte(read); len(input) > 0; {
			pass, found, rest := f.Next(input, modes)
			if out, input = append(out, pass...), rest; found >= 0 {
				out = fmt.Appendf(out, "<%d>", found)
			}
		}
	}
	return string(out)
}

func TestFilter(t *testing.T) {
	for input, want := range map[string]string{
		"ls\r":                         "ls\r",
		"a~.b":                         "a<0>b",
		"~|.":                          "<0>",
		"cd ~|/é\r":                    "cd ~/é\r",
		"~~|.":                         "~<0>",
		"held ~":                       "held ",
		"\x01|x\x01y\x01\x1d":          "<1>\x01y\x01<3>",
		"\x1b[15~.\x1b[3~.":            "<2>.\x1b[3~.",
		"++a++++|++":                   "++a<4><4>",
		"~\x1b[I.":                     "\x1b[I<0>",
		"~\x1b[200~.~.\x1b[201~.":      "~\x1b[200~.~.\x1b[201~.",
		"\x1b[200~a|~.\x1b[2|01~.|~|.": "\x1b[200~a~.\x1b[201~.<0>",
	} {
		if got := filter(t, key.Modes{}, strings.Split(input, "|")...); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
	if got, want := filter(t, key.Modes{Kitty: 3}, "\x1b[97;5u", "\x1b[97;5:3u", "x"), "\x1b[97;5:3u<1>"; got != want {
		t.Errorf("with Kitty's releases: got %q, want %q", got, want)
	}
}

func TestMisspeltKeysAreNotSequences(t *testing.T) {
	for _, text := range []string{"", "crtl+c", "escpe", "ctrl+", strings.Repeat("~", 17)} {
		if s, err := Parse(text); err == nil {
			t.Errorf("%q gave %v", text, s)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("a~\x1b[200~b\x1b[201~\x01é\xff", "\x1b[15;2~++")
	f.Fuzz(func(t *testing.T, first, second string) {
		_, _ = Parse(first)
		// Without a sequence in it, all the input passes once a key has broken any that had begun.
		if got, want := filter(t, key.Modes{}, first, second, "\r"), first+second+"\r"; !strings.Contains(got, "<") && got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
