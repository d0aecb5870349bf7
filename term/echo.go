package term

import (
	"bytes"
	"slices"
	"strings"
	"time"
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
	drawn       []byte // the prompt and the text
	prompt      int    // the length of the prompt in drawn
	rightPrompt int    // the length of what stood to the right of the cursor
	// Where the editor showed the whole line when Enter was sent, and the stream's end then.
	row, entered int
	rowText      string
	relayed      bool // it was behind a relay
	// certain is set if the program was known to be waiting, so that the echo comes first or never.
	certain bool
}

// echoProgress is how far the typing of a line has come.
type echoProgress int

const (
	// drafted is text that may never get its Enter. It holds no output back.
	drafted echoProgress = iota
	typingText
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

// expectEcho looks for the echo of text that is about to be typed. It continues the
// line of draft, if that is still looked for. It may return nil.
func (t *Terminal) expectEcho(draft *echo, text string, progress echoProgress, l look, ready bool) *echo {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.canonical && !l.echo {
		t.dropEchoes(func(e *echo) bool { return e == draft })
		return nil
	}
	e := draft
	if !slices.Contains(t.echoes.pending, e) {
		e = &echo{from: t.stream.End()}
		if ready && !l.canonical {
			s := t.emu.Screen()
			e.onScreen, e.drawn, e.certain = true, []byte(squeeze(beforeCursor(s))), l.Reading && !l.Outside && !l.Hidden
			e.prompt, e.rightPrompt = len(e.drawn), len(squeeze(s.Line(s.Cursor.Row)))-len(e.drawn)
		}
		if t.echoes.pending = append(t.echoes.pending, e); len(t.echoes.pending) > mostEchoes {
			t.echoes.pending = t.echoes.pending[1:]
		}
	}
	e.verbatim, e.progress = appendEchoed(e.verbatim, text), progress
	if e.onScreen {
		e.drawn = append(e.drawn, squeeze(text)...)
	}
	return e
}

// appendEchoed appends text as the kernel echoes it, with ^A for ctrl+a.
func appendEchoed(dst []byte, text string) []byte {
	for _, b := range []byte(text) {
		if b < ' ' && b != '\t' {
			dst, b = append(dst, '^'), b+'@'
		}
		dst = append(dst, b)
	}
	return dst
}

// enterEcho notes that the line's Enter is about to be sent to the program of this look.
func (t *Terminal) enterEcho(e *echo, l look) {
	if e == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if e.progress = typingEnter; !slices.Contains(t.echoes.pending, e) {
		return
	}
	if e.onScreen {
		t.confirmEcho(e, l)
	}
	t.holdEchoes(true)
	t.announce()
}

// finishEcho notes that all of the line has been sent, or that no more of it will be.
func (t *Terminal) finishEcho(e *echo) {
	if e == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if e.progress = typed; t.echoes.timer != nil {
		t.echoes.timer.Reset(echoPatience)
	}
}

// abandonEcho stops looking for the echo of a line that other input has broken into.
func (t *Terminal) abandonEcho(draft *echo) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropEchoes(func(e *echo) bool { return e == draft })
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
		from, found, begun := e.from, false, false
		if e.onScreen {
			s := t.emu.Screen()
			row := s.Line(s.Cursor.Row)
			found, begun = e.shownBy(s, row)
			if !begun && e.progress < typingEnter {
				suggesting := strings.HasPrefix(squeeze(row), string(e.drawn))
				begun = suggesting || e.overflows(s)
			}
		}
		if e.progress < typingEnter {
			// Before Enter an LF is a wrap, or ends a line of the program's own, which has to be kept.
			if e.onScreen && !begun {
				e.from = end + 1
			}
			continue
		}
		if e.onScreen && !begun {
			t.leaveScreen(e)
		}
		if !e.onScreen && !e.certain {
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
		// An editor that is still taking the text may leave its cursor anywhere.
		if e.onScreen && midLine && e.progress >= typingEnter {
			s := t.emu.Screen()
			if _, begun := e.shownBy(s, beforeCursor(s)); !begun && !e.tidying(s, end) {
				t.leaveScreen(e)
			}
		}
		const lateBy = 64 << 10
		switch {
		case e.certain && !e.onScreen, end-e.from > lateBy+8*len(e.verbatim):
			return true
		case e.progress == drafted:
		case e.onScreen:
			hold = min(hold, e.from)
		default:
			hold = min(hold, max(e.from, end-e.begunIn(t.echoes.line)))
		}
		return false
	})
	switch {
	case len(t.echoes.pending) == 0:
		t.forgetEchoes()
	case hold == end:
		t.stream.Unhold()
	case t.echoes.timer == nil:
		t.stream.Hold(hold)
		t.echoes.timer = time.AfterFunc(echoPatience, t.echoOverdue)
	default:
		t.stream.Hold(hold)
		t.echoes.timer.Reset(echoPatience)
	}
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
func (t *Terminal) dropSentEchoes() { t.dropEchoes((*echo).sent) }

func (e *echo) sent() bool { return e.progress == typed }

func (t *Terminal) dropEchoes(which func(*echo) bool) {
	if slices.ContainsFunc(t.echoes.pending, which) {
		t.echoes.pending = slices.DeleteFunc(t.echoes.pending, which)
		t.holdEchoes(false)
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
