package listen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "TEXT:café 世界\nKEY:enter\n bare \n\nKEY:ctrl+key_c\nkey:up\nKEY:up\nPROMPT:KEY:x\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, content := range map[string]string{
		"clean": clean, "CRLF": crlf, "BOM": "\ufeff" + clean, "no last newline": strings.TrimSpace(clean),
		"all three": "\ufeff" + strings.TrimSpace(crlf),
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, recorder)
			r.drop("é 1.txt", content)
			r.drop("é 2.txt", "end")
			r.wantFile("keys", "café 世界\r bare \x03key:up\x1b[AKEY:x\rend")
		})
	}
}

func TestKeysFollowTheProgramsModes(t *testing.T) {
	r := start(t, `printf '\033[?1h'; `+recorder)
	r.push("KEY:up")
	r.wantFile("keys", "\x1bOA")
}

func TestBadLinesAreReportedAndTheRestRuns(t *testing.T) {
	r := start(t, recorder)
	r.drop("1.txt", "a\n@k KEY:entr\nb\nTEXT:\xff\nWAITFOR:5||\nc")
	r.wantFile("keys", "abc")
	got := strings.Split(r.reported(), "\n")
	if len(got) != 4 || !strings.HasPrefix(got[0], "1.txt:2: ") || !strings.Contains(got[0], `"enter"?`) ||
		got[1] != "1.txt:4: invalid UTF-8" || got[2] != "1.txt:5: WAITFOR needs a text or a settle time" {
		t.Errorf("reported %q", got)
	}
	if reply := r.reply("k"); reply.OK || reply.Delivered || !strings.Contains(reply.Error, "entr") {
		t.Errorf("the reply is %+v", reply)
	}
}

func TestRead(t *testing.T) {
	r := start(t, "exec sh")
	r.push("PROMPT:seq 6")
	r.ask("WAITFOR:30000||5")
	r.eventually("the prompt", func() bool { return strings.HasSuffix(r.ask("READ").Surface, "$") })
	for line, want := range map[string]string{
		"READ": "3\n4\n5\n6\nready$", "READ:2": "6\nready$", "READ:6": "2\n3\n4\n5\n6\nready$", "READ:all": "ready$ seq 6\n1\n2\n3\n4\n5\n6\nready$",
	} {
		if reply := r.ask(line); reply.Surface != want || reply.Lines != strings.Count(want, "\n")+1 {
			t.Errorf("%s = %+v", line, reply)
		}
	}
}

func TestWaitFor(t *testing.T) {
	r := start(t, "exec sh")
	r.push("TEXT:sleep 0.2; echo $((6*7)) DONE", "KEY:enter")
	if reply := r.ask("WAITFOR:30000||DONE"); reply.Reason != spool.ReasonContains || !strings.Contains(reply.Surface, "42 DONE") {
		t.Errorf("the echo of the command was taken for its output: %+v", reply)
	}
	for line, want := range map[string]string{
		"WAITFOR:0||42": "contains true", "WAITFOR:20||absent": "timeout false",
		"WAITFOR:30000|20|absent": "settled false", "WAITFOR:20|30000|": "timeout false", "WAITFOR:30000|1|": "settled false",
	} {
		if reply := r.ask(line); !reply.OK || fmt.Sprint(reply.Reason, " ", reply.Matched) != want {
			t.Errorf("%s = %+v, want %s", line, reply, want)
		}
	}
	if reply := r.ask("WAITFOR:30000|200|"); reply.ElapsedMS < 200 {
		t.Errorf("an idle program cut the stillness short: %+v", reply)
	}

	r.push("@w WAITFOR:30000||81", "PROMPT:echo behind > order")
	r.push("PROMPT:echo $((9*9))")
	if reply := r.reply("w"); !reply.Matched {
		t.Errorf("a WAITFOR held back another file: %+v", reply)
	}
	r.wantFile("order", "behind\n")
}

func TestSurfacesHoldNoSecret(t *testing.T) {
	// The secret wraps at the margin.
	r := start(t, `stty -echo; printf ready; read -r p; printf '%30s%s\nend' '' "$p"; exec cat`)
	must(t, r.terminal.Secret(t.Context(), "hunter2hunter2"))
	for _, line := range []string{"WAITFOR:30000||end", "WAITFOR:1||absent", "READ", "READ:2", "READ:all"} {
		if got := r.ask(line).Surface; strings.Count(got, "*") != 14 || strings.Contains(got, "2") {
			t.Errorf("%s = %q", line, got)
		}
	}
}

func TestStandingHandlersStayOffItsGoroutines(t *testing.T) {
	r := start(t, "exec sh")
	_, err := r.terminal.On(term.Text("42"), func(*term.Match) error { t.Error("a handler ran"); return nil })
	must(t, err)
	r.push("PROMPT:echo $((6*7))")
	r.ask("WAITFOR:30000|500|42")
	r.ask("READ")
}

func TestRequestsInHandOutliveTheProgram(t *testing.T) {
	r := prepare(t, `printf ready; read -r line; echo "bye $line"; exit 3`)
	r.drop("1", "@never WAITFOR:60000||never\n@late PROMPT:x\n@seen WAITFOR:60000||bye you\n@still WAITFOR:60000|50000|\n@read READ")
	r.drop("2", "@last PROMPT:you")
	<-r.serve().served
	for id, want := range map[string]string{
		"last": "true ", "never": `false sh exited with code 3 before it showed "never"`, "late": "false ",
		"seen": "true contains", "still": "true settled", "read": "true readyyou\nbye you",
	} {
		if reply := r.reply(id); !strings.HasPrefix(fmt.Sprint(reply.OK, " ", reply.Error+reply.Reason+reply.Surface), want) {
			t.Errorf("%s = %+v, want %s", id, reply, want)
		}
	}
}

// slow takes half a second over each line, which is too little for its terminal to type ahead.
const slow = `trap 'echo interrupted; exec cat' INT; printf ready; while read -r line; do echo "$line" >> taken; sleep 0.5; done`

func TestABusyProgramHoldsUpNeitherReadNorInterrupt(t *testing.T) {
	t.Parallel()
	r := start(t, slow)
	for range 200 {
		r.push("TEXT:line", "KEY:enter")
	}
	if reply := r.ask("READ"); !strings.Contains(reply.Surface, "line") {
		t.Errorf("READ = %+v", reply)
	}
	r.push("KEY:ctrl+c")
	if reply := r.ask("WAITFOR:20000||interrupted"); !reply.Matched || strings.Count(r.file("taken"), "\n") > 100 {
		t.Errorf("%+v, after %q", reply, r.file("taken"))
	}
}

func TestInputWaitsForAProgramThatDoesNotRead(t *testing.T) {
	t.Parallel()
	r := start(t, "stty raw -echo; printf ready; until [ -e go ]; do sleep 0.2; done; exec cat > keys")
	var want strings.Builder
	for i := range 300 { // far more than a pty holds
		text := strings.Repeat(fmt.Sprint(i, ";"), 300)
		want.WriteString(text)
		r.push("TEXT:" + text)
	}
	if reply := r.ask("READ"); reply.Surface != "ready" {
		t.Errorf("READ = %+v", reply)
	}
	if reply := r.ask("WAITFOR:100|10|"); reply.Reason != spool.ReasonTimeout {
		t.Errorf("it settled with input still to come: %+v", reply)
	}
	must(t, os.WriteFile(filepath.Join(r.home, "go"), nil, 0o600))
	r.wantFile("keys", want.String())
	if got := r.reported(); got != "" {
		t.Errorf("reported %q", got)
	}
}

func TestCloseReportsInputThatWasNeverTyped(t *testing.T) {
	t.Parallel()
	r := start(t, "stty raw -echo; printf ready; exec sleep 1000")
	r.push(slices.Repeat([]string{strings.Repeat("x", 300_000)}, 3)...)
	r.ask("READ")
	r.watcher.Close()
	<-r.served
	if got := r.reported(); got != "3 of the lines queued for sh were not typed: the listener stopped\n" {
		t.Errorf("reported %q", got)
	}
}

func TestWaitForNeverEndsOnAnEcho(t *testing.T) {
	r := start(t, "exec sh")
	r.push("PROMPT:sleep 60; echo DONE")
	r.eventually("the echo", func() bool { return r.terminal.Screen().Cursor.Row > 1 })
	for line, want := range map[string]string{"WAITFOR:500||DONE": "timeout false", "WAITFOR:30000|50|DONE": "settled false"} {
		if reply := r.ask(line); fmt.Sprint(reply.Reason, " ", reply.Matched) != want {
			t.Errorf("%s = %+v, want %s", line, reply, want)
		}
	}
}
