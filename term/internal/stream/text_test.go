package stream

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

func mustRegexp(t testing.TB, expr string) match.Pattern {
	t.Helper()
	p, err := match.Regexp(expr)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// whole gives raw to a search in pieces of a size, and returns the text and the final lines.
func whole(raw string, piece, cols, rows int) (text, final string) {
	b := New(1 << 30)
	b.Resize(cols, rows)
	r := b.Reader()
	scan := r.Scan(match.On(match.EOF), false)
	for part := range slices.Chunk([]byte(raw), piece) {
		b.Append(part)
		scan.Advance()
	}
	b.Finish()
	scan.Advance()
	final = r.Final(0)
	return scan.Rest().Before(), final
}

func TestTextAndFinalLines(t *testing.T) {
	const same = "="
	const deviceNewline = "\x1b[1;1H\x1b[1M\x1b[24;1H\x1b[1L\x1b[24;1H"
	for _, c := range [][3]string{
		{"a\r\r\nb\r\n", "a\nb\n", same},
		{"a\nb\n\rc", "a\nb\nc", same},
		{"50%\r99%\r", "50%\r99%\r", "99%"},
		{"a\r\n\x1b[?2004l\rb", "a\nb", same},
		{"a\r\x1b[K\nb", "a\nb", "\nb"},
		{"a\x1b[1;38:2::1:2:3mb\x1b(Bc", "abc", same},
		{"a\x1b]0;ti\ntle\ab\x1b]8;;\x1b\\", "ab", same},
		{"a\x1bP\a+q\x1b\\b\x1b=c", "abc", same},
		{"a\x1b[1\x18b\x1b[1\n;2mc", "ab\nc", same},
		{"é\x1b[m世\xff\ta \r\n", "é世\xff\ta \n", same},
		{"a\x00\a\x05\x7f\x0fb", "ab", same},
		{"up\r\n\r\x00sw# ", "up\nsw# ", same},
		{"Trust\x1b[1Cthis\x1b[2Cone?\x1b[C", "Trust this  one? ", "Trust this  one?"},
		{"世界\x1b[7Gx\ty\x1b[12Gz", "世界  x\ty  z", same},
		{"10\x1b[5b é\x1b[2b", "1000000 ééé", same},
		{"ab\bx\b\x1b[2b", "axx", same},
		{"\x1b[2;1Hab\x1b[2;5Hc\x1b[4;3Hd\x1b[5de", "ab  c\n  d\n   e", same},
		{"a\x1b[2Eb\x1bEc\x1b[Bd", "a\n\nb\nc\n d", same},
		{"\x1b[24;1Ha" + deviceNewline + "b" + deviceNewline + deviceNewline + "c", "a\nb\n\nc", same},
		{"$ \x1b[?1049h\x1b[Hvim\x1b[?1049l", "$ \nvim\n", same},
		{"N\bNA\bA _\bF_\bI é\bé", "NA FI é", same},
		{"12 \b345", "12345", same},
		{"abc\b \b\r\n", "ab\n", same},
		{"100%\b\b\b\b\r\n", "100%\n", same},
		{"abc\b\bX", "aX", "aXc"},
		{"a世\b\bb", "ab", same},
		{"got 10%\x1b[3D\x1b[K2", "got 2", same},
		{"got 10%\x1b[5G20", "got 10%\r    20", "got 20%"},
		{"long line\x1b[999Dshort\x1b[K", "long line\rshort", "short"},
		{"long line\r         \rok\r\n", "long line\r         \rok\n", "ok\n"},
		{"--More--\b\b\b\b\b\b\b\b        \b\b\b\b\b\b\b\bvlan\r\n", "vlan\n", same},
		{"a: 1%\r\nb: 1%\r\n\x1b[2Aa: done\x1b[K\r\n\x1b[2Kb: ok\r\n", "a: 1%\nb: 1%\na: done\nb: ok\n", "a: done\nb: ok\n"},
		{"\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐q│x", same},
	} {
		if c[2] == same {
			c[2] = c[1]
		}
		for piece := 1; piece <= len(c[0]); piece++ {
			if text, final := whole(c[0], piece, 80, 24); text != c[1] || final != c[2] {
				t.Errorf("%q in pieces of %d: got %q and %q, want %q and %q", c[0], piece, text, final, c[1], c[2])
				break
			}
		}
	}
}

func TestSearchesInText(t *testing.T) {
	for _, c := range []struct{ raw, expr, matches string }{
		{"10%\b\b\b20%\b\b\b30%\r\n", `\d+%`, "10%|20%|30%"},
		{"at 10%\b\b\b20%\r\n", `at 20%`, "at 20%"},
		{"N\bNA\bAM\bME\bE\r\n_\bF_\bI_\bL_\bE\r\n", `\w{4}`, "NAME|FILE"},
		{"total: 12 \b345 rows", `\d+ `, "12345 "},
		{"a0\x1b[5bb", `00`, "00|00|00"},
		{"abc\bx", `a(bcd)?|bx`, "a|bx"},
		{"one\r\nworking\r\x1b[Ksw# ", `sw# `, "sw# "},
		{"one\r\nworking\rsw# ", `sw# `, "sw# "},
		{"9%\rdone\r\n>\x1b[3C", `\n> `, "\n> "},
	} {
		b := New(1000)
		scan := b.Reader().Scan(mustRegexp(t, c.expr), false)
		b.Append([]byte(c.raw))
		var matches []string
		for hit := scan.Advance(); hit != nil; hit = scan.Advance() {
			scan.Commit(hit)
			matches = append(matches, hit.Text)
		}
		if got := strings.Join(matches, "|"); got != c.matches {
			t.Errorf("/%s/ in %q: got %q, want %q", c.expr, c.raw, got, c.matches)
		}
	}
}

func TestFinalLeavesOutTheEcho(t *testing.T) {
	b := New(100)
	r := b.Reader()
	b.Append([]byte("$ "))
	r.Discard()
	b.Append([]byte("lx\bs\r\n1%\rdone\r\n"))
	b.MarkEcho(2, 8)
	if got := r.Final(0); got != "done\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnOpenMatchGrows(t *testing.T) {
	for expr, want := range map[string]string{
		`\d+`:         "1+ 12+ 12 12 12",
		`\d+(\.\d+)?`: "1+ 12+ 12+ 12.5+ 12.5",
		`=\d`:         "=1 =1 =1 =1 =1",
		`\d$`:         "1 1 1 1 1",
	} {
		b := New(100)
		r := b.Reader()
		scan := r.Scan(mustRegexp(t, expr), false)
		var got []string
		var hit *Hit
		for _, piece := range []string{"n=1", "2", ".", "5", "!"} {
			b.Append([]byte(piece))
			hit = scan.Advance()
			got = append(got, hit.Text+map[bool]string{true: "+"}[hit.Open])
		}
		scan.Commit(hit)
		if all := hit.Before() + hit.Text + string(r.Read(false)); strings.Join(got, " ") != want || all != "n=12.5!" {
			t.Errorf("%s: got %q in %q, want %q", expr, got, all, want)
		}
	}
}

func TestExpressionsMatchRawBytes(t *testing.T) {
	for expr, want := range map[string]string{
		`\xff\xfd(.)`: "\x18", `\377(..)`: "\xfd\x18", `\b([\x80-\xff]+)é`: "\xc3\xa9", `\xc3(.)`: "\xa9", `b(.)`: "é",
	} {
		b := New(100)
		b.Append([]byte("a\xff\xfd\x18béé!"))
		if hit := b.Reader().Scan(mustRegexp(t, expr), true).Advance(); hit == nil || hit.Groups[0].Text != want {
			t.Errorf("%s: got %+v, want %q", expr, hit, want)
		}
	}
}

// emulated returns the lines that the emulator shows for raw, scrollback included.
func emulated(t *testing.T, raw string, cols, rows int) string {
	emu, err := vt.New(vt.Config{Cols: cols, Rows: rows, Scrollback: 10000})
	if err != nil {
		t.Fatal(err)
	}
	emu.Feed([]byte(raw))
	var text strings.Builder
	for n, next := emu.Scrollback(); n < next; n++ {
		if text.WriteString(emu.Line(n).Text); !emu.Line(n).Wrapped {
			text.WriteByte('\n')
		}
	}
	text.Write(emu.Screen().Flatten(vt.Region{}).Text)
	return trimLines(text.String())
}

func trimLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Output that only goes forward gives the emulator's lines as its text. With any editing inside a line, the final lines still do.
func TestLinesAreTheEmulators(t *testing.T) {
	forward := []string{"word", "x y", "é", "世界", "e\u0301.", "\x1b[1;31m", "\x1b[m", "\x1b[K", "\x00", "\a", "\x1b]0;t\a", "\x1b[2C",
		"0\x1b[3b", "B\bB", "_\bU", " \b", "no\b\b  \b\b", "12\x1b[2D34", "\x1b(0qx\x1b(B", "\x1b[?25l"}
	editing := []string{"\r", "\b", "\x1b[3D", "\x1b[99D", "\x1b[4G", "\x1b[G", "\x1b[1K", "\x1b[2K", "\x1b[2X", "\x1b[2P", "\x1b[@", "\x1b7ab\x1b8", "\x1b[J"}
	rnd := rand.New(rand.NewPCG(7, 8))
	for round := range 2000 {
		const cols = 40
		rows, edits := 2+rnd.IntN(10), round%2 == 1
		var raw strings.Builder
		for line := range rnd.IntN(14) {
			if row := min(line+1, rows); rnd.IntN(4) == 0 && !edits {
				fmt.Fprintf(&raw, "a\x1b[%d;4H", row)
			}
			for range rnd.IntN(9) {
				parts := forward
				if edits && rnd.IntN(3) == 0 {
					parts = editing
				}
				raw.WriteString(parts[rnd.IntN(len(parts))])
			}
			raw.WriteString([]string{"\r\n", "\r\r\n", "\n\r", "\x1bE"}[rnd.IntN(4)])
		}
		raw.WriteString(strings.Repeat("wraps世", rnd.IntN(30)))
		want := emulated(t, raw.String(), cols, rows)
		text, final := whole(raw.String(), 1+rnd.IntN(200), cols, rows)
		if trimLines(final) != want || !edits && trimLines(text) != want {
			t.Fatalf("%q\ntext  %q\nfinal %q\nwant  %q", raw.String(), text, final, want)
		}
	}
}

// However much is taken back on the way, a search finds what is left, and consumes just that far.
func TestSearchesFindWhatIsLeft(t *testing.T) {
	parts := []string{"ab", "ba", "c", "é", "世", " ", "_", "\b", "\b\b", "\x1b[4D", "\x1b[K", "\x1b[2C", "\x1b[m", strings.Repeat("-", 700)}
	rnd := rand.New(rand.NewPCG(9, 10))
	for range 200 {
		var raw strings.Builder
		for range 1 + rnd.IntN(300) {
			if raw.WriteString(parts[rnd.IntN(len(parts))]); rnd.IntN(100) == 0 {
				raw.WriteString("\r\n")
			}
		}
		raw.WriteString("!\r\n")
		text, _ := whole(raw.String(), raw.Len(), 200, 5)
		chars := []rune(text)
		want := string(chars[max(len(chars)-2-rnd.IntN(900), 0):])
		pattern := []match.Pattern{match.Text(want), mustRegexp(t, regexp.QuoteMeta(want))}[rnd.IntN(2)]
		b := New(1 << 20)
		b.Resize(200, 5)
		r := b.Reader()
		scan := r.Scan(pattern, false)
		var hit *Hit
		for piece := range slices.Chunk([]byte(raw.String()), 1<<rnd.IntN(14)) {
			b.Append(piece)
			hit = scan.Advance()
		}
		if hit == nil {
			t.Fatalf("%q was not found in %q", want, raw.String())
		}
		if scan.Commit(hit); hit.Before()+hit.Text != text || len(r.Read(false)) > 0 {
			t.Fatalf("%q after %q is not all of %q", hit.Text, hit.Before(), text)
		}
	}
}

// The text does not depend on how output arrives, and a search sees that text.
func FuzzText(f *testing.F) {
	f.Add("a\x1b[3b\b\bc\r\n\x1b[5;5H世\x1b[1K\x1b[2A\x1b[3P\xe4\t", uint8(3), uint8(10))
	f.Fuzz(func(t *testing.T, raw string, piece, cols uint8) {
		raw += "\x18\r\nend"
		want, wantFinal := whole(raw, len(raw), 1+int(cols), 5)
		if text, final := whole(raw, 1+int(piece), 1+int(cols), 5); text != want || final != wantFinal {
			t.Fatalf("in pieces %q and %q, whole %q and %q", text, final, want, wantFinal)
		}
		if strings.ContainsFunc(want, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }) {
			t.Fatalf("a control is left in %q", want)
		}
		b := New(1 << 30)
		b.Resize(1+int(cols), 5)
		r := b.Reader()
		scan := r.Scan(mustRegexp(t, `[a ]|\n`), false)
		b.Append([]byte(raw))
		for hit := scan.Advance(); hit != nil && hit.Offset() < 1000; hit = scan.Advance() {
			scan.Commit(hit)
			r.Final(0)
		}
	})
}
