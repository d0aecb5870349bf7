package probe

import "golang.org/x/sys/unix"

const (
	// GetTermios is the request that reads a terminal's settings.
	GetTermios = unix.TIOCGETA
	inputQueue = 0x4004667f // FIONREAD
	// LongestLine is what canonical mode holds, without the line end. The kernel drops the rest.
	LongestLine = 1023
)
