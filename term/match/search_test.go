package match

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func mustRegexp(t testing.TB, expr string) Pattern {
	t.Helper()
	p, err := Regexp(expr)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func add(piece string) func([]byte) []byte {
	return func(text []byte) []byte { return append(text, piece...) }
}

// agree checks that a search in pieces finds what package regexp finds in the whole text.
func agree(t *testing.T, p Pattern, text string, rnd *rand.Rand) {
	t.Helper()
	s := p.Search(1 << 20)
	defer s.Close()
	longest := 9
	if s.auto != nil && rnd.IntN(2) == 0 {
		s.auto.sieve, longest = s.auto.newSieve(), 100
	}
	for rest := text; rest != ""; {
		n := 1 + rnd.IntN(min(len(rest), longest))
		if s.Extend(add(rest[:n])) {
			break
		}
		rest = rest[n:]
	}
	got, ok := s.Result(true)
	want, wanted := p.Find([]byte(text), nil)
	if ok != wanted || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s in %q: got %+v, %v; want %+v, %v", p, text, got, ok, want, wanted)
	}
}

func pick(rnd *rand.Rand, n int, from ...string) string {
	var s string
	for range n {
		s += from[rnd.IntN(len(from))]
	}
	return s
}

func expression(rnd *rand.Rand, depth int) string {
	var expr string
	for range 1 + rnd.IntN(3) {
		atom := pick(rnd, 1, "a", "b", "é", "世", ".", "(?s:.)", `\s`, `\w`, `[^a]`, `(?i:É)`, "^", "$", `\b`, `\B`, `\A`, `\z`, `\n`)
		if depth > 0 && rnd.IntN(3) == 0 {
			atom = "(" + expression(rnd, depth-1) + pick(rnd, 1, "", "|", "|"+expression(rnd, depth-1)) + ")"
		}
		expr += atom + pick(rnd, 1, "", "", "", "*", "+", "?", "*?", "+?", "{2}")
	}
	return expr
}

func TestSearchAgreesWithRegexp(t *testing.T) {
	rnd := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		var list []Pattern
		for range 1 + rnd.IntN(3) {
			if rnd.IntN(2) == 0 {
				list = append(list, Text(pick(rnd, 1+rnd.IntN(3), "a", "b", "世", "\n")))
			} else {
				list = append(list, mustRegexp(t, expression(rnd, 2)))
			}
		}
		p := Any(list...)
		for range 3 {
			agree(t, p, pick(rnd, rnd.IntN(30), "a", "b", "c", "c", " ", "\n", "é", "世", "\xff"), rnd)
		}
	}
}

// The matches here are rare and of several places, so that the sieve has text to pass over.
func TestSieveLosesNoMatch(t *testing.T) {
	rnd := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		start := pick(rnd, 1, "", "^", `\b`, `\B`) + pick(rnd, 1+rnd.IntN(9), "a", "a", "a", "[ab]", "(?i:A)", "a+", "b?")
		p := Any(mustRegexp(t, start+expression(rnd, 1)), Text(pick(rnd, 2+rnd.IntN(8), "b", "a")))
		if rnd.IntN(4) == 0 {
			p = Any(Text(pick(rnd, 3, "世", "a", "\xff")), Text(pick(rnd, 3+rnd.IntN(8), "b", "a")))
		}
		for range 4 {
			agree(t, p, pick(rnd, rnd.IntN(60), "a", "aaaa", "b", "c", "cccccc", " ", "\n", "é", "世世世", "\xff"), rnd)
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(`^(a|b)+$`, "ab", "xx\nabba\n", uint64(1))
	f.Fuzz(func(t *testing.T, expr, literal, text string, seed uint64) {
		rnd := rand.New(rand.NewPCG(seed, 0))
		agree(t, Any(Text(literal), Text(expr)), text, rnd)
		if p, err := Regexp(expr); err == nil {
			agree(t, p, text, rnd)
		}
	})
}

func TestMatchAtTheEndDoesNotWaitForMore(t *testing.T) {
	s := Any(Text("never"), mustRegexp(t, `(?P<n>\d+)\$ $`)).Search(100)
	if s.Extend(add("x 12$ ")) {
		t.Error("more text could undo this match")
	}
	if f, ok := s.Result(false); !ok || f.Index != 1 || f.Groups[0] != (Group{"n", "12", true}) {
		t.Errorf("got %+v, %v", f, ok)
	}
}

func TestWindowIsBounded(t *testing.T) {
	for _, expr := range []string{`END`, `(?s)x.*END`, `[01]*1[01]{20}END`} {
		rnd := rand.New(rand.NewPCG(3, 4))
		s := mustRegexp(t, expr).Search(1000)
		for range 400 {
			if s.Extend(add("x" + pick(rnd, 300, "0", "1"))); len(s.window) > 2000+4*longestRetraction || len(s.auto.next) > 2*maxTable {
				t.Fatalf("%s keeps %d bytes and %d transitions", expr, len(s.window), len(s.auto.next))
			}
		}
		s.Extend(add("1" + strings.Repeat("0", 20) + "END"))
		if f, ok := s.Result(false); !ok || f.End != s.Len() {
			t.Errorf("%s: got %+v, %v", expr, f, ok)
		}
	}
}

func TestCanBeEmpty(t *testing.T) {
	for expr, want := range map[string]bool{`a*`: true, `^`: true, `a|\b`: true, `a+`: false, `^a`: false} {
		if got := mustRegexp(t, expr).CanBeEmpty(); got != want {
			t.Errorf("%s: got %v", expr, got)
		}
	}
}

func TestNearest(t *testing.T) {
	for want, near := range map[string]string{
		"Pasword:": "Password:", "hello world": "Hello, world", "日本語です": "日本後です", "nothing like it": "",
	} {
		text := "Hello, world\nEnter Password: \n日本後です"
		if got, offset := Nearest(text, want); got != near || !strings.HasPrefix(text[offset:], got) {
			t.Errorf("Nearest(%q) = %q at %d, want %q", want, got, offset, near)
		}
	}
}
