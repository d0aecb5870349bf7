package term_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// saysLater is a peer that writes after a second, and then waits for the end.
func saysLater(text string) func(net.Conn) {
	return func(c net.Conn) {
		time.Sleep(time.Second)
		fmt.Fprint(c, text)
		_, _ = io.Copy(io.Discard, c)
	}
}

func TestZeroHandlersWakeAWaitButNotAView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, called := attach(t, saysLater("ping"), term.Options{Handlers: new(term.Handlers)}), errors.New("called")
		_, err := s.On(term.Text("ping"), func(*term.Match) error { return called })
		s.ok(err)
		m, err := s.WithoutHandlers().Expect(t.Context(), term.Text("ping"))
		s.ok(err)
		equal(t, m.Terminal, s.Terminal)

		s = attach(t, saysLater("ping"), term.Options{Handlers: new(term.Handlers)})
		_, err = s.On(term.Text("ping"), func(*term.Match) error { return called })
		s.ok(err)
		began := time.Now()
		_, err = s.WaitExit(t.Context())
		equal(t, err, called)
		equal(t, time.Since(began), time.Second)
	})
}

func TestShowThatBlocksHoldsNothingUp(t *testing.T) {
	t.Parallel()
	stuck, show := io.Pipe()
	defer stuck.Close()
	s := bash(t, `seq 100000; echo END; read`, term.Options{Show: show, Timeout: time.Minute})
	s.expect("END")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := s.Expect(ctx, term.Text("never"))
	equal(t, err, context.DeadlineExceeded)
	s.ok(s.Close())
}

type slowWriter struct {
	delay time.Duration
	strings.Builder
}

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(w.delay)
	return w.Builder.Write(p)
}

func TestShowKeepsStepWithAQuickWriterAndFinishesForASlowOne(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &slowWriter{delay: time.Millisecond}
		term.NewRelay(func(e term.Event, _ int) { _, _ = w.Write(e.Data) }).Send(term.Event{Data: []byte("at once")})
		equal(t, w.String(), "at once")
	})
	w := &slowWriter{delay: 100 * time.Millisecond}
	s := bash(t, `echo last words`, term.Options{Show: w})
	s.exit()
	s.ok(s.Close())
	equal(t, w.String(), "last words\r\n")
}

func TestRelayDropsTheOldestForAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled, got, skipped := make(chan struct{}), 0, 0
		relay := term.NewRelay(func(_ term.Event, n int) { <-stalled; got, skipped = got+1, skipped+n })
		for range 40 {
			relay.Send(term.Event{Data: make([]byte, 1<<20)})
		}
		close(stalled)
		relay.Flush(time.Second)
		equal(t, fmt.Sprint(got, skipped), "16 24")
	})
}

func TestScreensAndErrorsAsGoValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, saysLater("one\r\ntwo"))
		s.wait("two").Screen.Title = "mine"
		s.Screen().Cursor.Row = 9
		equal(t, fmt.Sprintf("%v|%s|%d", s.Screen(), s.Screen().Title, s.Screen().Cursor.Row), "one\ntwo||2")
		equal(t, s.Screen().Same(s.Screen().Screen), true)
		_, err := s.Wait(t.Context(), term.Text("never"))
		equal(t, errors.Is(err, os.ErrDeadlineExceeded), true)
	})
}

func TestEventsComeInOrder(t *testing.T) {
	t.Parallel()
	var got []string
	note := func(e term.Event) {
		if name := strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Action, " ", e.Text)); e.Kind != term.EventOutput && e.Kind != term.EventSettled {
			got = append(got, name)
		}
	}
	s := bash(t, `read -p 'Name: '; read -sp 'Password: '; read`, term.Options{Listeners: []term.Listener{note}})
	s.line("ada")
	s.ok(s.Secret(t.Context(), "hunter2"))
	s.settle()
	s.Note("caption", "hello")
	s.ok(s.Resize(t.Context(), 90, 30))
	s.key("enter")
	s.exit()
	s.ok(s.Close())
	equal(t, strings.Join(got, ", "), "input type ada, input key enter, secret  hunter2, wait settle, note caption hello, resize, input key enter, exit, wait wait_exit, close")
}

func TestGoDocAndImports(t *testing.T) {
	t.Parallel()
	run := func(args ...string) string {
		out, err := exec.Command(termtest.Need(t, "go"), args...).Output()
		termtest.Must(t, err)
		return string(out)
	}
	if doc := run("doc", "Screen"); !strings.Contains(doc, ") Text() string") || !strings.Contains(doc, "Cursor") {
		t.Errorf("go doc hides part of Screen:\n%s", doc)
	}
	// The deciders take no lock, and the root leaves system calls to its backends.
	for packages, banned := range map[string][]string{
		".":                                {"os/signal", "os/exec", "golang.org/x/term", "creack/pty", "x/sys"},
		"./internal/ready ./internal/echo": {" sync ", " os ", " syscall ", "x/sys"},
	} {
		imports := run(append([]string{"list", "-f", ` {{join .Imports " "}} `}, strings.Fields(packages)...)...)
		for _, name := range banned {
			if strings.Contains(imports, name) {
				t.Errorf("%s imports %s", packages, name)
			}
		}
	}
}
