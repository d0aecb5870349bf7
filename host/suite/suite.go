// Package suite runs test files that are written with sk.test, and reports on them.
// It serves "skhost test" and package hosttest, and may change.
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// DefaultTimeout is how long a test may take unless it or the suite says otherwise.
const DefaultTimeout = 60 * time.Second

// A Suite is one run of test files. Set its fields before the first call, and do not copy it after.
type Suite struct {
	// Host configures the state of each file. Of its Stdin, Stdout and Stderr, only Stdout is used, by the Debugger.
	Host host.Config
	// Setup, if set, prepares each state. It is called from several goroutines.
	Setup func(*host.Host) error
	// Update writes snapshots instead of comparing them.
	Update bool
	// UpdateHint completes "To write it, ...", if skhost test --update is not the way.
	UpdateHint string
	// Filter, if set, must match the name of a test, as in "group > test".
	Filter *regexp.Regexp
	// Jobs is how many files run at once; by default the number of processors.
	Jobs int
	// Repeat is how often each file runs, each time in a new state.
	Repeat int
	// Retries is how many more times a test that fails is run. One that then passes is Flaky.
	Retries int
	// Shard, from 1, chooses one of Shards parts of the tests.
	Shard, Shards int
	// Timeout limits each test, and the loading of each file.
	Timeout time.Duration
	// Traces, if set, is the folder that gets a page for each failure.
	Traces string
	// Console, if set, is told of progress.
	Console *Console
	// Debugger, if set, is called by sk.pause, and with Debug at each failure too.
	Debugger func(context.Context, *host.Host, luaapi.Stop) error
	Debug    bool

	person            sync.Mutex   // held while the Debugger runs
	secrets           term.Secrets // of all the files that have ended
	declared, matched atomic.Int64 // tests, in all shards
}

// Find lists the test files that paths name, each once. A folder stands for the *_test.lua
// in and below it, outside node_modules and hidden folders. No path means the current folder.
func Find(paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []string
	seen := map[string]bool{}
	add := func(file string) {
		if abs, _ := filepath.Abs(file); !seen[abs] {
			seen[abs], files = true, append(files, filepath.Clean(file))
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("cannot open %s: %w", root, errors.Unwrap(err))
		}
		if !info.IsDir() {
			add(root)
			continue
		}
		root += string(filepath.Separator) // so that a link to a folder is followed
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case err == nil && !entry.IsDir() && strings.HasSuffix(path, "_test.lua"):
				add(path)
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot search for tests: %w", err)
		}
	}
	return files, nil
}

// Run runs files side by side, and blocks until they or ctx have ended and all their terminals
// are closed. The results are in the order of the files, and their traces are written.
func (s *Suite) Run(ctx context.Context, files []string) *Report {
	began, results := time.Now(), make([][]*Result, len(files))
	s.Console.begin(len(files) * max(s.Repeat, 1))
	s.Each(ctx, len(files), func(i int) {
		// Repeats take turns, since a file may use a port or a path of its own.
		for run := 1; run <= max(s.Repeat, 1) && ctx.Err() == nil; run++ {
			results[i] = append(results[i], s.RunFile(ctx, files[i], run, nil)...)
			s.Console.runEnded()
		}
		s.Console.fileEnded(results[i])
	})
	s.Console.end()
	report := &Report{Results: slices.Concat(results...), Began: began, Duration: time.Since(began)}
	for _, r := range report.Results {
		r.WriteTrace()
	}
	switch declared := s.declared.Load(); {
	case ctx.Err() != nil:
		report.Problem = cutShort(ctx)
	case len(files) == 0:
		report.Problem = "found no tests: there is no *_test.lua file"
	case declared > 0 && s.matched.Load() == 0:
		report.Problem = fmt.Sprintf("found no tests: the filter `%s` matches none of %d", s.Filter, declared/int64(max(s.Repeat, 1)))
	}
	return report
}

func cutShort(ctx context.Context) string {
	if ctx.Err() == nil {
		return ""
	}
	return "the run was cut short: " + context.Cause(ctx).Error()
}

// Each calls work with 0 to n-1, Jobs at a time, and starts no more once ctx has ended.
func (s *Suite) Each(ctx context.Context, n int, work func(i int)) {
	var (
		workers sync.WaitGroup
		next    atomic.Int64
	)
	for range min(n, cmp.Or(s.Jobs, runtime.GOMAXPROCS(0))) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(n) && ctx.Err() == nil; i = next.Add(1) - 1 {
				work(int(i))
			}
		})
	}
	workers.Wait()
}
