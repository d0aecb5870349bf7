package key

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// describe decodes all of input into one line.
func describe(input string, m Modes) string {
	var parts []string
	for rest := []byte(input); len(rest) > 0; {
		e, n := Decode(rest, m)
		if n == 0 {
			return strings.Join(append(parts, "incomplete"), " ")
		}
		rest = rest[n:]
		part := map[EventKind]string{
			UnknownEvent: "unknown",
			ReportEvent:  "report",
			TextEvent:    fmt.Sprintf("%q", e.Text),
			PasteEvent:   fmt.Sprintf("paste%q", e.Text),
			ChordEvent:   e.Chord.String(),
			MouseEvent:   fmt.Sprint(e.Mouse),
		}[e.Kind]
		if e.Release {
			part += "↑"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestDecode(t *testing.T) {
	for _, tc := range []struct {
		input string
		m     Modes
		want  string
	}{
		{"ls 世界\r\t\x7f\b\n\x00\x1f\x1b", Modes{}, `"ls 世界" enter tab backspace ctrl+h ctrl+j ctrl+space ctrl+_ escape`},
		{"\b\r\n", Modes{Backarrow: true, Newline: true}, "backspace enter"},
		{"\x1bx\x1bX\x1b\x03\x1bé\x1b\x7f\x1b[", Modes{}, "alt+x alt+shift+x ctrl+alt+c alt+é alt+backspace alt+["},
		{"\x1b\x1b[A\x1bOA\x1b[1;5C\x1b[Z\x1bOR", Modes{}, "escape up up ctrl+right shift+tab f3"},
		{"\x1b[1~\x1b[4~\x1b[11~\x1b[27;5;13~", Modes{}, "home end f1 ctrl+enter"},
		{"\x1b[99;133u\x1b[99;5:2u\x1b[99;5:3u", Modes{Kitty: 3}, "ctrl+c ctrl+c ctrl+c↑"},
		{"\x1b[50:34;2;34u\x1b[0;;229u", Modes{Kitty: 31}, `"\"" "å"`},
		{"\x1b[200~a\r\x1b[Ab\x1b[201~c", Modes{}, `paste"a\n\x1b[Ab" "c"`},
		{"\x1b[<16;3;4M\x1b[M#!!", Modes{}, "{press left ctrl 4 3} {release none  1 1}"},
		{"\x1b[I\x1b[3;7R\x1b[?62;22c\x1b[?1u\x1b[?2026;2$y", Modes{}, "report report report report report"},
		{"\x1b]11;rgb:0/0/0\x1b\\\x1b]10;x\a\x1bP>|xterm\x1b\\a", Modes{}, `report report report "a"`},
		{"\x1b]1\r", Modes{}, `alt+] "1" enter`},
		{"\xff\x1b[99~\x1b[<1M", Modes{}, "unknown unknown unknown"},
		{"a\xe4\xb8", Modes{}, `"a" incomplete`},
		{"\x1b[1;", Modes{}, "incomplete"},
		{"\x1b[200~abc\x1b[201", Modes{}, "incomplete"},
		{"\x1b[M !", Modes{}, "incomplete"},
		{"\x1b]11;rgb\x1b", Modes{}, "incomplete"},
		{"\x1b", Modes{Kitty: 1}, "incomplete"},
	} {
		if got := describe(tc.input, tc.m); got != tc.want {
			t.Errorf("%q\n got %s\nwant %s", tc.input, got, tc.want)
		}
	}
}

func keyModes(bits uint16) Modes {
	return Modes{
		Kitty: int(bits & 31), ModifyOtherKeys: int(bits>>5&3) % 3,
		AppCursor: bits&128 != 0, AppKeypad: bits&256 != 0, Backarrow: bits&512 != 0, Newline: bits&1024 != 0,
	}
}

// checkInverse fails unless what Decode makes of sent encodes to sent again.
func checkInverse(t *testing.T, c Chord, m Modes) {
	t.Helper()
	press, release := c.Encode(m)
	for i, sent := range [][]byte{press, release} {
		// F3 with a modifier is also a cursor report, and is decoded as that.
		if len(sent) == 0 || bytes.HasPrefix(sent, []byte(csi+"1;")) && sent[len(sent)-1] == 'R' {
			continue
		}
		e, n := Decode(sent, m)
		again, up := e.Chord.Encode(m)
		if e.Release {
			again = up
		} else if e.Kind == TextEvent {
			again = []byte(e.Text)
		}
		if n != len(sent) || e.Release != (i == 1) || !bytes.Equal(again, sent) {
			t.Fatalf("%s under %+v sends %q, which decodes to %+v (%d bytes) and then sends %q", c, m, sent, e, n, again)
		}
	}
}

func TestDecodeInvertsEveryChord(t *testing.T) {
	codes := []rune("abcdefghijklmnopqrstuvwxyzéßя世😀" + lowerSymbols)
	for _, s := range specials {
		codes = append(codes, s.code)
	}
	var modes []Modes
	for bits := range uint16(64) {
		modes = append(modes, keyModes(bits<<5))
	}
	for flags := 1; flags < 32; flags++ {
		modes = append(modes, Modes{Kitty: flags})
	}
	for _, code := range codes {
		for mods := range allMods + 1 {
			c := Chord{code: code, mods: mods}
			if again := mustParse(t, c.String()); again != c {
				t.Fatalf("%#v is spelled %q, which is %#v", c, c, again)
			}
			for _, m := range modes {
				checkInverse(t, c, m)
			}
		}
	}
}

func TestDecodeInvertsMouse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, format := range []MouseFormat{FormatX10, FormatUTF8, FormatSGR, FormatURXVT, FormatSGRPixels} {
		m, reported := Modes{Mouse: TrackAny, MouseFormat: format}, 0
		for range 2000 {
			e := Mouse{Action(random.IntN(3)), Button(random.IntN(10)), Mods(random.IntN(8)), 1 + random.IntN(250), 1 + random.IntN(250)}
			sent, _ := e.Encode(m)
			if sent == nil {
				continue
			}
			reported++
			got, n := Decode(sent, m)
			if again, _ := got.Mouse.Encode(m); n != len(sent) || !bytes.Equal(again, sent) || got.Mouse.Row != e.Row || got.Mouse.Col != e.Col {
				t.Fatalf("%+v sends %q, which decodes to %+v", e, sent, got)
			}
		}
		if reported < 1000 {
			t.Errorf("format %d reported only %d events", format, reported)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, seed := range []string{"a\r\x1b", "\x1b[97:65;2:3;65u", "\x1b[200~x\x1b[201~", "\x1b[M\x00\xff\x80", "\x1b[<0;1;1m", "\x1bO5k", "\x1b]1;\x1b\\", "\x1b[27;6;65~"} {
		f.Add([]byte(seed), uint16(i*291))
	}
	f.Fuzz(func(t *testing.T, input []byte, bits uint16) {
		m := keyModes(bits)
		for {
			e, n := Decode(input, m)
			if n == 0 {
				return
			}
			input = input[n:]
			if e.Kind == ChordEvent {
				if again := mustParse(t, e.Chord.String()); again != e.Chord {
					t.Fatalf("%#v is spelled %q, which is %#v", e.Chord, e.Chord, again)
				}
				checkInverse(t, e.Chord, m)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	input := []byte("hello\r\x1b[1;5A\x03\x1b[<0;10;5M\x1b[97;5u")
	for b.Loop() {
		for rest := input; len(rest) > 0; {
			_, n := Decode(rest, Modes{})
			rest = rest[n:]
		}
	}
}
