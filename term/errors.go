package term

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/skhost/skhost/term/render"
)

// Kind classifies an Error.
type Kind string

// The kinds of failure.
const (
	KindTimeout Kind = "timeout" // a wait ran out of time
	KindExited  Kind = "exited"  // the program ended first
	KindSpawn   Kind = "spawn"   // the program could not be started
	KindClosed  Kind = "closed"  // the terminal was closed
	KindInput   Kind = "input"   // the program could not be given this input
	KindUsage   Kind = "usage"   // an argument is wrong
	KindIO      Kind = "io"      // a file or the system failed, or output was dropped

	KindAssertion Kind = "assertion" // a check did not hold, such as a guard of Never
)

// An Error says what failed and, where it can, why. Secrets are redacted from all of it.
type Error struct {
	Kind Kind
	// Message is one line: what was awaited, and for how long.
	Message string
	// Screen is what was on the terminal, or nil.
	Screen *Screen
	// Notes give the likely causes, a sentence each.
	Notes []string
	Err   error // the underlying error, if any
}

// Error returns the message, the screen in a box, and the notes.
func (e *Error) Error() string {
	lines := []string{e.Message}
	if e.Screen != nil {
		lines = append(lines, strings.TrimRight(render.Box(e.Screen.Screen, false), "\n"))
	}
	return strings.Join(append(lines, e.Notes...), "\n")
}

func (e *Error) Unwrap() error { return e.Err }

// Is makes a timeout match os.ErrDeadlineExceeded.
func (e *Error) Is(target error) bool {
	return e.Kind == KindTimeout && target == os.ErrDeadlineExceeded
}

// failf makes an Error. The format may wrap one error with %w.
func failf(kind Kind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: render.Printable(err.Error()), Err: errors.Unwrap(err)}
}
