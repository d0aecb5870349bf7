package transport

import "golang.org/x/sys/unix"

// exclusive reports whether a program asked to have the device to itself, which Linux does not enforce against root.
func exclusive(fd int) bool {
	set, _ := unix.IoctlGetInt(fd, unix.TIOCGEXCL)
	return set != 0
}
