package ready

import (
	"bytes"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// A Typist is what one input leaves for the next to know.
type Typist struct {
	// Ahead is set while input goes as type-ahead, and queued once the kernel counts some of it as unread.
	Ahead, queued bool
	// Editing is the look that found the program waiting for the canonical line that is being typed.
	Editing *Observation

	column     int  // bytes since the last line end, which canonical mode limits
	promptless bool // a program out of sight has taken a line without showing a prompt
	poller     int  // the thread that was found to poll the terminal
	// unechoed counts the lines that got no echo at each prompt out of sight, since the last that did.
	unechoed map[string]int
	echoing  bool // at one of them a line did, or is sure to
	deaf     int  // the foreground group that was found to read without answering a knock
}

// lineEnds are the bytes after which canonical mode's line is empty again.
const lineEnds = "\r\n\x03\x04\x15\x1a\x1c"

// Sent notes bytes that went to a terminal with those settings.
func (t *Typist) Sent(data []byte, line probe.Line) {
	end := bytes.LastIndexAny(data, lineEnds)
	if t.column += len(data); end >= 0 {
		t.column, t.Editing = len(data)-end-1, nil
	}
	if line.Foreground != 0 && !line.Canonical {
		t.column = 0
	}
	if bytes.ContainsAny(data, "\x03\x04\x1a\x1c") { // the command that was reading may be over
		t.promptless = false
	}
	t.column = min(t.column, probe.LongestLine)
	t.queued = t.Ahead && (t.queued || end >= 0 || !line.Canonical)
}

// Overflow returns the offset of the first byte of data that a canonical line would have no room for, or -1.
func (t *Typist) Overflow(data []byte) int {
	for pos, room := 0, probe.LongestLine-t.column; len(data)-pos > room; room = probe.LongestLine {
		end := bytes.LastIndexAny(data[pos:pos+room+1], lineEnds)
		if end < 0 {
			return pos + room
		}
		pos += end + 1
	}
	return -1
}

// MayInterrupt does not ask that the program want input. It only keeps an interrupt from overtaking
// a command that was typed just now, which the kernel would then flush or the shell would not have started.
func MayInterrupt(o Observation, now time.Time) bool {
	t := o.Traffic
	switch waited := now.Sub(t.InputAt); {
	case !t.Typed:
		return true
	case t.Entered && o.Unseen(): // only a pause in its output shows that it has started
		return waited >= timing.HeadStart && now.Sub(t.Last) >= o.pause() || waited >= timing.Horizon+t.RoundTrip
	case o.Carried(): // it would flush the keys that have not been read
		return waited >= timing.HeadStart || t.answeredGivenPause(now) && now.Sub(t.Last) >= o.pause()
	default:
		return waited >= timing.HeadStart || !o.Running && !o.Moving
	}
}

// ChordGap returns how much longer a chord has to wait, so that a relay does not take it for part of a paste.
func ChordGap(o Observation, now time.Time) time.Duration {
	if (o.Relayed || o.Unseen()) && !o.Canonical {
		return timing.PasteGap - now.Sub(o.Traffic.Last)
	}
	return 0
}

// mostKeys is the longest text that is typed a key at a time. No person types more.
const mostKeys = 4096

// KeyByKey reports whether a program could tell text in one write from text that is typed, and might take it for a paste.
func (t *Typist) KeyByKey(text string, o Observation) bool {
	kind := prompt.KindOf(o.Name)
	switch {
	case t.Ahead, len(text) > mostKeys, o.Reader().Canonical, o.Bytewise, kind != prompt.Other && kind != prompt.ACarrier:
		return false
	case o.Carried(), o.Outside:
		return prompt.FullScreen(o.Screen) || !o.Carried() && !prompt.At(o.Screen) && !o.Commands.Waiting()
	}
	return true
}

// Echoes reports whether text that is typed on a line which began on that screen is echoed, if that is
// known. Otherwise it returns how long to wait for the first sign of it. Tell Learn what came of that.
func (t *Typist) Echoes(from *vt.Screen, o Observation) (echoes bool, unknown time.Duration) {
	t.echoing = t.echoing || from.Modes.Paste // only a line editor turns that on
	if !o.Unseen() || prompt.FullScreen(from) || o.Reader().Canonical || from.Modes.Paste {
		return true, 0
	}
	const sure = 2 // one line without an echo may be a stall of the link
	switch missed, tried := t.unechoed[from.BeforeCursor()]; {
	case tried && (missed == 0 || missed >= sure):
		return missed == 0, 0
	case o.Commands.Prompted(): // a device echoes type-ahead only when it gets to it
		return !tried && (t.echoing || len(t.unechoed) == 0), 0
	case !tried && prompt.Shell(from.BeforeCursor()): // nearly all of those echo
		return false, timing.Silence + o.Traffic.noAnswer()
	}
	return false, o.Traffic.noAnswer()
}

// Learn notes whether such text was echoed.
func (t *Typist) Learn(from *vt.Screen, echoed bool) {
	const most = 64
	if t.unechoed == nil || len(t.unechoed) >= most {
		t.unechoed = map[string]int{}
	}
	if t.unechoed[from.BeforeCursor()]++; echoed {
		t.unechoed[from.BeforeCursor()], t.echoing = 0, true
	}
}
