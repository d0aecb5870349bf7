package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/termtest"
)

func TestIDsAreStable(t *testing.T) {
	c := connect(t)
	c.equal(c.call("list_sessions", nil).text, "[]")
	c.refuse("send_keys", args{"text": "x"}, "create_session")
	c.equal([]string{c.shell(), c.shell()}, []string{"window-1-tab-1", "window-1-tab-2"})
	c.call("close_session", args{})
	c.equal(c.call("read_screen", args{}).SessionID, "window-1-tab-1")
	c.equal(c.shell(), "window-1-tab-3")
	c.equal(c.call("create_session", args{"type": "window"}).Session, listing{ID: "window-2-tab-1", Name: "sh", Index: 1})
	c.call("read_screen", args{"session_id": "window-1-tab-3"})
	var list []listing
	c.equal(json.Unmarshal([]byte(c.call("list_sessions", nil).text), &list), nil)
	c.equal([]any{len(list), list[1].ID, list[1].Active, list[2].Active}, []any{3, "window-1-tab-3", true, false})
}

func TestCreateTakesSizeFolderAndEnvironment(t *testing.T) {
	c := connect(t)
	c.equal(os.Mkdir(c.dir+"/é b", 0o700), nil)
	r := c.call("create_session", args{"cols": 100, "rows": 7.0, "cwd": "~/é b", "env": args{"A": "1 2"}, "command": `stty size; basename "$PWD"; echo $A`})
	c.contains(r.Screen, "\n7 100\né b\n1 2\n$")
	c.equal(r.Cursor, cursor{Row: 5, Col: 3})
	c.call("resize", args{"cols": 60, "rows": 9})
	c.contains(c.line("stty size").Screen, "9 60")
}

func TestMistakesAreExplained(t *testing.T) {
	c := connect(t)
	c.shell()
	for _, m := range []struct {
		tool string
		args args
		want string
	}{
		{"send_keys", args{"text": "x", "session_id": "nope"}, "the latest are window-1-tab-1"},
		{"send_keys", args{"text": 5}, "text must be a string"},
		{"send_keys", args{}, "text is required"},
		{"send_keys", args{"text": ""}, "nothing to send"},
		{"send_keys", args{"text": "x", "pres_enter": true}, `did you mean "press_enter"`},
		{"read_from_session", args{"offset": -1}, "offset must be a whole number, 0 or more"},
		{"read_from_session", args{"lines": 1e30}, "lines"},
		{"read_from_session", args{"offset": 1, "new": true}, "leave new out"},
		{"create_session", args{"type": "pane"}, `one of "tab" "window"`},
		{"create_session", args{"cols": 9999}, "from 1 to 500"},
		{"create_session", args{"cwd": "missing"}, "missing"},
		{"create_session", args{"argv": []string{"no-such-program"}}, "no-such-program"},
		{"create_session", args{"env": args{"A": 1}}, "an object of strings"},
		{"press_keys", args{"keys": "enter"}, "a list of strings"},
		{"press_keys", args{"keys": []string{}}, "empty"},
		{"press_keys", args{"keys": []string{"x", "entr"}}, `"enter"`},
		{"click", args{"row": 1}, "both row and col"},
		{"click", args{"row": 1, "col": 1}, "mouse"},
		{"wait_for", args{"text": "(", "regex": true}, "missing closing"},
		{"wait_for", args{"text": "absent", "timeout": 0}, "timed out"},
		{"send_secret", args{"variable": "UNSET"}, "not set"},
		{"send_secret", args{"text": "pw", "timeout": 0.05}, "did not ask"},
	} {
		c.refuse(m.tool, m.args, m.want)
	}
	_, unknown := c.start("no_such_tool", nil)
	c.contains((<-unknown).Error, "unknown tool")
	c.equal(c.call("read_screen", args{"session_id": nil}).Screen, "$")
}

func TestADeadSessionStaysReadable(t *testing.T) {
	c := connect(t)
	r := c.call("create_session", args{"argv": []string{"sh", "-c", "echo last words; exit 3"}})
	c.equal([]any{r.State, r.ExitCode}, []any{"exited", 3})
	c.equal(c.refuse("send_keys", args{"text": "x"}, "create_session starts another").Screen, "last words")
	c.call("close_session", args{})
	id := args{"session_id": r.SessionID}
	c.equal(c.call("read_from_session", id).Lines, []string{"last words"})
	c.contains(c.call("export_script", id).Script, "code == 3")
}

func TestABusyProgramSaysSo(t *testing.T) {
	c := connect(t)
	c.shell()
	r := c.call("send_keys", args{"text": "sleep 600", "press_enter": true, "timeout": nil})
	if r.State == "unknown" {
		t.Skip("the kernel does not show what a program is doing")
	}
	c.equal(r.State, "busy")
	c.contains(r.Detail, "sleep")
	c.equal(c.refuse("wait_for", args{"timeout": 0.05}, "has not settled").State, "busy")
	c.equal(c.call("press_keys", args{"keys": []string{"ctrl+c"}}).State, "waiting")
}

func TestReading(t *testing.T) {
	c := connect(t)
	c.shell()
	c.line("seq 300")
	r := c.call("read_from_session", args{"lines": 2, "offset": 5})
	c.equal([]any{r.Lines, r.TotalLines}, []any{[]string{"295", "296"}, 302})
	c.equal(len(c.call("read_from_session", args{"lines": 0}).Lines), 100)
	c.equal(c.call("read_from_session", args{"offset": 999}).Lines, []string{})
	c.equal(c.call("read_from_session", args{"new": true}).Lines, []string{})
	for range 2 { // the second time, the scrollback is full
		c.line("seq 2")
		c.equal(c.call("read_from_session", args{"new": true}).Lines, []string{"$ seq 2", "1", "2", "$"})
		c.line("seq 20000")
		c.contains(c.call("read_from_session", args{"new": true}).Truncated, "offset 100")
	}
}

func TestRepliesAreBounded(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"cols": 500, "rows": 200})
	for _, r := range []reply{
		c.line(`yes "$(printf '世%.0s' $(seq 240))" | head -n 400`),
		c.call("read_from_session", args{"lines": 1000}),
		c.call("run_lua", args{"code": `for i = 1, 1e5 do print(i) end`}),
		c.call("run_lua", args{"code": `("世"):rep(1e6)`}),
	} {
		if r.Truncated == "" || len(r.text) > 40<<10 || strings.ContainsRune(r.text, '\ufffd') {
			t.Errorf("a reply of %d bytes says %q", len(r.text), r.Truncated)
		}
	}
	c.line(`printf '%050000d\n' 0`)
	c.contains(c.call("read_from_session", args{"offset": 1}).Truncated, "The line is cut")
	c.contains(c.refuse("run_lua", args{"code": `error(("x"):rep(1e6))`}, "xxx").Error, "truncated")
}

func TestVimByMouseAndPaste(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{termtest.Need(t, "vim"), "-N", "-u", "NONE", "-i", "NONE", "-n", "-c", "set mouse=a ttymouse=sgr ai ttm=10", "f"}})
	c.call("press_keys", args{"keys": []string{"i"}})
	c.call("send_keys", args{"text": "  one\ntwo three", "paste": true})
	c.call("press_keys", args{"keys": []string{"escape"}})
	c.refuse("click", args{"text": "ree", "nth": 2, "timeout": 0.05}, "timed out")
	c.refuse("click", args{"text": "e"}, "nth")
	c.equal(c.call("click", args{"text": "o", "nth": 2}).Cursor, cursor{Row: 2, Col: 3})
	c.equal(c.call("click", args{"text": "three"}).Cursor, cursor{Row: 2, Col: 5})
	c.call("press_keys", args{"keys": []string{"D"}})
	if _, err := png.Decode(bytes.NewReader(c.call("screenshot", args{}).image)); err != nil {
		t.Error(err)
	}
	c.equal(c.line(":wq").State, "exited")
	c.equal(c.replay(c.call("export_script", args{}).Script, "f"), "  one\ntwo \n")
}

func TestSecretsAppearInNoReply(t *testing.T) {
	c := connect(t)
	const program = `printf 'Password: '; stty -echo; read a; printf '\nAgain: '; read b; stty echo
		printf '\n%075d%s\n\033]0;%s\a\033[7m%s\033[m\n' 0 "$a" "$a" "$b"; echo "$a$b" > out; read c`
	pictureAfter := func(secret string) []byte {
		c.contains(c.call("create_session", args{"argv": []string{"sh", "-c", program}}).Detail, "send_secret")
		c.call("send_secret", args{"text": secret})
		c.contains(c.call("send_secret", args{"variable": "VAULT"}).Screen, "0*****\n**\n***********")
		return c.call("screenshot", args{}).image
	}
	if !bytes.Equal(pictureAfter("walrus9"), pictureAfter("hunter2")) {
		t.Error("the picture depends on the secret")
	}
	c.call("read_from_session", args{})
	c.refuse("wait_for", args{"text": "hunter2!", "timeout": 0}, "*******")
	c.refuse("send_keys", args{"text": "x", "session_id": "hunter2"}, "no session")
	c.call("run_lua", args{"code": `print(t:history()[3], os.getenv "VAULT") print(t:screen().text) return t:history(), t:screen().title, t:screen(), t:screen().lines, { t:screen() }`})
	c.call("run_lua", args{"code": `local lines = t:screen().lines return lines[3], lines[4]`})
	c.refuse("run_lua", args{"code": `error(t:read())`}, "*******")
	c.call("run_lua", args{"code": `io.write(("x"):rep(32 * 1024 - 4), "hunter2")`})
	export := c.call("export_script", args{})
	c.equal(export.Variables, []string{"SKHOST_SECRET", "SKHOST_SECRET_2"})
	c.equal(c.replay(export.Script, "out", "SKHOST_SECRET=a", "SKHOST_SECRET_2=b"), "ab\n")
	c.call("create_session", args{"command": "echo hunter2"})
	c.call("list_sessions", nil)
	c.stop()
	for _, piece := range []string{"hunt", "walrus", "sesame"} {
		if before, _, found := strings.Cut(c.heard.String(), piece); found {
			t.Errorf("%q follows %q", piece, before[max(len(before)-200, 0):])
		}
	}
}

func TestCallsToOneSessionStayInOrder(t *testing.T) {
	c := connect(t)
	c.start("create_session", args{"argv": []string{"sh", "-c", "cat > out"}})
	var want strings.Builder
	for i := range 100 {
		if i%2 == 0 {
			c.start("send_keys", args{"text": strconv.Itoa(i), "press_enter": true})
		} else {
			c.start("run_lua", args{"code": fmt.Sprintf(`for _ = 1, 1e4 do end t:line "%d"`, i)})
		}
		c.start("no_such_tool", nil)
		fmt.Fprintln(&want, i)
	}
	c.call("press_keys", args{"keys": []string{"ctrl+d"}})
	got, _ := os.ReadFile(c.dir + "/out")
	c.equal(string(got), want.String())
}

func TestWaitsBlockNothingElseAndCanBeCancelled(t *testing.T) {
	c := connect(t)
	first := c.shell()
	wait, waited := c.start("wait_for", args{"text": "never", "timeout": 600})
	c.shell()
	script, ran := c.start("run_lua", args{"code": `t:line "echo lua$((1+1))" while true do end`, "timeout": 600})
	c.call("wait_for", args{"text": "lua2"})
	c.contains(c.line("echo $((6*7))").Screen, "42")
	queued, dropped := c.start("run_lua", args{"code": `t:type "dropped"`, "session_id": first})
	c.cancel(queued)
	<-dropped
	c.equal(len(waited)+len(ran), 0)
	c.cancel(wait)
	c.cancel(script)
	c.equal((<-waited).IsError, true)
	c.equal(c.call("run_lua", args{"code": "1 + 1"}).Values, []int{2})
	c.equal(c.call("send_keys", args{"text": "kept", "session_id": first}).Screen, "$ kept")
}

func TestInputPassesTheScriptsThatAreQueuedBehindAWait(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{"sleep", "600"}, "timeout": 0})
	c.start("run_lua", args{"code": `t:wait_exit(600)`, "timeout": 600})
	for range 1000 { // a second for each would outlast the test
		c.start("run_lua", args{"code": `return 1`})
	}
	c.equal(c.call("press_keys", args{"keys": []string{"ctrl+c"}}).State, "exited")
}

func TestLaterCallsCanEndAWaitInTheirOwnSession(t *testing.T) {
	c := connect(t)
	c.shell()
	_, found := c.start("wait_for", args{"text": "42", "timeout": 600})
	c.line("echo $((6*7)) | tee out")
	c.equal((<-found).Message, "Found the text")
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), "42\n")

	_, patient := c.start("send_keys", args{"text": "sleep 600\n", "timeout": 600})
	c.call("press_keys", args{"keys": []string{"ctrl+c"}})
	c.equal((<-patient).Success, true)

	_, endless := c.start("wait_for", args{"text": "never", "timeout": 600})
	c.call("close_session", args{})
	closed := <-endless
	c.equal([]any{closed.IsError, closed.State}, []any{true, "exited"})
}

func TestRequestsAreAnsweredAfterTheInputHasEnded(t *testing.T) {
	c := connect(t)
	_, answer := c.start("run_lua", args{"code": `sk.sleep(0.05) return 42`})
	c.stop()
	c.equal(len(answer), 1)
	c.contains(c.heard.String(), `"values":[42]`)
}

func TestBadLinesAreAnsweredAndTheServerLivesOn(t *testing.T) {
	c := connect(t)
	c.shell()
	refused := make(chan reply, 1)
	c.mu.Lock()
	c.waiting[0], c.waiting[-7] = refused, refused
	c.mu.Unlock()
	const ping = `{"jsonrpc":"2.0","id":-7,"method":"ping"}`
	for line, want := range map[string]string{
		`{"jsonrpc":"2.0","id":`:           "not JSON",
		"hello \xff":                       "not JSON",
		ping + ping:                        "not JSON",
		`{"id":-7,"method":"ping"}`:        "not a JSON-RPC message",
		"42":                               "not a JSON-RPC message",
		"[]":                               "not a JSON-RPC message",
		"[" + ping + ",1]":                 "not a JSON-RPC message",
		strings.Repeat("x", longestLine+1): "over 16 MiB",
	} {
		fmt.Fprintln(c.in, line)
		c.contains((<-refused).Error, want)
	}
	fmt.Fprint(c.in, "\n \r\n", ping, " \r\n")
	c.equal((<-refused).IsError, false)
	c.contains(c.line("echo $((6*7))").Screen, "42")
}

func TestManySessionsAllEndWithTheClient(t *testing.T) {
	c := connect(t)
	var answers []chan reply
	for range 256 {
		_, answer := c.start("create_session", args{"argv": []string{"sh", "-c", "echo $$; read x"}, "timeout": 30})
		answers = append(answers, answer)
	}
	var pids []int
	for _, answer := range answers {
		pid, err := strconv.Atoi((<-answer).Screen)
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, pid)
	}
	c.refuse("create_session", args{}, "close_session frees one")
	c.start("wait_for", args{"text": "never", "timeout": 600})
	c.start("run_lua", args{"code": "while true do end", "timeout": 600})
	c.stop()
	for _, pid := range pids {
		if syscall.Kill(pid, 0) == nil {
			t.Fatalf("process %d is left", pid)
		}
	}
}

func TestRunLua(t *testing.T) {
	c := connect(t)
	run := func(code string) reply { c.Helper(); return c.call("run_lua", args{"code": code}) }
	r := run(`n = 41 print("a", t) io.stderr:write "b" os.execute "echo c" return io.read(), { n + 1, "x" }, "s", print ~= nil`)
	c.equal([]any{r.Output, r.Values}, []any{"a\tnil\nbc\n", []any{nil, []any{42, "x"}, "s", true}})
	c.equal(run(`{ 1, f = print }`).Values, []string{"{ 1, f = <function> }"})
	c.contains(run(`help "t:wait"`).Output, "at_cursor")
	c.contains(run(`help()`).Output, "sk.spawn")
	run("os.exit(0)")
	c.refuse("run_lua", args{"code": "os.exit(3)"}, "os.exit(3)")
	c.refuse("run_lua", args{"code": "if"}, "code:1:")
	c.refuse("run_lua", args{"code": `session "nope"`}, "no session")
	c.equal(c.refuse("run_lua", args{"code": "print(n) while true do pcall(sk.sleep, 9) end", "timeout": 0.2}, "stopped at its limit").Output, "41\n")

	r = run(`py = sk.spawn { "cat", cols = 30 } py:line "made in Lua"`)
	c.equal([]any{r.Created, r.Screen}, []any{[]string{"window-1-tab-1"}, "made in Lua\nmade in Lua"})
	c.equal(run(`t:wait "in Lua"`).Values, []string{"in Lua"})
	c.contains(c.line("by a tool").Screen, "by a tool\nby a tool")
	c.equal(run(`t == py and t == session "window-1-tab-1"`).Values, []bool{true})
	c.contains(c.refuse("run_lua", args{"code": `t:wait("absent", {timeout = 0})`}, "timed out").Screen, "by a tool")
	c.contains(c.call("export_script", args{}).Script, `local t = sk.spawn({ "cat", cols = 30 })`)
	run("t:close()")
	c.equal(c.call("list_sessions", nil).text, "[]")
}

func TestSpool(t *testing.T) {
	dir := t.TempDir() + "/spool"
	if err := spool.Create(dir); err != nil {
		t.Fatal(err)
	}
	c := connect(t, dir)
	c.refuse("read_screen", args{}, "start Ghostty or skhost serve")
	watcher, err := spool.Watch(dir, spool.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = watcher.ServeRequests(t.Context(), func(_ context.Context, r spool.Request) (spool.Reply, error) {
			reason := spool.ReasonSettled
			if r.Verb == spool.WaitFor && r.Text != "" {
				reason = map[bool]string{true: spool.ReasonContains, false: spool.ReasonTimeout}[strings.Contains(screen.String(), r.Text)]
			} else if r.Text != "" {
				fmt.Fprintf(&screen, "%s %s\n", r.Verb, r.Text)
			}
			return spool.Reply{Surface: screen.String(), Reason: reason}, nil
		})
	})
	defer serving.Wait()
	defer watcher.Close()
	c.equal(c.line("ls").Screen, "prompt ls")
	c.call("read_from_session", args{})
	c.call("press_keys", args{"keys": []string{"up", "ctrl+c"}})
	c.equal(c.call("read_from_session", args{"new": true}).Lines, []string{"key arrow_up", "key ctrl+key_c"})
	c.call("wait_for", args{"text": "key arrow_up"})
	c.contains(c.refuse("wait_for", args{"text": "absent"}, "timed out").Screen, "prompt ls")
	for _, tool := range []string{"screenshot", "export_script"} {
		c.refuse(tool, args{}, "behind a spool")
	}
	c.refuse("send_secret", args{"text": "pw"}, "behind a spool")
	c.call("close_session", args{})
	c.equal(c.call("list_sessions", nil).text, "[]")
}

func TestALongWaitReportsProgress(t *testing.T) {
	c := connect(t)
	c.shell()
	_, answer := c.request("tools/call", args{"name": "wait_for", "arguments": args{"text": "42", "timeout": 600}, "_meta": args{"progressToken": "p"}})
	first, second := <-c.progress, <-c.progress
	c.equal([]any{first.Token, second.Progress > first.Progress}, []any{"p", true})
	c.line("echo $((6*7))")
	c.equal((<-answer).Success, true)
}

func TestEnterCanBeDelayed(t *testing.T) {
	c := connect(t)
	// Like an agent's prompt, it takes an Enter that comes quickly for part of a paste.
	const program = `import os, select, tty
tty.setraw(0)
os.read(0, 1)
while select.select([0], [], [], 0.1)[0]: os.read(0, 1)
open("out", "w").write(repr(os.read(0, 1)))`
	c.call("create_session", args{"argv": []string{termtest.Need(t, "python3"), "-c", program}})
	c.equal(c.call("send_keys", args{"text": "x", "press_enter": true, "enter_delay": 0.6}).State, "exited")
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), `b'\r'`)
}

func TestWaitForTheExit(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{"sh", "-c", "read x; sleep 0.2; echo $x > out; exit 4"}})
	c.refuse("wait_for", args{"exit": true, "timeout": 0.05}, "timed out")
	c.call("send_keys", args{"text": "bye\n", "timeout": 0})
	c.equal(c.call("wait_for", args{"exit": true}).ExitCode, 4)
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), "bye\n")
}

func TestExportReadsATextFromSkSecretFromTheEnvironment(t *testing.T) {
	c := connect(t)
	c.shell()
	c.call("run_lua", args{"code": `sk.secret("hunter2"); t:line("echo hunter2 > out")`})
	c.equal(c.replay(c.call("export_script", args{}).Script, "out", "SKHOST_SECRET=other"), "other\n")
}

func TestAPromptThatHasBeenAnsweredAsksForNoSecret(t *testing.T) {
	c := connect(t)
	// As behind a serial line: the terminal is raw, and the prompt stays until the far end has answered.
	const program = `stty raw -echo; printf 'Password: '; exec cat > out`
	c.contains(c.call("create_session", args{"argv": []string{"sh", "-c", program}}).Detail, "send_secret")
	c.equal(strings.Contains(c.call("send_secret", args{"text": "hunter2", "timeout": 1}).Detail, "send_secret"), false)
	c.refuse("send_secret", args{"text": "hunter2", "timeout": 0.2}, "not sent")
}
