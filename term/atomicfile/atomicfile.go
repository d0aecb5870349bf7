// Package atomicfile replaces a file whole or not at all, so that a full disk or a kill leaves the old one.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write is os.WriteFile through Create and Commit.
func Write(path string, data []byte, perm fs.FileMode) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

// A File is the next content of a path, in a temporary file beside it.
type File struct {
	file   *os.File
	path   string // as given, for errors
	target string // what Commit replaces; "" if file is the thing itself
}

// Create starts the replacement of a file, or a new one with perm before the umask. A file that
// exists keeps its mode, and must be writable. A symbolic link is followed. What cannot be
// replaced, such as a pipe or /dev/stdout, is written in place.
func Create(path string, perm fs.FileMode) (*File, error) {
	f := &File{path: path}
	old, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && (!old.Mode().IsRegular() || IsDescriptor(path)):
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return f, err
	case exists:
		if f.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			return nil, err
		}
		f.file.Close()
		perm = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	f.target = follow(path)
	dir, _ := filepath.Split(f.target)
	if f.file, err = os.OpenFile(dir+".skhost-"+rand.Text()[:10], os.O_RDWR|os.O_CREATE|os.O_EXCL, perm); err != nil {
		return nil, f.named(err)
	}
	if exists {
		_ = f.file.Chmod(perm) // some file systems have no modes, and the umask has only made it stricter
	}
	return f, nil
}

// IsDescriptor reports whether a path stands for a file that a process has open, as /dev/stdout does.
func IsDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// follow returns the end of a chain of links, which need not exist. Stat has ruled out a loop.
func follow(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
		target = dir + target // not Join, which would undo a ".." that passes through a link
	}
	return follow(target)
}

// Name is the file that takes the writes, for another program to fill.
func (f *File) Name() string { return f.file.Name() }

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.named(err)
}

// Commit puts what was written in place.
func (f *File) Commit() error {
	err := f.file.Close()
	if err == nil && f.target != "" {
		err = os.Rename(f.Name(), f.target)
	}
	return f.named(err)
}

// Discard leaves the path as it was. After a Commit that succeeded it does nothing, so it can be deferred.
func (f *File) Discard() {
	f.file.Close()
	if f.target != "" {
		os.Remove(f.Name())
	}
}

// named puts the caller's path into an error about the temporary file.
func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "write", Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
}
