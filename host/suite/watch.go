package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// saveTime is how long files must be left alone, since editors and builds write in several steps.
	saveTime = 100 * time.Millisecond
	// longestSave ends that wait beside a file that is written all the time.
	longestSave = 2 * time.Second
)

// Watch calls run with nil, and again with the absolute paths that have changed, each time that files in or
// below the folders do. It leaves out hidden files, dependencies and snapshots, and returns when ctx ends.
func Watch(ctx context.Context, folders []string, run func(changed []string)) error {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch files: %w", err)
	}
	defer notifier.Close()
	w := watcher{notifier}
	for _, folder := range folders {
		if err := w.add(folder); err != nil {
			return err
		}
	}
	// A change during a run may be a person's or a test's. It gets one more run, and what changes in both is the tests' own.
	var changed []string
	for own, repeat := map[string]bool{}, false; ; {
		run(changed)
		during, err := w.changes(ctx, false)
		for _, path := range during {
			own[path] = own[path] || repeat && slices.Contains(changed, path)
		}
		changed = slices.DeleteFunc(during, func(path string) bool { return !strings.HasSuffix(path, "_test.lua") && (repeat || own[path]) })
		if repeat = len(changed) > 0; !repeat && err == nil {
			changed, err = w.changes(ctx, true)
		}
		if err != nil {
			return err
		}
	}
}

type watcher struct{ *fsnotify.Watcher }

func unwatched(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || slices.Contains([]string{"node_modules", "__pycache__", "snapshots"}, name)
}

// add watches a folder and those below it.
func (w watcher) add(root string) error {
	root, _ = filepath.Abs(root)
	root += string(filepath.Separator) // so that a link to a folder is followed
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			if path != root && unwatched(entry.Name()) {
				return fs.SkipDir
			}
			err = w.Add(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("cannot watch %s: %w", path, err)
		}
		return nil
	})
}

// changes returns the paths that have changed, once none has for saveTime. With block it waits for the first.
func (w watcher) changes(ctx context.Context, block bool) ([]string, error) {
	var (
		paths       = map[string]bool{}
		calm, limit <-chan time.Time
	)
	if !block {
		calm = time.After(saveTime)
	}
	for {
		path := ""
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-calm:
			return slices.Sorted(maps.Keys(paths)), nil
		case <-limit:
			return slices.Sorted(maps.Keys(paths)), nil
		case err := <-w.Errors:
			if path = "."; !errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil, fmt.Errorf("cannot watch files: %w", err)
			}
		case event := <-w.Events:
			if path = event.Name; event.Op == fsnotify.Chmod || unwatched(filepath.Base(path)) {
				continue
			}
			if info, err := os.Lstat(path); err == nil && info.IsDir() {
				if err := w.add(path); err != nil {
					return nil, err
				}
			}
		}
		if paths[path], calm = true, time.After(saveTime); limit == nil {
			limit = time.After(longestSave)
		}
	}
}
