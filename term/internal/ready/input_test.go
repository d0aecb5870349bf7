package ready_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/ready"
)

// input has a deadline of four seconds.
func input(chord, ahead bool) func() decider {
	return func() decider {
		return (&ready.Input{Typist: &ready.Typist{Ahead: ahead}, Deadline: zero.Add(4000 * ms), Chord: chord}).Step
	}
}

func TestInput(t *testing.T) {
	busyReader := is(probe.Evidence{Reading: true, Running: true}, raw)
	check(t, input(false, false), []row{
		{"a reader", story{0: {reads}}, 0},
		{"a slow start", story{0: {computes}, 2500: {reads}}, 2500},
		{"type-ahead at the deadline", story{0: {sleeps}}, 4000},
		{"after a report that a shell may take for the start of a key", story{0: {reads, named("busybox"), types("\r"), timer(50 * ms),
			func(w *world) { w.Traffic.Answering([]byte("\x1b[1;5R"), w.now) }}, 50: {reads}}, 50},
		{"an exit", story{0: {sleeps}, 70: {exits}}, 70},
		{"after the last key is read", story{0: {reads, types("a"), unread(1)}, 30: {unread(0)}}, 30},
		{"a reader with a timer", story{0: {reads, types("a"), timer(250 * ms)}}, 0},
		{"a reader with a busy thread", story{0: {busyReader, types("a")}}, 50},
		{"after the timer that Enter started", story{0: {reads, types("\r"), timer(100 * ms)}, 100: {reads}}, 100},
		{"after a last read on the way out", story{0: {reads, types("\r"), readsLines, timer(100 * ms)}, 100: {reads}}, 100},
		{"and a late one", story{0: {reads, types("\r"), computes}, 500: {readsLines, timer(100 * ms)}, 600: {reads}}, 600},
		{"a reader of lines with a timer", story{0: {readsLines, types("\r"), timer(100 * ms)}}, 0},
		{"after Enter in an animation", every(20, 0, 900, spins).then(story{0: {reads, types("\r"), timer(20 * ms)}}), 300},
		{"after Enter at a shell with a timer", story{0: {reads, named("zsh"), types("\r"), timer(100 * ms)}}, 0},
		{"after Escape has timed out", story{0: {reads, types("\x1b"), timer(1000 * ms)}, 1000: {reads}}, 1000},
		{"after Escape in an animation", every(20, 0, 2000, spins).then(story{0: {reads, types("\x1b"), timer(20 * ms)}}), 1100},
		{"a game that polls", every(20, 0, 900, spins).then(story{0: {sleepsRaw, timer(20 * ms)}}), 200},

		{"ssh, at the first prompt", story{0: {ssh}, 100: {shows("Welcome\r\n")}, 250: {shows("me$ ")}}, 250},
		{"ssh, after a slow profile", story{0: {ssh}, 100: {shows("Welcome\r\n")}, 900: {shows("me$ ")}}, 900},
		{"ssh, with only a banner", story{0: {ssh}, 100: {shows("Welcome\r\n")}}, 1100},
		{"ssh, with nothing shown", story{0: {ssh}}, 1000},
		{"a key after a key's answer", far(300, editor).then(story{0: {types("x")}, 4: {shows("x")}}), 4},
		{"a key after a key without one", far(300, editor).then(story{0: {types("x")}}), 10},
		{"a key after Enter is answered sooner than the last, nearby", far(2, editor).then(story{0: {types("\r")}, 1: {shows("x")}}), 27},
		{"after Escape with an answer", far(8, editor).then(story{0: {types("\x1b")}, 8: {shows("x")}}), 138},
		{"after Escape without", far(8, editor).then(story{0: {types("\x1b")}}), 558},
		{"after a command, at its prompt", command(8, "ls").then(story{100: {shows("me$ ")}}), 100},
		{"after a command that may be reading", command(8, "cat"), 208},
		{"not between a line editor's mode and its prompt", story{-900: {ssh, named("socat")}, 0: {shows("\x1b[?2004h")}, 100: {shows("me$ ")}}, 100},
		{"not while it writes", command(8, "make").then(every(100, 100, 1000, shows("cc\r\n"))), 1200},

		{"a closed program that answers the knock", story{0: {closedSleeps}, 900: {closedReads}}, 900},
		{"a closed one in raw mode that animates", every(20, 0, 2000, spins).then(story{0: {closedRaw}}), 1000},
		{"a closed one in raw mode, between keys", story{0: {closedRaw, types("a")}}, 0},
	})
	check(t, input(true, false), []row{
		{"a chord, for a command that is starting", command(8, "vim"), 1008},
		{"a chord that a relay may want", story{0: {is(probe.Evidence{Relayed: true, RelayReading: true}, raw)}}, 1000},
	})
	check(t, func() decider {
		return (&ready.Input{Typist: new(ready.Typist), Deadline: zero.Add(4000 * ms), Text: true}).Step
	}, []row{
		{"text, once the last key has had its effect", far(300, editor).then(story{0: {types("q")}, 4: {shows("x")}, 300: {shows("\x1b[?1049lme$ ")}}), 363},
		{"or has had none", far(8, editor).then(story{0: {types("g")}}), 216},
		{"after Enter", far(8, editor).then(story{0: {types("\r")}, 8: {shows("x")}}), 208},
		{"sooner if a wait has seen its result", far(8, editor).then(story{0: {types("\r")}, 8: {shows("x"), func(w *world) { w.Traffic.Awaited = w.Traffic.Input }}}), 34},
		{"more text at a shell", far(8, "me$ ").then(story{0: {types("ls")}, 8: {shows("ls")}}), 8},
	})
	check(t, func() decider {
		return (&ready.Input{Typist: new(ready.Typist), Deadline: zero.Add(4000 * ms), Text: true, Line: true}).Step
	}, []row{
		{"a line, not in a short pause of an editor that is saving", saving.then(story{100: {shows("\x1b[?1049lme$ ")}}), 100},
		{"nor after a key that may quit", far(8, editor).then(story{0: {types("q")}, 8: {shows("\x1b[?25l")}}), 208},
		{"once a slow line has caught up", far(8, editor).then(every(5, -100, 2000, shows("~"))).then(story{-50: {types("x")}}), 2200},
		{"or that is an animation", far(8, editor).then(every(80, -400, 4000, spins)).then(story{0: {types("x")}}), 200},
		{"or has lasted too long for anything else", far(8, editor).then(every(20, -7000, 4000, shows("~"))).then(story{0: {types("x")}}), 1000},
		{"after a line that was text", far(8, editor).then(story{-100: {types("ione")}, -92: {shows("one\x1b[K")}, 0: {types("\r")}, 8: {shows("\r\n")}}), 34},
	})
	check(t, input(false, true), []row{{"more type-ahead does not wait again", story{0: {sleeps}}, 0}})
}

func TestInterrupt(t *testing.T) {
	check(t, func() decider { return ready.MayInterrupt }, []row{
		{"with nothing typed", story{0: {computes}}, 0},
		{"a command that has gone to sleep", story{0: {computes, types("\r")}, 20: {sleeps}}, 20},
		{"one that computes", story{0: {computes, types("\r")}}, 100},
		{"a remote one", command(8, "sleep 9"), 100},
		{"after text that a remote shell has yet to read", far(8, "me$ ").then(story{0: {types("ls")}, 8: {shows("ls")}}), 34},
		{"a remote one that floods", command(8, "yes").then(every(5, 10, 900, shows("y\r\n"))), 308},
	})
}

func TestChordIsKeptApartFromText(t *testing.T) {
	check(t, func() decider {
		return func(o ready.Observation, now time.Time) bool { return ready.ChordGap(o, now) <= 0 }
	}, []row{
		{"behind a relay", story{0: {ssh, types("a")}}, 2},
		{"not for a local program", story{0: {reads, types("a")}}, 0},
	})
}

// at0 returns the look at the time 0.
func (s story) at0() ready.Observation {
	_, o := s.play(func(ready.Observation, time.Time) bool { return true })
	return o
}

func TestKeyByKey(t *testing.T) {
	for _, c := range []struct {
		name  string
		story story
		text  string
		want  bool
	}{
		{"a program in raw mode", story{0: {reads, named("node")}}, "abc", true},
		{"more than a person types", story{0: {reads, named("node")}}, strings.Repeat("a", 4097), false},
		{"a reader of lines", story{0: {readsLines}}, "abc", false},
		{"a reader of single bytes", story{0: {is(probe.Evidence{Reading: true, Bytewise: true}, raw)}}, "abc", false},
		{"an editor", story{0: {reads, named("vim.basic")}}, "abc", false},
		{"a remote shell", far(8, "me$ "), "abc", false},
		{"a remote full-screen program", far(8, editor), "abc", true},
	} {
		if got := new(ready.Typist).KeyByKey(c.text, c.story.at0()); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestOverflowOfACanonicalLine(t *testing.T) {
	const most = probe.LongestLine
	a := func(n int) string { return strings.Repeat("a", n) }
	for name, c := range map[string]struct {
		sent, next string
		want       int
	}{
		"a full line":      {"", a(most) + "\r", -1},
		"one more":         {"", a(most + 1), most},
		"in two inputs":    {a(most - 2), "abc", 2},
		"after a line end": {a(most) + "\r", a(most), -1},
		"after ctrl+u":     {a(most) + "\x15", a(most), -1},
		"the second line":  {"", "ab\r" + a(most+1), 3 + most},
	} {
		var typist ready.Typist
		if typist.Sent([]byte(c.sent), cooked); typist.Overflow([]byte(c.next)) != c.want {
			t.Errorf("%s: got %d, want %d", name, typist.Overflow([]byte(c.next)), c.want)
		}
	}
}

func TestEchoIsLearntForEachPrompt(t *testing.T) {
	var typist ready.Typist
	shell, password := far(50, "me$ ").at0(), far(50, "Code: ").at0()
	want := func(o ready.Observation, echoes bool, wait time.Duration) {
		t.Helper()
		if got, unknown := typist.Echoes(o.Screen, o); got != echoes || unknown != wait {
			t.Errorf("got %v, or to wait %v", got, unknown)
		}
	}
	want(story{0: {reads}}.at0(), true, 0)
	want(far(50, "\x1b[?2004hme$ ").at0(), true, 0)
	want(shell, false, 1300*ms)
	typist.Learn(shell.Screen, false)
	want(shell, false, 300*ms)
	typist.Learn(shell.Screen, true)
	want(shell, true, 0)
	want(password, false, 300*ms)
	typist.Learn(password.Screen, false)
	typist.Learn(password.Screen, false)
	want(password, false, 0)
}

func TestRoundTrip(t *testing.T) {
	key := func(at, answer int) story { return story{at: {types("a")}, at + answer: {shows("a")}} }
	for name, c := range map[string]struct {
		story story
		want  time.Duration
	}{
		"a guess from the first output":   {story{-100: {ssh}, -60: {shows("$ ")}}, 80 * ms},
		"that guess is bounded":           {story{-9000: {ssh}, -60: {shows("$ ")}}, 1000 * ms},
		"a key's answer":                  {far(30, "$ "), 30 * ms},
		"one slow answer is work":         {far(30, "$ ").then(key(-5000, 900)), 30 * ms},
		"two are the link":                {far(30, "$ ").then(key(-5000, 900)).then(key(-3000, 800)), 800 * ms},
		"it is bounded":                   {far(5000, "$ "), 2000 * ms},
		"Enter's answer is no sample":     {far(30, "$ ").then(key(-5000, 900)).then(story{-3000: {types("\r")}, -2000: {shows("x")}}), 30 * ms},
		"nor that of a key without a gap": {far(300, "$ ").then(every(10, -5000, -4000, types("a"))).then(every(10, -4700, -3700, shows("a"))), 300 * ms},
	} {
		if got := c.story.at0().Traffic.RoundTrip.Round(ms); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
