package term_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
)

// flood is 30 times the buffer that the tests give it.
const flood, floodLines = "read go; seq -f 'line %.0f of a log' 30000 | cat", 30000

var smallBuffer = term.Options{Buffer: 20 << 10, Timeout: time.Minute}

func TestASlowConsumerMissesNothing(t *testing.T) {
	s := bash(t, "echo ready; "+flood, smallBuffer)
	s.expect("ready")
	s.ok(s.Line(t.Context(), "go"))
	for want := 1; want <= floodLines; want++ {
		if want%10000 == 1 {
			time.Sleep(20 * time.Millisecond) // the consumer is slow
			s.Screen()
		}
		m, err := s.Expect(t.Context(), term.Text(" of"))
		s.ok(err)
		if before, err := m.Before(); err != nil || !strings.HasSuffix(before, fmt.Sprint("line ", want)) {
			t.Fatalf("at line %d: %q, %v", want, before, err)
		}
	}
}

func TestASlowHandlerMissesNothing(t *testing.T) {
	s, count := bash(t, flood, smallBuffer), 0
	_, err := s.On(term.Text("log"), func(*term.Match) error {
		if count++; count%10000 == 1 {
			time.Sleep(20 * time.Millisecond)
		}
		return nil
	})
	s.ok(err)
	s.ok(s.Line(t.Context(), "go"))
	_, err = s.WaitExit(t.Context())
	if s.ok(err); count != floodLines {
		t.Errorf("the handler ran %d times", count)
	}
}

// The timeouts here are under the pause that a consumer is allowed.
func TestWatchingTheScreenNeverHoldsAProgramUp(t *testing.T) {
	s := bash(t, "echo ready; "+flood+"; read more; echo after; read", smallBuffer)
	s.expect("ready")
	s.ok(s.Line(t.Context(), "go"))
	_, err := s.Wait(t.Context(), term.Text("line 30000 "), term.WaitOptions{Timeout: 4 * time.Second})
	s.ok(err)
	if _, err := s.Expect(t.Context(), term.Any(term.Text("line 1 "), term.Timeout())); err == nil || !strings.Contains(err.Error(), "discard") {
		t.Errorf("a search across dropped output gave %v", err)
	}
	s.Discard()
	s.ok(s.Line(t.Context(), "more"))
	s.expect("after")
}

func TestInputGetsPastAFullBuffer(t *testing.T) {
	s := bash(t, "stty raw -echo; echo ready; exec cat", term.Options{Buffer: 1 << 10, Timeout: 4 * time.Second})
	s.expect("ready")
	s.ok(s.Send(t.Context(), make([]byte, 1<<20)))
}

func TestPartsOfTheHistoryAgreeWithTheWhole(t *testing.T) {
	s := bash(t, `for i in $(seq 700); do printf "%$((i * 7 % 50))s\n" $i; done; printf '\n%.0s' $(seq 30)`, term.Options{Cols: 20, Rows: 5, Scrollback: 1000})
	_, err := s.WaitExit(t.Context())
	s.ok(err)
	all, total := s.History()
	if len(all) != total || total < 500 || strings.TrimSpace(all[total-1]) != "700" {
		t.Fatalf("%d lines of %d, up to %q", len(all), total, all[len(all)-1])
	}
	for _, o := range []term.HistoryOptions{{Lines: 1}, {Lines: 3, Offset: 2}, {Lines: 200, Offset: 130}, {Lines: 9, Offset: total - 4}, {Lines: 1, Offset: 5000}} {
		end := max(total-o.Offset, 0)
		if got, n := s.History(o); n != total || !slices.Equal(got, all[max(end-o.Lines, 0):end]) {
			t.Errorf("%+v: %q of %d", o, got, n)
		}
	}
}

func BenchmarkLastLineOfHistory(b *testing.B) {
	for _, rows := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			t, err := term.Spawn([]string{"seq", fmt.Sprint(rows)}, term.Options{Scrollback: rows})
			if err != nil {
				b.Fatal(err)
			}
			defer t.Close()
			for <-t.Done(); b.Loop(); {
				t.History(term.HistoryOptions{Lines: 1})
			}
		})
	}
}
