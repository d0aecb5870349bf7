package termtest_test

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { termtest.Main(m, greeter) }

// greeter is the program under test.
func greeter() {
	fmt.Printf("pid %d %s%s\nName: ", os.Getpid(), os.Args[1:], os.Getenv("CI"))
	for in := bufio.NewScanner(os.Stdin); in.Scan(); fmt.Print("Name: ") {
		if in.Text() == "crash" {
			os.Exit(3)
		}
		fmt.Printf("\x1b[32mhello\x1b[m %s\n", in.Text())
	}
}

var pid = termtest.ScreenOptions{Mask: term.Mask{Pattern: term.MustRegexp(`\d+`)}, Style: true}

func TestDialogue(t *testing.T) {
	t.Setenv("CI", "true")
	app := termtest.Start(t, termtest.Self, "-x").Never("error").Line("ada")
	app.Wait("hello", term.WaitOptions{Style: "green", Count: 1})
	app.Wait(term.MustRegexp(`hello \w+`))
	app.Screen(`
		pid <masked> [-x]
		Name: ada
		hello ada
		Name:
	`, pid)
	app.Key("ctrl+d").CleanExit(0)
}

// A recorder is a test whose failures are kept, and not reported.
type recorder struct {
	testing.TB
	said     string
	failed   bool
	cleanups []func()
}

func (r *recorder) Name() string      { return "TestApp/sub_test" }
func (r *recorder) Cleanup(fn func()) { r.cleanups = append(r.cleanups, fn) }
func (r *recorder) Log(args ...any)   { r.said += fmt.Sprintln(args...) }
func (r *recorder) Error(args ...any) { r.Log(args...); r.failed = true }
func (r *recorder) Fatal(args ...any) { r.Error(args...); runtime.Goexit() }

func record(t *testing.T, body func(testing.TB)) *recorder {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		body(r)
	}()
	<-done
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return r
}

func TestFailures(t *testing.T) {
	start := func(tb testing.TB) *termtest.Terminal {
		app := termtest.Start(tb, termtest.Self)
		app.Wait("Name:")
		return app
	}
	for want, body := range map[string]func(testing.TB){
		"no such program":                     func(tb testing.TB) { termtest.Start(tb, "no-such-app") },
		"code 3, and the test did not look":   func(tb testing.TB) { start(tb).Line("crash").Settle() },
		"exited with code 3, not with code 0": func(tb testing.TB) { start(tb).Line("crash").CleanExit(0) },
		`"hello" must never appear`:           func(tb testing.TB) { start(tb).Never("hello").Line("x") },
		"paste:\n`\n  Name: ` + \"`\" + `\n`": func(tb testing.TB) {
			start(tb).Type("`").Screen("x", termtest.ScreenOptions{Region: term.Region{Row: 2}, Timeout: time.Second / 2})
		},
	} {
		if r := record(t, body); !r.failed || strings.Count(r.said, want) != 1 {
			t.Errorf("want one failure with %q, and got\n%s", want, r.said)
		}
	}
}

func TestSnapshots(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(name string) *recorder {
		return record(t, func(tb testing.TB) {
			app, o := termtest.Start(tb, termtest.Self).Line(name), pid
			app.Wait("hello")
			o.Timeout = time.Second / 2
			app.Snapshot("greeting", o)
		})
	}
	t.Setenv("SKHOST_UPDATE", "")
	if r := run("ada"); !r.failed || !strings.Contains(r.said, "SKHOST_UPDATE=1") {
		t.Errorf("without a snapshot: %s", r.said)
	}
	t.Setenv("SKHOST_UPDATE", "1")
	if r := run("ada"); r.failed || !strings.Contains(r.said, "|hello ada") {
		t.Errorf("in writing: %s", r.said)
	}
	data, err := os.ReadFile("testdata/snapshots/TestApp/sub_test.greeting.snap")
	if want := "skhost snapshot 1\nsize 80x24\n|pid <masked> []\n|Name: ada\n|hello ada\n|Name:\nstyle 3:1 fg=2 \"hello\"\n"; string(data) != want {
		t.Errorf("the file holds %q, %v", data, err)
	}
	t.Setenv("SKHOST_UPDATE", "")
	if same, other := run("ada"), run("bob"); same.failed || !other.failed || !strings.Contains(other.said, "+|hello bob") {
		t.Errorf("the same: %s\nanother: %s", same.said, other.said)
	}
}
