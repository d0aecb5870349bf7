// Package vt turns a program's output into screens. It has two engines behind
// one interface, and knows no pty, clock or Lua.
//
// In the native engine bytes go one way: the parser splits them into text and
// sequences, a dispatcher for each kind of sequence picks an operation, and the
// operations change rows of cells. Rows that scroll off are packed into the
// history, and a [Screen] is a frozen copy that shares the rows that did not change.
package vt

import (
	"fmt"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/suggest"
)

// The largest screen, and the most rows of scrollback.
const (
	MaxCols       = 2000
	MaxRows       = 1000
	MaxScrollback = 10_000_000
)

// Config describes a new emulator. It has no default size.
type Config struct {
	Engine     string // "native" (also "") or "vt10x"
	Cols, Rows int
	Scrollback int    // rows to keep after they scroll off; 0 keeps none
	Theme      *Theme // nil is the default; it must not change afterwards
}

// Emulator is a terminal without a program. It is not safe across goroutines.
type Emulator interface {
	// Feed takes output. It does not keep p, and the result does not depend
	// on where calls split the bytes.
	Feed(p []byte)
	// Resize changes the size. The native engine wraps the primary screen and
	// its scrollback anew.
	Resize(cols, rows int) error
	// Screen freezes the present state. It returns the same pointer while
	// nothing was fed, resized or marked.
	Screen() *Screen
	// Held returns the screen as it was when the open synchronized update
	// began, the same pointer throughout that update, or nil if none is open.
	Held() *Screen
	// Release ends the open synchronized update. The caller has the clock.
	Release()
	// Replies takes the answers to the queries so far, or nil. The caller owns them.
	Replies() []byte
	// Modes says how the program wants its input encoded.
	Modes() key.Modes
	// Mark makes all text stale: only what is printed from now on is fresh.
	// Before the first Mark all text is fresh.
	Mark()
	// Scrollback gives the numbers of the rows kept, from first up to but not
	// including next. Numbers only grow: a reflow or a clear moves them all on.
	Scrollback() (first, next int64)
	// Line returns a row of scrollback, or the zero Line if it is not kept.
	Line(n int64) Line
	// LinesBefore returns how many lines end in the rows of scrollback before row n, without reading them all.
	LinesBefore(n int64) int
}

// Line is a row of scrollback.
type Line struct {
	Text    string // trailing blanks are trimmed unless Wrapped
	Wrapped bool   // continues on the next row
	Fresh   bool   // some of it was printed since the last Mark
}

// New returns an emulator with a blank screen.
func New(c Config) (Emulator, error) {
	if err := CheckSize(c.Cols, c.Rows); err != nil {
		return nil, err
	}
	if c.Scrollback < 0 || c.Scrollback > MaxScrollback {
		return nil, fmt.Errorf("scrollback must be from 0 to %d rows, not %d", MaxScrollback, c.Scrollback)
	}
	switch c.Engine {
	case "", "native":
		return newNative(c), nil
	case "vt10x":
		return newMinimal(c), nil
	}
	hint := suggest.Hint(c.Engine, []string{"native", "vt10x"})
	return nil, fmt.Errorf("unknown emulator %q (there are native and vt10x)%s", c.Engine, hint)
}

// CheckSize returns an error for a size that no emulator takes.
func CheckSize(cols, rows int) error {
	if cols < 1 || cols > MaxCols {
		return fmt.Errorf("cols must be from 1 to %d, not %d", MaxCols, cols)
	}
	if rows < 1 || rows > MaxRows {
		return fmt.Errorf("rows must be from 1 to %d, not %d", MaxRows, rows)
	}
	return nil
}
