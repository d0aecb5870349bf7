package term

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	inputQueue = unix.TIOCINQ
	// longestLine is what canonical mode holds, without the line end. The kernel drops the rest in silence.
	longestLine = 4095
)

// awaitFD blocks until fd is ready, stop is readable or most has passed, and reports
// whether only the first happened. stop may be -1, and most Forever.
func awaitFD(fd int, events int16, stop int, most time.Duration) (bool, error) {
	fds, timeout := [2]unix.PollFd{{Fd: int32(fd), Events: events}, {Fd: int32(stop), Events: readable}}, unix.NsecToTimespec(int64(most))
	for {
		if _, err := unix.Ppoll(fds[:], &timeout, nil); !errors.Is(err, unix.EINTR) {
			return fds[0].Revents != 0 && fds[1].Revents == 0, err
		}
	}
}
