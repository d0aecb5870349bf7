package sshtest

import "golang.org/x/sys/unix"

// unshareMounts gives the calling thread, and the processes that it starts, mounts of their own.
func unshareMounts() error { return unix.Unshare(unix.CLONE_NEWNS) }
