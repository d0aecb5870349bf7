package proc

import (
	"bytes"
	"errors"
	"iter"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (c *Child) start(path string, args []string, attr *syscall.ProcAttr) (err error) {
	if c.Pid, err = syscall.ForkExec(path, args, attr); err != nil {
		return err
	}
	if !c.keep {
		// Daemons clear, overwrite or hide their environment, so the marker also goes into a limit
		// that is inherited and that Linux does not enforce. If that is refused, the variable remains.
		_ = unix.Prlimit(c.Pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: c.marker, Max: unix.RLIM_INFINITY}, nil)
	}
	// Asking clone for it would make the start itself fail wherever that is refused, as under qemu-user.
	if pidfd, err := unix.PidfdOpen(c.Pid, 0); err == nil {
		_ = unix.SetNonblock(pidfd, true) // if it stays blocking, Wait falls back to wait4
		c.pidfd = os.NewFile(uintptr(pidfd), "pidfd")
	}
	return nil
}

// limits returns a process's resource limits, as text.
func limits(pid int) []byte {
	data, _ := ReadFile("/proc/"+strconv.Itoa(pid)+"/limits", nil)
	return data
}

// ignored asks the kernel, since package signal does not know of an inherited SIGTSTP, SIGTTIN or SIGTTOU.
func ignored(sig syscall.Signal) bool {
	const sigIgn, maskSize = 1, 8
	var action [4]uint64 // the handler comes first
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
	return errno == 0 && action[0] == sigIgn
}

// clock returns the time in the unit of Info.Start: hundredths of a second since boot.
func clock() uint64 {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) != nil {
		return 0
	}
	return uint64(now.Nano() / 1e7)
}

// ReadFile appends a file of /proc to buf, with none of the extra system calls of package os.
func ReadFile(path string, buf []byte) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	for {
		buf = slices.Grow(buf, 512)
		free := buf[len(buf):cap(buf)]
		n, err := unix.Read(fd, free)
		if err != nil {
			return nil, err
		}
		// These files come a page at a time, less one record, so a short read is the last.
		if buf = buf[:len(buf)+n]; n < min(len(free), 2048) {
			return buf, nil
		}
	}
}

// Numbered returns the entries of a folder of /proc whose names are numbers.
func Numbered(path string) []int {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var numbers []int
	var buf [8192]byte
	for {
		n, err := unix.Getdents(fd, buf[:])
		if n <= 0 || err != nil {
			return numbers
		}
		_, _, names := unix.ParseDirent(buf[:n], -1, nil)
		for _, name := range names {
			if name[0] >= '0' && name[0] <= '9' {
				numbers = append(numbers, atoi([]byte(name)))
			}
		}
	}
}

func atoi(b []byte) int {
	n, _ := strconv.Atoi(string(b))
	return n
}

// Stat describes a process, or a thread by its id.
func Stat(pid int) (Info, error) {
	id := strconv.Itoa(pid)
	data, err := ReadFile("/proc/"+id+"/task/"+id+"/stat", nil)
	if err != nil {
		return Info{}, err
	}
	open, shut := bytes.IndexByte(data, '('), bytes.LastIndexByte(data, ')')
	f := bytes.Fields(data[shut+1:]) // f[0] is field 3 of proc_pid_stat(5)
	if open < 0 || shut < open || len(f) < 36 {
		return Info{}, errors.New("unknown layout of /proc/PID/stat")
	}
	return Info{
		Pid: pid, Name: string(data[open+1 : shut]), State: f[0][0],
		Parent: atoi(f[1]), Group: atoi(f[2]), Session: atoi(f[3]), TTY: atoi(f[4]), Foreground: atoi(f[5]),
		Threads: atoi(f[17]), Start: uint64(atoi(f[19])), Thread: atoi(f[35]) == -1,
	}, nil
}

// environ returns a process's environment, as entries that end in NUL.
func environ(pid int) []byte {
	for range 50 {
		data, err := ReadFile("/proc/"+strconv.Itoa(pid)+"/environ", nil)
		if len(data) > 0 || err != nil {
			return data
		}
		// It reads as empty in the middle of exec, just where a new daemon is likely to be.
		if info, err := Stat(pid); err != nil || info.State != 'R' && info.State != 'D' {
			data, _ = ReadFile("/proc/"+strconv.Itoa(pid)+"/environ", nil)
			return data
		}
		time.Sleep(time.Millisecond)
	}
	return nil
}

// LastPid returns the pid that was given out last, or 0.
func LastPid() int {
	data, _ := ReadFile("/proc/sys/kernel/ns_last_pid", nil)
	return atoi(bytes.TrimSpace(data))
}

// laterPids yields, once each, a few pids among which are all of the child's descendants, or is nil.
// Pids are given out in order, so for a young child those after its own suffice.
func (c *Child) laterPids() iter.Seq[int] {
	const (
		young = 250 * time.Millisecond // too short for the pids to go all the way round
		few   = 256
	)
	last := LastPid()
	if time.Since(c.born) > young || last < c.Pid || last > c.Pid+few {
		return nil
	}
	return func(yield func(int) bool) { catchUp(c.Pid, last, nil, yield) }
}

// allPids yields the pid of each process, once.
func allPids() iter.Seq[int] {
	return func(yield func(int) bool) {
		from := LastPid()
		listed := Numbered("/proc")
		for _, pid := range listed {
			if !yield(pid) {
				return
			}
		}
		catchUp(from, LastPid(), listed, yield)
	}
}

// catchUp yields the pids after from that are not listed, up to last and then those given
// out meanwhile: a process may fork and exit between being listed and being read.
func catchUp(from, last int, listed []int, yield func(int) bool) {
	for round := 0; round < 4 && last > from; round++ {
		for pid := from + 1; pid <= last; pid++ {
			if _, twice := slices.BinarySearch(listed, pid); !twice && !yield(pid) {
				return
			}
		}
		from, last = last, LastPid()
	}
}
