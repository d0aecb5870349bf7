package spool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestWhatIsInput(t *testing.T) {
	for format, want := range map[Format][]string{Ghostty: {"10", "9", "B", "a.result.json", "z"}, VSCode: {"10", "9", "B", "z"}} {
		dir := newSpool(t)
		for _, name := range []string{"z", "9", "a.result.json", "B", "10", ".hidden"} {
			drop(t, dir, name, name)
		}
		must(t, os.Symlink(".hidden", filepath.Join(dir, "0-link")))
		must(t, os.Mkdir(filepath.Join(dir, "0-folder"), 0o700))
		must(t, unix.Mkfifo(filepath.Join(dir, "0-pipe"), 0o600))
		w, reports := watch(t, dir, Options{Format: format})
		var got []string
		for range want {
			got = append(got, next(t, w))
		}
		wantEqual(t, got, want...)
		wantEqual(t, names(dir)[:4], ".hidden", "0-folder", "0-link", "0-pipe")
		wantEqual(t, reports.all())
	}
}

func TestFileWaitsForWhatAListingMissed(t *testing.T) {
	var in inbox
	for _, step := range []struct{ listed, ready string }{
		{"a2 b1", ""},       // a1 was renamed in behind the reader
		{"a1 a2 b1 b3", ""}, // and now b2
		{"a1 a2 b1 b2 b3", "a1 a2 b1"},
		{"b3", "b3"}, // another watcher took b2
	} {
		in.admit(strings.Fields(step.listed))
		wantEqual(t, in.ready, strings.Fields(step.ready)...)
	}
}

func TestLinkSwappedInAfterTheScan(t *testing.T) {
	dir := newSpool(t)
	for _, name := range []string{"1", "2", "3", ".private"} {
		drop(t, dir, name, name)
	}
	w, reports := watch(t, dir, Options{})
	next(t, w)
	must(t, os.Remove(filepath.Join(dir, "2")))
	must(t, os.Symlink(".private", filepath.Join(dir, "2")))
	wantEqual(t, []string{next(t, w)}, "3")
	reports.await(t, "set aside")
}

func TestOversizeFileIsSetAside(t *testing.T) {
	dir := newSpool(t)
	big := strings.Repeat("x", MaxFileSize+1)
	drop(t, dir, "1\x1b.txt", big)
	drop(t, dir, "2.txt", "small")
	w, reports := watch(t, dir, Options{})
	wantEqual(t, []string{next(t, w)}, "small")
	reports.await(t, `1\x1b.txt": 1048577 bytes is over the 1 MiB limit`)
	if left := names(dir); len(left) != 1 || !strings.HasPrefix(left[0], ".rejected-") || content(filepath.Join(dir, left[0])) != big {
		t.Errorf("left in the spool: %q", left)
	}
}

func TestDirectoryIsReplaced(t *testing.T) {
	for name, remove := range map[string]func(string) error{
		"removed":        os.RemoveAll,
		"renamed":        func(dir string) error { return os.Rename(dir, dir+".old") },
		"parent renamed": func(dir string) error { return os.Rename(filepath.Dir(dir), filepath.Dir(dir)+".old") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "parent", "spool")
			must(t, Create(dir))
			w, reports := watch(t, dir, Options{Lock: "me"})
			files := collect(t, w)
			must(t, remove(dir))
			reports.await(t, "does not exist")
			must(t, Create(dir))
			drop(t, dir, "1", "after")
			files.await(t, "after")
			if owner, err := Listener(dir); err != nil || owner.Name != "me" {
				t.Errorf("Listener = %+v, %v", owner, err)
			}
		})
	}
}

func TestMissingDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	if _, err := Watch(dir, Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir) {
		t.Errorf("a Ghostty listener got %v", err)
	}
	watch(t, dir, Options{Format: VSCode})
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("a VS Code listener made %v, %v", info, err)
	}
}

func TestUnsafeDirectory(t *testing.T) {
	refused := func(dir, why string) {
		t.Helper()
		_, err := Watch(dir, Options{})
		if wantError(t, err, why); !errors.Is(err, ErrUnsafe) {
			t.Errorf("%v is not ErrUnsafe", err)
		}
	}
	dir := newSpool(t)
	must(t, os.Symlink(dir, dir+".link"))
	refused(dir+".link", "symbolic link")
	refused(dir+".link/", "symbolic link")
	for _, mode := range []fs.FileMode{0o702, 0o777 | fs.ModeSticky} {
		must(t, os.Chmod(dir, mode))
		refused(dir, "other users can write")
	}
	must(t, os.Chmod(dir, 0o770))
	if os.Chown(dir, -1, 54321) == nil { // only root can
		refused(dir, "other users can write")
		must(t, os.Chmod(dir, 0o700))
		must(t, os.Chown(dir, 54321, -1))
		refused(dir, "another user")
	}
}

func TestDirectoryTurnsUnsafe(t *testing.T) {
	dir := newSpool(t)
	w, reports := watch(t, dir, Options{})
	must(t, os.Chmod(dir, 0o777))
	drop(t, dir, "1", "planted")
	eventually(t, "the report", func() bool {
		if f, _ := w.Next(within(t, 100*time.Millisecond)); f != nil {
			t.Fatal("took a file")
		}
		return len(reports.all()) > 0
	})
	must(t, os.Chmod(dir, 0o755))
	next(t, w)
	if got := reports.all(); len(got) != 1 || !strings.Contains(got[0], "other users can write") {
		t.Errorf("reported %q", got)
	}
}

func TestPrivateGroup(t *testing.T) {
	const passwd = "ann:x:1:1::/:/bin/sh\nbob:x:2:2::/:\ncy:x:3:3::/:\ndi:x:4:3::/:\ned:x:5:50::/:\nflo:x:6:6::/:\n"
	const group = "ann:x:1:ann\nbob:x:2:ann\ncy:x:3:\nstaff:x:50:\n"
	for ids, want := range map[[2]string]bool{
		{"1", "1"}: true, {"2", "2"}: false, {"3", "3"}: false, {"5", "50"}: false, {"6", "6"}: false, {"2", "1"}: false,
	} {
		if got := soleMember(passwd, group, ids[0], ids[1]); got != want {
			t.Errorf("uid and gid %v: private = %v", ids, got)
		}
	}
}

func TestLock(t *testing.T) {
	dir := newSpool(t)
	unowned := func(when string) {
		t.Helper()
		if owner, err := Listener(dir); !errors.Is(err, ErrNoListener) {
			t.Errorf("%s: Listener = %+v, %v", when, owner, err)
		}
	}
	unowned("at first")
	drop(t, dir, lockName, fmt.Sprintf(`{"pid":%d}`, os.Getpid()))
	unowned("a live pid that holds nothing")
	drop(t, dir, lockName, fmt.Sprintf(`{"pid":%d,"lease_ms":600000}`, os.Getpid()))
	if _, err := Listener(dir); err != nil {
		t.Errorf("a fresh lease: %v", err)
	}
	must(t, os.Chtimes(filepath.Join(dir, lockName), time.Time{}, time.Now().Add(-time.Hour)))
	unowned("an old lease")

	w, _ := watch(t, dir, Options{Lock: "bash"})
	_, err := Watch(dir, Options{Lock: "second"})
	wantError(t, err, fmt.Sprintf(`already has a listener: "bash" (pid %d)`, os.Getpid()))
	collect(t, w)
	must(t, os.Remove(filepath.Join(dir, lockName)))
	eventually(t, "the lock to return", func() bool {
		owner, _ := Listener(dir)
		return owner.Name == "bash"
	})
	must(t, w.Close())
	unowned("after Close")
	wantEqual(t, names(dir))
}

func TestOnlyAbandonedFilesAreSwept(t *testing.T) {
	dir := newSpool(t)
	recent := tempPrefix + uniqueName()
	for _, name := range []string{tempPrefix + "1000000000000-1-a", recent, GhosttyStaging} {
		drop(t, dir, name, "x")
	}
	watch(t, dir, Options{})
	wantEqual(t, names(dir), GhosttyStaging, recent)
}

func TestNextEnds(t *testing.T) {
	w, _ := watch(t, newSpool(t), Options{})
	if _, err := w.Next(within(t, time.Millisecond)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a deadline: %v", err)
	}
	go w.Close()
	if _, err := w.Next(within(t, patience)); !errors.Is(err, ErrClosed) {
		t.Errorf("with Close: %v", err)
	}
}

func TestWatchesWithoutEvents(t *testing.T) {
	dir := newSpool(t)
	w, _ := watch(t, dir, Options{})
	_, err := w.Poll(t.Context())
	must(t, err)
	must(t, w.notifier.events.Remove(dir)) // as on a network file system
	files := collect(t, w)
	for _, name := range []string{"one", "two"} {
		drop(t, dir, name, name)
		files.await(t, name)
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	dir := newSpool(t)
	round := func() int {
		w, _ := watch(t, dir, Options{Lock: "me"})
		_, err := Watch(dir, Options{Lock: "refused"})
		wantError(t, err, "already")
		_, err = (&Publisher{Dir: dir, Staging: GhosttyStaging}).Push("a")
		must(t, err)
		next(t, w)
		must(t, w.writeReply(Reply{ID: "a"}))
		must(t, w.Close())
		return len(names("/dev/fd"))
	}
	if first, second := round(), round(); second > first {
		t.Errorf("%d descriptors, then %d", first, second)
	}
}
