package term

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	inputQueue = unix.TIOCINQ
	// longestLine is what canonical mode holds, without the line end. The kernel drops the rest in silence.
	longestLine = 4095
)

// awaitInput blocks until fd or stop is readable, and reports whether only fd is.
func awaitInput(fd, stop int) (bool, error) {
	for {
		fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
		if _, err := unix.Poll(fds, -1); !errors.Is(err, unix.EINTR) {
			return err == nil && fds[1].Revents == 0, err
		}
	}
}
