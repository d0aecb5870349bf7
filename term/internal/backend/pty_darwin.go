package backend

import (
	"errors"
	"math"
	"time"

	"golang.org/x/sys/unix"
)

const setTermios = unix.TIOCSETA

// awaitFD blocks until fd is ready, stop is readable or most has passed, and reports
// whether only the first happened. stop may be -1, and most the longest duration. Here poll does
// not work on terminals and select not on high descriptors, so it takes a kqueue.
func awaitFD(fd int, events int16, stop int, most time.Duration) (bool, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return false, err
	}
	defer unix.Close(queue)
	wanted := []unix.Kevent_t{{Ident: uint64(fd), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD}}
	if events == unix.POLLOUT {
		wanted[0].Filter = unix.EVFILT_WRITE
	}
	if stop >= 0 {
		wanted = append(wanted, unix.Kevent_t{Ident: uint64(stop), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD})
	}
	var timeout *unix.Timespec
	if most != math.MaxInt64 {
		timeout = new(unix.NsecToTimespec(int64(most)))
	}
	for {
		var got [2]unix.Kevent_t
		if n, err := unix.Kevent(queue, wanted, got[:], timeout); !errors.Is(err, unix.EINTR) {
			return n == 1 && got[0].Ident == uint64(fd), err
		}
	}
}
