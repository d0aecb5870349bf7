package termtest

import (
	"os"
	"testing"
)

// Self, as the program of Start, runs the function that was given to Main in a process of its own.
const Self = "\x00self"

const runMain = "SKHOST_RUN_MAIN"

var hasMain bool

// Main is the body of a TestMain that lets tests start [Self], so that there is no program to build:
//
//	func TestMain(m *testing.M) { termtest.Main(m, main) }
//
// It does not return.
func Main(m *testing.M, main func()) {
	if os.Getenv(runMain) != "" {
		os.Unsetenv(runMain)
		main()
		os.Exit(0)
	}
	hasMain = true
	os.Exit(m.Run())
}

// resolveSelf returns the command and the environment that run Main's function, if argv asks for that.
func resolveSelf(tb testing.TB, argv, environ []string) (_, _ []string) {
	tb.Helper()
	if len(argv) == 0 || argv[0] != Self {
		return argv, environ
	}
	if !hasMain {
		tb.Fatal("termtest.Self needs func TestMain(m *testing.M) { termtest.Main(m, main) }")
	}
	path, err := os.Executable()
	Must(tb, err)
	return append([]string{path}, argv[1:]...), append([]string{runMain + "=1"}, environ...)
}
