package term_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
)

func TestExpectLists(t *testing.T) {
	t.Parallel()
	s := bash(t, `echo 'one two 42'; read x; printf tail`)
	m, err := s.Expect(t.Context(), term.Any(term.Text("two"), term.Text("one t"), term.Text("one")))
	s.ok(err)
	equal(t, m.Index, 1)
	m, err = s.Expect(t.Context(), term.Any(term.Text("never"), term.Timeout()), term.ExpectOptions{Timeout: time.Millisecond})
	s.ok(err)
	equal(t, m.Index, 1)
	m, err = s.Expect(t.Context(), term.MustRegexp(`(\w+) (?P<n>\d+)\r\n`), term.ExpectOptions{Raw: true})
	s.ok(err)
	equal(t, m.Groups[0].Text+m.Group("n"), "wo42")
	s.line("")
	_, err = s.Expect(t.Context(), term.Text("never"))
	fails(t, err, term.KindExited, "bash exited with code 0", `"never"`, "one two 42")
	equal(t, s.before(term.EOF()), "tail")
	fails(t, s.Line(t.Context(), "late"), term.KindExited, "cannot type")
	s.ok(s.Close())
	fails(t, s.Send(t.Context(), []byte("late")), term.KindClosed)
}

func TestExpectAnyConsumesFromOne(t *testing.T) {
	t.Parallel()
	gone, a, b := bash(t, `true`), bash(t, `echo ping; read x`), bash(t, `echo ping; read x`)
	gone.exit()
	var cases []term.Case
	for _, s := range []session{gone, a, b} {
		cases = append(cases, term.Case{Terminal: s.Terminal, Pattern: term.Text("ping")})
	}
	first, err := term.ExpectAny(t.Context(), cases)
	a.ok(err)
	second, err := term.ExpectAny(t.Context(), cases)
	a.ok(err)
	equal(t, first.Terminal.Pid()+second.Terminal.Pid(), a.Pid()+b.Pid())
}

func TestWaitOptions(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty -echo; printf 'x\nLoading x\n$ '; read; sleep .3; printf '\e[2;1H\e[Kready'; read`)
	equal(t, s.wait("$ ", term.WaitOptions{AtCursor: true}).Row, 3)
	equal(t, s.wait("x", term.WaitOptions{Region: term.Region{Row: 2}}).Position, term.Position{Row: 2, Col: 9})
	_, err := s.Wait(t.Context(), term.Text("Loading"), term.WaitOptions{AtCursor: true, Timeout: time.Millisecond})
	fails(t, err, term.KindTimeout, "not at the cursor")
	s.key("enter")
	equal(t, s.wait("Loading", term.WaitOptions{Gone: true}).Screen.Line(2), "ready")
	screen, err := s.WaitFunc(t.Context(), func(s *term.Screen) (bool, error) { return s.Text() == "ready", nil },
		term.WaitOptions{Region: term.Region{Row: 2, Rows: 1}})
	s.ok(err)
	equal(t, screen.Rows, 24)
}

func TestCancellationEndsEveryWait(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw; echo R; sleep 60`, term.Options{Timeout: term.Forever, Ready: term.Forever})
	s.expect("R")
	never := term.Text("never")
	for name, call := range map[string]func(context.Context) error{
		"expect": func(ctx context.Context) error { _, err := s.Expect(ctx, never); return err },
		"wait":   func(ctx context.Context) error { _, err := s.Wait(ctx, never); return err },
		"exit":   func(ctx context.Context) error { _, err := s.WaitExit(ctx); return err },
		"secret": func(ctx context.Context) error { return s.Secret(ctx, "x") },
		"send":   func(ctx context.Context) error { return s.Send(ctx, make([]byte, 1<<20)) },
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if err := call(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
		cancel()
	}
}

func TestHandlers(t *testing.T) {
	t.Parallel()
	shared := term.Options{Handlers: term.NewHandlers(), Dir: t.TempDir()}
	s := bash(t, `for i in 1 2 3; do echo "step $i"; read -p 'More? ' a; done; echo "last $a"; touch finished; read`, shared)
	var calls []string
	on := func(p term.Pattern, o term.OnOptions, do func() error) func() {
		remove, err := s.On(p, func(m *term.Match) error {
			calls = append(calls, m.Text)
			return do()
		}, o)
		s.ok(err)
		return remove
	}
	nothing := func() error { return nil }
	on(term.Text("More?"), term.OnOptions{}, func() error {
		err := s.Line(t.Context(), "y")
		s.settle() // a wait inside a handler runs no other
		calls = append(calls, "back")
		return err
	})
	on(term.MustRegexp(`step \d`), term.OnOptions{}, nothing)
	on(term.Text("st"), term.OnOptions{Once: true}, nothing)
	on(term.Text("last"), term.OnOptions{}, nothing)()

	// A wait on another terminal runs them too.
	bash(t, `until [ -e finished ]; do sleep .01; done`, shared).exit()
	equal(t, strings.Join(calls, ","), "st,step 1,More?,back,step 2,More?,back,step 3,More?,back")
	equal(t, strings.Count(s.before(term.Text("last y")), "step"), 3)

	broken := errors.New("broken")
	s = bash(t, `echo boom; read`)
	on(term.Text("boom"), term.OnOptions{}, func() error { return broken })
	_, err := s.Expect(t.Context(), term.Text("never"))
	equal(t, err, broken)
	_, err = s.On(term.MustRegexp(`x*`), nil)
	fails(t, err, term.KindUsage, "empty")
	_, err = s.On(term.EOF(), nil)
	fails(t, err, term.KindUsage, "only a wait")
}

func TestHandlerSeesEveryMatchOfAFlood(t *testing.T) {
	t.Parallel()
	s, count := bash(t, `seq 100000`, term.Options{Timeout: time.Minute}), 0
	_, err := s.On(term.Text("\n"), func(*term.Match) error { count++; return nil })
	s.ok(err)
	s.exit()
	equal(t, count, 100000)
}

func TestFrames(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty -echo; read; printf one; read; printf '\a'; read; printf '\a\e]2;title\a'; read; read; kill -KILL $$`)
	s.settle()
	var frames []term.Frame
	var reasons []string
	for frame, err := range s.Frames(t.Context(), term.FrameOptions{OnBell: true, OnTitle: true, MaxInterval: term.Forever}) {
		s.ok(err)
		frames, reasons = append(frames, frame), append(reasons, string(frame.Reason))
		if frame.Exit == nil {
			s.key("enter")
		}
	}
	equal(t, strings.Join(reasons, " "), "initial cellChange bell bell titleChange crashed")
	equal(t, text(frames[0].Screen)+"|"+text(frames[1].Screen), "|one")

	heartbeats := 0
	for frame, err := range bash(t, `read`).Frames(t.Context(), term.FrameOptions{MaxInterval: 20 * time.Millisecond, Timeout: 300 * time.Millisecond}) {
		if frame.Reason == term.FrameHeartbeat {
			heartbeats++
		} else if frame.Reason != term.FrameInitial {
			fails(t, err, term.KindTimeout, "to change")
		}
	}
	equal(t, heartbeats > 0, true)
}

func TestSlowConsumerGetsTheNewestFrame(t *testing.T) {
	t.Parallel()
	s := bash(t, `read; seq 5000`)
	var got []string
	for frame, err := range s.Frames(t.Context()) {
		s.ok(err)
		got = append(got, fmt.Sprint(frame.Reason, " ", frame.Screen.Line(23)))
		if frame.Exit == nil {
			s.line("")
			s.exit()
		}
	}
	equal(t, strings.Join(got, "|"), "initial |exited 5000")
}

func TestBusyProgramStillGivesFrames(t *testing.T) {
	t.Parallel()
	changes := 0
	s := bash(t, `seq 1000000000`)
	for frame, err := range s.Frames(t.Context(), term.FrameOptions{Quiesce: time.Minute, MaxInterval: 20 * time.Millisecond}) {
		if s.ok(err); frame.Reason == term.FrameChange {
			if changes++; changes == 3 {
				break
			}
		}
	}
	equal(t, s.Alive(), true)
}

func TestAHandlersMatchFinishesGrowing(t *testing.T) {
	t.Parallel()
	s := bash(t, `printf 12; sleep .05; printf 34; read; echo "got $REPLY"`)
	_, err := s.On(term.MustRegexp(`^\d+`), func(m *term.Match) error { return s.Line(t.Context(), "x"+m.Text) }, term.OnOptions{Once: true})
	s.ok(err)
	equal(t, s.capture(`got (.*)\n`), "x1234")
}
