package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest"
)

func TestMCPWithTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	node, npm := termtest.Need(t, "node"), os.Getenv("SKHOST_NPM_DIR")
	termtest.Need(t, "vim")
	if _, err := os.Stat(filepath.Join(npm, "node_modules/@modelcontextprotocol/sdk")); err != nil || npm == "" {
		termtest.Missing(t, "@modelcontextprotocol/sdk, in $SKHOST_NPM_DIR/node_modules,")
	}
	script, err := filepath.Abs("testdata/mcp/client.mjs")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), node, script, npm)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "done\n" {
		t.Fatalf("%v\n%s", err, out)
	}
}

// An mcpRun is "skhost mcp" on real pipes.
type mcpRun struct {
	testing.TB
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

type (
	mcpArgs  = map[string]any
	mcpReply struct {
		State, Screen string
		Lines         []string
		Cursor        struct{ Row int }
	}
)

func startMCP(t testing.TB, flags ...string) *mcpRun {
	r := &mcpRun{TB: t, cmd: exec.Command("skhost", append([]string{"mcp"}, flags...)...)}
	r.cmd.Dir, r.cmd.Stderr = t.TempDir(), os.Stderr
	out, err := r.cmd.StdoutPipe()
	if err == nil {
		r.in, err = r.cmd.StdinPipe()
	}
	if err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.in.Close(); _ = r.cmd.Wait() })
	r.out = bufio.NewReader(out)
	r.send("initialize", mcpArgs{"protocolVersion": "2025-06-18", "capabilities": mcpArgs{}, "clientInfo": mcpArgs{"name": "test", "version": "1"}})
	if _, err := r.out.ReadBytes('\n'); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *mcpRun) send(method string, params mcpArgs) {
	r.lastID++
	if err := json.NewEncoder(r.in).Encode(mcpArgs{"jsonrpc": "2.0", "id": r.lastID, "method": method, "params": params}); err != nil {
		r.Fatal(err)
	}
}

func (r *mcpRun) call(tool string, args mcpArgs) (reply mcpReply) {
	r.send("tools/call", mcpArgs{"name": tool, "arguments": args})
	var message struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	line, err := r.out.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &message) != nil || message.Result.IsError || len(message.Result.Content) == 0 ||
		json.Unmarshal([]byte(message.Result.Content[0].Text), &reply) != nil {
		r.Fatalf("%s: %v %s", tool, err, line)
	}
	return reply
}

func TestMCPEndsItsPrograms(t *testing.T) {
	for name, end := range map[string]struct {
		do     func(*mcpRun) error
		status int
	}{
		"end of input": {func(r *mcpRun) error { return r.in.Close() }, 0},
		"signal":       {func(r *mcpRun) error { return r.cmd.Process.Signal(syscall.SIGTERM) }, 143},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startMCP(t)
			shown := r.call("create_session", mcpArgs{"argv": []string{"sh", "-c", `trap "" HUP TERM; echo $$; read x; exec sleep 600`}, "timeout": 30})
			pid, err := strconv.Atoi(shown.Screen)
			if err != nil {
				t.Fatal(err)
			}
			r.send("tools/call", mcpArgs{"name": "run_lua", "arguments": mcpArgs{"code": "t:line 'looping' while true do end", "timeout": 600}})
			r.call("wait_for", mcpArgs{"text": "looping", "timeout": 3})
			r.send("tools/call", mcpArgs{"name": "wait_for", "arguments": mcpArgs{"text": "never", "timeout": 600}})
			if err := end.do(r); err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, r.out)
			if _ = r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != end.status {
				t.Errorf("%v, want status %d", r.cmd.ProcessState, end.status)
			}
			if syscall.Kill(pid, 0) == nil {
				t.Errorf("process %d is left", pid)
			}
		})
	}
}

func TestMCPOffersAServedProgram(t *testing.T) {
	s := newServed(t)
	s.sh(`skhost serve --detach -- sh`, 0, "")
	r := startMCP(t, "--spool", s.dir)
	r.call("send_keys", mcpArgs{"text": "echo $((6*7))x; cat", "press_enter": true})
	r.call("wait_for", mcpArgs{"text": "42x"})
	r.call("read_from_session", mcpArgs{})
	if shown := r.call("press_keys", mcpArgs{"keys": []string{"ctrl+c"}, "timeout": 30}); !strings.HasSuffix(shown.Screen, "^C\n$") {
		t.Errorf("the screen is %q", shown.Screen)
	}
	if lines := r.call("read_from_session", mcpArgs{"new": true}).Lines; !slices.Equal(lines, []string{"^C", "$"}) {
		t.Errorf("the new lines are %q", lines)
	}
	s.sh(`skhost mcp --spool missing`, 1, "the spool missing is not a folder")
	s.sh(`skhost mcp extra`, 2, "takes no arguments")
}

// BenchmarkMCPKey is a key press in vim and its settled screen, through standard input and output. The target is 5 ms.
func BenchmarkMCPKey(b *testing.B) {
	r := startMCP(b)
	fill := `call setline(1, repeat([repeat("lorem ipsum ", 6)], 100))`
	r.call("create_session", mcpArgs{"argv": []string{termtest.Need(b, "vim"), "-N", "-u", "NONE", "-i", "NONE", "-n", "-c", fill}, "timeout": 30})
	var times []time.Duration
	for b.Loop() {
		down := len(times)%2 == 0
		key, row := "k", 1
		if down {
			key, row = "j", 2
		}
		began := time.Now()
		shown := r.call("press_keys", mcpArgs{"keys": []string{key}})
		if times = append(times, time.Since(began)); shown.Cursor.Row != row {
			b.Fatalf("after %s the cursor is on row %d", key, shown.Cursor.Row)
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
