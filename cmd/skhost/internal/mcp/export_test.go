package mcp

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest"
)

func TestExportHasTheStepsOfToolsAndOfLua(t *testing.T) {
	c := connect(t)
	c.shell()
	c.line(`printf '%s\n' 'q"\世界' > out`)
	c.call("send_keys", args{"text": "sleep 1.2; echo slow >> out; echo DONE$?", "press_enter": true, "timeout": 0})
	c.call("wait_for", args{"text": `DONE\d`, "regex": true})
	c.call("send_keys", args{"text": "sh -c 'sleep 0.3; echo up >> out; echo listening; exec sleep 600' | tr a-z A-Z", "press_enter": true, "timeout": 0})
	c.call("run_lua", args{"code": `repeat sk.sleep(0.01) until t:screen():find "LISTENING"`})
	c.call("press_keys", args{"keys": []string{"ctrl+c"}})
	c.call("run_lua", args{"code": `
		pcall(t.wait, t, "absent", { timeout = 0 })
		if t:ask("echo $((1+1))", "$ ") == "2" then t:line "echo lua >> out" else t:line "echo wrong >> out" end
		t:line 'stty -echo; read x; stty echo; echo $x >> out'
		t:secret "hunter2"
		t:wait(function(s) return s.cursor.col == 3 end)`})
	c.line("sleep 0.1; echo last >> out")
	r := c.call("export_script", args{"path": "steps.lua"})
	saved, _ := os.ReadFile(r.Path)
	c.equal(string(saved), r.Script)
	c.refuse("export_script", args{"path": "steps.lua"}, "exists already")
	c.equal(c.replay(r.Script, "out", r.Variables[0]+"=other"), "q\"\\世界\nslow\nup\nlua\nother\nlast\n")
}

func TestExportLetsASilentProgramStartBeforeItIsInterrupted(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{"sh", "-c", `trap 'echo caught > out; exit 5' INT; : > up; sleep 600`}, "timeout": 0.3})
	c.call("run_lua", args{"code": `repeat sk.sleep(0.25) until io.open "up"`})
	c.equal(c.call("press_keys", args{"keys": []string{"ctrl+c"}}).ExitCode, 5)
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), "caught\n")
}

func TestExportLetsAProgramPrintBeforeItIsInterrupted(t *testing.T) {
	c := connect(t)
	const program = `sleep 0.5; trap 'echo caught > out; exit 5' INT; while :; do echo $((i += 1)); sleep 0.05; done`
	c.call("create_session", args{"argv": []string{"sh", "-c", program}, "timeout": 2})
	c.equal(c.call("press_keys", args{"keys": []string{"ctrl+c"}}).ExitCode, 5)
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), "caught\n")
}

func TestExportWaitsForWhatAHandlerAnswered(t *testing.T) {
	c := connect(t)
	const program = `for i in 1 2; do sleep 1.2; read -t 0 && exit 1; read -p 'Continue? ' a; echo $a >> out; done; echo finished`
	c.call("create_session", args{"argv": []string{termtest.Need(t, "bash"), "-c", program}, "timeout": 0})
	c.call("run_lua", args{"code": `t:on("finish", print) t:on("Continue?", function() t:line "y" end) t:wait "finished"`})
	script := c.call("export_script", args{}).Script
	c.equal(strings.Count(script, "t:wait("), 2)
	c.equal(c.replay(script, "out"), "y\ny\n")
}

func TestExportDropsTheOutputThatLuaTook(t *testing.T) {
	c := connect(t)
	c.shell()
	c.line("echo ready")
	c.call("run_lua", args{"code": `
		for _ = 1, 50 do t:read() end
		t:line "sh -c 'sleep 0.4; echo up > out; echo ready; exec sleep 600'"
		t:expect "ready\n"
		t:key "ctrl+c"`})
	script := c.call("export_script", args{}).Script
	c.equal(strings.Count(script, "t:discard()"), 1)
	c.equal(c.replay(script, "out"), "up\n")
}

func TestExportWaitsForTextThatCameAfterTheProgramSettled(t *testing.T) {
	for _, answer := range []string{"send_keys", "run_lua"} {
		t.Run(answer, func(t *testing.T) {
			c := connect(t)
			const program = `read -t 1 early; echo Server ready; read late; echo "$early,$late" > out`
			c.call("create_session", args{"argv": []string{termtest.Need(t, "bash"), "-c", program}})
			for !strings.Contains(c.call("read_screen", args{}).Screen, "ready") {
				time.Sleep(10 * time.Millisecond)
			}
			if answer == "run_lua" {
				c.call(answer, args{"code": `t:line "go"`})
			} else {
				c.line("go")
			}
			c.equal(c.replay(c.call("export_script", args{}).Script, "out"), ",go\n")
		})
	}
}

func TestExportCountsTheSilenceBeforeABusyReply(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{"sleep", "600"}, "timeout": 1.5})
	c.call("press_keys", args{"keys": []string{"ctrl+c"}})
	c.contains(c.call("export_script", args{}).Script, "t:settle { quiet = 0.")
}

func TestExportDoesNotWaitForLateTextThatNobodyRead(t *testing.T) {
	termtest.NeedOpen(t) // without proof that the program was idle, its last text is the only cue
	c := connect(t)
	c.call("create_session", args{"argv": []string{termtest.Need(t, "bash"), "-c", `until [ -e go ]; do read -t 1; done; echo chatter; : > done; read`}})
	c.call("run_lua", args{"code": `io.open("go", "w"):close() repeat sk.sleep(0.01) until io.open "done"`})
	c.line("")
	c.equal(strings.Contains(c.call("export_script", args{}).Script, `t:wait "chatter"`), false)
}

func TestExportDoesNotSettleAProgramThatNeverDoes(t *testing.T) {
	c := connect(t)
	const program = `stty -icanon; while sleep 0.02; do echo $((i += 1)); done & read -n 1; kill $!; echo $REPLY > out`
	c.call("create_session", args{"argv": []string{termtest.Need(t, "bash"), "-c", program}, "timeout": 0.6})
	c.call("press_keys", args{"keys": []string{"q"}})
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), "q\n")
}

func TestExportAddsNoWaitThatLuaDidNotMake(t *testing.T) {
	c := connect(t)
	c.call("create_session", args{"argv": []string{"sh", "-c", `trap 'echo caught > out; exit 5' TERM; read x; while :; do :; done`}})
	c.call("run_lua", args{"code": `t:line "go" t:send "x" t:signal "TERM" t:wait_exit()`})
	script := c.call("export_script", args{}).Script
	c.contains(script, "t:line \"go\"\nt:send \"x\"\nt:signal \"TERM\"\n")
	c.equal(c.replay(script, "out"), "caught\n")
}

func TestExportKeepsTheOrderOfACallThatAHandlerInterrupts(t *testing.T) {
	const setup = `t:line 'sure() { printf "Sure"; printf "? "; read a; printf "Pass"; printf "word: "; stty -echo; read b; stty echo; echo $1$a$b >> out; }' `
	for name, code := range map[string]string{
		"ask":              `t:ask("sure 1", "$ ") t:ask("sure 2", "$ ", { timeout = 20 })`,
		"ask of two lines": `t:line "sure 1" t:wait "Password:" t:settle() t:ask("true\nsure 2", "$ ")`,
		"ask in a task":    `t:ask("sure 1", "$ ") off() sk.task(function() t:wait "$ sure 2\nSure?" t:line "y" end) t:ask("sure 2", "$ ")`,
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t)
			c.shell()
			c.call("run_lua", args{"code": setup + `local off = t:on("Sure? ", function() t:line "y" end) t:on("Password: ", function() t:secret "hunter2" end) ` + code})
			r := c.call("export_script", args{})
			c.equal(strings.Count(r.Script, `sure 2"`), 1)
			c.equal(c.replay(r.Script, "out", r.Variables[0]+"=other"), "1yother\n2yother\n")
		})
	}
}

func TestExportKeepsAnAskWhoseHandlerSendsNothing(t *testing.T) {
	c := connect(t)
	c.shell()
	c.call("run_lua", args{"code": `t:on("42", print) t:ask("echo $((6 * 7))", "$ ")`})
	c.contains(c.call("export_script", args{}).Script, `t:ask("echo $((6 * 7))", "$ ")`)
}

func TestExportHasAllOfAToolsInputInTheMiddleOfAnAsk(t *testing.T) {
	c := connect(t)
	c.shell()
	_, asked := c.start("run_lua", args{"code": `t:ask("echo re''ady; head -n 300 > out", "$ ")`})
	c.call("wait_for", args{"text": "ready"})
	var lines strings.Builder
	for i := range 300 {
		fmt.Fprintln(&lines, i)
	}
	c.call("send_keys", args{"text": lines.String()})
	c.equal((<-asked).Success, true)
	c.equal(c.replay(c.call("export_script", args{}).Script, "out"), lines.String())
}
