package probe

import "golang.org/x/sys/unix"

// The older calls that newer architectures left out.
const (
	sysPoll      = unix.SYS_POLL
	sysSelect    = unix.SYS_SELECT
	sysEpollWait = unix.SYS_EPOLL_WAIT
)
