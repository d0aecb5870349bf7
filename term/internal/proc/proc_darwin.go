package proc

import (
	"encoding/binary"
	"iter"
	"os/signal"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (c *Child) start(path string, args []string, attr *syscall.ProcAttr) (err error) {
	if c.Pid, err = syscall.ForkExec(path, args, attr); err == nil {
		id, _ := uniqueIDs(c.Pid)
		c.knownIDs = map[uint64]bool{id: true}
	}
	return err
}

// The calls of proc_info.
const (
	aboutProcess    = 2 // PROC_INFO_CALL_PIDINFO
	aboutDescriptor = 3 // PROC_INFO_CALL_PIDFDINFO
)

// procInfo returns at most size bytes from the system call behind libproc.
func procInfo(call uintptr, pid int, flavor, arg uintptr, size int) ([]byte, error) {
	const sysProcInfo = 336
	buf := make([]byte, size)
	n, _, errno := syscall.Syscall6(sysProcInfo, call, uintptr(pid), flavor, arg, uintptr(unsafe.Pointer(&buf[0])), uintptr(size))
	if errno != 0 {
		return nil, errno
	}
	return buf[:n], nil
}

// uniqueIDs returns the numbers of a process and of the one that forked it, which are never
// reused, or zeros. They find the daemons among Apple's programs, whose environment is hidden.
func uniqueIDs(pid int) (id, forkedBy uint64) {
	const flavor, size = 17, 56 // PROC_PIDUNIQIDENTIFIERINFO, which starts with a UUID
	info, _ := procInfo(aboutProcess, pid, flavor, 0, size)
	if len(info) < size {
		return 0, 0
	}
	return binary.NativeEndian.Uint64(info[16:]), binary.NativeEndian.Uint64(info[24:])
}

// limits returns nothing, since macOS does not show those of another process.
func limits(int) []byte { return nil }

func ignored(sig syscall.Signal) bool { return signal.Ignored(sig) }

// clock returns the time in the unit of Info.Start: microseconds since 1970. It
// runs a little behind, in case the system's clock is set back.
func clock() uint64 { return uint64(time.Now().Add(-time.Minute).UnixMicro()) }

// Stat describes a process.
func Stat(pid int) (Info, error) {
	const zombie = 5 // SZOMB
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Info{}, err
	}
	info := Info{
		Pid: pid, Name: unix.ByteSliceToString(k.Proc.P_comm[:]), State: 'S',
		Parent: int(k.Eproc.Ppid), Group: int(k.Eproc.Pgid), Start: uint64(k.Proc.P_starttime.Nano() / 1e3),
	}
	if k.Proc.P_stat == zombie {
		info.State = 'Z'
		return info, nil
	}
	info.TTY = max(int(k.Eproc.Tdev), 0)
	info.id, info.forkedBy = uniqueIDs(pid)
	info.Session, err = unix.Getsid(pid)
	return info, err
}

// environ returns a process's arguments and environment, as entries that end in NUL.
func environ(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

// laterPids returns nil, since one call lists all processes here.
func (c *Child) laterPids() iter.Seq[int] { return nil }

// allPids yields the pid of each process.
func allPids() iter.Seq[int] {
	return func(yield func(int) bool) {
		all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
		for i := range all {
			if !yield(int(all[i].Proc.P_pid)) {
				return
			}
		}
	}
}
