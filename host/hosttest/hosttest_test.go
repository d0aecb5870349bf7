package hosttest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLibrary(t *testing.T) { hosttest.Run(t, "testdata/*_test.lua") }

func TestSetupAndEmbeddedFiles(t *testing.T) {
	t.Setenv("GREETING", "hi")
	calls := 0
	hosttest.Run(t, "lua/*_test.lua", hosttest.Options{
		Config: host.Config{FS: fstest.MapFS{
			"lua/a_test.lua": {Data: []byte(`local test = require "sk.test"
				test.it("greets", function() test.snapshot(sk.emulator():feed(greet(os.getenv "GREETING")):screen(), "it") end)`)},
			"lua/snapshots/a_test/greets.it.snap": {Data: []byte("skhost snapshot 1\nsize 80x24\n|hi!\n")},
		}},
		Setup: func(h *host.Host) error {
			return h.Register("greet", func(s string) string { calls++; return s + "!" })
		},
	})
	if calls != 1 {
		t.Errorf("Run returned after %d calls", calls)
	}
}

const failing = `local test = require "sk.test"
test.it("passes", function() end)
test.describe("group", function()
  test.it("fails", function() print "said hunter2" test.ok(false) end)
end)
test.it("skips", function() test.skip "not today" end)
test.it("logs in", function() sk.spawn "stty -echo; read x":secret "hunter2" end)`

// TestFailures runs itself in a child process, where failing does no harm.
func TestFailures(t *testing.T) {
	if pattern := os.Getenv("FAILING_TESTS"); pattern != "" {
		hosttest.Run(t, pattern, hosttest.Options{Config: host.Config{FS: fstest.MapFS{"a.lua": {Data: []byte(failing)}, "b.lua": {Data: []byte("if")}}}})
		return
	}
	for _, c := range []struct {
		pattern, run string
		passes       bool
		want         []string
	}{
		{"*.lua", "", false, []string{"--- PASS: TestFailures/a.lua/passes", "--- FAIL: TestFailures/a.lua/group/fails", "a.lua:4: wanted a true value",
			"said *******", "--- SKIP: TestFailures/a.lua/skips", "not today", "--- FAIL: TestFailures/b.lua", "b.lua:1:"}},
		{"*.lua", "/a.lua/passes", true, []string{"--- PASS: TestFailures/a.lua/passes"}},
		{"none", "", false, []string{"found no tests in none"}},
	} {
		cmd := exec.Command(os.Args[0], "-test.v", "-test.run=TestFailures"+c.run)
		cmd.Env = append(os.Environ(), "FAILING_TESTS="+c.pattern, "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		for _, want := range c.want {
			if (err == nil) != c.passes || !strings.Contains(string(out), want) || strings.Contains(string(out), "hunter2") {
				t.Fatalf("%s%s: want %q; got %v and\n%s", c.pattern, c.run, want, err, out)
			}
		}
	}
}
