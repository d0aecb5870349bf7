package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
	"github.com/skhost/skhost/term/termtest"
)

func TestSessions(t *testing.T) { runScripts(t, "testdata/session") }

func TestAttach(t *testing.T) {
	runAsPerson(t, "testdata/attach/*_test.lua", "bash", "vim", "zsh", "fish")
}

// A desk is a folder with sessions of its own.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	d := desk{t, t.TempDir()}
	t.Cleanup(func() { d.run(0, "", "stop", "--all") })
	return d
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command("skhost", args...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), place.DirEnv+"="+d.dir+"/sessions")
	return cmd
}

func (d desk) run(status int, input string, args ...string) string {
	d.Helper()
	cmd := d.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		d.Errorf("skhost %.100q: %v, want status %d\n%.2000s", args, cmd.ProcessState, status, out)
	}
	return string(out)
}

func (d desk) list() (infos []socket.Info) {
	termtest.Must(d, json.Unmarshal([]byte(d.run(0, "", "list", "--json")), &infos))
	return infos
}

func (d desk) has(got, want string) {
	d.Helper()
	if !strings.Contains(got, want) {
		d.Errorf("got %.500q, want it to hold %.500q", got, want)
	}
}

func TestTextArrivesUnchanged(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	lines, long := strings.Repeat("a line of 世界, with 'quotes' and a \\ in it, sixty-four bytes\n", 1<<14), strings.Repeat("x", 1<<20)
	d.run(0, "", "start", "--timeout", "20", "--", "sh", "-c", "exec cat > got")
	d.run(0, "", "line", "--", "-s", "--json", "-")
	d.run(0, "", "line", "--", "-")
	d.run(0, "", "line", "two\nlines")
	d.run(0, lines, "type", "-")
	d.run(0, long+"\n", "line", "-")
	d.run(0, "pasted\n", "paste", "-")
	d.has(d.run(2, strings.Repeat(long, 9), "type", "-"), "over 8 MiB")
	d.has(d.run(2, "\xff", "type", "-"), "not UTF-8")
	d.run(0, "", "key", "ctrl+d")
	d.run(0, "", "wait", "--exit")
	if got, _ := os.ReadFile(d.dir + "/got"); string(got) != "-s --json -\n-\ntwo\nlines\n"+lines+long+"\npasted\n" {
		t.Errorf("the program got %d bytes: %.100q", len(got), got)
	}
}

func TestClientsAtOnceEachGetTheirOwnStep(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run(0, "", "start", "--timeout", "20", "--", "sh", "-c", `while read line; do echo "$line" >> got; done`)
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for step := range 10 {
				text := fmt.Sprintf("first %d.%d\nsecond %[1]d.%d\n", client, step)
				if out := d.run(0, text, "line", "-"); !strings.HasPrefix(out, text+"[sh: ") {
					t.Errorf("%q printed %q", text, out)
				}
			}
		})
	}
	clients.Wait()
	d.run(0, "", "wait")
	got, _ := os.ReadFile(d.dir + "/got")
	for i := range 80 {
		d.has(string(got), fmt.Sprintf("first %d.%d\nsecond %[1]d.%d\n", i/10, i%10))
	}
}

func TestAHundredSessions(t *testing.T) {
	d := newDesk(t)
	var starting sync.WaitGroup
	for range 4 {
		starting.Go(func() {
			for range 25 {
				d.run(0, "", "start", "--timeout", "0", "cat")
			}
		})
	}
	starting.Wait()
	infos := d.list()
	if len(infos) != 100 {
		t.Fatalf("%d sessions are listed", len(infos))
	}
	d.has(d.run(0, "", "line", "-s", "cat-100", "hello", "--timeout", "20"), "hello\nhello\n")
	d.run(0, "", "stop", "--all")
	for _, info := range infos {
		if syscall.Kill(info.Pid, 0) == nil {
			t.Fatalf("the program of %s is left", info.Name)
		}
	}
}

func TestAKilledSessionIsReportedAndClearedAway(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run(0, "", "start", "-s", "doomed", "cat")
	d.run(0, "", "start", "-s", "other", "cat")
	// The command that waits has the session kill itself.
	d.has(d.run(3, "", "eval", "-s", "doomed", `os.execute "kill -9 $PPID" sk.sleep(20)`), `"doomed" has died`)
	d.run(0, "", "start", "-s", "doomed", "cat")
	termtest.Must(t, syscall.Kill(d.list()[0].OwnerPid, syscall.SIGKILL))
	for conn, err := dialRaw(d.dir + "/sessions/doomed"); err == nil; conn, err = dialRaw(d.dir + "/sessions/doomed") {
		conn.Close()
		time.Sleep(time.Millisecond)
	}
	d.has(d.run(3, "", "line", "not for the other"), `"doomed" has died`)
	if out := d.run(0, "", "screen"); !strings.HasPrefix(out, "[other: ") {
		t.Errorf("the screen is %q", out)
	}
}

// dialRaw goes through a link, since the path may be too long for a socket.
func dialRaw(path string) (net.Conn, error) {
	dir, err := os.MkdirTemp("/tmp", "skhost")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.Symlink(path, dir+"/s"); err != nil {
		return nil, err
	}
	return net.Dial("unix", dir+"/s")
}

func TestASessionRefusesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run(0, "", "start", "cat")
	for request, want := range map[string]string{
		`{"version":"0.0.1","step":"send_keys","args":{"text":"old"}}`: "and this is 0.0.1",
		`{"version":"0.0.1","step":"describe"}`:                        `"name":"cat"`,
		"hello":                                                        "not one of skhost's",
	} {
		conn, err := dialRaw(d.dir + "/sessions/cat")
		termtest.Must(t, err)
		fmt.Fprintln(conn, request)
		var reply json.RawMessage
		termtest.Must(t, json.NewDecoder(conn).Decode(&reply))
		conn.Close()
		d.has(string(reply), want)
	}
	if out := d.run(0, "", "screen"); strings.Contains(out, "old") {
		t.Errorf("the screen is %q", out)
	}
}

func TestAnotherUserIsRefused(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	dir, err := os.MkdirTemp("/tmp", "skhost")
	termtest.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	d := desk{t, dir}
	d.run(0, "", "start", "cat")
	defer d.run(0, "", "stop")
	// With the modes opened, only the session's own check is left.
	for _, path := range []string{dir, dir + "/sessions", dir + "/sessions/cat"} {
		termtest.Must(t, os.Chmod(path, 0o777))
	}
	defer func() { termtest.Must(t, os.Chmod(dir+"/sessions", 0o700)) }()
	const client = `import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.makefile().read())`
	cmd := exec.Command(termtest.Need(t, "/usr/bin/python3"), "-c", client, dir+"/sessions/cat")
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	out, _ := cmd.CombinedOutput()
	d.has(string(out), "belongs to another user")
}

func TestASessionsProcessHasNoArgumentOfItsProgram(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run(0, "", "start", "--env", "TOKEN=hunter2", "cat")
	out, err := exec.Command(termtest.Need(t, "ps"), "-o", "args=", "-p", fmt.Sprint(d.list()[0].OwnerPid)).Output()
	if err != nil || string(out) != "skhost serve-session cat\n" {
		t.Errorf("%v: %q", err, out)
	}
}

func TestAStepIsTakenBeforeTheLibrariesStart(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "skhost") // the path of a socket must be short
	termtest.Must(t, err)
	defer os.RemoveAll(dir)
	d := desk{t, dir}
	d.run(0, "", "start", "--timeout", "20", "cat")
	defer d.run(0, "", "stop")
	cmd := d.command("line", "--timeout", "20", "--", "-s", "\"é\\\t")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	out, err := cmd.CombinedOutput()
	if d.has(string(out), "\n-s \"é\\\n[cat: "); err != nil || !strings.Contains(string(out), "init os ") || strings.Contains(string(out), "init reflect ") {
		t.Errorf("%v\n%s", err, out)
	}
	// These go the long way.
	d.has(d.run(3, "", "line", "x", "--session=dog"), `no session "dog"`)
	d.has(d.run(2, "", "line", "\xff"), "not UTF-8")
	d.has(d.run(0, "piped", "line", "-"), "piped")
	d.has(d.run(1, "", "wait", "absent", "--timeout", "0"), "]\nskhost: timed out")
	d.has(d.run(3, "", "eval", `os.execute "kill -9 $PPID" sk.sleep(20)`), `"cat" has died`)
	d.run(0, "", "start", "cat")
}

func TestMCPsSessionsAreListed(t *testing.T) {
	d := newDesk(t)
	t.Setenv(place.DirEnv, filepath.Join(d.dir, "sessions"))
	r := startMCP(t)
	r.call("create_session", mcpArgs{"argv": []string{"cat"}})
	r.call("create_session", mcpArgs{"argv": []string{"sh", "-c", "echo second; cat"}, "timeout": 20})
	if infos := d.list(); len(infos) != 2 || infos[0].Name != "mcp-cat" || infos[0].Owner != "mcp" {
		t.Errorf("the sessions are %v", infos)
	}
	d.has(d.run(0, "", "line", "-s", "mcp-cat", "hello", "--timeout", "20"), "hello\nhello\n")
	if shown := r.call("read_screen", mcpArgs{}); shown.Screen != "second" {
		t.Errorf("the agent's session now shows %q", shown.Screen)
	}
	r.call("close_session", mcpArgs{})
	d.has(d.run(0, "", "screen"), "[mcp-cat: ")
	r.in.Close()
	termtest.Must(t, r.cmd.Wait())
	d.has(d.run(3, "", "screen"), "there is no session")
}
