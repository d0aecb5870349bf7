package termtest

import (
	"os"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
)

// A Terminal is a program under test. A method that fails ends the test with the screen and the cause,
// so call them on the test's goroutine. Those that return the terminal do so for chaining.
type Terminal struct {
	// Term has the calls that are not repeated here.
	Term *term.Terminal

	*test
	looked bool // at the exit
}

// A Pattern is literal text, or a [term.Pattern] such as that of [term.MustRegexp].
type Pattern interface{ string | term.Pattern }

func pattern[P Pattern](p P) term.Pattern {
	if text, ok := any(p).(string); ok {
		return term.Text(text)
	}
	return any(p).(term.Pattern)
}

// Start runs a program on a terminal of 80 columns and 24 rows, which closes when the test ends. The program does not
// inherit CI, NO_COLOR and their like. If it crashes the test fails, unless that has called WaitExit or CleanExit.
func Start(tb testing.TB, argv ...string) *Terminal {
	tb.Helper()
	return StartWith(tb, term.Options{}, argv...)
}

// StartWith is Start with a size, a folder, variables or other options.
func StartWith(tb testing.TB, o term.Options, argv ...string) *Terminal {
	tb.Helper()
	t := &Terminal{test: testOf(tb)}
	if o.Environ == nil {
		o.Environ = check.Environ(os.Environ())
	}
	o.EndServices = true
	if o.Secrets == nil {
		o.Secrets = &t.secrets
	}
	argv, o.Environ = resolveSelf(tb, argv, o.Environ)
	t.Term = t.must(term.Spawn(argv, o))
	tb.Cleanup(func() {
		tb.Helper()
		t.close()
	})
	return t
}

func (t *Terminal) close() {
	t.tb.Helper()
	check.LetFinish(t.Term)
	fault := t.Term.Violation()
	if fault == nil && !t.looked && !t.tb.Skipped() {
		fault = check.Crash(t.Term, nil, "check it with WaitExit or CleanExit")
	}
	exit, _ := t.Term.Exit()
	t.faulty = t.faulty || fault != nil || exit.Status() != 0 && t.tb.Failed()
	for _, err := range []error{fault, t.Term.Close()} {
		if err != nil {
			t.tb.Error(err)
		}
	}
}

func (t *Terminal) must[T any](result T, err error) T {
	t.tb.Helper()
	t.looked = t.looked || term.IsKind(err, term.KindExited)
	Must(t.tb, err)
	return result
}

// Type types text. A newline is Enter.
func (t *Terminal) Type(text string) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Type(t.tb.Context(), text))
}

// Line types text, and then Enter.
func (t *Terminal) Line(text string) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Line(t.tb.Context(), text))
}

// Secret is Line for a password, which is kept out of failures and snapshots.
func (t *Terminal) Secret(text string, options ...term.SecretOptions) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Secret(t.tb.Context(), text, options...))
}

// Paste sends text as a paste.
func (t *Terminal) Paste(text string) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Paste(t.tb.Context(), text))
}

// Key presses each chord, such as "down" or "ctrl+c".
func (t *Terminal) Key(chords ...string) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Key(t.tb.Context(), chords...))
}

// KeyUntil presses a chord until the settled screen matches.
func (t *Terminal) KeyUntil[P Pattern](chord string, p P, options ...term.KeyUntilOptions) *term.Match {
	t.tb.Helper()
	return t.must(t.Term.KeyUntil(t.tb.Context(), chord, pattern(p), options...))
}

// Click waits for a pattern to be on the screen, once, and clicks it.
func (t *Terminal) Click[P Pattern](p P, options ...term.TargetOptions) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Click(t.tb.Context(), t.must(t.Term.Target(t.tb.Context(), pattern(p), options...)).Position))
}

// Drag presses the left button at one position, such as that of a match, and releases it at another.
func (t *Terminal) Drag(from, to term.Position) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Drag(t.tb.Context(), from, to))
}

// Scroll turns the wheel by n notches, down if n is positive.
func (t *Terminal) Scroll(n int) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Scroll(t.tb.Context(), n))
}

// Focus tells the program that its window has gained or lost the focus.
func (t *Terminal) Focus(focused bool) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Focus(t.tb.Context(), focused))
}

// Resize changes the size of the screen.
func (t *Terminal) Resize(cols, rows int) *Terminal {
	t.tb.Helper()
	return t.must(t, t.Term.Resize(t.tb.Context(), cols, rows))
}

// Wait waits for a pattern on the screen.
func (t *Terminal) Wait[P Pattern](p P, options ...term.WaitOptions) *term.Match {
	t.tb.Helper()
	return t.must(t.Term.Wait(t.tb.Context(), pattern(p), options...))
}

// Never fails the test if a pattern appears from now on, however briefly.
func (t *Terminal) Never[P Pattern](p P) *Terminal {
	t.tb.Helper()
	_, err := t.Term.Never(pattern(p))
	return t.must(t, err)
}

// Settle returns the screen once the program has drawn its answer to the input so far.
func (t *Terminal) Settle(options ...term.SettleOptions) *term.Screen {
	t.tb.Helper()
	s, _, err := t.Term.Settle(t.tb.Context(), options...)
	return t.must(s, err)
}

// Clipboard returns what the program has copied with OSC 52, or "".
func (t *Terminal) Clipboard() string {
	t.tb.Helper()
	text, _, err := t.must(t.Term.Glance(t.tb.Context())).Clipboard()
	return t.must(text, err)
}

// WaitExit waits for the program to end, and says how it did.
func (t *Terminal) WaitExit() term.Exit {
	t.tb.Helper()
	t.looked = true
	return t.must(t.Term.WaitExit(t.tb.Context()))
}

// CleanExit waits for the program to exit with a status, and to have left the terminal as it found it.
func (t *Terminal) CleanExit(status int) {
	t.tb.Helper()
	t.looked = true
	t.must(check.CleanExit(t.tb.Context(), t.Term, status, 0))
}
