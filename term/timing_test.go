package term_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skhost/skhost/term"
	checks "github.com/skhost/skhost/term/check"
	"github.com/skhost/skhost/term/termtest"
)

const ms = time.Millisecond

// says is a peer that takes each duration as a pause and each string as output, and then stays.
func says(script ...any) func(net.Conn) {
	return func(c net.Conn) {
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			_, _ = io.Copy(io.Discard, c)
		}()
		for _, step := range script {
			if pause, ok := step.(time.Duration); !ok {
				fmt.Fprint(c, step)
			} else {
				select {
				case <-closed:
				case <-time.After(pause):
				}
			}
		}
		<-closed
	}
}

// ticks is a peer with a title, and a counter below it that never rests.
func ticks(period time.Duration) func(net.Conn) {
	script := []any{"title\r\n"}
	for n := range 5 * time.Second / period {
		script = append(script, fmt.Sprint("\r", int(n)), period)
	}
	return says(script...)
}

// nextFrame returns the reason for the second frame.
func (s session) nextFrame() term.FrameReason {
	frames := s.FrameReader()
	_, _, err := frames.Next(s.t.Context())
	s.ok(err)
	frame, _, err := frames.Next(s.t.Context())
	s.ok(err)
	return frame.Reason
}

// The clock here is not a real one.
func TestHowLongCallsTake(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		peer     func(net.Conn)
		call     func(session)
		from, to time.Duration
	}{
		{"a frame keeps its distance from the last", says(ms, "a"), func(s session) { s.nextFrame() }, 16 * ms, 16 * ms},
		{"a burst is one frame", says(100*ms, "a", 5*ms, "b"), func(s session) { s.nextFrame() }, 113 * ms, 113 * ms},
		{"a heartbeat", says(), func(s session) { equal(s.t, s.nextFrame(), term.FrameHeartbeat) }, 250 * ms, 250 * ms},
		{"an update that is never ended", says("\x1b[?2026hhalf"), func(s session) { s.wait("half") }, 1000 * ms, 1050 * ms},
		{"a match waits for the rest of an update", says(ms, "one\x1b[?2026h", 5*ms, " two\x1b[?2026l"), func(s session) {
			equal(s.t, text(s.wait("one").Screen), "one two")
		}, 6 * ms, 7 * ms},
		{"a glance at what never settles", ticks(100 * ms), func(s session) {
			_, err := s.Glance(s.t.Context())
			s.ok(err)
		}, 1000 * ms, 1000 * ms},
		{"a test's end, with a busy program", ticks(50 * ms), func(s session) { checks.LetFinish(s.Terminal) }, 300 * ms, 300 * ms},
		{"a check beside a clock", ticks(50 * ms), func(s session) {
			_, err := checks.Screen(s.t.Context(), checks.Subject{Terminal: s.Terminal, Secrets: s.Secrets()}, "title", checks.Options{Region: term.Region{Rows: 1}}, strings.Clone)
			s.ok(err)
		}, 380 * ms, 380 * ms},
		{"a snapshot has to last", says("first", 700*ms, "\rsecond"), func(s session) {
			snapshots := checks.Snapshots{Names: []string{"test"}, Update: true, Read: func(string) ([]byte, error) { return nil, os.ErrNotExist }}
			screen, err := snapshots.Check(s.t.Context(), checks.Subject{Terminal: s.Terminal, Secrets: s.Secrets()}, "", checks.Options{})
			s.ok(err)
			equal(s.t, text(screen), "second")
		}, 1900 * ms, 1950 * ms},
		{"a long wait still looks often", ticks(50 * ms), func(s session) { s.settle() }, 5150 * ms, 5175 * ms},
		{"input for a peer that does not read", func(net.Conn) { time.Sleep(time.Second) }, func(s session) {
			s.ok(s.Send(s.t.Context(), []byte("a")))
		}, 20 * ms, 20 * ms},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, began := attach(t, c.peer), time.Now()
				c.call(s)
				if took := time.Since(began); took < c.from || took > c.to {
					t.Errorf("it took %v, want %v to %v", took, c.from, c.to)
				}
				time.Sleep(time.Second)
			})
		})
	}
}

func TestPeerWaitsFiveSecondsForAConsumer(t *testing.T) {
	for pause, whole := range map[time.Duration]bool{4900 * ms: true, 5100 * ms: false} {
		synctest.Test(t, func(t *testing.T) {
			s := attach(t, says("ready", ms, "first", strings.Repeat(".", 1<<20), "last"), term.Options{Buffer: 1 << 10})
			s.expect("ready")
			time.Sleep(pause)
			_, err := s.Expect(t.Context(), term.Text("first"))
			equal(t, err == nil, whole)
		})
	}
}

func TestBriefInputCostsAConsumerNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, says("ready", ms, "first", strings.Repeat(".", 1<<20), "last"), term.Options{Buffer: 1 << 10, Ready: 50 * ms})
		s.expect("ready")
		time.Sleep(time.Second)
		s.key("a")
		s.expect("first")
	})
}

func TestWaitThatOversleepsGetsMoreTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, says(ms, "stop", 2100*ms, "ready"))
		_, err := s.On(term.Text("stop"), func(*term.Match) error { time.Sleep(2 * time.Second); return nil })
		s.ok(err)
		s.wait("ready", term.WaitOptions{Timeout: time.Second})
	})
}

func TestCloseLetsASlowShowFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &slowWriter{delay: 400 * ms}
		s := attach(t, says("last words"), term.Options{Show: w})
		s.expect("words")
		s.ok(s.Close())
		equal(t, w.String(), "last words")
	})
}

func TestTerminateLetsAProgramTidyUp(t *testing.T) {
	t.Parallel()
	s := start(t, python(t, "-c", `import os, signal, time
signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.02), os._exit(3)))
print("ready")
input()`))
	s.expect("ready")
	s.settle() // Python misses a signal that comes just before it blocks
	exit, err := s.Terminate(t.Context())
	termtest.Must(t, err)
	equal(t, exit.Code, 3)
}
