package termtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
)

// ScreenOptions adjust Screen and Snapshot:
//
//	Mask     term.Mask      what differs from run to run
//	Region   term.Region    compare this part only
//	Timeout  time.Duration  by default the terminal's
//	Quiet    time.Duration  stillness that counts as settled, even in a program that is busy
//	Style    bool           in a snapshot, compare colours and attributes too
//	Blank    bool           let a blank screen be stored as a snapshot
type ScreenOptions = check.Options

// Screen waits until the program has settled on a screen that is as written. A failure shows a diff and the text to paste.
// A first line break, common indentation, trailing spaces and blank rows at the end do not count.
// If every line starts with "|", that marks the left edge.
func (t *Terminal) Screen(want string, options ...ScreenOptions) *term.Screen {
	t.tb.Helper()
	return t.must(check.Screen(t.tb.Context(), t.subject(), strings.TrimPrefix(want, "\n"), first(options), rawString))
}

func rawString(text string) string {
	return "`\n" + strings.ReplaceAll(text, "`", "` + \"`\" + `") + "`"
}

// Snapshot is Screen with the expected screen in a file under testdata/snapshots, in the format of skhost test.
// It writes the file where SKHOST_UPDATE is 1, or the test binary has a flag -update that is set.
func (t *Terminal) Snapshot(name string, options ...ScreenOptions) *term.Screen {
	t.tb.Helper()
	return t.must(t.snapshots.Check(t.tb.Context(), t.subject(), name, first(options)))
}

func (t *Terminal) subject() check.Subject {
	return check.Subject{Terminal: t.Term, Secrets: t.Term.Secrets()}
}

func first(options []ScreenOptions) ScreenOptions {
	if len(options) > 0 {
		return options[0]
	}
	return ScreenOptions{}
}

// A test is what the terminals of one test share.
type test struct {
	tb        testing.TB
	secrets   term.Secrets
	snapshots check.Snapshots
	faulty    bool // a program has gone wrong, so its screens are not ones to keep
}

var tests sync.Map // from testing.TB to *test

func testOf(tb testing.TB) *test {
	tb.Helper()
	names, update := strings.Split(tb.Name(), "/"), flag.Lookup("update")
	t := &test{tb: tb}
	t.snapshots = check.Snapshots{
		Dir: filepath.Join("testdata", "snapshots", names[0]), Read: os.ReadFile, Hint: "run go test with SKHOST_UPDATE=1",
		Update: os.Getenv("SKHOST_UPDATE") == "1" || update != nil && update.Value.String() == "true",
	}
	for _, name := range names[1:] {
		t.snapshots.Names = append(t.snapshots.Names, strings.ReplaceAll(name, "_", " ")) // as it was written
	}
	if known, ok := tests.LoadOrStore(tb, t); ok {
		return known.(*test)
	}
	tb.Cleanup(func() { // it follows those of the terminals
		tb.Helper()
		if tests.Delete(tb); t.faulty {
			return
		}
		report, err := t.snapshots.Write(check.WriteFile)
		if report != "" {
			tb.Log(report)
		}
		if err != nil {
			tb.Error(err)
		}
	})
	return t
}
