package probe

import (
	"fmt"
	"hash/fnv"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/proc"
)

// The race is too narrow to meet with a real thread, so a folder stands in for one that sleeps.
func TestAThreadThatRanWhileItsMemoryWasReadIsRunning(t *testing.T) {
	if Closed {
		t.Skip("the closed grade reads no memory")
	}
	const steady, changing = "/proc/version", "/proc/sys/kernel/random/uuid"
	for _, schedstat := range []string{steady, changing} {
		dir := t.TempDir() + "/"
		for _, err := range []error{
			os.WriteFile(dir+"syscall", fmt.Append(nil, unix.SYS_NANOSLEEP, " 0x8"), 0o600),
			os.WriteFile(dir+"mem", make([]byte, 24), 0o600),
			os.Symlink(schedstat, dir+"schedstat"),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		w := walk{Horizon: time.Second, turns: fnv.New64a()}
		w.thread(thread{id: os.Getpid(), dir: dir})
		if w.Hidden || w.Timer == 0 || w.Running != (schedstat == changing) {
			t.Errorf("with %s for its turns: %+v", schedstat, w.Evidence)
		}
	}
}

func TestAThreadThatSeemsAsleepButIsNotInterruptibleIsRunning(t *testing.T) {
	if Closed {
		t.Skip("the closed grade has only the state")
	}
	dir := t.TempDir() + "/"
	if err := os.WriteFile(dir+"syscall", fmt.Append(nil, unix.SYS_PPOLL), 0o600); err != nil {
		t.Fatal(err)
	}
	for state, want := range map[byte]bool{'S': false, 'D': true, 'R': true} {
		w := walk{turns: fnv.New64a()}
		if w.thread(thread{proc.Info{Pid: 1, State: state}, 1, dir}); w.Running != want {
			t.Errorf("in state %c: %+v", state, w.Evidence)
		}
	}
}
