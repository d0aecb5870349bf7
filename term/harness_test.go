package term_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// session is a terminal whose failures end the test.
type session struct {
	*term.Terminal
	t   testing.TB
	dir string
}

// start runs a program with a scratch directory as its home.
func start(t testing.TB, argv []string, options ...term.Options) session {
	t.Helper()
	var o term.Options
	if len(options) > 0 {
		o = options[0]
	}
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	argv = append([]string{termtest.Need(t, argv[0])}, argv[1:]...)
	o.Environ = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + o.Dir, "PS1=$ ", "HISTFILE=/dev/null", "TMUX_TMPDIR=" + os.TempDir()}
	if o.Ready == 0 {
		o.Ready = 20 * time.Second // the tests share a small machine, which may be emulated
	}
	o.EndServices = true
	terminal, err := term.Spawn(argv, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := terminal.Close(); err != nil {
			t.Error(err)
		}
	})
	return session{terminal, t, o.Dir}
}

func bash(t testing.TB, script string, options ...term.Options) session {
	t.Helper()
	return start(t, []string{"bash", "-c", script}, options...)
}

func interactiveBash(t testing.TB, options ...term.Options) session {
	t.Helper()
	return start(t, []string{"bash", "--norc", "--noprofile"}, options...)
}

// python skips any version manager's shim, which would be a shell script in front of the program.
func python(t testing.TB, args ...string) []string {
	t.Helper()
	if _, err := os.Stat("/usr/bin/python3"); err == nil {
		return append([]string{"/usr/bin/python3"}, args...)
	}
	return append([]string{termtest.Need(t, "python3")}, args...)
}

func (s session) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s session) line(text string) {
	s.t.Helper()
	s.ok(s.Line(s.t.Context(), text))
}

func (s session) typ(text string) {
	s.t.Helper()
	s.ok(s.Type(s.t.Context(), text))
}

func (s session) key(chords ...string) {
	s.t.Helper()
	s.ok(s.Key(s.t.Context(), chords...))
}

func (s session) expect(text string) *term.Match {
	s.t.Helper()
	m, err := s.Expect(s.t.Context(), term.Text(text))
	s.ok(err)
	return m
}

func (s session) capture(expr string) string {
	s.t.Helper()
	m, err := s.Expect(s.t.Context(), term.MustRegexp(expr))
	s.ok(err)
	return m.Groups[0].Text
}

func (s session) before(p term.Pattern) string {
	s.t.Helper()
	m, err := s.Expect(s.t.Context(), p)
	s.ok(err)
	text, err := m.Before()
	s.ok(err)
	return text
}

func (s session) wait(text string, options ...term.WaitOptions) *term.Match {
	s.t.Helper()
	m, err := s.Wait(s.t.Context(), term.Text(text), options...)
	s.ok(err)
	return m
}

func (s session) settle(options ...term.SettleOptions) (*term.Screen, term.Settled) {
	s.t.Helper()
	screen, why, err := s.Settle(s.t.Context(), options...)
	s.ok(err)
	return screen, why
}

func (s session) exit() term.Exit {
	s.t.Helper()
	exit, err := s.WaitExit(s.t.Context())
	s.ok(err)
	return exit
}

func (s session) file(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	s.ok(err)
	return string(data)
}

func (s session) pid(expr string) int {
	s.t.Helper()
	pid, err := strconv.Atoi(s.capture(expr))
	s.ok(err)
	return pid
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.400q, want %.400q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// fails checks an error's kind, and that its text holds each of the parts.
func fails(t testing.TB, err error, kind term.Kind, parts ...string) {
	t.Helper()
	var e *term.Error
	if !errors.As(err, &e) || e.Kind != kind {
		t.Fatalf("got %v, want an error of kind %s", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(e.Error(), part) {
			t.Fatalf("the error lacks %q:\n%v", part, e)
		}
	}
}

func running(pid int) bool {
	info, err := proc.Stat(pid)
	return err == nil && !info.Dead()
}

func text(s *term.Screen) string { return strings.TrimRight(s.Text(), "\n") }
