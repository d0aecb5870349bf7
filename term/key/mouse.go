package key

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/skhost/skhost/term/suggest"
)

// ErrNoMouse reports a mouse event for a program that did not ask for any.
var ErrNoMouse = errors.New("the program has not turned on mouse reporting")

// Action is what the mouse does.
type Action int

// The mouse actions. A Move with a button is a drag.
const (
	Press Action = iota
	Release
	Move
)

// Button is a mouse button or a direction of the wheel.
type Button int

// The buttons, in the groups of four in which the protocol numbers them.
const (
	Left Button = iota
	Middle
	Right
	NoButton
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
	Back
	Forward
)

var (
	actionNames = []string{"press", "release", "move"}
	buttonNames = []string{"left", "middle", "right", "none", "wheel_up", "wheel_down", "wheel_left", "wheel_right", "back", "forward"}
)

// ParseAction reads "press", "release" or "move".
func ParseAction(name string) (Action, error) {
	return parseName[Action]("mouse action", name, actionNames)
}

// ParseButton reads a name such as "left", "none" or "wheel_up".
func ParseButton(name string) (Button, error) {
	return parseName[Button]("mouse button", name, buttonNames)
}

func parseName[T ~int](what, name string, names []string) (T, error) {
	folded := fold(name)
	if i := slices.IndexFunc(names, func(n string) bool { return fold(n) == folded }); i >= 0 {
		return T(i), nil
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = fmt.Sprintf("; use one of %q", names)
	}
	return 0, fmt.Errorf("unknown %s %.40q%s", what, name, hint)
}

// String returns the name that ParseAction reads.
func (a Action) String() string { return nameAt(actionNames, int(a)) }

// String returns the name that ParseButton reads.
func (b Button) String() string { return nameAt(buttonNames, int(b)) }

func nameAt(names []string, i int) string {
	if i < 0 || i >= len(names) {
		return ""
	}
	return names[i]
}

func (b Button) isWheel() bool { return b >= WheelUp && b <= WheelRight }

// String returns "x10", "normal", "button", "any", or "" when tracking is off.
func (t Tracking) String() string {
	switch t {
	case TrackX10:
		return "x10"
	case TrackNormal:
		return "normal"
	case TrackButton:
		return "button"
	case TrackAny:
		return "any"
	}
	return ""
}

// Mouse is one mouse event. Rows and columns count from 1.
type Mouse struct {
	Action   Action
	Button   Button
	Mods     Mods
	Row, Col int
}

// The parts of an event's code, and the offset that makes its bytes printable.
const (
	mouseModShift = 2
	mouseMotion   = 32
	mouseGroup    = 64
	mouseOffset   = 32
)

// Encode returns the report of the event, or the arrow key that stands for the wheel. Otherwise
// it returns ErrNoMouse if tracking is off, and nil without an error for an event that the tracking mode leaves out.
func (e Mouse) Encode(m Modes) ([]byte, error) {
	if m.Mouse == TrackNone && m.WheelAsArrows && e.Button.isWheel() {
		if e.Action != Press {
			return nil, nil
		}
		arrow := [...]rune{keyUp, keyDown, keyLeft, keyRight}[e.Button-WheelUp]
		return Chord{code: arrow}.appendLegacy(nil, m), nil
	}
	if m.Mouse == TrackNone {
		return nil, ErrNoMouse
	}
	if err := e.check(m.MouseFormat); err != nil || !e.reported(m.Mouse) {
		return nil, err
	}
	code := int(e.Button)/4*mouseGroup + int(e.Button)%4
	sgr := m.MouseFormat == FormatSGR || m.MouseFormat == FormatSGRPixels
	final := byte('M')
	switch {
	case e.Action == Move:
		code += mouseMotion
	case e.Action == Release && sgr:
		final = 'm'
	case e.Action == Release:
		code = int(NoButton) // the older formats do not say which button came up
	}
	if m.Mouse != TrackX10 {
		code |= int(e.Mods) << mouseModShift
	}

	x, y := e.Col, e.Row
	switch m.MouseFormat {
	case FormatSGRPixels:
		x, y = x*CellWidth-CellWidth/2, y*CellHeight-CellHeight/2
		fallthrough
	case FormatSGR:
		return append(appendParams([]byte(csi+"<"), code, x, y), final), nil
	case FormatURXVT:
		return appendCSI(nil, 'M', code+mouseOffset, x, y), nil
	}
	b := []byte(csi + "M")
	for _, n := range [...]int{code, x, y} {
		if m.MouseFormat == FormatUTF8 {
			b = utf8.AppendRune(b, rune(n+mouseOffset))
		} else {
			b = append(b, byte(n+mouseOffset))
		}
	}
	return b, nil
}

func (e Mouse) check(format MouseFormat) error {
	limit := math.MaxUint16 // the most that a terminal's size can be
	switch format {
	case FormatX10:
		limit = 0xff - mouseOffset
	case FormatUTF8:
		limit = 0x7ff - mouseOffset
	}
	switch {
	case e.Action.String() == "" || e.Button.String() == "":
		return fmt.Errorf("no such mouse event: action %d, button %d", e.Action, e.Button)
	case e.Action == Press && e.Button == NoButton:
		return errors.New("a mouse press needs a button")
	case e.Mods&^(Shift|Alt|Ctrl) != 0:
		return errors.New("mouse reports can carry only shift, alt and ctrl")
	case e.Row < 1 || e.Col < 1:
		return fmt.Errorf("row %d, column %d is no mouse position: rows and columns count from 1", e.Row, e.Col)
	case e.Row > limit || e.Col > limit:
		return fmt.Errorf("row %d, column %d is past %d, the most that the program's mouse format can report", e.Row, e.Col, limit)
	}
	return nil
}

func (e Mouse) reported(t Tracking) bool {
	switch {
	case t == TrackX10:
		return e.Action == Press && e.Button <= Right
	case e.Button.isWheel():
		return e.Action == Press
	case e.Action == Move:
		return t == TrackAny || t == TrackButton && e.Button != NoButton
	}
	return true
}

// decodeMouse is the inverse of Encode, from the numbers in a report.
func decodeMouse(code, x, y int, released bool, format MouseFormat) Event {
	if format == FormatSGRPixels {
		x, y = max(1, (x+CellWidth-1)/CellWidth), max(1, (y+CellHeight-1)/CellHeight)
	}
	e := Mouse{
		Button: Button(code/mouseGroup*4 + code%4),
		Mods:   Mods(code>>mouseModShift) & (Shift | Alt | Ctrl),
		Row:    y,
		Col:    x,
	}
	switch {
	case code&mouseMotion != 0:
		e.Action = Move
	case released || e.Button == NoButton:
		e.Action = Release
	}
	if e.check(FormatSGR) != nil {
		return Event{Kind: UnknownEvent}
	}
	return Event{Kind: MouseEvent, Mouse: e}
}
