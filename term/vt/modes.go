package vt

import (
	"bytes"
	"sync/atomic"

	"github.com/skhost/skhost/term/key"
)

// mode is a set of on-or-off modes.
type mode uint32

const (
	modeInsert mode = 1 << iota
	modeNewline
	modeAppCursor
	modeReverseVideo
	modeOrigin
	modeWrap
	modeCursorBlink
	modeCursorVisible
	modeReverseWrap
	modeReverseWrapAll
	modeAppKeypad
	modeBackarrow
	modeSideMargins
	modeFocus
	modeAlternateScroll
	modeNumLock
	modePaste
	modeSync
	modeGraphemes

	// These are kept elsewhere, and have a bit only for XTSAVE.
	modeAlternate
	modeTracking
	modeMouseFormat

	defaultModes = modeWrap | modeCursorVisible | modeNumLock
)

func (m *mode) set(bits mode, on bool) {
	if on {
		*m |= bits
	} else {
		*m &^= bits
	}
}

// is says whether any of the modes m is on.
func (e *native) is(m mode) bool { return e.modes&m != 0 }

// ansiMode returns the mode that SM gives a number, or 0.
func ansiMode(number int) mode {
	switch number {
	case 4:
		return modeInsert
	case 20:
		return modeNewline
	}
	return 0
}

// decMode returns the mode that DECSET gives a number, or 0.
func decMode(number int) mode {
	switch number {
	case 1:
		return modeAppCursor
	case 5:
		return modeReverseVideo
	case 6:
		return modeOrigin
	case 7:
		return modeWrap
	case 12:
		return modeCursorBlink
	case 25:
		return modeCursorVisible
	case 45:
		return modeReverseWrap
	case 66:
		return modeAppKeypad
	case 67:
		return modeBackarrow
	case 69:
		return modeSideMargins
	case 1004:
		return modeFocus
	case 1007:
		return modeAlternateScroll
	case 1035:
		return modeNumLock
	case 1045:
		return modeReverseWrapAll
	case 2004:
		return modePaste
	case 2026:
		return modeSync
	case 2027:
		return modeGraphemes
	case 47, 1047, 1049:
		return modeAlternate
	case 9, 1000, 1002, 1003:
		return modeTracking
	case 1005, 1006, 1015, 1016:
		return modeMouseFormat
	}
	return 0
}

// modeIsOn says whether the DEC mode with that number is set.
func (e *native) modeIsOn(number int) bool {
	switch m := decMode(number); m {
	case modeAlternate:
		return e.onAlternate()
	case modeTracking:
		return int(e.input.Mouse) == number
	case modeMouseFormat:
		return int(e.input.MouseFormat) == number
	default:
		return e.is(m)
	}
}

// setMode is DECSET and DECRST. ahead is output that is sure to be read before Feed returns.
func (e *native) setMode(number int, on bool, ahead []byte) {
	switch m := decMode(number); m {
	case modeAlternate:
		e.switchScreen(number, on)
	case modeTracking:
		if e.input.Mouse = key.TrackNone; on {
			e.input.Mouse = key.Tracking(number)
		}
	case modeMouseFormat:
		if on {
			e.input.MouseFormat = key.MouseFormat(number)
		} else if e.modeIsOn(number) {
			e.input.MouseFormat = key.FormatX10
		}
	case modeSync:
		if on {
			e.hold(ahead)
		} else {
			e.Release()
		}
	default:
		e.modes.set(m, on)
		switch {
		case m == modeOrigin:
			e.moveTo(0, 0)
		case m == modeSideMargins && !on:
			e.left, e.right = 0, e.cols-1
		case number == 1048 && on:
			e.saveCursor()
		case number == 1048:
			e.restoreCursor()
		}
	}
}

// saveMode is XTSAVE. As in xterm, the mouse modes of one kind share a place.
func (e *native) saveMode(number int) {
	switch m := decMode(number); m {
	case modeTracking:
		e.savedInput.Mouse = e.input.Mouse
	case modeMouseFormat:
		e.savedInput.MouseFormat = e.input.MouseFormat
	default:
		e.savedModes.set(m, e.modeIsOn(number))
	}
}

// restoreMode is XTRESTORE.
func (e *native) restoreMode(number int) {
	switch m := decMode(number); m {
	case 0:
	case modeTracking:
		e.input.Mouse = e.savedInput.Mouse
	case modeMouseFormat:
		e.input.MouseFormat = e.savedInput.MouseFormat
	default:
		e.setMode(number, e.savedModes&m != 0, nil)
	}
}

// hold opens a synchronized update.
func (e *native) hold(ahead []byte) {
	if e.is(modeSync) {
		return
	}
	e.modes |= modeSync
	// Nobody can ask for the held screen of an update that ends within this Feed.
	const lookahead = 16 << 10
	if !bytes.Contains(ahead[:min(len(ahead), lookahead)], []byte("\x1b[?2026l")) {
		e.held = e.freeze()
		e.held.outdated = new(atomic.Bool)
	}
}

// switchScreen goes to or from the alternate screen. Mode 1047 clears that on
// leaving; 1049 clears it on entering, and keeps the primary screen's cursor.
func (e *native) switchScreen(number int, alternate bool) {
	if !alternate {
		if number == 1047 && e.onAlternate() {
			e.eraseRows(0, e.rows)
		}
		if e.grid = &e.primary; number == 1049 {
			e.restoreCursor()
		}
		return
	}
	if number == 1049 {
		e.saveCursor()
	}
	if e.grid = &e.alternate; e.lines == nil {
		e.allocate(e.rows)
	}
	if number == 1049 {
		e.eraseRows(0, e.rows)
	}
}

func (e *native) Modes() key.Modes {
	m := e.input
	m.AppCursor = e.is(modeAppCursor)
	m.AppKeypad = e.is(modeAppKeypad) && !e.is(modeNumLock)
	m.Backarrow = e.is(modeBackarrow)
	m.Newline = e.is(modeNewline)
	m.Paste = e.is(modePaste)
	m.Focus = e.is(modeFocus)
	m.WheelAsArrows = e.is(modeAlternateScroll) && e.onAlternate()
	m.Kitty = e.kittyFlags()
	return m
}

const (
	maxStack  = 16 // entries in the title stack and in each Kitty stack
	kittyMask = 31
)

// pushBounded adds to a stack, which forgets its oldest entry when full.
func pushBounded[T any](stack []T, v T) []T {
	if len(stack) == maxStack {
		stack = stack[:copy(stack, stack[1:])]
	}
	return append(stack, v)
}

func (g *grid) kittyFlags() int {
	if len(g.kitty) == 0 {
		return 0
	}
	return g.kitty[len(g.kitty)-1]
}

func (g *grid) pushKitty(flags int) { g.kitty = pushBounded(g.kitty, flags&kittyMask) }

// changeKitty sets (1), adds (2) or removes (3) flags at the top of the stack.
func (g *grid) changeKitty(flags, how int) {
	switch how {
	case 1:
	case 2:
		flags |= g.kittyFlags()
	case 3:
		flags = g.kittyFlags() &^ flags
	default:
		return
	}
	g.kitty = g.kitty[:max(0, len(g.kitty)-1)]
	g.pushKitty(flags)
}
