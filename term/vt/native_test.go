package vt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/key"
)

// feed sends text, in which ^ stands for ESC.
func feed(e Emulator, text string) { e.Feed([]byte(strings.ReplaceAll(text, "^", "\x1b"))) }

// small returns a 5x5 emulator that has been fed text.
func small(text string) *native {
	e := newNative(Config{Cols: 5, Rows: 5, Scrollback: 10})
	feed(e, text)
	return e
}

// picture gives the scrollback in brackets, then the rows and the cursor. A row
// ends in "|", or in ">" at a soft wrap.
func picture(e Emulator) string {
	var b strings.Builder
	end := map[bool]string{false: "|", true: ">"}
	for n, next := e.Scrollback(); n < next; n++ {
		b.WriteString("[" + e.Line(n).Text + end[e.Line(n).Wrapped] + "]")
	}
	s := e.Screen()
	for y, line := range s.Lines() {
		b.WriteString(line + end[s.Wrapped(y+1)])
	}
	return fmt.Sprintf("%s %d,%d", strings.TrimRight(b.String(), "|"), s.Cursor.Row, s.Cursor.Col)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestSequences(t *testing.T) {
	const digits, block = "1\r\n2\r\n3\r\n4\r\n5", "abcde\r\nfghij\r\nklmno"
	for _, c := range [][3]string{
		{"the wrap waits", "abcde", "abcde 1,5"},
		{"wrap", "abcdef", "abcde>f 2,2"},
		{"no autowrap", "^[?7labcdefg", "abcdg 1,5"},
		{"backspace before a wrap", "abcde\bX", "abcXe 1,5"},
		{"reverse wrap", "^[?45habcdef\b\bX", "abcdX>f 1,5"},
		{"reverse wrap stops at a hard break", "^[?45ha\r\n\bX", "a|X 2,2"},
		{"newline mode", "^[20ha\nb", "a|b 2,2"},
		{"moves stop at the edge", "^[99B^[99Ca^[99A^[99Db", "b||||    a 1,2"},
		{"moves stop at the margins", "^[2;4r^[3H^[9Aa^[9Bb", "|a|| b 4,3"},
		{"origin", "^[2;4r^[?6h^[2;2Ha^[9db", "|| a|  b 4,4"},
		{"tabs", "^[3G^H\r\ta\tb^[Zc", "  c b 1,4"},
		{"erase right ends a wrap", "abcdef^[1;3H^[K", "ab|f 1,3"},
		{"erase left", "abcde^[3G^[1K", "   de 1,3"},
		{"erase below", block + "^[2;3H^[J", "abcde|fg 2,3"},
		{"erase above", block + "^[2;3H^[1J", "|   ij|klmno 2,3"},
		{"erase characters", "abcde^[2G^[2X", "a  de 1,2"},
		{"selective erase", "a^[1\"qb^[0\"qc^[?2J", " b 1,4"},
		{"insert characters", "abcde^[2G^[2@", "a  bc 1,2"},
		{"delete characters", "abcde^[2G^[2P", "ade 1,2"},
		{"insert mode", "abc\r^[4h終", "終abc 1,3"},
		{"insert lines", digits + "^[2;4r^[2;2H^[L", "1||2|3|5 2,1"},
		{"delete lines", digits + "^[2;4r^[2H^[2M", "1|4|||5 2,1"},
		{"scroll up", digits + "^[2S", "[1|][2|]3|4|5 5,2"},
		{"scroll down", digits + "^[2T", "||1|2|3 5,2"},
		{"a region at the top feeds the scrollback", digits + "^[1;2r^[2H\n", "[1|]2||3|4|5 2,1"},
		{"a lower region does not", digits + "^[2;3r^[3H\n", "1|3||4|5 3,1"},
		{"clear the scrollback", digits + "\n^[3J", "2|3|4|5 5,2"},
		{"side margins wrap", "^[?69h^[2;3s^[2Gabc", " ab| c 2,3"},
		{"side margins scroll", block + "^[?69h^[2;3s^[S", "aghde|flmij|k  no 1,1"},
		{"insert a column", block + "^[1;2H^['}", "a bcd|f ghi|k lmn 1,2"},
		{"scroll left", block + "^[2 @", "cde|hij|mno 3,5"},
		{"repeat", "終^[2b", "終終>終 2,3"},
		{"alignment", "^[3;3H^#8", "EEEEE|EEEEE|EEEEE|EEEEE|EEEEE 1,1"},
		{"character sets", "^(0q^(B^)0\x0ex\x0f^*A^N##", "─│£# 1,5"},
		{"save and restore", "^[2;2H^(0^7^(B^[H^8q", "| ─ 2,3"},
		{"alternate screen", "a^[?1049h" + digits + "\n^[?1049lb", "ab 1,3"},
		{"mode 47 keeps its text", "^[?47ha^[?47l^[?47h", "a 1,2"},
		{"soft reset", "ab^[4h^(0^[!p\rq", "qb 1,2"},
		{"full reset", digits + "\n^[?1049h^[2;3r^ca", "a 1,2"},
		{"a control inside a sequence", "ab^[\r3Cc", "ab c 1,5"},
		{"strings are skipped", "^_a\ab^\\^Xc^\\^]9;d\ae", "e 1,2"},
		{"invalid UTF-8", "\xe2\x94a\xff\xc0", "\ufffda\ufffd\ufffd 1,5"},
		{"a wide character wraps early", "abcd終", "abcd>終 2,3"},
		{"half overwritten", "終端^[2Gxy", " xy 1,4"},
		{"half deleted", "終端^[2G^[P", " 端 1,2"},
		{"half pushed out", "a終端\r^[@", " a終 1,1"},
		{"a mark joins at the edge", "abcde\u0301", "abcde\u0301 1,5"},
		{"emoji by rune", "❤\ufe0f👩\u200d💻", "❤\ufe0f👩\u200d💻 1,5"},
		{"emoji by cluster", "^[?2027h👩\u200d💻", "👩\u200d💻 1,3"},
		{"a selector widens", "^[?2027h❤\ufe0f", "❤\ufe0f 1,3"},
		{"and may wrap", "^[?2027habcd❤\ufe0f", "abcd>❤\ufe0f 2,3"},
		{"flags pair up", "^[?2027h🇩🇪🇫🇷^[3G^[K", "🇩🇪 1,3"},
	} {
		t.Run(c[0], func(t *testing.T) {
			e := small(c[1])
			equal(t, picture(e), c[2])
			mustHold(t, e)
		})
	}
}

// The fast path decodes UTF-8 itself. Fed a byte at a time, the standard library does.
func TestEveryUTF8Form(t *testing.T) {
	whole, split := small(""), small("")
	edges := []byte{0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0}
	for lead := 0x80; lead <= 0xff; lead++ {
		for i := range len(edges) * len(edges) {
			text := []byte{'\r', 'a', byte(lead), edges[i/len(edges)], edges[i%len(edges)], 0xbf, '\r', '\r'}
			for i := range text {
				split.Feed(text[i : i+1])
			}
			whole.Feed(text)
			if got, want := whole.Screen().Text(), split.Screen().Text(); got != want {
				t.Fatalf("%q gives %q, want %q", text, got, want)
			}
		}
	}
}

func TestStyles(t *testing.T) {
	for text, want := range map[string]Style{
		"^[1;2;3;5;7;8;9;53mx":               {Attr: Bold | Faint | Italic | Blink | Inverse | Hidden | Strike | Overline},
		"^[1;2;3;4;7m^[22;23;24;27mx":        {},
		"^[21m^[4:3mx":                       {Attr: Underline | CurlyUnderline},
		"^[91;104mx":                         {Fg: Palette(9), Bg: Palette(12)},
		"^[38;5;0;48;2;0;0;0;1mx":            {Fg: Palette(0), Bg: RGB(0, 0, 0), Attr: Bold},
		"^[38:2:1:2:3;58:2::4:5:6mx":         {Fg: RGB(1, 2, 3), UnderlineColor: RGB(4, 5, 6)},
		"^[1;31;44m^[K":                      {Bg: Palette(4)},
		"^]8;id=1;http://a/b;c^\\^[1m^[mx":   {Link: "http://a/b;c"},
		"^]8;;http://a\a^]8;;\ax":            {},
		"^[31m^[38;5m^[>4;2m^[?1m^[38;2;1mx": {Fg: Palette(1)},
	} {
		t.Run(text, func(t *testing.T) { equal(t, small(text).Screen().Cell(1, 1).Style, want) })
	}
}

func TestReplies(t *testing.T) {
	for query, want := range map[string]string{
		"^[c^[>c^[>q":                        "^[?62;22c^[>1;10;0c^P>|skhost^\\",
		"^[5n^[3;4H^[6n":                     "^[0n^[3;4R",
		"^[2;4r^[?6h\n^[?6n":                 "^[?2;1R",
		"^[?7$p^[?2026$p^[?999$p^[4h^[4$p":   "^[?7;1$y^[?2026;2$y^[?999;0$y^[4;1$y",
		"^[18t^[14t^[16t":                    "^[8;5;5t^[4;95;50t^[6;19;10t",
		"^]11;?\a^]4;196;?^\\":               "^]11;rgb:1616/1818/1d1d\a^]4;196;rgb:ffff/0000/0000^\\",
		"^]10;#123\a^]10;?\a^]110\a^]10;?\a": "^]10;rgb:1111/2222/3333\a^]10;rgb:d8d8/dede/e9e9\a",
		"^[>5u^[?u^[>4;2m^[?4m":              "^[?5u^[>4;2m",
		"^[1;4:3;91;48;2;1;2;3m^P$qm^\\":     "^P1$r0;1;4;4:3;91;48:2::1:2:3m^\\",
		"^P+q436f;6162^\\^P+qls^\\":          "^P1+r436f=323536^\\^P0+r6162^\\^P0+r^\\",
		"^]2;x\a^[21t^[20t^]52;c;?\a":        "",
	} {
		t.Run(query, func(t *testing.T) {
			e := small(query)
			got := e.Replies()
			equal(t, strings.ReplaceAll(string(got), "\x1b", "^"), want)
			e.Feed(got)
			equal(t, string(e.Replies()), "") // an echoed answer must not start a loop
		})
	}
}

func TestModes(t *testing.T) {
	for text, want := range map[string]key.Modes{
		"^[?1;67;1004;2004h^[20h":          {AppCursor: true, Backarrow: true, Focus: true, Paste: true, Newline: true},
		"^=":                               {},
		"^=^[?1035l":                       {AppKeypad: true},
		"^[?1000;1002;1006h^[?1015l":       {Mouse: key.TrackButton, MouseFormat: key.FormatSGR},
		"^[?1003h^[?1000l":                 {},
		"^[?2004h^[?2004s^[?2004l^[?2004r": {Paste: true},
		"^[>4;2m":                          {ModifyOtherKeys: 2},
		"^[>4;2m^[>4m":                     {},
		"^[>1u^[>3u^[<u^[=12;2u^[=4;3u":    {Kitty: 9},
		"^[>1u^[?1049h":                    {},
		"^[>1u^[?1049h^[>3u^[?1049l":       {Kitty: 1},
		"^[>1u^[?1;1000;2004h^c":           {},
	} {
		t.Run(text, func(t *testing.T) { equal(t, small(text).Modes(), want) })
	}
}

func TestTitleBellAndShell(t *testing.T) {
	s := small("^]0;é;1\a^[22t^]2;two^\\^[23t\a\a^]133;D;3\a^]133;A;k=v\a^[?25l").Screen()
	equal(t, s.Title, "é;1")
	equal(t, s.Bells, 2)
	equal(t, s.Shell, Shell{Mark: 'A', Exit: 3, HasExit: true, Commands: 1})
	equal(t, s.Cursor.Visible, false)
}

func TestSynchronizedOutput(t *testing.T) {
	e := small("old^[?2026h^[2J^[Hnew")
	held := e.Held()
	equal(t, held.Line(1), "old")
	equal(t, e.Screen().Line(1), "new")
	e.Mark()
	feed(e, "^[?2026h")
	equal(t, e.Held(), held)
	equal(t, held.Flatten(Region{}).Fresh(0, 3), false)
	feed(e, "^[?2026l^[?2026h")
	equal(t, e.Held().Line(1), "new")
	e.Release()
	equal(t, e.Held(), nil)
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, text string
		sizes      [][2]int
		then, want string
	}{
		{"wider", "abcdefg\r\nh", [][2]int{{8, 5}}, "", "abcdefg|h 2,2"},
		{"narrower", "abcde\r\nf", [][2]int{{2, 5}}, "", "ab>cd>e|f 4,2"},
		{"into the scrollback", "abcde\r\nf", [][2]int{{2, 2}}, "", "[ab>][cd>]e|f 2,2"},
		{"and back", "abcde\r\nf", [][2]int{{2, 2}, {5, 5}}, "", "abcde|f 2,2"},
		{"scrollback too", "abcdefg\r\n1\r\n2\r\n3\r\n4\r\n5", [][2]int{{9, 5}}, "", "[abcdefg|]1|2|3|4|5 5,2"},
		{"taller", "1\r\n2\r\n3\r\n4\r\n5\r\n6", [][2]int{{5, 7}}, "", "1|2|3|4|5|6 6,2"},
		{"taller after a clear", "1\r\n2\r\n3\r\n4\r\n5\r\n6^[H^[2Ja", [][2]int{{6, 7}}, "", "[1|]a 1,2"},
		{"blank rows go first", "a\r\nb", [][2]int{{5, 2}}, "", "a|b 2,2"},
		{"padding is not text", "abcd終端", [][2]int{{3, 5}, {9, 5}}, "x", "abcd終端x 1,9"},
		{"a waiting wrap", "abcde", [][2]int{{8, 5}}, "x", "abcdex 1,7"},
		{"a new waiting wrap", "abc", [][2]int{{3, 5}}, "x", "abc>x 2,2"},
		{"the cursor follows its text", "abcdefg^[2;1H", [][2]int{{3, 5}}, "X", "abc>deX>g 2,3"},
		{"colour alone does not wrap", "a^[44m^[K\r\nb", [][2]int{{2, 5}}, "", "a|b 2,2"},
		{"the alternate screen is cropped", "^[?1049hab終cdef", [][2]int{{3, 5}}, "", "ab|def 2,3"},
		{"behind the alternate screen", "abcdefg^[?1049h", [][2]int{{9, 3}}, "^[?1049lx", "abcdefgx 1,9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := small(c.text)
			for _, size := range c.sizes {
				mustResize(t, e, size[0], size[1])
			}
			feed(e, c.then)
			equal(t, picture(e), c.want)
			mustHold(t, e)
		})
	}
}

func TestResizeKeepsStylesAndFreshness(t *testing.T) {
	e := small("^[1;31ma^]8;;url\a終^[58;5;1me\u0301")
	e.Mark()
	feed(e, "^]8;;\a^[mxyz\r\nlast")
	was := dump(e.Screen())
	mustResize(t, e, 2, 1)
	_, next := e.Scrollback()
	mustResize(t, e, 5, 5)
	equal(t, dump(e.Screen()), was)
	if first, _ := e.Scrollback(); first < next {
		t.Errorf("row numbers went back from %d to %d", next, first)
	}
}

func TestScrollback(t *testing.T) {
	e := newNative(Config{Cols: 5, Rows: 1, Scrollback: 300})
	for i := range 1000 {
		if i == 900 {
			e.Mark()
		}
		feed(e, fmt.Sprint(i, " \r\n"))
	}
	first, next := e.Scrollback()
	equal(t, [2]int64{first, next}, [2]int64{700, 1000})
	for n := first; n < next; n++ {
		equal(t, e.Line(n), Line{Text: fmt.Sprint(n), Fresh: n >= 900})
	}
	equal(t, e.Line(699), Line{})
}

func TestBadConfig(t *testing.T) {
	for want, c := range map[string]Config{
		"cols must be":          {Cols: MaxCols + 1, Rows: 1},
		"rows must be":          {Cols: 1},
		"scrollback must be":    {Cols: 1, Rows: 1, Scrollback: -1},
		`did you mean "vt10x"?`: {Cols: 1, Rows: 1, Engine: "vt100"},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", c, err, want)
		}
	}
}
