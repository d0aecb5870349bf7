package ready_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/vt"
)

// A story is what happens on a terminal, by the millisecond. The decider is first asked at 0,
// so a negative time is history. The terminal opens at the story's first time.
type story map[int]events

type events []func(*world)

// then adds to a story.
func (s story) then(more story) story {
	all := story{}
	for _, part := range []story{s, more} {
		for ms, happen := range part {
			all[ms] = append(all[ms], happen...)
		}
	}
	return all
}

// every repeats events from one time to another.
func every(period, from, to int, happen ...func(*world)) story {
	s := story{}
	for ms := from; ms <= to; ms += period {
		s[ms] = happen
	}
	return s
}

// A world keeps an observation as a terminal does.
type world struct {
	ready.Observation
	emu vt.Emulator
	now time.Time
}

const (
	ms    = time.Millisecond
	never = -1 // not in five seconds
)

var zero = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A row says at which millisecond a decider first agrees.
type row struct {
	name  string
	story story
	want  int
}

type decider func(ready.Observation, time.Time) bool

func check(t *testing.T, fresh func() decider, rows []row) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			if got, o := r.story.play(fresh()); got != r.want {
				t.Errorf("it agreed at %d, want %d (%d is never), with the screen\n%s", got, r.want, never, o.Screen.Text())
			}
		})
	}
}

// play asks a decider each millisecond until it agrees.
func (s story) play(agrees decider) (int, ready.Observation) {
	first := 0
	for at := range s {
		first = min(first, at)
	}
	var w world
	w.emu, _ = vt.New(vt.Config{Cols: 40, Rows: 8})
	w.Traffic = ready.Start(zero.Add(time.Duration(first) * ms))
	for at := first; at <= 5000; at++ {
		w.now = zero.Add(time.Duration(at) * ms)
		for happen := range slices.Values(s[at]) {
			happen(&w)
		}
		if w.Screen = w.emu.Screen(); at < 0 {
			continue
		}
		w.FollowCommands(w.now)
		if agrees(w.Observation, w.now) {
			return at, w.Observation
		}
	}
	return never, w.Observation
}

func shows(output string) func(*world) {
	return func(w *world) {
		w.emu.Feed([]byte(output))
		w.Traffic.Receive(w.now)
		w.Commands.Output([]byte(output))
		w.Turns++
	}
}

func spins(w *world) { shows(fmt.Sprint("\x1b7\x1b[8H", w.Turns, "\x1b8"))(w) }

func types(input string) func(*world) {
	return func(w *world) {
		before := prompt.Moment{Screen: w.emu.Screen()}
		w.emu.Mark()
		w.Commands.Follow(&w.Draft, []byte(input), before, w.Traffic.Answered() && !w.EchoDue, w.Foreground, w.Carried())
		w.Traffic.Send([]byte(input), w.Line, w.now)
	}
}

// is gives what the kernel shows from now on.
func is(e probe.Evidence, line probe.Line) func(*world) {
	return func(w *world) {
		turns := w.Turns
		w.Evidence, w.Line = e, line
		w.Threads, w.Turns, w.Foreground = 1, turns+1, 100
	}
}

func named(name string) func(*world)     { return func(w *world) { w.Name = name } }
func timer(d time.Duration) func(*world) { return func(w *world) { w.Timer, w.Timed = d, 7 } }
func unread(n int) func(*world)          { return func(w *world) { w.Unread = n } }
func moving(on bool) func(*world)        { return func(w *world) { w.Moving = on } }
func echoDue(on bool) func(*world)       { return func(w *world) { w.EchoDue = on } }
func wakes(w *world)                     { w.Turns++ }
func exits(w *world)                     { w.Over = true }
func settled(w *world)                   { w.Traffic.Settled = w.Traffic.Count }

var (
	raw, cooked, noEcho = probe.Line{}, probe.Line{Canonical: true, Echo: true}, probe.Line{Canonical: true}

	reads      = is(probe.Evidence{Reading: true}, raw)
	readsLines = is(probe.Evidence{Reading: true}, cooked)
	computes   = is(probe.Evidence{Running: true}, cooked)
	sleeps     = is(probe.Evidence{}, cooked)
	sleepsRaw  = is(probe.Evidence{}, raw)
	ssh        = is(probe.Evidence{Reading: true, Outside: true, Name: "ssh"}, raw)
	// A closed program is one of which the kernel shows only whether it runs, and whether it answers a knock.
	closedRaw    = is(probe.Evidence{Hidden: true}, raw)
	closedReads  = is(probe.Evidence{Hidden: true, Reading: true}, cooked)
	closedSleeps = is(probe.Evidence{Hidden: true}, cooked)
)

// far is a program behind ssh, which has drawn a screen and answered one key after a round trip.
func far(roundTrip int, screen string) story {
	return story{-9000: {ssh}, -8900: {shows(screen)}, -8000: {func(w *world) { w.Traffic.Send([]byte("a"), w.Line, w.now) }}, -8000 + roundTrip: {shows("\a")}}
}

// command types a line there and sees its echo. The Enter goes at 0.
func command(roundTrip int, line string) story {
	return far(roundTrip, "me$ ").then(story{-3000: {types(line)}, -3000 + roundTrip: {shows(line)}, 0: {types("\r")}, roundTrip: {shows("\r\n")}})
}

const editor = "\x1b[?1049hsome text\r\n~\r\n~\x1b[H"

// login is ssh, with a line typed before it has shown anything. The kernel over there echoes it.
var login = story{-3000: {ssh}, -20: {types("make")}, -10: {shows("make")}, 0: {types("\r")}, 10: {shows("\r\n")}}

// saving is an editor behind ssh that was started at a prompt, and has been told at 0 to save and quit.
var saving = far(8, "me$ ").then(story{
	-5000: {types("vi"), types("\r")}, -4992: {shows("vi\r\n" + editor)}, -4000: {func(w *world) { w.Commands.End(prompt.Likely) }},
	-100: {types(":wq")}, -92: {shows("\x1b[8H:wq")}, 0: {types("\r")}, 8: {shows("\r\"notes\" ")}})

// statusBar is what a multiplexer may draw at any time.
var statusBar = shows("\x1b7\x1b[8H[0] 0:bash\x1b8")
