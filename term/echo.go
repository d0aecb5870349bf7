package term

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/term/vt"
)

// An echo is a typed line whose copy in the output is still to come. It is
// recognised in one of two ways. A line editor that was waiting for it draws it at
// the cursor, by whatever sequences it likes, so the screen is asked. Otherwise it
// comes verbatim, perhaps among other output, and the bytes are asked.
type echo struct {
	verbatim []byte
	from     int // the offset in the stream before which it cannot start
	progress echoProgress

	// For the screen, with blanks removed, since editors pad lines where they wrap.
	onScreen    bool
	drawn       string // the prompt and the text
	rightPrompt int    // the length of what stood to the right of the cursor
	// certain is set if the program was known to be waiting, so that the echo comes first or never.
	certain bool
}

// echoProgress is how far the typing of a line has come.
type echoProgress int

const (
	typingText echoProgress = iota
	typingEnter
	typed
)

// echoes is the state of a terminal's search for echoes.
type echoes struct {
	pending []*echo
	line    []byte // the output since the last LF
	timer   *time.Timer
}

const (
	mostEchoes = 64
	// echoPatience is how long output that looks like the start of an echo is kept from Expect.
	echoPatience = time.Second
)

// expectEcho starts looking for the echo of a line that is about to be typed. It may return nil.
func (t *Terminal) expectEcho(text string, l look, ready bool) *echo {
	if l.canonical && !l.echo {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := &echo{verbatim: []byte(text), from: t.stream.End()}
	if ready && !l.canonical {
		s := t.emu.Screen()
		prompt := squeeze(beforeCursor(s))
		e.onScreen, e.drawn, e.certain = true, prompt+squeeze(text), l.Reading && !l.Outside && !l.Hidden
		e.rightPrompt = len(squeeze(s.Line(s.Cursor.Row))) - len(prompt)
	}
	if t.echoes.pending = append(t.echoes.pending, e); len(t.echoes.pending) > mostEchoes {
		t.echoes.pending = t.echoes.pending[1:]
	}
	return e
}

func (t *Terminal) advanceEcho(e *echo, to echoProgress) {
	if e != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		e.progress = to
	}
}

// followEchoes feeds the output a line at a time while an echo is due, and returns the rest.
func (t *Terminal) followEchoes(p []byte) []byte {
	for len(p) > 0 && len(t.echoes.pending) > 0 {
		line, rest, whole := bytes.Cut(p, []byte{'\n'})
		t.feed(line)
		t.echoes.line = append(t.echoes.line, line...)
		if p = rest; whole {
			t.endEchoLine()
			t.feed([]byte{'\n'})
		}
		t.holdEchoes(!whole)
	}
	return p
}

// endEchoLine runs just before an LF, and marks the line if it is an echo.
func (t *Terminal) endEchoLine() {
	end := t.stream.End()
	text := bytes.TrimRight(t.echoes.line, "\r")
	textEnd := end - (len(t.echoes.line) - len(text))
	t.echoes.line = t.echoes.line[:0]
	for i, e := range t.echoes.pending {
		from, found := e.from, false
		if e.onScreen {
			s := t.emu.Screen()
			found, e.onScreen = e.shownBy(s, s.Line(s.Cursor.Row))
			found = found && e.progress != typingText // before Enter, an LF is a wrap or the program's own
		}
		if !found && !e.onScreen && !e.certain {
			from = textEnd - len(e.verbatim)
			found = from >= e.from && bytes.HasSuffix(text, e.verbatim)
		}
		if found {
			t.stream.MarkEcho(from, end+1)
			t.emu.Mark() // nor is an echo fresh text for Wait
			t.echoes.pending = t.echoes.pending[i+1:]
			for _, later := range t.echoes.pending {
				later.from, later.onScreen, later.certain = max(later.from, end+1), false, false
			}
			return
		}
	}
}

// holdEchoes gives up on the echoes that will not come, and holds back the output that may yet be one.
func (t *Terminal) holdEchoes(midLine bool) {
	end := t.stream.End()
	hold := end
	t.echoes.pending = slices.DeleteFunc(t.echoes.pending, func(e *echo) bool {
		if e.onScreen && midLine {
			s := t.emu.Screen()
			_, e.onScreen = e.shownBy(s, beforeCursor(s))
		}
		const lateBy = 64 << 10
		switch {
		case e.certain && !e.onScreen, end-e.from > lateBy+8*len(e.verbatim):
			return true
		case e.onScreen:
			hold = min(hold, e.from)
		default:
			hold = min(hold, max(e.from, end-e.begunIn(t.echoes.line)))
		}
		return false
	})
	if len(t.echoes.pending) == 0 {
		t.forgetEchoes()
		return
	}
	t.stream.Hold(hold)
	if t.echoes.timer == nil {
		t.echoes.timer = time.AfterFunc(echoPatience, t.echoOverdue)
	} else {
		t.echoes.timer.Reset(echoPatience)
	}
}

// shownBy compares the rows that end in last, the cursor's, with the prompt and the
// text. It reports whether they show all of that, and whether they show its start.
func (e *echo) shownBy(s *vt.Screen, last string) (whole, begun bool) {
	shown := squeeze(last)
	for row := s.Cursor.Row; len(shown) <= len(e.drawn)+e.rightPrompt; {
		whole = whole || strings.HasPrefix(shown, e.drawn)
		begun = begun || whole || strings.HasPrefix(e.drawn, shown)
		if row--; row == 0 {
			// The start of a very long line has left the screen.
			if len(shown) > s.Cols {
				whole, begun = whole || strings.HasSuffix(e.drawn, shown), begun || strings.Contains(e.drawn, shown)
			}
			break
		}
		shown = squeeze(s.Line(row)) + shown
	}
	return whole, begun
}

// begunIn returns how many bytes at the end of line may be the start of the verbatim echo.
func (e *echo) begunIn(line []byte) int {
	text := bytes.TrimRight(line, "\r")
	if len(text) < len(line) {
		if bytes.HasSuffix(text, e.verbatim) {
			return len(line) - len(text) + len(e.verbatim)
		}
		return 0
	}
	return overlap(text, e.verbatim)
}

func (t *Terminal) echoOverdue() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stream.Holding() {
		t.dropSentEchoes()
	}
}

// dropSentEchoes gives up on echoes, unless their line is still being typed.
func (t *Terminal) dropSentEchoes() {
	if n := len(t.echoes.pending); n > 0 && t.echoes.pending[n-1].progress == typed {
		t.forgetEchoes()
		t.announce()
	}
}

func (t *Terminal) forgetEchoes() {
	if t.echoes.timer != nil {
		t.echoes.timer.Stop()
	}
	t.echoes = echoes{}
	t.stream.Unhold()
}

func beforeCursor(s *vt.Screen) string {
	var text strings.Builder
	for col := 1; col < s.Cursor.Col; col++ {
		text.WriteString(s.Cell(s.Cursor.Row, col).Text)
	}
	return text.String()
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
