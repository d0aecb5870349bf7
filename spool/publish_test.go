package spool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestStageAndPush(t *testing.T) {
	for _, staging := range []string{"", GhosttyStaging} {
		p := &Publisher{Dir: newSpool(t), Staging: staging}
		must(t, p.Add("TEXT:a", "", "KEY:enter"))
		wantError(t, p.Add("TEXT:lost", "TEXT:b\nKEY:ctrl+c"), "line break")
		wantError(t, p.Add("TEXT:\xff"), "invalid UTF-8")
		if _, err := p.Push(strings.Repeat("x", MaxFileSize-5)); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a long push: %v", err)
		}
		path, err := p.Push("TEXT:c")
		must(t, err)
		wantEqual(t, []string{content(path)}, "TEXT:a\nKEY:enter\nTEXT:c\n")
		wantEqual(t, names(p.Dir), filepath.Base(path))
		if !regexp.MustCompile(`^\d{13}-\d+-\w+\.txt$`).MatchString(filepath.Base(path)) {
			t.Errorf("published as %s", path)
		}
		if _, err := p.Push(); !errors.Is(err, ErrNothingStaged) {
			t.Errorf("a second push: %v", err)
		}
	}
}

func TestLargestFileGoesThrough(t *testing.T) {
	dir := newSpool(t)
	w, _ := watch(t, dir, Options{})
	_, err := (&Publisher{Dir: dir}).Push(strings.Repeat("x", MaxFileSize-1))
	must(t, err)
	if got := next(t, w); len(got) != MaxFileSize {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestFailedPushKeepsWhatIsStaged(t *testing.T) {
	p := &Publisher{Dir: filepath.Join(t.TempDir(), "late")}
	must(t, p.Add("a"))
	if _, err := p.Push("b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("push to a missing spool: %v", err)
	}
	must(t, Create(p.Dir))
	if info, _ := os.Stat(p.Dir); info.Mode().Perm() != 0o700 {
		t.Errorf("created with mode %v", info.Mode())
	}
	path, err := p.Push()
	must(t, err)
	wantEqual(t, []string{content(path)}, "a\n")
}

func TestStagingFollowsNoLink(t *testing.T) {
	p := &Publisher{Dir: newSpool(t), Staging: GhosttyStaging}
	other := filepath.Join(t.TempDir(), "other")
	must(t, os.WriteFile(other, []byte("private\n"), 0o600))
	must(t, os.Symlink(other, filepath.Join(p.Dir, p.Staging)))
	wantError(t, p.Add("a"), p.Staging)
	_, err := p.Push()
	wantError(t, err, p.Staging)
	wantEqual(t, []string{content(other)}, "private\n")
}

func TestSharedStagingLosesNothing(t *testing.T) {
	const producers, each = 4, 60
	dir := newSpool(t)
	var all sync.WaitGroup
	for id := range producers {
		all.Go(func() {
			p := &Publisher{Dir: dir, Staging: GhosttyStaging}
			for i := 0; i < each; i += 2 {
				err := p.Add(fmt.Sprintf("%d %d", id, i))
				if err == nil {
					_, err = p.Push(fmt.Sprintf("%d %d", id, i+1))
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	var counts [producers]int
	for _, name := range names(dir) {
		for line := range strings.Lines(content(filepath.Join(dir, name))) {
			var id, i int
			if _, err := fmt.Sscan(line, &id, &i); err != nil || i != counts[id] {
				t.Fatalf("got %q after %v", line, counts)
			}
			counts[id]++
		}
	}
	if counts != [producers]int{each, each, each, each} {
		t.Errorf("lines published: %v", counts)
	}
}

func TestNamesSortByTime(t *testing.T) {
	// Each name is a new process's first, a few nanoseconds after the last.
	last, now := "", time.Now().Add(-time.Hour).Truncate(time.Millisecond).UnixNano()
	for _, offset := range []int64{0, 9, 10, 999, 1000, 999_999, 1_000_000} {
		lastStamp.Store(0)
		name := nameAt(now + offset)
		if name <= last {
			t.Errorf("%s sorts before %s", name, last)
		}
		last = name
	}
	if name := nameAt(now - 1e9); name <= last {
		t.Errorf("after the clock was set back, %s sorts before %s", name, last)
	}
}

func TestWaitClaimed(t *testing.T) {
	p := &Publisher{Dir: newSpool(t)}
	path, err := p.Push("never")
	must(t, err)
	err = WaitClaimed(within(t, 10*time.Millisecond), path)
	if !errors.Is(err, ErrNotClaimed) || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no listener: %v", err)
	}
	wantEqual(t, names(p.Dir))

	path, err = p.Push("removed")
	must(t, err)
	must(t, os.RemoveAll(p.Dir))
	wantError(t, WaitClaimed(within(t, patience), path), "does not exist")

	must(t, Create(p.Dir))
	w, _ := watch(t, p.Dir, Options{})
	files := collect(t, w)
	path, err = p.Push("taken")
	must(t, err)
	must(t, WaitClaimed(within(t, patience), path))
	files.await(t, "taken")
}
