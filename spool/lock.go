package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// lockName is the file that says who listens. The VS Code extension keeps it too.
const lockName = ".skhost-listener"

// An Owner is the listener that holds a spool's lock.
type Owner struct {
	PID   int      `json:"pid"`
	Name  string   `json:"name"`            // for people: a command line, or an editor window
	Verbs []string `json:"verbs,omitempty"` // all that it runs, if it says
}

// lockRecord is the content of the lock file. A holder proves that it lives by
// an flock on the file, which the kernel drops with the process. Node has no
// flock, so the extension names a lease and touches the file within it.
type lockRecord struct {
	Owner
	LeaseMS int64 `json:"lease_ms,omitempty"`
}

// Listener returns the live holder of a spool's lock, or ErrNoListener. A
// listener that takes no lock, such as Ghostty, is not seen.
func Listener(dir string) (Owner, error) {
	d, err := openFolder(dir, 0)
	if err == nil {
		defer d.Close()
		var owner Owner
		if owner, err = lockHolder(d); err == nil {
			return owner, nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNoListener) {
		err = fmt.Errorf("%w on %s", ErrNoListener, dir)
	}
	return Owner{}, err
}

// errDeadLock says that a listener left without removing its lock.
var errDeadLock = fmt.Errorf("%w any more", ErrNoListener)

func lockHolder(d *folder) (Owner, error) {
	f, err := d.open(lockName, unix.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ELOOP) {
		return Owner{}, ErrNoListener
	} else if err != nil {
		return Owner{}, err
	}
	defer f.Close()
	var record lockRecord
	data, err := readAll(f, MaxFileSize)
	if err != nil || json.Unmarshal(data, &record) != nil || record.PID <= 0 {
		return Owner{}, ErrNoListener
	}
	if !record.live(f) {
		if !inPlace(d, f) { // it was let go since it was opened
			return Owner{}, ErrNoListener
		}
		return Owner{}, errDeadLock
	}
	return record.Owner, nil
}

func (r lockRecord) live(f *os.File) bool {
	if r.LeaseMS == 0 {
		return errors.Is(flock(f, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
	}
	info, err := f.Stat()
	return err == nil && time.Since(info.ModTime()).Milliseconds() < r.LeaseMS && unix.Kill(r.PID, 0) == nil
}

// A lock is a lock file that this process holds.
type lock struct {
	dir  *folder
	file *os.File
}

// takeLock replaces a dead listener's lock file with a new one that is already
// written and held, so that no reader pairs a live lock with a stale pid.
func takeLock(d *folder, name string) (*lock, error) {
	data, err := marshal(Owner{PID: os.Getpid(), Name: name})
	if err != nil {
		return nil, err
	}
	l := &lock{dir: d}
	err = d.exclusive(func() error {
		if owner, err := lockHolder(d); err == nil {
			return fmt.Errorf("spool %s %w: %q (pid %d)", d.Name(), ErrLocked, owner.Name, owner.PID)
		} else if !errors.Is(err, ErrNoListener) {
			return err
		}
		temp, err := d.writeTemp(data)
		if err != nil {
			return err
		}
		if l.file, err = d.open(temp, unix.O_RDWR); err == nil {
			err = flock(l.file, unix.LOCK_EX)
		}
		if err != nil {
			return errors.Join(err, d.remove(temp))
		}
		return d.commit(temp, lockName)
	})
	if err != nil {
		l.file.Close()
		return nil, err
	}
	return l, nil
}

// inPlace reports whether the lock file is still ours.
func (l *lock) inPlace() bool { return inPlace(l.dir, l.file) }

func inPlace(d *folder, lockFile *os.File) bool {
	var held, named unix.Stat_t
	return unix.Fstat(int(lockFile.Fd()), &held) == nil &&
		unix.Fstatat(d.fd, lockName, &named, unix.AT_SYMLINK_NOFOLLOW) == nil && held.Ino == named.Ino
}

func (l *lock) release() {
	if l.inPlace() {
		_ = l.dir.remove(lockName) // one that stays is dead once it is closed
	}
	l.file.Close()
}
