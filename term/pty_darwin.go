package term

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
	inputQueue = 0x4004667f // FIONREAD
	// longestLine is what canonical mode holds, without the line end. The kernel drops the rest.
	longestLine = 1023
)

// awaitInput blocks until fd or stop is readable, and reports whether only fd is. Here poll does not work on terminals.
func awaitInput(fd, stop int) (bool, error) {
	if max(fd, stop) >= unix.FD_SETSIZE {
		return false, unix.EMFILE
	}
	for {
		var set unix.FdSet
		set.Set(fd)
		set.Set(stop)
		if _, err := unix.Select(max(fd, stop)+1, &set, nil, nil, nil); !errors.Is(err, unix.EINTR) {
			return err == nil && !set.IsSet(stop), err
		}
	}
}
