package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skhost/skhost/term/termtest"
)

// TestMain puts this binary on PATH as skhost, for every test of the package.
func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"skhost": measurableMain})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// runScripts runs the .txtar files of a folder. $REPO is the root of the checkout, and there are two more commands:
//
//	status N ARGS...   runs skhost and wants that exit status
//	need PROGRAM       skips the script, or fails in CI, if the program is missing
func runScripts(t *testing.T, dir string) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	type testKey struct{}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("SKHOST_SESSION_DIR", env.WorkDir+"/.sessions")
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus,
			"need": func(ts *testscript.TestScript, _ bool, args []string) {
				termtest.Need(ts.Value(testKey{}).(testing.TB), args[0])
			},
		},
	})
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("skhost", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
