package vt

import (
	"cmp"

	"github.com/skhost/skhost/term/key"
)

// native is the default engine. Inside it, rows and columns count from 0.
type native struct {
	cursor
	ink     cell // what printing adds to a rune: pen, stamp and protection
	stamp   cell
	last    rune   // what REP repeats
	cluster []byte // room in which to build a cluster

	cols, rows               int
	top, bottom, left, right int // the margins, all inclusive
	tabs                     []bool

	*grid     // the one that is showing
	primary   grid
	alternate grid // without lines until first used
	history   history

	parser
	recall  recall
	tab     interner
	sweepAt int // the weight of tab at which it is rebuilt

	modes, savedModes mode
	input, savedInput key.Modes // the parts that modes and the grid do not hold
	cursorShape       int
	theme, ownTheme   *Theme // with and without the colours that the program redefined
	title             string
	titles            []string
	clipboard         *clipboard
	bells             int
	shell             Shell
	replies           replies

	screen *Screen // the present state, or nil if that is not frozen yet
	held   *Screen
}

// grid is the primary or the alternate screen.
type grid struct {
	lines []*row // a window that slides along ring as the screen scrolls
	ring  []*row
	saved cursor // by DECSC
	kitty []int  // the stack of Kitty keyboard flags
}

// allocate gives g blank lines, which take no room for cells until written.
func (g *grid) allocate(rows int) {
	store := make([]row, rows)
	g.ring = make([]*row, 2*rows)
	g.lines = g.ring[:rows]
	for y := range store {
		g.lines[y] = &store[y]
	}
}

func newNative(c Config) *native {
	e := &native{cols: c.Cols, rows: c.Rows, stamp: stampOne, tab: newInterner(), sweepAt: minSweep}
	e.history.limit, e.ownTheme = c.Scrollback, cmp.Or(c.Theme, &plainTheme)
	e.primary.allocate(c.Rows)
	e.reset()
	return e
}

// reset is RIS. It empties the scrollback, as xterm.js and Ghostty do.
func (e *native) reset() {
	e.grid, e.alternate = &e.primary, grid{}
	e.cursor, e.last, e.kitty = cursor{}, 0, nil
	e.modes, e.savedModes, e.input, e.savedInput = defaultModes, defaultModes, key.Modes{}, key.Modes{}
	e.theme, e.title, e.titles, e.held = e.ownTheme, "", nil, nil
	e.softReset()
	e.eraseRows(0, e.rows)
	e.history.clear()
	e.tabs = e.tabs[:0]
	e.extendTabs()
}

// softReset is DECSTR: it leaves the text and the cursor's position.
func (e *native) softReset() {
	const affected = modeInsert | modeOrigin | modeWrap | modeReverseWrap | modeReverseWrapAll |
		modeCursorVisible | modeAppCursor | modeAppKeypad | modeSideMargins
	e.modes = e.modes&^affected | defaultModes&affected
	e.cursor = cursor{x: e.x, y: e.y, pending: e.pending}
	e.saved, e.cursorShape, e.input.ModifyOtherKeys = cursor{}, 0, 0
	e.resetMargins()
	e.loadPen()
}

// loadPen must follow every change to the pen, the stamp or protection.
func (e *native) loadPen() {
	e.ink = e.tab.penCell(e.pen) | e.stamp
	if e.protected {
		e.ink |= cellProtected
	}
}

// blank returns what erasure leaves: the pen's background and nothing else.
func (e *native) blank() cell {
	if e.pen.bg() == 0 {
		return 0
	}
	return e.tab.penCell(pen{look: packLook(0, e.pen.bg(), 0)})
}

// eachCell replaces every cell in use, on both screens.
func (e *native) eachCell(change func(cell) cell) {
	for _, g := range [...]*grid{&e.primary, &e.alternate} {
		for _, r := range g.lines {
			for x, c := range r.cells[:r.used] {
				r.cells[x] = change(c)
			}
			r.dirty = true
		}
	}
}

func (e *native) onAlternate() bool { return e.grid == &e.alternate }

func (e *native) Screen() *Screen {
	if e.screen == nil {
		e.screen = e.freeze()
	}
	return e.screen
}

func (e *native) freeze() *Screen {
	rows := make([]frozenRow, e.rows)
	for y, r := range e.lines {
		rows[y] = r.freeze()
	}
	return &Screen{
		Cols: e.cols, Rows: e.rows,
		Cursor: Cursor{Row: e.y + 1, Col: e.x + 1, Visible: e.is(modeCursorVisible)},
		Title:  e.title, Alt: e.onAlternate(), Bells: e.bells, Modes: e.Modes(), Shell: e.shell,
		tab: e.tab.tables, rows: rows, set: e.settings(), stamp: e.stamp, pending: e.pending, theme: e.theme,
	}
}

func (e *native) Held() *Screen { return e.held }

func (e *native) Release() {
	e.modes &^= modeSync
	e.held = nil
}

func (e *native) Replies() []byte { return e.replies.take() }

func (e *native) Mark() {
	if e.stamp == stampMask {
		// Stamps are about to be used again, and old cells must not pass for new.
		e.eachCell(func(c cell) cell { return c &^ stampMask })
		e.stamp = 0
	}
	e.stamp += stampOne
	e.loadPen()
	e.history.freshFrom = e.history.next
	e.screen = nil
	if e.held != nil {
		e.held.outdated.Store(true)
	}
}

func (e *native) Scrollback() (first, next int64) { return e.history.first, e.history.next }

func (e *native) LinesBefore(n int64) int { return e.history.linesBefore(n) }

func (e *native) Line(n int64) Line {
	if n < e.history.first || n >= e.history.next {
		return Line{}
	}
	return e.history.at(n).line()
}
