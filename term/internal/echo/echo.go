// Package echo recognises the echo of typed lines in a program's output, and leaves it out
// of the stream's text. It has no lock, clock or descriptor.
package echo

import (
	"bytes"
	"slices"
	"time"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// A Filter takes output to an emulator and a stream, and marks the echoes in both.
type Filter struct {
	Stream   *stream.Buffer
	Emulator interface {
		Feed(p []byte)
		Screen() *vt.Screen
		Mark()
	}

	// Seen is set if the echo of the last line that was submitted has been recognised, or there is none.
	Seen bool

	none     bool // the line that is being typed has no echo
	pending  []*Line
	again    []*Line   // see again.go
	line     []byte    // the output since the last LF
	deadline time.Time // for what is held back

	// left is the row of an echo that has just been ended, at the offset leftAt, by an LF that may not be its Enter's.
	left   string
	leftAt int
}

// A Line is typed text whose copy in the output is still to come. It is
// recognised in one of two ways. A line editor that was waiting for it draws it at
// the cursor, by whatever sequences it likes, so the screen is asked. Otherwise it
// comes verbatim, perhaps among other output, and the bytes are asked.
type Line struct {
	verbatim []byte
	from     int // the offset in the stream before which it cannot start
	stage    stage
	start    int // from, as it was at first
	// pieces are the parts of it that came before lines of the program's own, and matched their length.
	pieces  [][2]int
	matched int

	// For the screen, with blanks removed, since editors pad lines where they wrap.
	onScreen    bool
	drawn       []byte // the prompt and the text
	prompt      int    // the length of the prompt in drawn
	rightPrompt int    // the length of what stood to the right of the cursor
	// drawings are the parts of the output that drew it before the cursor went elsewhere, as to a
	// status bar, and drawnTo is where the last row that showed any of it ended.
	drawings [][2]int
	drawnTo  int
	// Where the editor showed the whole line when Enter was sent, and the stream's end then.
	row, entered int
	rowText      string
	relayed      bool // it was behind a relay
	away         bool // the cursor has left its row since Enter, and may come back to draw the rest
	// certain is set if the program was known to be waiting, so that the echo comes first or never.
	certain bool
	// prompted is set if it was typed at a prompt that echoes.
	prompted bool
	// ahead is set if a line editor may yet draw it after a prompt, which isPrompt knows.
	ahead    bool
	isPrompt func(string) bool
	// doubted is set for a line that may have no echo, and lapses is when that is taken to be so.
	doubted bool
	lapses  time.Time
}

// A stage is how far the typing of a line has come.
type stage int

const (
	// drafted is text that may never get its Enter. It holds no output back.
	drafted stage = iota
	typingText
	typingEnter
	typed
)

// mostLines is how many echoes are looked for at once.
const mostLines = 64

// longestLine bounds the output that is kept until its line ends.
const longestLine = 1 << 20

// Type looks for the echo of text that is about to be typed, and that Enter will follow or not.
// It continues the line of draft, if that is still looked for. It may return nil.
func (f *Filter) Type(draft *Line, text string, enter bool, o ready.Observation, wanted bool) *Line {
	line := o.Reader()
	if f.none, f.left = false, ""; line.Canonical && !line.Echo {
		f.Silent(draft, o.Traffic.Last)
		return nil
	}
	e := draft
	if e != nil && e.onScreen && f.Begun(e) && e.takenAsKeys(f.Emulator.Screen(), o.Idle()) {
		f.Abandon(e, o.Traffic.Last)
	}
	if !slices.Contains(f.pending, e) {
		e = &Line{from: f.Stream.End(), start: f.Stream.End(), isPrompt: o.Commands.IsPrompt}
		e.ahead = (!wanted || o.Unseen() && (o.Commands.Open() || !o.Commands.Prompts())) && !belowAPrompt(f.Emulator.Screen())
		if wanted && !o.Canonical || o.Relayed {
			s := f.Emulator.Screen()
			e.onScreen, e.drawn, e.certain = true, []byte(squeeze(s.BeforeCursor())), wanted && o.Reading && !o.Unseen() && !o.Relayed
			e.prompt, e.rightPrompt = len(e.drawn), len(squeeze(s.Line(s.Cursor.Row)))-len(e.drawn)
		}
		if f.pending = append(f.pending, e); len(f.pending) > mostLines {
			f.pending = f.pending[1:]
		}
	}
	if e.verbatim, e.stage = appendEchoed(e.verbatim, text), drafted; enter {
		e.stage = typingText
	}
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

// Enter notes that the line's Enter is about to be sent to the program of this look.
func (f *Filter) Enter(e *Line, o ready.Observation, now time.Time) {
	if !slices.Contains(f.pending, e) {
		return
	}
	from := o.Draft.From.Screen
	if e.stage, e.prompted = typingEnter, from != nil && prompt.At(from); e.onScreen {
		f.confirm(e, o)
	}
	if o.Idle() || !o.Commands.Waiting() { // the earlier lines are over
		e.ahead, f.again = e.ahead && !e.prompted, nil
	}
	f.hold(true, now)
}

// Finish notes that all of the line has been sent, or that no more of it will be.
func (f *Filter) Finish(e *Line, now time.Time) {
	if e != nil {
		e.stage, f.deadline = typed, now.Add(timing.Echo)
	}
}

// Abandon stops looking for the echo of a line that other input has broken into.
func (f *Filter) Abandon(draft *Line, now time.Time) {
	f.drop(func(e *Line) bool { return e == draft }, now)
}

// Silent stops looking for the echo of a line that has none.
func (f *Filter) Silent(e *Line, now time.Time) {
	f.Abandon(e, now)
	f.none = true
}

// Begun reports whether there has been output since a line was begun. An empty line has no sign to wait for.
func (f *Filter) Begun(e *Line) bool { return f.Stream.End() > e.start || len(e.verbatim) == 0 }

// Submit notes that an Enter is being sent, whether or not its line is looked for.
func (f *Filter) Submit() { f.Seen, f.none = f.none, false }

// Due reports whether the echo of a line that was sent is still to come.
func (f *Filter) Due() bool { return slices.ContainsFunc(f.pending, (*Line).sent) }

// Expire gives up on the echoes that are due if output has been held back for too long. It reports whether it did.
func (f *Filter) Expire(now time.Time) bool {
	overdue := f.Stream.Holding() && !now.Before(f.deadline) && !slices.ContainsFunc(f.pending, f.stalled)
	if overdue && f.begunAgain() < f.Stream.End() {
		f.again = nil
		f.hold(false, now)
		return true
	}
	return overdue && f.drop((*Line).sent, now)
}

// stalled reports whether all that has come of a line is its own text after the prompt. The link
// or the program is then just slow, and no length of time makes that text an answer.
func (f *Filter) stalled(e *Line) bool {
	if !e.prompted || !e.onScreen {
		return e.prompted && e.pieces == nil && e.begunIn(f.line) > 0
	}
	s := f.Emulator.Screen()
	_, begun := e.shownBy(s, s.BeforeCursor())
	return begun && len(squeeze(s.BeforeCursor())) != e.prompt && !prompt.TextBelow(s)
}

// Review gives up on the echoes that a look shows will not come. It is for a look that has seen all the output.
func (f *Filter) Review(o ready.Observation, now time.Time) {
	if f.lapse(now); o.EchoLost(now) {
		f.drop((*Line).sent, now)
	} else if o.AsksAgain(now) {
		// The program has left the prompt for another, as prompt libraries do when they redraw the answer in their own words.
		here := []byte(squeeze(o.Screen.BeforeCursor()))
		f.drop(func(e *Line) bool {
			return e.sent() && !e.onScreen && e.pieces == nil && e.prompt > 0 && !bytes.HasPrefix(here, e.drawn[:e.prompt])
		}, now)
	}
}

// Reset gives up on every echo.
func (f *Filter) Reset() {
	f.pending, f.again, f.line = nil, nil, nil
	f.Stream.Unhold()
}

// Output takes one read, a line at a time while an echo is due.
func (f *Filter) Output(p []byte, now time.Time) {
	for len(p) > 0 && (len(f.pending)+len(f.again) > 0 || f.left != "") {
		line, ending, rest := f.Stream.CutLine(p)
		text := bytes.TrimRight(line, "\r")
		f.feed(text)
		for _, e := range f.pending {
			if e.onScreen {
				e.allowSuggestion(f.Emulator.Screen())
			}
		}
		f.feed(line[len(text):])
		f.line = append(f.line[max(len(f.line)-longestLine, 0):], line...)
		if p = rest; len(ending) > 0 {
			f.endLine(len(ending))
			f.feed(ending)
			f.returnToScreen()
		}
		f.hold(len(ending) == 0, now)
	}
	f.feed(p)
}

func (f *Filter) feed(p []byte) {
	f.Emulator.Feed(p)
	f.Stream.Append(p)
}

// endLine runs just before the bytes that end a line, and marks it if it is an echo.
func (f *Filter) endLine(ending int) {
	end := f.Stream.End()
	text := bytes.TrimRight(f.line, "\r")
	textEnd := end - (len(f.line) - len(text))
	defer func() { f.line = f.line[:0] }()
	f.skipHint(end + ending)
	for i, e := range f.pending {
		from, found, begun := e.from, false, false
		if e.onScreen {
			s := f.Emulator.Screen()
			row := s.Line(s.Cursor.Row)
			if found, begun = e.shownBy(s, row); begun && e.pastPrompt(row) {
				e.drawnTo = end
			}
			if !begun && e.stage < typingEnter {
				suggesting := bytes.HasPrefix([]byte(squeeze(row)), e.drawn)
				begun = suggesting || e.overflows(s)
			}
		}
		if !found && (!e.certain || e.stage < typingEnter) {
			found, from = e.resume(text, textEnd)
			found = found && e.stage >= typingEnter && !f.quotes(e)
		}
		if !found && !e.certain && e.stage >= typingEnter { // the prompt may have come after the line was begun
			if at := f.afterPrompt(e, true); at >= 0 {
				found, from = true, at
			}
		}
		if e.stage < typingEnter {
			// Before Enter an LF is a wrap, or ends a line of the program's own, which has to be kept.
			if e.onScreen && !begun {
				e.passOver(end + ending)
			}
			continue
		}
		if e.onScreen && !begun && !found {
			f.leaveScreen(e)
		}
		if found {
			f.mark(e, from, end+ending)
			f.Emulator.Mark() // nor is an echo fresh text for Wait
			f.pending = f.pending[i+1:]
			e.start = end + ending
			f.expectAgain(e)
			if f.Seen = len(f.pending) == 0; f.Seen && e.onScreen && !e.certain {
				s := f.Emulator.Screen()
				f.left, f.leftAt = s.Line(s.Cursor.Row), end+ending
			}
			for _, later := range f.pending {
				later.from, later.start, later.onScreen, later.certain = max(later.from, end+ending), max(later.start, end+ending), false, false
				later.pieces, later.matched, later.drawings, later.away = nil, 0, nil, false
			}
			return
		}
	}
	f.skipAgain(end + ending)
}

// parts returns what came of the line before output of the program's own, in order. They may overlap.
func (e *Line) parts() [][2]int {
	parts := slices.Concat(e.pieces, e.drawings)
	slices.SortFunc(parts, func(a, b [2]int) int { return a[0] - b[0] })
	return parts
}

// mark leaves the last part of an echo out of the text, and the parts before it.
func (f *Filter) mark(e *Line, from, to int) {
	marked := 0
	for _, part := range e.parts() {
		if part[1] > marked && part[1] <= from {
			f.Stream.MarkEcho(max(part[0], marked), part[1])
			marked = part[1]
		}
	}
	if from < to {
		f.Stream.MarkEcho(from, to)
	}
	e.pieces, e.matched, e.drawings = nil, 0, nil
}

// resume looks for the verbatim echo, or the rest of it, at the end of a line of output, and returns where that starts.
// Failing that it notes a piece at the line's start, which a log line may have cut short.
func (e *Line) resume(text []byte, end int) (found bool, from int) {
	text = text[min(max(e.start-(end-len(text)), 0), len(text)):]
	if bytes.HasSuffix(text, e.verbatim) && end-len(e.verbatim) >= e.from {
		return true, end - len(e.verbatim)
	}
	// The log line may have begun as the text goes on, and then the rest is longer than it seemed.
	if e.matched > 0 && len(text) >= len(e.verbatim)-e.matched && bytes.HasSuffix(e.verbatim, text) {
		return true, end - len(text)
	}
	n, rest := 0, e.verbatim[e.matched:]
	for n < min(len(text), len(rest)) && text[n] == rest[n] {
		n++
	}
	if first := end-len(text) == e.start; n > 0 && (first || e.matched > 0) {
		e.pieces, e.matched = append(e.pieces, [2]int{end - len(text), end - len(text) + n}), e.matched+n
	}
	return false, e.from
}

// hold gives up on the echoes that will not come, and holds back the output that may yet be one.
func (f *Filter) hold(midLine bool, now time.Time) {
	end := f.Stream.End()
	from := f.begunAgain()
	f.pending = slices.DeleteFunc(f.pending, func(e *Line) bool {
		// An editor that is still taking the text may leave its cursor anywhere.
		if e.onScreen && midLine && e.stage >= typingEnter {
			s := f.Emulator.Screen()
			if _, begun := e.shownBy(s, s.BeforeCursor()); !begun && !e.tidying(s, end) {
				f.leaveScreen(e)
			}
		}
		const lateBy = 64 << 10
		switch {
		case e.certain && !e.onScreen, end-e.from > lateBy+8*len(e.verbatim):
			return true
		case e.stage == drafted:
		case e.pieces != nil || e.drawings != nil:
			from = min(from, e.parts()[0][0])
		case e.onScreen && (!e.away || e.pastPrompt(f.Emulator.Screen().BeforeCursor())):
			from = min(from, e.from)
		default:
			from = min(from, max(e.from, end-e.begunIn(f.line)))
			if at := f.afterPrompt(e, false); at >= 0 {
				from = min(from, at)
			}
		}
		return false
	})
	switch {
	case len(f.pending)+len(f.again) == 0:
		f.Reset()
	case from == end:
		f.Stream.Unhold()
	default:
		f.Stream.Hold(from)
		f.deadline = now.Add(timing.Echo)
	}
}

// begunIn returns how many bytes at the end of line may be the start of the verbatim echo.
func (e *Line) begunIn(line []byte) int {
	text := bytes.TrimRight(line, "\r")
	if len(text) < len(line) {
		if bytes.HasSuffix(text, e.verbatim) {
			return len(line) - len(text) + len(e.verbatim)
		}
		return 0
	}
	n := min(len(text), len(e.verbatim))
	for !bytes.HasSuffix(text, e.verbatim[:n]) {
		n--
	}
	return n
}

func (e *Line) sent() bool { return e.stage == typed }

func (f *Filter) drop(which func(*Line) bool, now time.Time) bool {
	if !slices.ContainsFunc(f.pending, which) {
		return false
	}
	f.pending = slices.DeleteFunc(f.pending, which)
	f.hold(false, now)
	return true
}
