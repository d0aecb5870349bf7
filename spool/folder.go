package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A folder is an open directory. Its methods follow no links, and reach the
// same directory even if its path is given to another meanwhile.
type folder struct {
	*os.File
	fd int
}

// openFolder opens path; flags is 0 or unix.O_NOFOLLOW.
func openFolder(path string, flags int) (*folder, error) {
	return openFolderAt(unix.AT_FDCWD, path, path, flags)
}

func openFolderAt(parent int, name, path string, flags int) (*folder, error) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open directory", Path: path, Err: err}
	}
	return &folder{os.NewFile(uintptr(fd), path), fd}, nil
}

func (d *folder) path(name string) string { return filepath.Join(d.Name(), name) }

func (d *folder) wrap(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: d.path(name), Err: err}
}

// subfolder opens the directory name in d, making it if need be.
func (d *folder) subfolder(name string) (*folder, error) {
	if err := unix.Mkdirat(d.fd, name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, d.wrap("mkdir", name, err)
	}
	return openFolderAt(d.fd, name, d.path(name), unix.O_NOFOLLOW)
}

func (d *folder) open(name string, flags int) (*os.File, error) {
	// O_NONBLOCK keeps a named pipe from hanging the open.
	fd, err := unix.Openat(d.fd, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, d.wrap("open", name, err)
	}
	return os.NewFile(uintptr(fd), d.path(name)), nil
}

func (d *folder) rename(from, to string) error {
	return d.wrap("rename", from, unix.Renameat(d.fd, from, d.fd, to))
}

func (d *folder) remove(name string) error {
	return d.wrap("remove", name, unix.Unlinkat(d.fd, name, 0))
}

// list returns the names of the regular files, unsorted.
func (d *folder) list() ([]string, error) {
	if _, err := d.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	entries, err := d.ReadDir(-1)
	names := make([]string, 0, len(entries))
	for _, e := range entries {
		if e.Type().IsRegular() {
			names = append(names, e.Name())
		}
	}
	return names, err
}

// read returns a regular file's content, or ErrTooLarge past limit bytes.
func (d *folder) read(name string, limit int64) ([]byte, error) {
	f, err := d.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAll(f, limit)
}

func readAll(f *os.File, limit int64) ([]byte, error) {
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", f.Name())
	case info.Size() > limit:
		return nil, tooLarge(info.Size())
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

func tooLarge(size int64) error { return fmt.Errorf("%d bytes is %w", size, ErrTooLarge) }

// writeTemp stores data under a new dot name. It does not sync: a spool is not
// meant to outlive the machine's uptime.
func (d *folder) writeTemp(data []byte) (string, error) {
	name := tempPrefix + uniqueName()
	f, err := d.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = d.remove(name)
		return "", err
	}
	return name, nil
}

// commit renames a temporary file into place, or else removes it.
func (d *folder) commit(temp, name string) error {
	err := unix.Renameat(d.fd, temp, d.fd, name)
	if err != nil {
		_ = d.remove(temp)
	}
	return d.wrap("write", name, err)
}

// write makes name hold data in one step.
func (d *folder) write(name string, data []byte) error {
	temp, err := d.writeTemp(data)
	if err != nil {
		return err
	}
	return d.commit(temp, name)
}

// exclusive runs a few file operations while no other skhost process runs any
// under exclusive in this directory.
func (d *folder) exclusive(do func() error) error {
	if err := flock(d.File, unix.LOCK_EX); err != nil {
		return err
	}
	// Closing alone would leave the lock with a child that is between fork and exec.
	defer func() { _ = flock(d.File, unix.LOCK_UN) }()
	return do()
}

func flock(f *os.File, how int) error {
	for {
		switch err := unix.Flock(int(f.Fd()), how); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: "lock", Path: f.Name(), Err: err}
		}
	}
}
