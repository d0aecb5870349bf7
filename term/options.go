package term

import (
	"cmp"
	"io"
	"math"
	"time"

	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

const (
	// Forever is a timeout that never passes.
	Forever = time.Duration(math.MaxInt64)
	// None turns off Options.Ready or Options.Scrollback, whose zero means the default.
	None = -1
)

// Options configure a terminal. The zero value is an 80x24 terminal with the defaults given here.
type Options struct {
	Cols, Rows int
	Name       string // for messages, in place of the program's
	Newline    string // what Enter sends, in place of "\r"
	// Dir is the program's working directory, by default this process's.
	Dir string
	// Environ is the environment to start from, by default this process's; an empty,
	// non-nil list gives none. Variables that describe the outer terminal are removed,
	// and TERM, COLORTERM and a UTF-8 locale are set. Env and Unset then have the last word.
	Environ []string
	Env     map[string]string
	Unset   []string

	Timeout time.Duration // of every wait; 10 s
	// Ready is how long input waits for the program to want it; as long as Timeout.
	Ready      time.Duration
	Scrollback int    // rows; 10,000
	Buffer     int    // unread bytes of the stream that are kept; 16 MiB
	Emulator   string // "native" or "vt10x"
	NoEcho     bool   // start with the terminal's echo off
	Keep       bool   // let descendants outlive the terminal
	// EndServices makes Close end a daemon that listens on a socket too. Otherwise it is left
	// running, and named in a sentence for Spared, or else on standard error.
	EndServices bool
	Spared      func(notice string)

	// Theme answers the program's colour queries, and pictures are drawn in it. Package theme finds one; nil is dark.
	Theme *vt.Theme

	Log  string // a file for the raw output
	Cast string // a file for an asciicast v2 recording
	// Transcript is a file to which input and output are appended as timed lines of plain text.
	Transcript string
	// Show receives the output as it comes, less the sequences that would do more
	// to a real terminal than draw on it. A writer that is slow holds nothing up.
	Show io.Writer
	// Listeners are told of every event, from the first.
	Listeners []Listener

	// Secrets and Handlers may be shared between terminals. By default each has its own.
	Secrets  *Secrets
	Handlers *Handlers
}

// Size returns Cols and Rows, or their defaults.
func (o Options) Size() (cols, rows int) { return cmp.Or(o.Cols, 80), cmp.Or(o.Rows, 24) }

func (o Options) withDefaults() Options {
	o.Cols, o.Rows = o.Size()
	o.Timeout = cmp.Or(o.Timeout, timing.Timeout)
	o.Scrollback = max(cmp.Or(o.Scrollback, 10000), 0)
	o.Buffer = cmp.Or(o.Buffer, 16<<20)
	if o.Secrets == nil {
		o.Secrets = new(Secrets)
	}
	if o.Handlers == nil {
		o.Handlers = new(Handlers)
	}
	return o
}

// option returns the options of a call that takes at most one.
func option[T any](given []T) (o T) {
	if len(given) > 0 {
		o = given[0]
	}
	return o
}
