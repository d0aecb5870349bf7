package probe

import (
	"time"

	"golang.org/x/sys/unix"
)

// Line is the state of the kernel's side of a terminal.
type Line struct {
	Canonical   bool // the kernel edits lines, and the program reads them whole
	Echo        bool
	EOF         byte
	ReadTimeout time.Duration // how long the settings let a read block (VTIME), or 0 for ever
	Foreground  int           // the process group
	// Unread counts the input that the program could read now; in canonical mode that is whole lines only.
	Unread int
}

// ReadLine takes both ends of a pty. What cannot be read is left zero.
func ReadLine(master, slave int) Line {
	var l Line
	// Input crosses the pty in a kernel worker. A poll that finds none waits for that worker.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(slave), Events: unix.POLLIN}}, 0)
	l.Unread, _ = unix.IoctlGetInt(slave, inputQueue)
	l.Foreground, _ = unix.IoctlGetInt(master, unix.TIOCGPGRP)
	if settings, err := unix.IoctlGetTermios(master, GetTermios); err == nil {
		l.Canonical, l.Echo = settings.Lflag&unix.ICANON != 0, settings.Lflag&unix.ECHO != 0
		l.EOF = settings.Cc[unix.VEOF]
		if !l.Canonical && settings.Cc[unix.VMIN] == 0 {
			l.ReadTimeout = time.Duration(settings.Cc[unix.VTIME]) * time.Second / 10
		}
	}
	return l
}

// openTTY opens a terminal without taking it over.
func openTTY(path string) (int, error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}
