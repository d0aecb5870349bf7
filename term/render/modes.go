package render

import (
	"fmt"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// SwitchModes returns the sequences that turn the screen's modes on, or off again, in another terminal.
func SwitchModes(s *vt.Screen, on bool) string {
	m := s.Modes
	private := func(n int) [2]string { return [2]string{fmt.Sprintf("\x1b[?%dh", n), fmt.Sprintf("\x1b[?%dl", n)} }
	modes := []struct {
		set bool
		seq [2]string
	}{
		{s.Alt, private(1049)}, // first on and last off, since each screen has its own Kitty flags
		{m.AppCursor, private(1)},
		{m.Backarrow, private(67)},
		{m.Focus, private(1004)},
		{m.Paste, private(2004)},
		{m.Mouse != key.TrackNone, private(int(m.Mouse))},
		{m.MouseFormat != key.FormatX10, private(int(m.MouseFormat))},
		{m.AppKeypad || !on, [2]string{"\x1b=", "\x1b>"}},
		{m.ModifyOtherKeys != 0, [2]string{fmt.Sprintf("\x1b[>4;%dm", m.ModifyOtherKeys), "\x1b[>4m"}},
		{m.Kitty != 0, [2]string{fmt.Sprintf("\x1b[>%du", m.Kitty), "\x1b[<8u"}},
	}
	var seq string
	for _, mode := range modes {
		if mode.set && on {
			seq += mode.seq[0]
		} else if mode.set {
			seq = mode.seq[1] + seq
		}
	}
	return seq
}
