package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// openPrivate opens a spool for a listener. Whoever can write to a spool can
// type into the listener's shell, and whoever owns a link to it can point the
// listener at any directory, whose files it would run and delete.
func openPrivate(path string) (*folder, fs.FileInfo, error) {
	d, err := openFolder(path, unix.O_NOFOLLOW)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, missingDir(path)
	}
	if err != nil {
		if info, lerr := os.Lstat(path); lerr == nil && info.Mode()&fs.ModeSymlink != 0 {
			err = fmt.Errorf("%w on %s: it is a symbolic link; name the directory itself", ErrUnsafe, path)
		}
		return nil, nil, err
	}
	info, err := d.Stat()
	if err == nil {
		err = checkPrivate(d, info)
	}
	if err != nil {
		d.Close()
		return nil, nil, err
	}
	return d, info, nil
}

// missingDir is the error for a spool directory that is not there.
type missingDir string

func (m missingDir) Error() string { return "spool directory " + string(m) + " does not exist" }
func (missingDir) Unwrap() error   { return fs.ErrNotExist }

func checkPrivate(d *folder, info fs.FileInfo) error {
	uid, gid := owners(info)
	if int(uid) != os.Geteuid() {
		return fmt.Errorf("%w on %s: it belongs to another user (uid %d)", ErrUnsafe, d.Name(), uid)
	}
	perm := info.Mode().Perm()
	if perm&0o002 != 0 || perm&0o020 != 0 && (hasACL(d) || !groupIsPrivate(uid, gid)) {
		return fmt.Errorf("%w on %s: other users can write to it (mode %04o); chmod it to 700", ErrUnsafe, d.Name(), perm)
	}
	return nil
}

func owners(info fs.FileInfo) (uid, gid uint32) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Uid, stat.Gid
}

// unchanged reports whether b is the directory a, with the same access.
func unchanged(a, b fs.FileInfo) bool {
	aUser, aGroup := owners(a)
	bUser, bGroup := owners(b)
	return os.SameFile(a, b) && a.Mode() == b.Mode() && aUser == bUser && aGroup == bGroup
}

// hasACL reports whether the group bits stand for a list that may name anyone.
func hasACL(d *folder) bool {
	size, err := unix.Fgetxattr(d.fd, "system.posix_acl_access", nil)
	return err == nil && size > 0
}

// groupIsPrivate reads the account files itself, since os/user cannot list a
// group's members. A group that they do not describe counts as shared.
func groupIsPrivate(uid, gid uint32) bool {
	passwd, err1 := os.ReadFile("/etc/passwd")
	group, err2 := os.ReadFile("/etc/group")
	return err1 == nil && err2 == nil &&
		soleMember(string(passwd), string(group), strconv.Itoa(int(uid)), strconv.Itoa(int(gid)))
}

// soleMember reports whether gid is named after the user uid and has no other member.
func soleMember(passwd, group, uid, gid string) bool {
	user := ""
	for line := range strings.Lines(passwd) {
		if f := strings.Split(line, ":"); len(f) > 3 && f[3] == gid {
			if f[2] != uid {
				return false
			}
			user = f[0]
		}
	}
	found := false
	for line := range strings.Lines(group) {
		if f := strings.Split(strings.TrimSpace(line), ":"); len(f) > 3 && f[2] == gid {
			if f[0] != user || f[3] != "" && f[3] != user {
				return false
			}
			found = true
		}
	}
	return found
}
