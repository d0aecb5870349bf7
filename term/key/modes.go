// Package key turns chords, text, pastes and mouse events into the bytes that a
// terminal sends, under the modes that the program set. It knows no pty or clock.
package key

// Modes are the settings with which a program chooses how its input is encoded.
// The zero value is a terminal that has just been reset.
type Modes struct {
	AppCursor       bool // DECCKM, mode 1
	AppKeypad       bool // DECNKM, mode 66, while mode 1035 is off
	Backarrow       bool // DECBKM, mode 67: Backspace sends BS
	Newline         bool // LNM, ANSI mode 20: Enter sends CR LF
	ModifyOtherKeys int  // the level of CSI > 4 ; n m
	Kitty           int  // the Kitty keyboard flags of the active screen
	Paste           bool // bracketed paste, mode 2004
	Focus           bool // focus reports, mode 1004
	WheelAsArrows   bool // alternate scroll, mode 1007, while the alternate screen is on
	Mouse           Tracking
	MouseFormat     MouseFormat
}

// Tracking says which mouse events a program asked for. Its values are the DEC mode numbers.
type Tracking int

// The tracking modes.
const (
	TrackNone   Tracking = 0
	TrackX10    Tracking = 9    // presses
	TrackNormal Tracking = 1000 // presses, releases and the wheel
	TrackButton Tracking = 1002 // also motion with a button down
	TrackAny    Tracking = 1003 // also all motion
)

// MouseFormat says how mouse events are written. Its values are the DEC mode numbers.
type MouseFormat int

// The mouse formats.
const (
	FormatX10       MouseFormat = 0
	FormatUTF8      MouseFormat = 1005
	FormatSGR       MouseFormat = 1006
	FormatURXVT     MouseFormat = 1015
	FormatSGRPixels MouseFormat = 1016
)

// CellWidth and CellHeight are the size in pixels that a cell is said to have,
// in window reports and pixel mouse events.
const (
	CellWidth  = 10
	CellHeight = 19
)
