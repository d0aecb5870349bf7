package luaapi

import "golang.org/x/sys/unix"

const (
	getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA
	longestLine            = 1024 // in canonical mode, with its newline
)
