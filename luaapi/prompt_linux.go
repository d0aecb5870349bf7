package luaapi

import "golang.org/x/sys/unix"

const (
	getTermios, setTermios = unix.TCGETS, unix.TCSETS
	longestLine            = 4096 // in canonical mode, with its newline
)
