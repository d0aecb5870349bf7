package stream

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/match"
)

// Matches, and what precedes them, must add up to the text, however it arrives.
func TestScansConsumeExactly(t *testing.T) {
	rnd := rand.New(rand.NewPCG(5, 6))
	parts := []string{"a", "ab", "\r", "\r\n", "\x1b[31m", "\x1b]0;b\a", "世", "\x1b[3b", "\r\x1b[2C", "\x1b[3;1H", strings.Repeat("x", 9000)}
	for range 300 {
		var raw []byte
		for range rnd.IntN(120) {
			raw = append(raw, parts[rnd.IntN(len(parts))]...)
		}
		raw = append(raw, '.')
		isRaw := rnd.IntN(3) == 0
		want := string(raw)
		if !isRaw {
			want, _ = whole(want, len(raw), 80, 24)
		}
		b := New(1 << 20)
		r := b.Reader()
		scan := r.Scan(match.Any(match.Text([]string{"b", "\r", "\n", "世a", " "}[rnd.IntN(5)]), match.Text("xa")), isRaw)
		var hits []*Hit
		for len(raw) > 0 {
			n := 1 + rnd.IntN(min(len(raw), 1<<rnd.IntN(18)))
			b.Append(raw[:n])
			raw = raw[n:]
			for hit := scan.Advance(); hit != nil; hit = scan.Advance() {
				scan.Commit(hit)
				hits = append(hits, hit)
			}
		}
		var got strings.Builder
		for _, hit := range hits {
			got.WriteString(hit.Before() + hit.Text)
		}
		if got.Write(r.Read(isRaw)); got.String() != want {
			t.Fatalf("got %d bytes, want %d", got.Len(), len(want))
		}
	}
}

func TestEchoIsLeftOut(t *testing.T) {
	for consume, want := range map[bool]string{true: "hi\n", false: "$ \nhi\n"} {
		b := New(100)
		r := b.Reader()
		if b.Append([]byte("$ ")); consume {
			r.Discard()
		}
		b.Append([]byte("echo hi\r\nhi\r\n"))
		b.MarkEcho(2, 11)
		if got := string(r.Read(false)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLimitDropsTheOldest(t *testing.T) {
	b := New(10)
	r := b.Reader()
	scan := r.Scan(match.Text("needle"), false)
	for _, piece := range []string{strings.Repeat("x", 3*chunkSize) + "nee", "dle and after"} {
		b.Append([]byte(piece))
		scan.Advance()
		b.Trim()
	}
	hit := scan.Advance()
	if hit == nil || hit.Dropped == 0 || len(b.chunks) != 1 {
		t.Fatalf("got %+v with %d chunks", hit, len(b.chunks))
	}
	if scan.Commit(hit); string(r.Read(false)) != " and after" {
		t.Error("what followed the match was lost")
	}
}

func TestDrawingPassesOnlyWhatDraws(t *testing.T) {
	raw := "a\x1b[1;31mb\x1b[2;3H\x1b[6n\x1b[c\x1b]52;c;eA==\a\x1b]0;t\a\x1b[?1000h\x1b[>1u\x1b[>4;2m\x1b[21t\x1b[3J\x1bc\x05\u009bé\x1b(0\x1b[?25l\r\n"
	var d Drawing
	var got []byte
	for i := range len(raw) {
		got = d.Append(got, []byte{raw[i]})
	}
	if want := "a\x1b[1;31mb\x1b[2;3H\u00a0é\x1b(0\x1b[?25l\r\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAScanIsTakenUpWhereItWasClosed(t *testing.T) {
	b := New(1 << 20)
	r := b.Reader()
	poll := func(expr string) (*Scan, *Hit) {
		p, err := match.Regexp(expr)
		if err != nil {
			t.Fatal(err)
		}
		s := r.Scan(p, false)
		defer s.Close()
		return s, s.Advance()
	}
	filler := strings.Repeat(".", 10000)
	b.Append([]byte(filler + "id"))
	first, _ := poll(`id\d+`)
	if _, hit := poll(`i`); hit == nil {
		t.Error("another pattern took the scan up")
	}
	b.Append([]byte("1"))
	if again, hit := poll(`id\d+`); again != first || hit == nil || hit.Before() != filler {
		t.Errorf("the search began again, or found %v", hit)
	}
	b.Append([]byte("2 "))
	if _, hit := poll(`id\d+`); hit.Text != "id12" {
		t.Errorf("a match that could still grow was kept as %q", hit.Text)
	}
	r.Discard()
	if _, hit := poll(`id\d+`); hit != nil {
		t.Error("a match outlived its text")
	}
}
