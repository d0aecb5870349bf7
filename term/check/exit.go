package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// LetFinish gives programs a moment to act on their last input, or to fail to start, before Faults is asked.
func LetFinish(terminals ...*term.Terminal) {
	var all sync.WaitGroup
	for _, t := range terminals {
		if t.Alive() {
			all.Go(func() { // one that is still busy after that is not known to be at fault
				_, _, _ = t.WithoutHandlers().Settle(context.Background(), term.SettleOptions{Timeout: timing.Finishing})
			})
		}
	}
	all.Wait()
}

// Crash returns the error of a program that has ended badly, or nil. That is any end but status 0, an
// interrupt, which somebody meant, and a signal that the test sent. advice says how a test looks at an exit.
func Crash(t *term.Terminal, sent []syscall.Signal, advice string) error {
	exit, done := t.Exit()
	meant := func(sig syscall.Signal) bool { return exit.Status() == 128+int(sig) }
	if !done || exit.Status() == 0 || meant(syscall.SIGINT) || slices.ContainsFunc(sent, meant) {
		return nil
	}
	what := exit.String()
	if exit.Code == 126 || exit.Code == 127 {
		what += ", as a shell does for a command that it cannot start"
	}
	e := Subject{Secrets: t.Secrets()}.failure(t.Screen(), "%s %s, and the test did not look at its exit", t.Name(), what)
	e.Notes = []string{"If that end is expected, " + advice + "."}
	return e
}

// CleanExit waits for the program to end with a status, and to have left the terminal as it found it.
func CleanExit(ctx context.Context, t *term.Terminal, status int, timeout time.Duration) (term.Exit, error) {
	exit, err := t.WaitExit(ctx, timeout)
	if err != nil {
		return exit, err
	}
	var faults []string
	if exit.Status() != status {
		faults = append(faults, fmt.Sprintf("%s, not with code %d", exit, status))
	}
	s := t.Screen()
	line, _ := t.LineSettings() // a connection has none
	if left := slices.Concat(line.Changed, leftOn(s)); len(left) > 0 {
		faults = append(faults, "left the terminal changed:\n  "+strings.Join(left, "\n  "))
	}
	if faults == nil {
		return exit, nil
	}
	return exit, Subject{Secrets: t.Secrets()}.failure(s, "%s %s", t.Name(), strings.Join(faults, ", and "))
}

// leftOn names what would trouble the shell that comes next. A title would not.
func leftOn(s *term.Screen) (left []string) {
	set, m := s.Settings(), s.Modes
	for _, c := range []struct {
		changed bool
		what    string
	}{
		{s.Alt, "the alternate screen is showing"},
		{!s.Cursor.Visible, "the cursor is hidden"},
		{set.CursorShape > 2, "the cursor is a bar or an underline"}, // terminfo resets it to a block
		{m.Mouse != key.TrackNone, "mouse reports are on"},
		{m.Focus, "focus reports are on"},
		{m.Paste, "bracketed paste is on"},
		{m.AppCursor, "application cursor keys are on"},
		{set.AppKeypad, "the application keypad is on"},
		{m.Kitty != 0, fmt.Sprintf("the Kitty keyboard flags are %d", m.Kitty)},
		{m.ModifyOtherKeys != 0, "modifyOtherKeys is on"},
		{m.Newline, "new line mode is on"},
		{set.Margins != vt.Settings{}.Margins, "scrolling margins are set"},
		{set.Pen != vt.Style{}, "the pen is " + string(term.StyleOf(set.Pen))},
		{set.NoWrap, "wrapping is off"},
		{set.Insert, "insert mode is on"},
		{set.Origin, "origin mode is on"},
		{set.ReverseVideo, "reverse video is on"},
		{set.LineDrawing, "the line drawing character set is in use"},
		{set.Recolored, "colours are redefined"},
	} {
		if c.changed {
			left = append(left, c.what)
		}
	}
	return left
}
