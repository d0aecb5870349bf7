package trace

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// A Failure is an error, with what the terminals showed then. It keeps no Lua state alive.
type Failure struct {
	File               string
	Line               int
	Kind               term.Kind
	Message, Traceback string
	Notes              []string
	// Screens start with the error's own, if it has one.
	Screens []Shot
}

const (
	maxShots = 4 // terminals beside the one that failed, newest first
	// A diff may be as long as the values are. These leave room for that of the largest screen.
	maxMessage = 256 << 10
	maxLine    = 2 * vt.MaxCols
)

// Capture notes an error and the screens of the newest terminals.
func Capture(err error, terminals []*term.Terminal) Failure {
	return new(numbering).capture(err, terminals)
}

func (r *numbering) capture(err error, terminals []*term.Terminal) Failure {
	f := Failure{Kind: luaapi.KindScript, Message: err.Error()}
	if e, ok := errors.AsType[*luaapi.Error](err); ok {
		f = Failure{File: e.File, Line: e.Line, Kind: e.Kind, Message: e.Message, Traceback: e.Traceback, Notes: e.Notes}
		if e.Screen != nil {
			f.Screens = []Shot{{Label: "the screen", Screen: e.Screen}}
		}
	}
	f.Message = abridge(f.Message)
	unnamed := len(f.Screens) > 0
	for _, shot := range slices.Backward(r.newest(terminals)) {
		// The error's screen has been redacted, and a lone terminal may have drawn since.
		if unnamed && (len(terminals) == 1 || terminals[0].Secrets().RedactScreen(shot.Screen).Text() == f.Screens[0].Screen.Text()) {
			shot.Screen = f.Screens[0].Screen
			f.Screens[0], unnamed = shot, false
		} else {
			f.Screens = append(f.Screens, shot)
		}
	}
	return f
}

// Redacted returns the failure as printable text, without secrets that may have come to light since.
func (f Failure) Redacted(secrets *term.Secrets) Failure {
	shots, quoted := f.Screens, []*vt.Screen(nil)
	clean := func(text string) string { return luaapi.Printable(secrets.RedactQuoting(text, quoted...)) }
	f.Screens, f.Notes = nil, slices.Clone(f.Notes)
	for _, shot := range shots {
		f.Screens, quoted = append(f.Screens, Shot{Label: shot.caption(secrets), Screen: secrets.RedactScreen(shot.Screen)}), append(quoted, shot.Screen.Screen)
	}
	for i, note := range f.Notes {
		f.Notes[i] = clean(note)
	}
	lines := strings.Split(clean(f.Message), "\n")
	for i, line := range lines {
		lines[i] = displaywidth.TruncateString(line, maxLine, "…")
	}
	f.Message, f.Traceback = strings.Join(lines, "\n"), clean(f.Traceback)
	return f
}

// abridge cuts between lines, or far past maxLine, so that no half of a secret is shown.
func abridge(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	end := strings.LastIndexByte(message[:maxMessage], '\n')
	if end < maxMessage/2 {
		end = maxMessage
	}
	return fmt.Sprintf("%s\n[%d bytes left out]", message[:end], len(message)-end)
}

// Within returns the innermost line of script that led to the failure. If there is none, it
// returns the failure's own position, or else the given line of script.
func (f Failure) Within(script string, line int) (string, int) {
	_, rest, called := strings.Cut(f.Traceback, "\n\t"+script+":")
	number, _, _ := strings.Cut(rest, ":")
	if n, err := strconv.Atoi(number); called && err == nil && f.File != script {
		return script, n
	}
	if f.File == "" || strings.HasPrefix(f.File, "<sk.") {
		return script, line
	}
	return f.File, f.Line
}

// DiffLines yields each line of a message, with its first byte if it is part of what sk.diff made, or else 0.
func DiffLines(message string) iter.Seq2[string, byte] {
	return func(yield func(string, byte) bool) {
		inDiff := false
		for line := range strings.SplitSeq(message, "\n") {
			var mark byte
			if inDiff = line == "--- want" || inDiff && strings.IndexAny(line, "+-@ ") == 0; inDiff {
				mark = line[0]
			}
			if !yield(line, mark) {
				return
			}
		}
	}
}
