package redact_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/skhost/skhost/term/redact"
	"github.com/skhost/skhost/term/vt"
)

func setOf(secrets ...string) *redact.Set {
	s := new(redact.Set)
	for _, secret := range secrets {
		s.Add(secret)
	}
	return s
}

func draw(cols, rows int, output string) *vt.Screen {
	emu, err := vt.New(vt.Config{Cols: cols, Rows: rows})
	if err != nil {
		panic(err)
	}
	emu.Feed([]byte(output))
	return emu.Screen()
}

var texts = []struct{ text, want string }{
	{"a hunter2 b", "a ******* b"},
	{"hunter hunter3", "hunter hunter3"},
	{"abcd1234wxyz", "************"},
	{`C:\hunter2`, `C:\*******`},
	{"hunter2000", "**********"},
	{"世界の鍵 世界", "**** 世界"},
	{`"a\"b\\c"`, `"*******"`},
	{"hun\nter2", "***\n****"},
	{"hun \rter2", "*** \r****"},
	{"│ hun   │\n│ ter2  │", "│ ***   │\n│ ****  │"},
	{"-x hun\n-ter2", "-x ***\n-****"},
	{`["hun","ter2"] "hun\nter2"`, `["***","****"] "***\n****"`},
	{"hun\tter2", "***\t****"},
	{"hun\x1b[1;31mte\x1b]8;;x\x1b\\r2", "***\x1b[1;31m**\x1b]8;;x\x1b\\**"},
	{"\x1b]2;hunter2\a", "\x1b]2;*******\a"},
	{"open\nsesame, open \nsesame", "****\n******, *****\n******"},
	{"hun ter2, hun │ ter2", "hun ter2, hun │ ter2"},
	{"help\nworld pw", "help\nworld **"},
	{`it\'s-a it'\''s-a it%27s-a it&#39;s-a it\39s\x2da it\\\'s-a it''s-a`, "******* ********* ******** ********** *********** ********* *******"},
	{`\104unter2 \u4e16界の\u{9375} \150unter\062 %68unter2 \U0001F511\ud83d\udd11`, "********** **************** ************* ********* **********************"},
	{`open+sesame open\ sesame "hun" .. "ter2"`, `*********** ************ "***" .. "****"`},
	{"Basic bWU6b3BlbiBzZXNhbWU=", "Basic bWU6**************U="},
	{"[padded ] [padded]", "[*******] [******]"},
	{"a │ tok_0123│ b\nc │ 456789ab │ d", "a │ ********│ b\nc │ ******** │ d"},
	{"1 x tok_012345\n2 6789ab y", "1 x **********\n2 ****** y"},
	{"tok_01234567… tok_012… tok_01234567x", "************… tok_012… tok_01234567x"},
	{"\xffhunter2\xe4", "\xff*******\xe4"},
}

func sample() *redact.Set {
	return setOf("hunter2", "hunter2000", "abcd1234", "1234wxyz", "世界の鍵", `a"b\c`, "open sesame", "pw", "", " ", "it's-a", "🔑🔑", "padded ", "tok_0123456789ab")
}

func TestRedact(t *testing.T) {
	for _, c := range texts {
		if got := sample().Redact(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func TestStreamGivesTheSameHoweverItIsCut(t *testing.T) {
	set := sample()
	rapid.Check(t, func(t *rapid.T) {
		parts := []string{"hun", "ter2", "000", "abcd", "1234", "wxyz", "世界", "の鍵", "open", "sesame", " ", "│", "\r\n", "\n-", "\x1b[1m", "x", "hunter%32", `hunter\x32`}
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "text"), "")
		stream, got := redact.Stream{Secrets: set}, ""
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "piece")
			out := stream.Pass([]byte(rest[:n]))
			if !utf8.Valid(out) {
				t.Fatalf("%q cuts a character", out)
			}
			got, rest = got+string(out), rest[n:]
		}
		atOnce := redact.Stream{Secrets: set}
		want := string(atOnce.Pass([]byte(text))) + string(atOnce.Flush())
		if got += string(stream.Flush()); got != want || strings.Contains(got, "hunter2") {
			t.Fatalf("%q became %q, want %q", text, got, want)
		}
	})
}

func TestStreamHoldsOnlyWhatMayBeASecret(t *testing.T) {
	for text, want := range map[string]string{"name: ": "name: ", "a hunt": "a ", "a abcd1234": "a ****", "hunter?": "hunter?"} {
		if got := (&redact.Stream{Secrets: sample()}).Pass([]byte(text)); string(got) != want {
			t.Errorf("of %q, %q passed; want %q", text, got, want)
		}
	}
}

func TestCells(t *testing.T) {
	screen := draw(10, 5, "-------hun\x1b[1mter2\r\n世界の鍵\r\n\x1b]8;;http://x/hunter2\ago\x1b]8;;\a on")
	if got, want := screen.Starred(sample().Cells(screen), "").Text(), "-------***\n****\n********\n** on\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPiecesThatAScreenCutOff(t *testing.T) {
	set := sample()
	for want, screen := range map[string]*vt.Screen{
		"***** end\nnext": draw(10, 2, "12345678hunter2 end\r\nnext"),
		"y=**":            draw(20, 2, "\r\nkey=hunter2").Crop(vt.Region{Row: 2, Col: 2}).Crop(vt.Region{Col: 2, Cols: 4}),
	} {
		if got := screen.Starred(set.Cells(screen), "").Text(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRowsOfARememberedScreen(t *testing.T) {
	set := new(redact.Set)
	set.Remember(draw(10, 2, " key: hunter2"))
	set.Add("hunter2")
	for text, want := range map[string]string{"1: key: hunt": "1: key: ****", "er2": "***", "hunt": "hunt", "ever2": "ever2"} {
		if got := set.Redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNearMissesEnd(t *testing.T) {
	text := strings.Repeat(`a a \\\\ a|a|a`+" \n", 200)
	if got := setOf(strings.Repeat(`a a \\ a`, 30) + "b").Redact(text); len(got) != len(text) {
		t.Errorf("got %q", got)
	}
}

func TestRedactQuoting(t *testing.T) {
	screen := draw(20, 2, "key=hunter2 end")
	if got, want := sample().RedactQuoting("+key=hu<masked>r2 end\n-other\nbold \"nt\"", screen), "+key=**<masked>** end\n-other\nbold \"**\""; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRedact(f *testing.F) {
	for _, c := range texts {
		f.Add("hunter2", c.text)
	}
	f.Fuzz(func(t *testing.T, secret, text string) {
		if got := setOf(secret).Redact(text + " " + secret); strings.TrimSpace(secret) != "" && !strings.Contains(secret, "*") && utf8.ValidString(secret) && strings.Contains(got, secret) {
			t.Errorf("%q is left in %q", secret, got)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	text := strings.Repeat("the tests have passed, and the tokens stay out of sight\r\n", 1000)
	for _, n := range []int{0, 1, 10_000} {
		set := new(redact.Set)
		for i := range n {
			set.Add(fmt.Sprintf("secret-%d", i))
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				set.Redact(text)
			}
		})
	}
}
