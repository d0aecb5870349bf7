package ready_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/ready"
)

func settles(s ready.Settle, grounds ready.Grounds) func() decider {
	return func() decider {
		s := s
		return func(o ready.Observation, now time.Time) bool { return s.Step(o, now) == grounds }
	}
}

func TestSettleOnProof(t *testing.T) {
	check(t, settles(ready.Settle{}, ready.Idle), []row{
		{"a reader", story{0: {reads}}, 0},
		{"after its work", story{0: {computes}, 700: {reads}}, 700},
		{"after a sleep", story{0: {sleeps}, 3000: {reads}}, 3000},
		{"once it has read its input", story{0: {reads, unread(1)}, 40: {unread(0)}}, 40},
		{"once its output has come", story{0: {reads, moving(true)}, 40: {moving(false)}}, 40},
		{"once its timer has fired", story{0: {reads, timer(100 * ms)}, 100: {reads}}, 100},
		{"behind a local relay", story{0: {is(probe.Evidence{Reading: true, Relayed: true, Inner: probe.Line{Unread: 1}}, raw)},
			9: {is(probe.Evidence{Reading: true, Relayed: true}, raw)}}, 9},
		{"not behind one that may hold output", story{0: {is(probe.Evidence{Reading: true, Relayed: true, Unproven: true}, raw)}}, never},
		{"not behind ssh", far(2, "me$ "), never},
		{"not a closed reader", story{0: {closedReads}}, never},
	})
	check(t, settles(ready.Settle{}, ready.Exited), []row{{"the end", story{0: {computes}, 30: {exits}}, 30}})
}

func TestSettleOnStillness(t *testing.T) {
	check(t, settles(ready.Settle{}, ready.Quiet), []row{
		{"not a program that computes", story{0: {computes}}, never},
		{"not one that sleeps", story{0: {sleeps}}, never},
		{"one that polls", story{0: {sleepsRaw, timer(100 * ms)}}, 201},
		{"not one that sleeps too long for that", story{0: {sleepsRaw, timer(101 * ms)}}, never},
		{"a closed one that answers the knock", story{0: {closedReads}}, 25},
		{"a closed one that does not, at a prompt", story{0: {closedSleeps, shows("Name: ")}}, 200},
		{"not without the prompt", story{0: {closedSleeps, shows("working\r\n")}}, never},

		{"ssh, after the first output", story{0: {ssh}, 300: {shows("me$ ")}}, 500},
		{"ssh, with no output", story{0: {ssh}}, 1000},
		{"a key's answer", far(8, editor).then(story{0: {types("x")}, 8: {shows("x")}}), 34},
		{"an answer in two parts", far(8, editor).then(story{0: {types("x")}, 8: {shows("x")}, 30: {shows("y")}}), 56},
		{"a key's answer on a slow link", far(400, editor).then(story{0: {types("x")}, 400: {shows("x")}}), 475},
		{"output that was on its way is no answer", far(400, editor).then(story{0: {types("x")}, 20: {shows("old")}, 400: {shows("x")}}), 475},
		{"a key that is answered sooner than the last, nearby", far(2, editor).then(story{0: {types("x")}, 1: {shows("x")}}), 27},
		{"not the frames of a spinner", far(8, editor).then(every(80, -400, 5000, spins)).then(story{0: {types("x")}}), never},
		{"a key's answer after a spinner has stopped", far(8, editor).then(every(80, -900, -300, spins)).then(story{0: {types("x")}, 8: {shows("x")}}), 34},
		{"a key without an answer", far(400, editor).then(story{0: {types("x")}}), 1000},
		{"Escape without an answer", far(8, editor).then(story{0: {types("\x1b")}}), 558},
		{"Escape with one", far(8, editor).then(story{0: {types("\x1b")}, 8: {shows("x")}}), 208},
		{"a client that may be waiting for its server", far(8, editor).then(story{0: {named("psql"), types("x")}, 8: {shows("x")}}), 208},

		{"a command, at its prompt", command(8, "make").then(story{900: {shows("built\r\n")}, 3000: {shows("me$ ")}}), 3026},
		{"a command, at a prompt that has changed", command(8, "cd x").then(story{900: {shows("me:x$ ")}}), 926},
		{"a command, at a question", command(8, "rm -i x").then(story{900: {shows("Remove x? ")}}), 1100},
		{"a command, in an editor", command(8, "vim").then(story{900: {shows(editor)}}), 1100},
		{"not a command that is silent", command(8, "sleep 9"), never},
		{"not one that shows progress", command(8, "curl").then(story{900: {shows("#### 40% ")}}), never},
		{"not one that has announced a step", command(8, "make").then(story{900: {shows("Building... ")}}), never},
		{"not one with a spinner", command(8, "npm i").then(story{20: {shows("\x1b[?25l")}}).then(every(80, 20, 5000, spins)), never},
		{"not before its echo", command(8, "make").then(story{0: {echoDue(true)}, 20: {shows("me$ ")}, 700: {echoDue(false)}}), 700},
	})
	check(t, settles(ready.Settle{Quiet: 500 * ms}, ready.Quiet), []row{
		{"from when a distant program could have answered", far(900, editor).then(story{0: {types("x")}}), 1400},
		{"a window counts for a busy program", story{0: {computes}, 100: {shows("x")}}, 600},
		{"and for a command without a prompt", command(8, "cat"), 500},
		{"a repaint does not restart it", story{0: {computes, shows("x")}, 100: {shows("\rx")}}, 500},
		{"input does", story{0: {computes}, 100: {types("x")}}, 600},
		{"an open update holds it", story{0: {computes, func(w *world) { w.Updating = true }}, 800: {func(w *world) { w.Updating = false }}}, 800},
	})
}

func TestSettleNeedsALinesOwnPrompt(t *testing.T) {
	const paste, noPaste = "\x1b[?2004h", "\x1b[?2004l"
	enterAt := func(prompt string) story { return far(8, prompt).then(story{0: {types("\r")}, 8: {statusBar}}) }
	check(t, settles(ready.Settle{}, ready.Quiet), []row{
		{"not the one that it was typed at", enterAt("me$ "), never},
		{"unless that is drawn again", enterAt("me$ ").then(story{500: {shows("\rme$ ")}}), 500},
		{"nor that with a log line after it", far(8, "R1# ").then(story{0: {types("\r")}, 8: {shows("\r\n[ 4.2] link up\r\n")}}), never},
		{"a question that refuses its answer", enterAt("Name? "), 1216},
		{"not the first of a login", login.then(story{900: {shows("me$ ")}, 3000: {shows("done\r\nme$ ")}}), 3027},
		{"nor that of a line editor", login.then(story{900: {shows(paste + "me$ ")}, 1500: {shows("make\r\n" + noPaste + "cc\r\n")}, 3000: {shows(paste + "me$ ")}}), 3027},
		{"after a banner", login.then(story{-2000: {shows("Welcome\r\n")}, 900: {shows("me$ make\r\ncc\r\n")}, 3000: {shows("me$ ")}}), 3027},
		{"after what a program makes of the answer to its query", command(300, "vi").then(story{
			400: {shows(editor), func(w *world) { w.Traffic.Reply(w.now) }}, 700: {shows("more")}}), 900},
		{"after a key that quit", command(8, "top").then(story{
			-2000: {types("\r")}, -1992: {shows("\r\n" + editor)}, -1000: {types("q")}, -992: {shows("\x1b[?1049lme$ ")},
			-100: {types("make")}, -92: {shows("make")}, 3000: {shows("me$ ")}}), 3026},
		{"after a prompt that came in the middle of the line", command(8, "sleep 1").then(story{
			-2000: {types("\r")}, -1992: {shows("\r\n\x1b[?25l")}, -1000: {types("ma")}, -900: {shows("\x1b[?25hme$ ma")},
			-100: {types("ke")}, -92: {shows("ke")}, 50: {shows("cc\r\n")}, 3000: {shows("me$ ")}}), 3026},
		{"after an editor that was still leaving", saving.then(story{
			20: {types("make"), types("\r")}, 100: {shows("\x1b[?1049lme$ make\r\ncc\r\n")}, 3000: {shows("me$ ")}}), 3026},
	})
}

func TestSettleBesideATimer(t *testing.T) {
	ticker := func(period int) story {
		return story{0: {reads, timer(time.Duration(period) * ms), types("a")}}.then(every(period, period, 5000, wakes))
	}
	answer := func(at int) story { return story{at: {shows("a")}} }
	check(t, settles(ready.Settle{}, ready.Quiet), []row{
		{"an answer, and then a tick that changes nothing", ticker(100).then(answer(0)), 103},
		{"a pause at least", ticker(10).then(answer(0)), 25},
		{"each change waits for another tick", ticker(100).then(answer(0)).then(answer(100)), 203},
		{"a key without an answer", ticker(10), 200},
		{"a tick that is late", story{0: {reads, timer(100 * ms), types("a"), shows("a")}, 400: {wakes}}, 400},
		{"a longer timer that follows", ticker(20).then(answer(0)).then(story{10: {timer(250 * ms)}}), 263},
		{"a period that is known from last time", ticker(10).then(answer(0)).then(story{0: {func(w *world) { w.Traffic.Tick = 100 * ms }}}), 103},
		{"at once if nothing has happened since it settled", ticker(100).then(answer(0)).then(story{0: {settled}}), 0},
		{"not an animation", ticker(100).then(every(100, 0, 5000, spins)), never},
		{"a thread that is known to poll", story{0: {is(probe.Evidence{Reading: true, Polling: true}, raw), types("a"), shows("a")}}, 25},
	})
}

func TestAdviceForAProgramThatDoesNotSettle(t *testing.T) {
	for want, s := range map[string]story{
		"No prompt has come":   command(8, "sleep 9"),
		"The screen is still":  {0: {computes}, 100: {shows("x")}},
		"Row 8 keeps changing": every(100, 0, 5000, computes, spins),
	} {
		var settle ready.Settle
		_, o := s.play(func(o ready.Observation, now time.Time) bool { return settle.Step(o, now) != "" })
		if got := settle.Advice(o, zero.Add(5000*ms)); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
