package probe

import "golang.org/x/sys/unix"

const (
	// GetTermios is the request that reads a terminal's settings.
	GetTermios = unix.TCGETS
	inputQueue = unix.TIOCINQ
	// LongestLine is what canonical mode holds, without the line end. The kernel drops the rest in silence.
	LongestLine = 4095
	// PushesLines says whether the end-of-file character can pass on a part of a line.
	PushesLines = true
)
