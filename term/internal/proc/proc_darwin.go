package proc

import (
	"iter"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func (c *Child) start(path string, args []string, attr *syscall.ProcAttr) (err error) {
	c.Pid, err = syscall.ForkExec(path, args, attr)
	return err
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
	info.Session, err = unix.Getsid(pid)
	return info, err
}

// environ returns a process's arguments and environment, as entries that end in NUL.
func environ(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

// candidates yields pids among which are all of the child's descendants.
func (c *Child) candidates() iter.Seq[int] {
	return func(yield func(int) bool) {
		all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
		for i := range all {
			if !yield(int(all[i].Proc.P_pid)) {
				return
			}
		}
	}
}
