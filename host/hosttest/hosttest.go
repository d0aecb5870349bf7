// Package hosttest runs Lua tests that are written with sk.test under "go test".
package hosttest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/suite"
)

// Options adjust Run.
type Options struct {
	// Config is that of each file's host. What a test prints goes to its log, and not to Stdout or Stderr.
	Config host.Config
	// Setup prepares each file's host, as by Register. It is called from several goroutines.
	Setup func(*host.Host) error
	// Update writes snapshots instead of comparing them. So does SKHOST_UPDATE=1 in the environment.
	Update bool
	// Traces is a folder that gets a page for each failure; by default $SKHOST_TRACES, if that is set.
	Traces string
	// Timeout limits each test; zero means 60 s.
	Timeout time.Duration
}

// Run makes a subtest of each file that matches a glob, with a subtest for each of its tests,
// so that "go test -run" selects among them. Files run in parallel, each in its own host.
// Run blocks until all have ended, and fails t if there is none. It uses at most one Options.
func Run(t *testing.T, pattern string, options ...Options) {
	t.Helper()
	o := append(options[:len(options):len(options)], Options{})[0]
	files, err := glob(o.Config, pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("found no tests in %s: %v", pattern, cmp.Or(err, fs.ErrNotExist))
	}
	s := &suite.Suite{Host: o.Config, Setup: o.Setup, Timeout: o.Timeout, Traces: cmp.Or(o.Traces, os.Getenv("SKHOST_TRACES")),
		Update: o.Update || os.Getenv("SKHOST_UPDATE") == "1", UpdateHint: "run go test with SKHOST_UPDATE=1"}
	s.Each(t.Context(), len(files), func(i int) {
		t.Run(filepath.Base(files[i]), func(t *testing.T) { runFile(t, s, files[i]) })
	})
}

// glob returns paths as a host with this configuration sees them.
func glob(cfg host.Config, pattern string) ([]string, error) {
	switch {
	case cfg.FS != nil:
		return fs.Glob(cfg.FS, pattern)
	case cfg.Dir == "" || filepath.IsAbs(pattern):
		return filepath.Glob(pattern)
	}
	return fs.Glob(os.DirFS(cfg.Dir), filepath.Clean(pattern))
}

func runFile(t *testing.T, s *suite.Suite, path string) {
	results := s.RunFile(t.Context(), path, 1, func(name string, run func() *suite.Result) {
		t.Run(strings.ReplaceAll(name, " > ", "/"), func(t *testing.T) {
			r := run()
			t.Parallel() // which holds the report back until the file has ended and its secrets are known
			report(t, r)
		})
	})
	for _, r := range results {
		if !r.IsTest {
			report(t, r)
		}
	}
}

// report writes to t.Output, since t.Log would put this file's position before the Lua one.
func report(t *testing.T, r *suite.Result) {
	r.WriteTrace()
	for _, text := range []string{r.Details(), r.Output(), r.Reason()} {
		if text != "" {
			_, _ = t.Output().Write([]byte(text + "\n")) // it never fails
		}
	}
	switch {
	case r.Status == suite.Failed:
		t.Fail()
	case r.Status == suite.Skipped && r.IsTest:
		t.SkipNow()
	}
}
