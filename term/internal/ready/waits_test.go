package ready_test

import (
	"testing"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/match"
)

func TestSecret(t *testing.T) {
	getpass := is(probe.Evidence{Reading: true}, noEcho)
	answered := far(80, "Password: ").then(story{-100: {types("secret")}, 0: {types("\r")}})
	check(t, func() decider { return new(ready.Secret).Step }, []row{
		{"echo off, and a reader", story{0: {getpass}}, 0},
		{"echo off, and no reader or words", story{0: {is(probe.Evidence{}, noEcho)}}, never},
		{"once echo is off", story{0: {computes, shows("Password: ")}, 300: {getpass}}, 300},
		{"once earlier input is read", story{0: {getpass, shows("Password: "), unread(3)}, 50: {unread(0)}}, 50},
		{"not with echo on", story{0: {readsLines, shows("Password: ")}}, never},
		{"not at a shell", story{0: {reads, shows("Password: \r\nme$ ")}}, never},
		{"behind ssh, after a pause", command(80, "su").then(story{500: {shows("Password: ")}}), 535},
		{"not at output that goes on", command(80, "cat").then(story{500: {shows("Password: ")}, 510: {shows("none\r\nme$ ")}}), never},
		{"not twice", answered, never},
		{"not twice after the line has ended", answered.then(story{80: {shows("\r\n")}}), never},
		{"not twice after a log line", answered.then(story{80: {shows("\r\n[ 4.2] link up\r\n")}}), never},
		{"at a second request", answered.then(story{900: {shows("\r\nPassword: ")}}), 935},
		{"at one drawn in place, once it has settled", answered.then(story{900: {shows("\r\x1b[KPassword: ")}}), 900},
		{"not at a repaint that was on its way", answered.then(story{10: {shows("\r\x1b[KPassword: ")}, 80: {shows("\r\n")}}), never},
	})
}

func TestAskBegins(t *testing.T) {
	check(t, func() decider { return (&ready.Ask{Prompt: match.Text("$ ")}).MayBegin }, []row{
		{"at once for a local program", story{0: {sleeps}}, 0},
		{"at the first prompt", story{0: {ssh}, 400: {shows("me$ ")}}, 400},
		{"for a peer that says nothing", story{0: {ssh}}, 1000},
		{"after the last command", command(8, "sleep 2").then(story{2000: {shows("me$ ")}}), 2000},
		{"not at what an editor writes while it saves", saving.then(story{900: {shows("\x1b[?1049lme$ ")}}), 900},
		{"not at the first prompt of a login that a line overtook", login.then(story{900: {shows("me$ ")}, 3000: {shows("done\r\nme$ ")}}), 3027},
		{"not at a question that has yet to read its answer", far(8, "\x1b[?1049hUser? ").then(story{0: {types("\r")}, 8: {statusBar}, 900: {shows("\r\nme$ ")}}), 900},
		{"not while that runs", command(8, "sleep 9"), never},
		{"after the lines that were typed ahead too", command(8, "sleep 1").then(story{
			0: {types("sleep 2"), types("\r")}, 9: {shows("sleep 2\r\n")}, 1000: {shows("me$ ")}, 3000: {shows("me$ ")}}), 3026},
	})
}

func TestReplyIsWhole(t *testing.T) {
	check(t, func() decider {
		ask := ready.Ask{Prompt: match.Text("$ ")}
		return func(o ready.Observation, now time.Time) bool { return ask.Whole(o, false, now) }
	}, []row{
		{"when the program reads again", story{0: {sleeps, shows("5$ ")}, 900: {shows("each\r\nme$ "), reads}}, 900},
		{"after a pause at a remote prompt", command(8, "ls").then(story{50: {shows("me$ ")}}), 76},
		{"at once if a line editor has begun", command(8, "ls").then(story{50: {shows("\x1b[?2004hme$ ")}}), 50},
		{"not at a prompt within the reply", command(8, "ls").then(story{50: {shows("5$ ")}, 60: {shows("each\r\n")}, 900: {shows("me$ ")}}), 926},
		{"nor at one where the link stalls", command(8, "ls").then(story{50: {shows("5$ ")}, 200: {shows("each\r\nme$ ")}}), 226},
	})
}

func TestOldTextStands(t *testing.T) {
	animation := every(20, -1000, 5000, spins).then(story{-1000: {reads, timer(20 * ms)}})
	key := func(at int) story { return story{at: {types("a"), spins}} }
	check(t, func() decider {
		var s ready.Standing
		return func(o ready.Observation, now time.Time) bool { _, stands := s.Step(o, now); return stands }
	}, []row{
		{"once the program has settled", story{0: {computes, types("\r")}, 2000: {reads}}, 2000},
		{"not while it is busy", story{0: {computes, types("\r")}}, never},
		{"in an animation, some time after a key", animation.then(key(-100)), 301},
		{"at once if that key is long past", animation.then(key(-900)), 0},
		{"after Enter, from when it reads", every(20, 0, 5000, spins).then(story{0: {sleeps, types("\r")}, 700: {reads, timer(20 * ms)}}), 1101},
		{"after Escape has timed out", animation.then(story{0: {types("\x1b")}}), 1100},
		{"in a remote animation", far(300, editor).then(every(20, 0, 5000, spins)).then(story{0: {types("a")}}), 700},
		{"not during a remote command", command(8, "make").then(every(100, 100, 5000, shows("cc\r\n"))), never},
	})
	check(t, func() decider {
		return func(o ready.Observation, now time.Time) bool { return ready.StandsAtTimeout(o, false, now) }
	}, []row{
		{"at a timeout, with nothing typed", story{0: {computes}}, 0},
		{"at a timeout, some time after a key", story{0: {computes, types("a")}}, 400},
		{"not at one during a command", command(8, "make"), never},
	})
}

func TestTextHasGone(t *testing.T) {
	check(t, func() decider {
		var a ready.Absence
		return func(o ready.Observation, now time.Time) bool {
			a.Note(o.Screen.Line(1) == "Loading", o, now)
			return a.Lasted(now)
		}
	}, []row{
		{"when it has stayed away", story{0: {shows("Loading")}, 500: {shows("\r\x1b[K")}}, 700},
		{"not between an erasure and a redraw", story{0: {shows("Loading")}, 500: {shows("\r\x1b[K")}, 650: {shows("Loading")}}, never},
		{"not if it was never there", story{0: {shows("Starting")}}, never},
	})
}

func TestMatchCannotGrow(t *testing.T) {
	check(t, func() decider { return ready.Paused }, []row{
		{"the program reads", story{0: {computes, shows("12")}, 600: {reads}}, 600},
		{"it has ended", story{0: {computes, shows("12")}, 600: {exits}}, 600},
		{"it is silent and asleep", story{0: {sleeps, shows("12")}}, 200},
		{"at a remote prompt", far(8, "").then(story{0: {shows("me$ ")}}), 26},
		{"elsewhere behind ssh", far(8, "").then(story{0: {shows("12")}}), 200},
	})
}
