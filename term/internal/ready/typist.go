package ready

import (
	"bytes"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/timing"
)

// A Typist is what one input leaves for the next to know.
type Typist struct {
	// Ahead is set while input goes as type-ahead, and queued once the kernel counts some of it as unread.
	Ahead, queued bool
	// Editing is the look that found the program waiting for the canonical line that is being typed.
	Editing *Observation

	column     int       // bytes since the last line end, which canonical mode limits
	midLine    bool      // the last input did not end a line, so it started nothing slow
	promptless bool      // the program behind a relay has taken a line without showing a prompt
	poller     int       // the thread that was found to poll the terminal
	at         time.Time // of the last input
}

// lineEnds are the bytes after which canonical mode's line is empty again.
const lineEnds = "\r\n\x03\x04\x15\x1a\x1c"

// Sent notes bytes that went to a terminal with those settings.
func (t *Typist) Sent(data []byte, line probe.Line, now time.Time) {
	end := bytes.LastIndexAny(data, lineEnds)
	if t.column += len(data); end >= 0 {
		t.column, t.Editing = len(data)-end-1, nil
	}
	if line.Foreground != 0 && !line.Canonical {
		t.column = 0
	}
	t.column = min(t.column, probe.LongestLine)
	t.midLine, t.at = end != len(data)-1, now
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
func (t *Typist) MayInterrupt(o Observation, now time.Time) bool {
	unseen := !t.midLine && (o.Hidden || o.Relaying()) // nothing shows when it has started
	return o.Over || now.Sub(t.at) >= timing.HeadStart || !o.Running && !o.Moving && !unseen
}

// ChordGap returns how much longer a chord has to wait, so that a relay does not take it for part of a paste.
func ChordGap(o Observation, now time.Time) time.Duration {
	if o.Relaying() && !o.Canonical {
		return timing.PasteGap - now.Sub(o.Traffic.Last)
	}
	return 0
}
