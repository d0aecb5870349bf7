package probe

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/timing"
)

type memory struct{}

func (p *Probe) look(q Query) Evidence {
	e := group(q.Foreground)
	if e.wantsKnock(q.Line) && p.knock() {
		time.Sleep(timing.Burst)
		after := group(q.Foreground)
		e.Reading, e.Turns = after.Running || after.Turns != e.Turns, 0 // the knock itself changes them
	}
	return e
}

// taskInfo is struct proc_taskinfo.
type taskInfo struct {
	_                             [6]uint64
	_                             [8]int32
	switches, threads, running, _ int32
}

func group(id int) Evidence {
	const procInfo, pidInfo, pidTaskInfo, stopped, zombie = 336, 2, 4, 4, 5
	e := Evidence{Hidden: true}
	members, _ := unix.SysctlKinfoProcSlice("kern.proc.pgrp", id)
	for _, m := range members {
		if m.Proc.P_stat == stopped || m.Proc.P_stat == zombie {
			continue
		}
		var task taskInfo // another user's stays zero
		//nolint:staticcheck // x/sys has no wrapper for proc_pidinfo, and cgo is not allowed
		_, _, _ = unix.Syscall6(procInfo, pidInfo, uintptr(m.Proc.P_pid), pidTaskInfo, 0, uintptr(unsafe.Pointer(&task)), unsafe.Sizeof(task))
		if e.Name == "" || task.running > 0 { // the newest comes first
			e.Name = unix.ByteSliceToString(m.Proc.P_comm[:])
		}
		e.Running = e.Running || task.running > 0
		e.Threads += max(int(task.threads), 1)
		e.Turns += uint64(task.switches)
	}
	e.Waiter = e.Name
	return e
}

// knock wakes the threads that sleep in read or select on the terminal, by flushing its input while there is none.
func (p *Probe) knock() bool {
	const flushInput = 1 // FREAD
	p.writing.Lock()
	defer p.writing.Unlock()
	fd, err := openTTY(p.tty)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	unread, err := unix.IoctlGetInt(fd, inputQueue)
	return err == nil && unread == 0 && !p.midLine && unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, flushInput) == nil
}
