package spool

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	if role := os.Getenv(roleEnv); role != "" {
		play(role, os.Args[1:])
		return
	}
	goleak.VerifyTestMain(m)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func within(t testing.TB, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func newSpool(t testing.TB) string {
	dir := filepath.Join(t.TempDir(), "my spööl")
	must(t, Create(dir))
	return dir
}

// drop publishes a file by hand.
func drop(t testing.TB, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, ".by-hand"), []byte(text), 0o600))
	must(t, os.Rename(filepath.Join(dir, ".by-hand"), filepath.Join(dir, name)))
}

func content(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// A journal collects text from several goroutines.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}

func (j *journal) await(t testing.TB, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(strings.Join(j.all(), "\n"), text) })
}

// watch returns a watcher that closes with the test, and what it reports.
func watch(t testing.TB, dir string, options Options) (*Watcher, *journal) {
	t.Helper()
	reports := new(journal)
	options.Report = func(err error) { reports.add(err.Error()) }
	w, err := Watch(dir, options)
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w, reports
}

// background runs serve until the test ends.
func background(t testing.TB, serve func(context.Context) error) {
	var running sync.WaitGroup
	running.Go(func() { _ = serve(t.Context()) })
	t.Cleanup(running.Wait)
}

// collect notes the content of each file that w claims.
func collect(t testing.TB, w *Watcher) *journal {
	files := new(journal)
	background(t, func(ctx context.Context) error { return w.each(ctx, func(f *File) { files.add(string(f.Data)) }) })
	return files
}

func next(t testing.TB, w *Watcher) string {
	t.Helper()
	f, err := w.Next(within(t, patience))
	must(t, err)
	return string(f.Data)
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func wantEqual(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
