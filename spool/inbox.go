package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// abandoned is the age at which a temporary file must be a killed process's.
const abandoned = time.Hour

// An inbox decides which file of one open directory runs next, and claims it.
type inbox struct {
	dir    *folder
	format Format
	ready  []string // to be claimed, in this order
	seen   []string // sorted; in the last listing, but not yet ready
}

// scan lists the directory and moves the files that may run to ready.
//
// A listing is not a snapshot: while it is read, a producer can add one file
// behind the reading position and its next file ahead of it. But whatever came
// before a file of one listing is sure to be in the following one. So a file is
// ready only when it, and each name before it, has been listed twice.
func (in *inbox) scan() error {
	names, err := in.dir.list()
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, ".") || in.format == VSCode && strings.HasSuffix(name, resultSuffix)
	})
	slices.Sort(names)
	in.admit(names)
	return nil
}

// admit takes a sorted listing.
func (in *inbox) admit(names []string) {
	n := 0
	for _, name := range in.seen {
		if n < len(names) && names[n] == name {
			n++
		}
	}
	in.ready, in.seen = names[:n], names[n:]
}

// A rejection is the failure of one file, which is out of the way now.
type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

// claim takes the first ready file. It returns nil if another watcher was first.
func (in *inbox) claim() (*File, error) {
	name, claimed := in.ready[0], tempPrefix+uniqueName()
	in.ready = in.ready[1:]
	// Only one rename can succeed, and it takes exactly the file that is then
	// read, even if a producer uses the name again at once.
	if err := in.dir.rename(name, claimed); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		in.ready, in.seen = nil, nil // later files must not overtake it
		return nil, err
	}
	data, err := in.dir.read(claimed, MaxFileSize)
	if err != nil {
		aside := asideName(name)
		if in.dir.rename(claimed, aside) != nil {
			aside = claimed
		}
		return nil, rejection{fmt.Errorf("%s: %w; set aside as %s", printable(in.dir.path(name)), err, printable(aside))}
	}
	_ = in.dir.remove(claimed) // one that stays is never input, and is swept
	return &File{Path: in.dir.path(name), Data: data}, nil
}

const asidePrefix = ".rejected-"

// asideName returns a name under which a file is kept, and is not input.
func asideName(name string) string { return fmt.Sprintf("%s%s-%.40s", asidePrefix, uniqueName(), name) }

// sweep removes the temporary files that killed processes left behind.
func (in *inbox) sweep() {
	names, _ := in.dir.list()
	for _, name := range names {
		if !strings.HasPrefix(name, tempPrefix) {
			continue
		}
		// The name holds the time of the claim; the file itself may be older.
		var ms int64
		if _, err := fmt.Sscanf(name, tempPrefix+"%d-", &ms); err == nil && time.Since(time.UnixMilli(ms)) > abandoned {
			_ = in.dir.remove(name)
		}
	}
}

// current reports whether path still leads to the directory that info describes.
func current(path string, info fs.FileInfo) bool {
	now, err := os.Lstat(path)
	return err == nil && unchanged(info, now)
}
