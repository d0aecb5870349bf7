package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

// Line is how a serial line frames its bytes. The zero value is 115200 baud, 8 data bits, no parity and 1 stop bit.
type Line struct {
	Baud, DataBits, StopBits int
	Parity                   string // "none", "odd", "even", "mark" or "space"
}

// breakTime is as long as tcsendbreak's.
const breakTime = 250 * time.Millisecond

// A Port is a serial device.
type Port struct {
	// The bytes go through a descriptor that the runtime polls. The library's own reads use select,
	// which cannot take a descriptor past 1023, and nothing can end one of its writes.
	file    *os.File
	control serial.Port
}

func openSerial(path string, line Line) (*Port, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
		return nil, errors.New("it is a socket, so its address is unix:PATH")
	} else if err == nil && info.Mode()&os.ModeCharDevice == 0 {
		return nil, errNotSerial
	}
	if lockedByFile(path) {
		return nil, syscall.EBUSY
	}
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	p := &Port{file: file}
	if err = control(file, reserve); err == nil {
		p.control, err = serial.Open(path, line.mode())
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return p, nil
}

var errNotSerial = errors.New("it is not a serial device")

// control calls do with a descriptor, and leaves that in the runtime's poller.
func control(conn syscall.Conn, do func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var failed error
	err = raw.Control(func(fd uintptr) { failed = do(int(fd)) })
	return cmp.Or(err, failed)
}

// reserve fails if another program has the device, as picocom says by flock and screen by TIOCEXCL.
// It changes no setting, so that program is not disturbed.
func reserve(fd int) error {
	if _, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err != nil {
		return errNotSerial
	}
	if exclusive(fd) || errors.Is(unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return syscall.EBUSY
	}
	return nil
}

// lockFolder is where minicom and cu say which process has a device.
var lockFolder = "/var/lock"

func lockedByFile(path string) bool {
	device, _ := filepath.EvalSymlinks(path)
	text, _ := os.ReadFile(filepath.Join(lockFolder, "LCK.."+filepath.Base(device)))
	number, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	pid, _ := strconv.Atoi(number)
	return pid > 0 && !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

func (l Line) mode() *serial.Mode {
	parities := map[string]serial.Parity{"odd": serial.OddParity, "even": serial.EvenParity, "mark": serial.MarkParity, "space": serial.SpaceParity}
	m := &serial.Mode{BaudRate: cmp.Or(l.Baud, 115200), DataBits: cmp.Or(l.DataBits, 8), Parity: parities[l.Parity]}
	if l.StopBits == 2 {
		m.StopBits = serial.TwoStopBits
	}
	return m
}

func (p *Port) Read(data []byte) (int, error) {
	n, err := p.file.Read(data)
	if errors.Is(err, syscall.EIO) { // as when a USB adapter is pulled out
		err = io.EOF
	}
	return n, err
}

func (p *Port) Write(data []byte) (int, error) { return p.file.Write(data) }

// Close frees the device for other programs.
func (p *Port) Close() error { return errors.Join(p.control.Close(), p.file.Close()) }

// Break holds the line low for a quarter of a second.
func (p *Port) Break() error { return p.control.Break(breakTime) }

// SetLines raises or lowers DTR and then RTS. It leaves a line whose argument is nil.
func (p *Port) SetLines(dtr, rts *bool) (err error) {
	if dtr != nil {
		err = p.control.SetDTR(*dtr)
	}
	if rts != nil && err == nil {
		err = p.control.SetRTS(*rts)
	}
	if errors.Is(err, syscall.ENOTTY) || errors.Is(err, syscall.EINVAL) {
		return fmt.Errorf("the device has no modem lines (%w)", err)
	}
	return err
}
