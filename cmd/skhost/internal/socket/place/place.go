// Package place says where sessions' sockets are. It imports little, for the sake of package shortcut.
package place

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"syscall"
)

// DirEnv names a folder for the sockets in place of the usual one, and NameEnv the session of a command that is given none.
const DirEnv, NameEnv = "SKHOST_SESSION_DIR", "SKHOST_SESSION"

// Dir returns the folder of the sockets. MCP clients start a server with hardly any of the
// environment, so as far as possible it is the same without one.
func Dir() string {
	if dir := os.Getenv(DirEnv); dir != "" {
		return dir
	}
	uid := strconv.Itoa(os.Geteuid())
	for _, base := range []string{os.Getenv("XDG_RUNTIME_DIR"), "/run/user/" + uid} {
		if info, err := os.Stat(base); err == nil && isOurs(info) { // su keeps another user's
			return base + "/skhost"
		}
	}
	if runtime.GOOS == "darwin" {
		return "/tmp/skhost-" + uid
	}
	return os.TempDir() + "/skhost-" + uid
}

func isOurs(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

// Open opens Dir, unless that is a link or another user could enter it.
func Open() (*os.File, error) {
	path := Dir()
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "cannot open the sessions' folder", Path: path, Err: err}
	}
	dir := os.NewFile(uintptr(fd), path)
	info, err := dir.Stat()
	switch {
	case err != nil:
	case !isOurs(info):
		err = errors.New("the sessions' folder " + path + " belongs to another user: set " + DirEnv + " to one of your own")
	case info.Mode().Perm()&0o077 != 0:
		err = errors.New("the sessions' folder " + path + " is open to other users: chmod it to 700")
	default:
		return dir, nil
	}
	dir.Close()
	return nil, err
}

// Binary tells this program's file from any other, as it is now. It returns "" if it cannot.
func Binary() string {
	path, _ := os.Executable() // "" has no file
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 36) + "." + strconv.FormatInt(info.ModTime().UnixNano(), 36)
}
