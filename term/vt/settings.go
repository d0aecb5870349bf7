package vt

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

// Settings are what a program may have changed about the terminal, beyond the exported fields of a Screen.
// They are zero on a new terminal, and always on the vt10x engine.
type Settings struct {
	// CursorShape is the number of DECSCUSR: 1 and 2 are a block, 3 and 4 an underline, and 5 and 6 a bar. The odd ones blink.
	CursorShape int
	// Margins bound scrolling. They are zero where they take in the whole screen.
	Margins struct{ Top, Bottom, Left, Right int }
	// Pen is the style that the next text would get.
	Pen Style

	NoWrap, Insert, Origin, ReverseVideo bool
	AppKeypad                            bool // asked for, whether or not it changes any key
	LineDrawing                          bool // a character set other than ASCII is in use
	Recolored                            bool // some colours have been redefined
}

// settings are the parts of the native engine that Settings and Clipboard are made from.
type settings struct {
	flipped                  mode // those that are not at their default
	cursorShape              int
	ownTheme                 *Theme
	top, bottom, left, right int // as distances from the edges
	pen                      cell
	charsets                 charsets
	clipboard                *clipboard
}

func (e *native) settings() settings {
	return settings{e.modes ^ defaultModes, e.cursorShape, e.ownTheme,
		e.top, e.rows - 1 - e.bottom, e.left, e.cols - 1 - e.right, e.ink, e.charsets, e.clipboard}
}

// Settings returns those of the terminal.
func (s *Screen) Settings() Settings {
	flipped := func(m mode) bool { return s.set.flipped&m != 0 }
	set := Settings{
		CursorShape: s.set.cursorShape, Pen: s.tab.style(s.set.pen), LineDrawing: !s.set.charsets.plain(),
		NoWrap: flipped(modeWrap), Insert: flipped(modeInsert), Origin: flipped(modeOrigin),
		ReverseVideo: flipped(modeReverseVideo), AppKeypad: flipped(modeAppKeypad),
	}
	set.Recolored = s.set.ownTheme != nil && *s.theme != *s.set.ownTheme
	if s.set.top+s.set.bottom > 0 {
		set.Margins.Top, set.Margins.Bottom = 1+s.set.top, s.Rows-s.set.bottom
	}
	if s.set.left+s.set.right > 0 {
		set.Margins.Left, set.Margins.Right = 1+s.set.left, s.Cols-s.set.right
	}
	return set
}

// MaxClipboard is the longest text that a program can put on the clipboard.
const MaxClipboard = 1 << 20

type clipboard struct {
	text string
	err  error
}

// Clipboard returns the text that the program last copied with OSC 52, and whether it has copied
// any. It is an error if that was longer than MaxClipboard, or was not in base 64.
func (s *Screen) Clipboard() (text string, set bool, err error) {
	if c := s.set.clipboard; c != nil {
		return c.text, true, c.err
	}
	return "", false, nil
}

// copyToClipboard is OSC 52. All selections are one, and a query gets no answer.
func (e *native) copyToClipboard(command []byte) {
	if _, data, _ := bytes.Cut(command, []byte(";")); string(data) != "?" {
		text, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(data, "="))
		if e.clipboard = (&clipboard{text: string(text)}); err != nil {
			e.clipboard = &clipboard{err: fmt.Errorf("what the program copied is not in base 64: %w", err)}
		} else if len(text) > MaxClipboard {
			e.clipboard = clipboardOverflow()
		}
	}
}

func clipboardOverflow() *clipboard {
	return &clipboard{err: fmt.Errorf("the program copied more than the %d bytes that the clipboard holds", MaxClipboard)}
}

// overflows says whether the string that is being read has no room for more. Only OSC 52 may outgrow maxString.
func (e *native) overflows(more []byte) bool {
	size := len(e.str) + len(more)
	if size <= maxString {
		return false
	}
	const command = "52;"
	start := string(e.str[:min(len(e.str), len(command))]) + string(more[:min(len(more), len(command))])
	if e.state != inOSC || len(start) < len(command) || start[:len(command)] != command {
		return true
	}
	if size <= maxCopy {
		return false
	}
	e.clipboard = clipboardOverflow()
	return true
}

// maxCopy is room for the longest OSC 52.
const maxCopy = MaxClipboard/3*4 + 64
