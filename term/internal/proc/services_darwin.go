package proc

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

// mayListen reports whether a process has a listening socket, or hides its descriptors.
func mayListen(pid int) bool {
	const (
		listDescriptors, entrySize, socketType = 1, 8, 2 // PROC_PIDLISTFDS, proc_fdinfo, PROX_FDTYPE_SOCKET
		socketInfo, optionsAt                  = 3, 188  // PROC_PIDFDSOCKETINFO, and soi_options in socket_fdinfo
	)
	list, err := procInfo(aboutProcess, pid, listDescriptors, 0, 4096*entrySize)
	for entry := range slices.Chunk(list, entrySize) {
		if binary.NativeEndian.Uint32(entry[4:]) != socketType {
			continue
		}
		info, _ := procInfo(aboutDescriptor, pid, socketInfo, uintptr(binary.NativeEndian.Uint32(entry)), 2048)
		if len(info) > optionsAt+2 && binary.NativeEndian.Uint16(info[optionsAt:])&unix.SO_ACCEPTCONN != 0 {
			return true
		}
	}
	return err == unix.EPERM
}
