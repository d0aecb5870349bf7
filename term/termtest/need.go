// Package termtest tests terminal programs from Go. [Start] runs one on a terminal whose
// methods fail the test, with the inline screens, masks and snapshots of skhost test:
//
//	app := termtest.Start(t, termtest.Self)
//	app.Key("down")
//	app.Wait("billing", term.WaitOptions{Style: "cyan"})
//	app.Key("q").CleanExit(0)
package termtest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/skhost/skhost/term/internal/probe"
)

// Need returns the path of a program. Where it is missing the test is skipped
// by name, or fails if CI is set, so that CI cannot pass by skipping.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing ends a test as Need does, for what a search of PATH cannot show to be missing.
func Missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	}
	t.Skipf("%s is not installed", program)
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NeedOpen skips a test that needs the kernel to show what a program waits for: on macOS, and under the build tag "closed".
func NeedOpen(t testing.TB) {
	t.Helper()
	if probe.Closed {
		t.Skip("the kernel does not show what a program is waiting for")
	}
}
