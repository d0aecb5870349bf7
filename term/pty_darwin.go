package term

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
	inputQueue = 0x4004667f // FIONREAD
	// longestLine is what canonical mode holds, without the line end. The kernel drops the rest.
	longestLine = 1023
)

// awaitFD blocks until fd is ready, stop is readable or most has passed, and reports
// whether only the first happened. stop may be -1, and most Forever. Here poll does
// not work on terminals and select not on high descriptors, so it takes a kqueue.
func awaitFD(fd int, events int16, stop int, most time.Duration) (bool, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return false, err
	}
	defer unix.Close(queue)
	wanted := []unix.Kevent_t{{Ident: uint64(fd), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD}}
	if events == writable {
		wanted[0].Filter = unix.EVFILT_WRITE
	}
	if stop >= 0 {
		wanted = append(wanted, unix.Kevent_t{Ident: uint64(stop), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD})
	}
	var timeout *unix.Timespec
	if most != Forever {
		timeout = new(unix.NsecToTimespec(int64(most)))
	}
	for {
		var got [2]unix.Kevent_t
		if n, err := unix.Kevent(queue, wanted, got[:], timeout); !errors.Is(err, unix.EINTR) {
			return n == 1 && got[0].Ident == uint64(fd), err
		}
	}
}
