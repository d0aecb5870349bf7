package render

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/skhost/skhost/term/vt"
)

func checkRepaint(t *testing.T, name string, want *vt.Screen) {
	t.Helper()
	got := screenOf(t, want.Cols, want.Rows, VT(want))
	for row := 1; row <= want.Rows; row++ {
		for col := 1; col <= want.Cols; col++ {
			if g, w := got.Cell(row, col), want.Cell(row, col); g != w {
				t.Fatalf("%+q: cell %d,%d is %+v, want %+v, after %+q", name, row, col, g, w, VT(want))
			}
		}
	}
	if got.Cursor != want.Cursor {
		t.Fatalf("%+q: the cursor is %+v, want %+v", name, got.Cursor, want.Cursor)
	}
	for row := 1; row < want.Rows; row++ {
		if got.Wrapped(row) != want.Wrapped(row) {
			t.Fatalf("%+q: row %d wraps: %v, want %v", name, row, got.Wrapped(row), want.Wrapped(row))
		}
	}
}

func TestRepaintReferenceScreens(t *testing.T) {
	const disorder = "\x1b[41;1m\x1b]8;;http://x\ajunk\r\nmore\x1b(0\x1b[4h\x1b[?7l\x1b[2;3r\x1b[?6h\x1b[?69h\x1b[2;4s"
	for name, s := range referenceScreens(t) {
		checkRepaint(t, name, s)
		larger := screenOf(t, s.Cols+7, s.Rows+3, disorder+VT(s))
		if got := strings.TrimRight(larger.Text(), "\n"); got != strings.TrimRight(s.Text(), "\n") || larger.Cursor != s.Cursor {
			t.Errorf("%s on a larger terminal:\n%s", name, got)
		}
	}
}

var fragments = []string{
	"a", "bc", " ", "世", "é", "\u0301", "❤", "\ufe0f", "👨", "\u200d", "👩", "🏽", "🇩", "🇪", "क", "ि", "्", "ᄒ", "ᅡ", "\u200b",
	"\r\n", "\r", "\b", "\t", "\x1b[A", "\x1b[C", "\x1b[H", "\x1b[K", "\x1b[1K", "\x1b[P", "\x1b[@", "\x1b[L", "\x1b[M", "\x1b[2b",
	"\x1b[m", "\x1b[1;2;3;5;7;8;9;53m", "\x1b[4:3;58;5;1m", "\x1b[21;91;104m", "\x1b[38;2;1;2;3;48;5;200m",
	"\x1b]8;;https://example.com/é;a\a", "\x1b]8;;\a", "\x1b[?2027h", "\x1b[?2027l", "\x1b[?7l", "\x1b[?7h", "\x1b[?25l",
}

// program turns each byte into a fragment of output.
func program(choices []byte) string {
	var b strings.Builder
	for _, c := range choices {
		b.WriteString(fragments[int(c)%len(fragments)])
	}
	return b.String()
}

func TestRepaintRandomScreens(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 5000 {
		choices := make([]byte, 5+i%40)
		if _, err := random.Read(choices); err != nil {
			t.Fatal(err)
		}
		output := program(choices)
		checkRepaint(t, output, screenOf(t, 2+i%5, 3, output))
	}
}

func TestRepaintClusterThatHadNoRoom(t *testing.T) {
	s := screenOf(t, 5, 2, "\x1b[?7l\x1b[?2027habcd🇩🇪\r\x1b[2P\x1b[4Gx")
	if c := s.Cell(1, 3); c.Text != "🇩🇪" || c.Width != 1 {
		t.Fatalf("the flag is %+v", c)
	}
	checkRepaint(t, "narrow flag", s)
}

func FuzzRepaint(f *testing.F) {
	f.Add([]byte{41, 8, 9, 10, 12, 13, 3, 6, 7})
	f.Fuzz(func(t *testing.T, choices []byte) {
		output := program(choices)
		checkRepaint(t, output, screenOf(t, 5, 3, output))
	})
}

func TestRepaintKeepsTextAcrossWraps(t *testing.T) {
	for _, text := range []string{"abcd世界", "abcd 世界", "abcde f"} {
		s := screenOf(t, 5, 2, VT(screenOf(t, 5, 2, text)))
		if got := string(s.Flatten(vt.Region{}).Text); strings.TrimSpace(got) != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
}

func TestRow(t *testing.T) {
	s := screenOf(t, 8, 2, "a\x1b]8;;http://x\a\x1b[1;31m世\x1b[0;44m \x1b[m")
	for row, want := range []string{"", "a\x1b[0;1;31m世\x1b[0;44m \x1b[0m    ", "        ", ""} {
		var p pen
		p.row(s, row, 0)
		if got := p.String(); got != want {
			t.Errorf("row %d is %q, want %q", row, got, want)
		}
	}
}

func TestBox(t *testing.T) {
	for _, tc := range []struct {
		cols   int
		output string
		color  bool
		want   string
	}{
		{20, "\x1b]2;编辑 notes.txt\a\x1b[31mhi 世界", false, "┌─ 20x4 ─ 编辑 not… ─┐\n│hi 世界             │\n└─ 3 blank rows ─────┘"},
		{4, "a\r\n\r\nb", false, "┌4x4─┐\n│a   │\n│    │\n│b   │\n│    │\n└────┘"},
		{15, "a\r\n", true, "┌─ 15x4 ────────┐\n│a              │\n│\x1b[0;7m \x1b[0m              │\n└─ 2 blank rows ┘"},
	} {
		if got := Box(screenOf(t, tc.cols, 4, tc.output), tc.color); got != tc.want {
			t.Errorf("got\n%s\nwant\n%s", got, tc.want)
		}
	}
}

func TestNoEscapeGetsThrough(t *testing.T) {
	ours := regexp.MustCompile(`\x1b\[[0-9;:?]*[mHhlK]|\x1b\]8;;[^\x00-\x1f\x7f-\x9f]*\x1b\\|\n`)
	for _, engine := range []string{"native", "vt10x"} {
		s := *engineScreen(t, engine, 40, 3, "\x1b]8;;http://x/\u009c\u009b6n\x7f\aa\u009b6n\u009d52;c;x\x7f\x9b\xff\x1b]8;;\a")
		s.Title = "\x1b[6n\a\u009b\x9b\r"
		for name, got := range map[string]string{
			"VT": strings.TrimPrefix(VT(&s), prologue), "Box": Box(&s, false), "coloured Box": Box(&s, true),
		} {
			if rest := ours.ReplaceAllString(got, ""); strings.ContainsFunc(rest, unicode.IsControl) || strings.ToValidUTF8(rest, "") != rest {
				t.Errorf("%s from %s: %q", name, engine, got)
			}
		}
	}
}
