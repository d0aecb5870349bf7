package echo

import (
	"bytes"
	"strings"
)

// A line that is typed ahead may be echoed twice: by the kernel when it arrives, and
// by a line editor when that gets to it. The second copy is known by the prompt before it.

// expectAgain looks for a second copy of a line whose echo has been found.
func (f *Filter) expectAgain(e *Line) {
	if e.ahead && len(e.verbatim) > 0 && !f.afterPrompt(e, true) {
		f.again = append(f.again[max(len(f.again)-mostLines+1, 0):], e)
	}
}

// skipAgain runs at the end of a line of output, whose text ends at an offset, and marks it up to another if it is such a copy.
func (f *Filter) skipAgain(text []byte, textEnd, end int) {
	for i, e := range f.again {
		if at := e.startIn(text); at >= 0 && f.afterPrompt(e, true) {
			f.Stream.MarkEcho(max(textEnd-len(text)+at, e.start), end)
			f.again = f.again[i+1:]
			return
		}
	}
}

// begunAgain returns how many bytes at the end of the output may be the start of one.
func (f *Filter) begunAgain() int {
	for _, e := range f.again {
		n := e.begunIn(f.line)
		if at := e.startIn(f.line); at >= 0 {
			n = len(f.line) - at
		}
		if n > 0 && f.afterPrompt(e, false) {
			return n
		}
	}
	return 0
}

// startIn finds a line by its first bytes, since an editor adds its own where it wraps.
func (e *Line) startIn(text []byte) int {
	const enough = 16
	if at := bytes.LastIndex(text, e.verbatim); at >= 0 || len(e.verbatim) <= enough {
		return at
	}
	return bytes.Index(text, e.verbatim[:enough])
}

// afterPrompt reports whether the cursor's row is a prompt and the whole of a line, or its start.
func (f *Filter) afterPrompt(e *Line, whole bool) bool {
	s, line := f.Emulator.Screen(), squeeze(string(e.verbatim))
	row := s.Line(s.Cursor.Row)
	for above := s.Cursor.Row - 1; above > 0 && (s.Wrapped(above) || s.Cell(above, s.Cols).Text != " "); above-- {
		row = s.Line(above) + row
	}
	for end := range row {
		if !e.isPrompt(row[:end]) {
			continue
		}
		if typed := squeeze(row[end:]); typed == line || !whole && typed != "" && strings.HasPrefix(line, typed) {
			return true
		}
	}
	return false
}
