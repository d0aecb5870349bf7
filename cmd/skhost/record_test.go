package main

import (
	"flag"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
	"github.com/skhost/skhost/term/termtest"
)

var replays = flag.Int("replays", 2, "how often to replay each recording of a real program")

// runAsPerson runs Lua tests that drive skhost itself through a pty.
func runAsPerson(t *testing.T, pattern string, programs ...string) {
	for _, program := range programs {
		termtest.Need(t, program)
	}
	hosttest.Run(t, pattern, hosttest.Options{
		Config:  host.Config{Path: []string{"testdata/person"}, Env: append(os.Environ(), "REPLAYS="+strconv.Itoa(*replays))},
		Timeout: time.Minute + time.Duration(*replays)*10*time.Second,
	})
}

func TestRecord(t *testing.T) { runAsPerson(t, "testdata/record/*_test.lua", "bash") }

func TestRecordingsReplay(t *testing.T) {
	runAsPerson(t, "testdata/replay/*_test.lua", "bash", "vim", "nano", "fzf")
}
