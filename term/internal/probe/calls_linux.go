package probe

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// A call is the system call in which a thread sleeps.
type call struct {
	number int
	args   [8]uint64 // and then the stack pointer and the program counter
}

func parseCall(line []byte) call {
	var c call
	for i, field := range bytes.Fields(line) {
		switch {
		case i == 0:
			c.number, _ = strconv.Atoi(string(field))
		case i <= len(c.args):
			c.args[i-1], _ = strconv.ParseUint(string(field), 0, 64)
		}
	}
	return c
}

// blocked works out what could wake a sleeping thread.
func (w *walk) blocked(t thread, c call) {
	a := c.args
	if sp, pc := a[6], a[7]; pc != 0 && (sp|pc)>>32 == 0 { // a 32-bit process numbers its calls in another way
		w.Hidden, w.Waiter = true, t.process.Name
		w.stateOnly(t)
		return
	}
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREADV2, unix.SYS_SPLICE, unix.SYS_RECVFROM, unix.SYS_RECVMSG:
		if !w.source(t, int(int32(a[0])), 0) {
			w.stateOnly(t)
		} else if w.Bytewise = c.number == unix.SYS_READ && a[2] == 1; w.ReadTimeout > 0 {
			w.timer(t, w.ReadTimeout)
		}
	case sysPoll:
		w.pollSet(t, a[0], a[1])
		w.milliseconds(t, a[2])
	case unix.SYS_PPOLL:
		w.pollSet(t, a[0], a[1])
		w.timeout(t, a[2], time.Nanosecond, relative)
	case sysSelect:
		w.selectSet(t, a[0], a[1])
		w.timeout(t, a[4], time.Microsecond, relative)
	case unix.SYS_PSELECT6:
		w.selectSet(t, a[0], a[1])
		w.timeout(t, a[4], time.Nanosecond, relative)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		w.epollSet(t, int(int32(a[0])), 0)
		w.milliseconds(t, a[3])
	case unix.SYS_EPOLL_PWAIT2:
		w.epollSet(t, int(int32(a[0])), 0)
		w.timeout(t, a[3], time.Nanosecond, relative)
	case unix.SYS_NANOSLEEP:
		w.timeout(t, a[0], time.Nanosecond, relative)
	case unix.SYS_CLOCK_NANOSLEEP:
		clock := relative
		if a[1]&unix.TIMER_ABSTIME != 0 {
			clock = int32(a[0])
		}
		w.timeout(t, a[2], time.Nanosecond, clock)
	case unix.SYS_FUTEX:
		w.timeout(t, a[3], time.Nanosecond, futexClock(a[1]))
	case unix.SYS_RT_SIGTIMEDWAIT:
		w.timeout(t, a[2], time.Nanosecond, relative)
	case unix.SYS_RESTART_SYSCALL, unix.SYS_IO_URING_ENTER:
		w.Hidden, w.Waiter = true, t.process.Name // neither shows what it waits for
	case unix.SYS_WRITE, unix.SYS_WRITEV:
		if link(t.process.Pid, int(int32(a[0]))) == w.tty {
			w.run(t) // it goes on as soon as we have read
		}
		w.stateOnly(t)
	case unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND:
	default:
		w.stateOnly(t)
	}
}

// relative stands in for a clock where a timeout is a length of time.
const relative int32 = -1

func futexClock(op uint64) int32 {
	const wait, private, realtime = 0, 128, 256
	switch {
	case uint32(op)&^(private|realtime) == wait:
		return relative
	case op&realtime != 0:
		return unix.CLOCK_REALTIME
	}
	return unix.CLOCK_MONOTONIC
}

func (w *walk) milliseconds(t thread, arg uint64) {
	if ms := int32(arg); ms >= 0 {
		w.timer(t, time.Duration(ms)*time.Millisecond)
	}
}

// timeout reads a timespec or timeval from the thread's memory.
func (w *walk) timeout(t thread, address uint64, unit time.Duration, clock int32) {
	data := w.memory(t, address, 16)
	if data == nil {
		return
	}
	seconds := int64(binary.NativeEndian.Uint64(data))
	d := time.Duration(binary.NativeEndian.Uint64(data[8:])) * unit
	var now unix.Timespec
	if clock != relative && unix.ClockGettime(clock, &now) != nil {
		return
	}
	const day = 24 * 60 * 60 // far past any horizon, and short of overflow
	w.timer(t, time.Duration(min(seconds-now.Sec, day))*time.Second+d-time.Duration(now.Nsec))
}

// memory returns bytes of the thread's memory, or nil for a null pointer or a failure.
func (w *walk) memory(t thread, address, size uint64) []byte {
	const most = 1 << 20
	if address == 0 || size == 0 {
		return nil
	}
	w.peeked = true
	fd, err := unix.Open(t.dir+"mem", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		w.fail(t.id, err)
		return nil
	}
	defer unix.Close(fd)
	data := make([]byte, min(size, most))
	if n, _ := unix.Pread(fd, data, int64(address)); n != len(data) {
		w.Hidden = true
		return nil
	}
	return data
}

func (w *walk) pollSet(t thread, address, count uint64) {
	const size = 8 // of a struct pollfd
	for data := w.memory(t, address, uint64(uint32(count))*size); len(data) >= size; data = data[size:] {
		if binary.NativeEndian.Uint16(data[4:])&readable != 0 {
			w.source(t, int(int32(binary.NativeEndian.Uint32(data))), 0)
		}
	}
}

func (w *walk) selectSet(t thread, count, address uint64) {
	n := int(int32(count))
	for i, bits := range w.memory(t, address, uint64(max(n+7, 0)/8)) {
		for bit := range 8 {
			if fd := 8*i + bit; bits&(1<<bit) != 0 && fd < n {
				w.source(t, fd, 0)
			}
		}
	}
}
