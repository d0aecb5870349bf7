package socket

import "golang.org/x/sys/unix"

// peerUser returns the user at the other end of a socket, or -1.
func peerUser(fd int) int {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return -1
	}
	return int(peer.Uid)
}
