package probe

import "golang.org/x/sys/unix"

const (
	// GetTermios is the request that reads a terminal's settings.
	GetTermios = unix.TIOCGETA
	inputQueue = 0x4004667f // FIONREAD
	// LongestLine is what canonical mode holds, without the line end. The kernel drops the rest.
	LongestLine = 1023
	// PushesLines says whether the end-of-file character can pass on a part of a line. xnu leaves it queued
	// when that part fills the reader's buffer, so a reader of single bytes would see the end of its input.
	PushesLines = false
)
