package backend

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const setTermios = unix.TCSETS

// awaitFD blocks until fd is ready, stop is readable or most has passed, and reports
// whether only the first happened. stop may be -1, and most the longest duration.
func awaitFD(fd int, events int16, stop int, most time.Duration) (bool, error) {
	fds, timeout := [2]unix.PollFd{{Fd: int32(fd), Events: events}, {Fd: int32(stop), Events: unix.POLLIN}}, unix.NsecToTimespec(int64(most))
	for {
		if _, err := unix.Ppoll(fds[:], &timeout, nil); !errors.Is(err, unix.EINTR) {
			return fds[0].Revents != 0 && fds[1].Revents == 0, err
		}
	}
}
