package suite

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skhost/skhost/term/check"
)

// snapshotsOf returns those of one run of a test. Repeats never update, and so show that what the first run wrote holds.
func (f *file) snapshotsOf(test *node) *check.Snapshots {
	return &check.Snapshots{
		Dir:   filepath.Join(filepath.Dir(f.path), "snapshots", strings.TrimSuffix(filepath.Base(f.path), ".lua")),
		Names: test.names, Update: f.Update && f.run == 1, Hint: cmp.Or(f.UpdateHint, "run skhost test --update"), Read: f.readFile,
	}
}

func (f *file) readFile(path string) ([]byte, error) {
	if f.Host.FS != nil {
		return fs.ReadFile(f.Host.FS, path)
	}
	return os.ReadFile(f.api.State().Resolve(path))
}

func (f *file) writeFile(path string, data []byte) error {
	if f.Host.FS != nil {
		return errors.New("the tests are in a read-only file system")
	}
	return WriteFile(f.api.State().Resolve(path), data)
}

// writeSnapshots comes at the end of the file, by when all of its secrets are known. It writes
// nothing for a run that was cut short, which may not have come to them.
func (f *file) writeSnapshots(ctx context.Context) {
	for _, r := range f.results {
		if r.snapshots == nil || ctx.Err() != nil {
			continue
		}
		var err error
		if r.written, err = r.snapshots.Write(f.writeFile); err != nil {
			r.fail("", err, nil)
		}
		r.snapshots = nil
	}
}

// WriteFile writes an artefact, and makes its folder.
func WriteFile(path string, data []byte) error { return check.WriteFile(path, data) }
