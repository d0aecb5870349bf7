package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest"
)

func running(pid int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for", what)
		}
	}
}

func TestSIGKILLEndsTheWholeTree(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	r := startTree(t, fmt.Sprintf(`sk.run { "sh", "-c", 'sleep 600 & echo $! > "$0"; wait', %q }`, file))
	defer os.RemoveAll(r.temp)
	var command int
	until(t, "the command and the watchdog", func() bool {
		data, _ := os.ReadFile(file)
		_, err := fmt.Sscanf(string(data), "%d\n", &command)
		children, _ := exec.Command("ps", "-o", "args=", "--ppid", fmt.Sprint(r.Process.Pid)).Output()
		return err == nil && strings.Contains(string(children), "--end-what-was-left")
	})
	termtest.Must(t, r.Process.Kill())
	_ = r.Wait()
	for _, pid := range append(r.pids[:], command) {
		until(t, fmt.Sprint("the end of ", pid), func() bool { return !running(pid) })
	}
}

func TestOnlyScriptsSpareServices(t *testing.T) {
	termtest.Need(t, "tmux")
	const start = `local m = sk.spawn({ "sh", "-c", "tmux -S socket -f /dev/null new -d; tmux -S socket display -p 'pid #{pid}.'; read x" }, %s)
		:expect(sk.re "pid (\\d+)\\.")
		io.open("pid", "w"):write(m[1]):close()`
	inTest := `require("sk.test").it("starts tmux", function() ` + fmt.Sprintf(start, "{}") + ` end)`
	for name, c := range map[string]struct {
		args   []string
		source string
	}{
		"spared":           {nil, fmt.Sprintf(start, "{}")},
		"keep is false":    {nil, fmt.Sprintf(start, "{ keep = false }")},
		"test":             {[]string{"test"}, inTest},
		"test in a script": {nil, inTest},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("skhost", append(c.args, "a_test.lua")...)
			cmd.Dir = t.TempDir()
			termtest.Must(t, os.WriteFile(filepath.Join(cmd.Dir, "a_test.lua"), []byte(c.source), 0o600))
			said, err := cmd.CombinedOutput()
			data, _ := os.ReadFile(filepath.Join(cmd.Dir, "pid"))
			var pid int
			if _, scanning := fmt.Sscan(string(data), &pid); err != nil || scanning != nil {
				t.Fatalf("%v\n%s", err, said)
			}
			alive, named := running(pid), strings.Contains(string(said), fmt.Sprintf("(pid %d) running", pid))
			if alive {
				termtest.Must(t, syscall.Kill(pid, syscall.SIGTERM))
			}
			if want := name == "spared"; alive != want || named != want {
				t.Errorf("running: %v, named: %v\n%s", alive, named, said)
			}
		})
	}
}
