package main

import (
	"os"
	"testing"
)

func TestREPL(t *testing.T) { runAsPerson(t, "testdata/repl/*_test.lua", "bash") }

func TestHistoryPath(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", "/state")
	t.Setenv("SKHOST_HISTORY", "")
	if got := historyPath(); got != "" {
		t.Errorf("an empty SKHOST_HISTORY gives %q", got)
	}
	os.Unsetenv("SKHOST_HISTORY")
	if got := historyPath(); got != "/state/skhost/history" {
		t.Errorf("XDG_STATE_HOME gives %q", got)
	}
}
