package echo

import (
	"bytes"
	"strings"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/vt"
)

// A line that is typed ahead may be echoed twice: by the kernel when it arrives, and
// by a line editor when that gets to it. The second copy is known by the prompt before it.

// belowAPrompt reports whether a prompt with nothing typed at it stands just above the cursor, as when
// a log line has followed it. A line that is typed there is not ahead.
func belowAPrompt(s *vt.Screen) bool {
	const mostRows = 3
	for row := max(s.Cursor.Row-mostRows, 1); row < s.Cursor.Row; row++ {
		if prompt.Shell(s.Line(row)) {
			return true
		}
	}
	return false
}

// expectAgain looks for a second copy of a line whose echo has been found.
func (f *Filter) expectAgain(e *Line) {
	if e.ahead && len(e.verbatim) > 0 && f.afterPrompt(e, true) < 0 {
		f.again = append(f.again[max(len(f.again)-mostLines+1, 0):], e)
	}
}

// skipAgain runs at the end of a line of output, and marks it up to an offset if it is such a copy.
func (f *Filter) skipAgain(to int) {
	for i, e := range f.again {
		if from := f.afterPrompt(e, true); from >= 0 {
			f.Stream.MarkEcho(from, to)
			f.again = f.again[i+1:]
			return
		}
	}
}

// begunAgain returns the offset of what may be the start of one, or the end of the output.
func (f *Filter) begunAgain() int {
	for _, e := range f.again {
		if from := f.afterPrompt(e, false); from >= 0 {
			return from
		}
	}
	return f.Stream.End()
}

// afterPrompt returns the offset at which an editor began to draw a line, if the cursor's
// row is a prompt and the whole of that line, or its start. Otherwise it returns -1.
func (f *Filter) afterPrompt(e *Line, whole bool) int {
	const enough = 16
	output := f.line
	word, _, _ := bytes.Cut(e.verbatim[:min(len(e.verbatim), enough)], []byte(" "))
	if len(word) == 0 || !bytes.Contains(output, word) && (whole || e.begunIn(output) == 0) {
		return -1
	}
	s, line := f.Emulator.Screen(), squeeze(string(e.verbatim))
	row := s.Line(s.Cursor.Row)
	for above := s.Cursor.Row - 1; above > 0 && s.Wrapped(above); above-- {
		row = s.Line(above) + row
	}
	for end := range row {
		if row[end] == ' ' || !e.isPrompt(row[:end]) {
			continue
		}
		if typed := squeeze(row[end:]); typed != line && (whole || !strings.HasPrefix(line, typed)) {
			continue
		}
		// Editors put sequences anywhere, so the bytes give only the prompt, if it is plain, or else the first word.
		at := bytes.Index(output, []byte(row[:end]))
		if at >= 0 {
			at += end
		} else if at = bytes.Index(output, word); at < 0 {
			at = len(output) - e.begunIn(output)
		}
		return max(f.Stream.End()-len(output)+at, e.start)
	}
	return -1
}
