package vt

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/skhost/skhost/term/key"
)

const (
	st                  = "\x1b\\"
	primaryAttributes   = "\x1b[?62;22c" // a VT220 with colour
	secondaryAttributes = "\x1b[>1;10;0c"
	tertiaryAttributes  = "\x1bP!|00000000" + st
	versionReport       = "\x1bP>|skhost" + st
)

// maxReplies is the most bytes of answers that wait to be taken.
const maxReplies = 64 << 10

// replies gathers answers to queries.
type replies struct{ pending []byte }

// Write keeps one answer, or drops it whole if too many wait.
func (r *replies) Write(p []byte) (int, error) {
	if len(r.pending)+len(p) <= maxReplies {
		r.pending = append(r.pending, p...)
	}
	return len(p), nil
}

func (r *replies) take() []byte {
	p := r.pending
	r.pending = nil
	return p
}

func (e *native) reply(text string) { _, _ = e.replies.Write([]byte(text)) }

func (e *native) replyf(format string, args ...any) { fmt.Fprintf(&e.replies, format, args...) }

// reportStatus is DSR.
func (e *native) reportStatus() {
	x, y := e.home()
	row, col := max(e.y-y, 0)+1, max(e.x-x, 0)+1
	switch dec, n := e.private == '?', e.param(0); {
	case n == 5 && !dec:
		e.reply("\x1b[0n")
	case n == 6 && !dec:
		e.replyf("\x1b[%d;%dR", row, col)
	case n == 6:
		e.replyf("\x1b[?%d;%dR", row, col)
	case n == 996 && dec && e.theme.Dark():
		e.reply("\x1b[?997;1n")
	case n == 996 && dec:
		e.reply("\x1b[?997;2n")
	}
}

// reportMode is DECRQM.
func (e *native) reportMode() {
	number := e.param(0)
	marker, m, on := "", ansiMode(number), e.is(ansiMode(number))
	if e.private == '?' {
		marker, m, on = "?", decMode(number), e.modeIsOn(number)
	}
	status := 2
	if m == 0 {
		status = 0
	} else if on {
		status = 1
	}
	e.replyf("\x1b[%s%d;%d$y", marker, number, status)
}

// windowOperation is XTWINOPS. The title is never reported: a program could use that to type.
func (e *native) windowOperation() {
	iconOnly := e.param(1) == 1
	switch n := e.param(0); {
	case n == 11:
		e.reply("\x1b[1t")
	case n == 14 || n == 15:
		e.replyf("\x1b[%d;%d;%dt", n-10, e.rows*key.CellHeight, e.cols*key.CellWidth)
	case n == 16:
		e.replyf("\x1b[6;%d;%dt", key.CellHeight, key.CellWidth)
	case n == 18 || n == 19:
		e.replyf("\x1b[%d;%d;%dt", n-10, e.rows, e.cols)
	case n == 22 && !iconOnly:
		e.titles = pushBounded(e.titles, e.title)
	case n == 23 && !iconOnly && len(e.titles) > 0:
		last := len(e.titles) - 1
		e.title, e.titles = e.titles[last], e.titles[:last]
	}
}

// dispatchDCS answers DECRQSS and XTGETTCAP.
func (e *native) dispatchDCS() {
	if len(e.str) < 2 {
		return
	}
	switch string(e.str[:2]) {
	case "$q":
		e.reportSetting(string(e.str[2:]))
	case "+q":
		for name := range strings.SplitSeq(string(e.str[2:]), ";") {
			e.reportCapability(name)
		}
	}
}

func (e *native) reportSetting(name string) {
	var value string
	switch name {
	case "m":
		value = e.pen.sgr()
	case "r":
		value = fmt.Sprintf("%d;%d", e.top+1, e.bottom+1)
	case "s":
		value = fmt.Sprintf("%d;%d", e.left+1, e.right+1)
	case " q":
		value = fmt.Sprint(max(e.cursorShape, 1))
	default:
		e.reply("\x1bP0$r" + st)
		return
	}
	e.reply("\x1bP1$r" + value + name + st)
}

func (e *native) reportCapability(hexName string) {
	name, err := hex.DecodeString(hexName)
	if err != nil {
		// Only hex digits are ever sent back, so that a program cannot use this to type.
		e.reply("\x1bP0+r" + st)
		return
	}
	var value string
	switch string(name) {
	case "TN", "name":
		value = "xterm-256color"
	case "Co", "colors":
		value = "256"
	case "RGB":
		value = "8"
	default:
		e.reply("\x1bP0+r" + hexName + st)
		return
	}
	e.replyf("\x1bP1+r%s=%X%s", hexName, value, st)
}
