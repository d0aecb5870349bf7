package interp_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

func TestFilesAgree(t *testing.T) {
	const start = `local f = assert(io.open("data", "w+")) f:write("one\r\n\n", 12, " -3.5e1 0x1F rest\nlast") f:seek "set" `
	var cases []string
	for _, c := range []string{
		`return f:read("*l", "*l", "*n", "*n", "*n", 2, 0, "*a", "*a", 0, "*l")`,
		`return f:read("*n", "*l")`,
		`f:read(2) f:seek "cur" f:write "X" f:seek "set" return f:read "*a"`,
		`f:read() return f:seek(), f:seek("cur", 2), f:seek("end", -1), f:read(9), f:read(9)`,
		`f:close() local r = {} for l in io.lines "data" do r[#r + 1] = l end return #r, unpack(r)`,
		`f:close() f = io.open("data", "a") local size = f:seek() f:write "!" f:close() return size, io.open("data"):read "*a"`,
		`f:close() return io.type(f), io.type(1), io.type(io.stdout), tostring(f), pcall(f.read, f)`,
		`return io.open("data"):write "x"`,
		`return io.open("data", "a"):read()`,
		`return f:read "*x"`,
		`return f:write {}`,
		`io.output "other" io.write(1, "a") io.close() io.output(io.stdout) io.input "other" return io.read "*a", os.rename("other", "moved"), os.remove "moved"`,
		`f = io.tmpfile() f:setvbuf "full" f:write "abc" f:seek("set", 1) return f:read "*a"`,
		`return io.stdout:close()`,
	} {
		cases = append(cases, start+c)
	}
	agree(t, cases)
}

func TestStreamsFolderAndEnvironment(t *testing.T) {
	w := newWorld(t, interp.Config{Stdin: strings.NewReader("in 5\nrest"), Env: []string{"PATH=" + os.Getenv("PATH"), "EMPTY=", "A=1"}})
	w.prints(`io.write(io.read "L", io.read "a") io.stderr:write "|" io.open("/dev/stdout", "w"):write "!"`, "in 5\nrest|!")
	w.prints(`os.setenv("A", nil) os.setenv("B", 2) print(os.getenv "EMPTY", os.getenv "HOME") os.execute 'echo "$A$B"; echo e >&2'`, "\tnil\n2\ne")
	w.prints(`local f = io.open("f", "w") f:setvbuf "full" f:write "held" print(os.execute "cat f; exit 3")`, "held768\texit\t3")
	w.prints(`print(os.execute "kill -TERM $$")`, "15\tsignal\t15")
	w.prints(`local p = io.popen("tr a b; exit 2", "w") p:write "aa\n" print(p:close())`, "bb\nnil\texit\t2")
	w.prints(`local p = io.popen "cat f" print(p:read "a", p:close())`, "held\ttrue\texit\t0")
}

// sleeper is a shell command that leaves its child's process id in a file.
const sleeper = "sleep 600 & echo $! >pid.new; mv pid.new pid; "

func sleeperID(t *testing.T, dir string) int {
	for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
		if text, err := os.ReadFile(filepath.Join(dir, "pid")); err == nil {
			pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
			return pid
		}
	}
	return 0
}

func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		if syscall.Kill(pid, 0) != nil || bytes.Contains(state, []byte("Z")) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("process %d still runs", pid)
		}
	}
}

func TestCloseFinishesWhatLuaLeft(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.run(`f = io.open("kept", "w") f:setvbuf "full" f:write "data"
		p = io.popen("` + sleeper + `wait") f:write " too"
		c = coroutine.wrap(function() pcall(coroutine.yield) print "not reached" end) c()`)
	pid := sleeperID(t, w.Dir())
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, pid)
	if text, _ := os.ReadFile(w.Resolve("kept")); string(text) != "data too" || w.out.Len() > 0 {
		t.Errorf("file %q, output %q", text, w.out)
	}
	w.fails("", "closed")
}

func TestCancellationKillsTheGroup(t *testing.T) {
	for _, source := range []string{`os.execute(command)`, `io.popen(command):close()`} {
		w := newWorld(t, interp.Config{})
		w.L.SetGlobal("command", lua.LString(sleeper+"wait"))
		ctx, cancel := context.WithCancel(t.Context())
		pid := make(chan int, 1)
		go func() { pid <- sleeperID(t, w.Dir()); cancel() }()
		if err := w.try(ctx, source); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", source, err)
		}
		awaitEnd(t, <-pid)
	}
}

func TestDeadlineStopsGoFunctions(t *testing.T) {
	osPipe, osFeed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer osPipe.Close()
	goPipe, goFeed := io.Pipe()
	for stdin, feed := range map[io.Reader]io.WriteCloser{osPipe: osFeed, goPipe: goFeed} {
		w := newWorld(t, interp.Config{Stdin: stdin})
		for _, source := range []string{
			`return io.read()`,
			`return io.popen("exec sleep 600"):read()`,
			`return io.popen("exec sleep 600", "w"):write(("x"):rep(1e6))`,
			`return ("a"):rep(200):find(("a-"):rep(30) .. "b")`,
			`return ("("):rep(1e7):gsub("%b()", "")`,
			`return table.move({}, -2^50, -1, -2^50)`,
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			if err := w.try(ctx, source); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: %v", source, err)
			}
			cancel()
		}
		go func() { _, _ = io.WriteString(feed, "late\n"); feed.Close() }()
		w.prints(`print(io.read())`, "late")
	}
}

func TestBackgroundChildrenDoNotHang(t *testing.T) {
	for _, source := range []string{`os.execute(command)`, `io.write(io.popen(command):read "a")`} {
		w := newWorld(t, interp.Config{})
		w.L.SetGlobal("command", lua.LString(sleeper+"echo done"))
		w.prints(source, "done")
		if err := syscall.Kill(sleeperID(t, w.Dir()), syscall.SIGKILL); err != nil {
			t.Errorf("%s: the background child had ended: %v", source, err)
		}
	}
}

// slowWriter takes its first write for longer than a command's output is awaited.
type slowWriter struct{ taken int }

func (w *slowWriter) Write(p []byte) (int, error) {
	if w.taken == 0 {
		time.Sleep(200 * time.Millisecond)
	}
	w.taken += len(p)
	return len(p), nil
}

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("/bin/sh", filepath.Join(dir, "own-sh")); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	exit, err := interp.Command{
		Argv: []string{"own-sh", "-c", `read line; echo "$line $1 $V"; echo bad >&2; kill -TERM $$`, "sh", "a b"},
		Env:  []string{"PATH=" + dir, "V=v"}, Stdin: strings.NewReader("in\n" + strings.Repeat("unread", 1e5)), Stdout: &stdout, Stderr: &stderr,
	}.Run(t.Context())
	if err != nil || stdout.String() != "in a b v\n" || stderr.String() != "bad\n" || exit.Code != 143 || exit.Signal != syscall.SIGTERM {
		t.Errorf("%v, %v, %q, %q", exit, err, &stdout, &stderr)
	}

	var slow slowWriter
	if _, err := (interp.Command{Shell: "head -c 60000 /dev/zero", Stdout: &slow}).Run(t.Context()); err != nil || slow.taken != 60000 {
		t.Errorf("a slow writer got %d bytes: %v", slow.taken, err)
	}
	if _, err := (interp.Command{Argv: []string{"sh"}, Env: []string{"PATH=" + dir}}).Run(t.Context()); !errors.Is(err, exec.ErrNotFound) {
		t.Error(err)
	}
	if _, err := (interp.Command{Shell: "true", Dir: dir + "/gone"}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Error(err)
	}
}

func TestAbandonedFilesAreClosed(t *testing.T) {
	w := newWorld(t, interp.Config{})
	w.run(`io.open("f", "w"):write "1\n2\n" kept = io.lines "f"
		for i = 1, 1000 do io.open "f" if i % 50 == 0 then collectgarbage() end end`)
	if open, err := os.ReadDir("/dev/fd"); err != nil || len(open) > 400 {
		t.Errorf("%d descriptors are open: %v", len(open), err)
	}
	w.prints(`print(kept(), kept())`, "1\t2")
}

// fullDisk takes no writes.
type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFailedWriteIsReportedAgain(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	const full = "nil\tNo space left on device\t28"
	newWorld(t, interp.Config{}).prints(`local f = io.open("/dev/full", "w") print(f:write "x") print(f:flush()) print(f:close())
		f = io.popen("exec true", "w") f:write(("x"):rep(1e6)) print(f:close())`, full+"\n"+full+"\n"+full+"\nnil\tBroken pipe\t32")

	for source, want := range map[string]string{
		`io.open("/dev/full", "w"):write "x"`:   "cannot write /dev/full",
		`io.write "x"`:                          "cannot write stdout",
		`io.open("/dev/stdout", "w"):write "x"`: "cannot write stdout",
	} {
		s, err := interp.New(interp.Config{Stdout: fullDisk{}})
		if err != nil {
			t.Fatal(err)
		}
		if err := (&world{State: s}).try(t.Context(), source); err != nil {
			t.Error(err)
		}
		if err := s.Close(); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: Close gave %v", source, err)
		}
	}
}
