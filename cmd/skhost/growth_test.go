package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/termtest"
)

// A job prepares a process for work of some size, and returns the CPU time that the work then takes it.
type job struct {
	name string
	size int
	cost func(b *testing.B, n int) time.Duration
}

// BenchmarkGrowth does each job at a size and at ten times that. The ratio of the CPU times should
// be 10 at most, and about 1 for a job whose name says what it is done "after" or "among".
func BenchmarkGrowth(b *testing.B) {
	for _, jobs := range [][]job{replJobs(), sessionJobs(), keyboardJobs(), spoolJobs(), renderJobs()} {
		for _, j := range jobs {
			b.Run(j.name, func(b *testing.B) {
				var costs []time.Duration
				for _, n := range []int{j.size, 10 * j.size} {
					b.Run(fmt.Sprint(n), func(b *testing.B) {
						measurable(b)
						costs = append(costs, j.cost(b, n))
						b.ReportMetric(0, "ns/op") // it would count the preparing
						b.ReportMetric(costs[len(costs)-1].Seconds()*1000, "cpu-ms")
						if n > j.size {
							b.ReportMetric(float64(costs[len(costs)-1])/float64(costs[0]), "times")
						}
					})
				}
			})
		}
	}
}

// cpu returns the time that a process takes over some calls.
func cpu(b *testing.B, pid, calls int, call func(i int)) time.Duration {
	before := resourcesOf(b, pid)
	for i := range calls {
		call(i)
	}
	return resourcesOf(b, pid).CPU - before.CPU
}

func replJobs() []job {
	entering := func(before, lines func(n int) string) func(*testing.B, int) time.Duration {
		return func(b *testing.B, n int) time.Duration {
			d := openREPL(b)
			d.enter(before(n))
			return cpu(b, d.pid, 1, func(int) { d.enter(lines(n)) })
		}
	}
	each := func(format string) func(int) string {
		return func(n int) string { return repeated(n, func(i int) string { return fmt.Sprintf(format, i) }) }
	}
	always := func(text string) func(int) string { return func(int) string { return text } }
	around := func(start, format, end string) func(int) string {
		return func(n int) string { return start + "\n" + each(format)(n) + end }
	}
	nothing, someLines := always(""), always(each("t:line 'line %d'")(200))
	return []job{
		{"repl/block", 1000, entering(nothing, around("do", "  if t then x = %d end", "end"))},
		{"repl/table", 1000, entering(nothing, around("hosts = {", "  { name = 'host%d', up = true },", "}"))},
		{"repl/long-string", 1000, entering(nothing, around("text = [[", "line %d", "]]"))},
		{"repl/globals", 1000, entering(nothing, each("x%d = 1"))},
		{"repl/locals", 1000, entering(nothing, each("local x = tostring(%d)"))},
		{"repl/spawns", 50, entering(nothing, each("u = sk.spawn { 'cat' } u:close() -- %d"))},
		{"repl/lines-among-terminals", 5, entering(each("u%d = sk.spawn { 'cat' }"), someLines)},
		{"repl/lines-among-globals", 1000, entering(around("u = sk.spawn { 'cat' } sk.spawn { 'cat' }", "x%d = 1", ""), someLines)},
		{"repl/save", 1000, entering(each(`x = "line %d\n"`), always(".save out.lua"))},
		{"repl/secrets-after-a-save", 1000, entering(around("", `x = "line %d\n"`, ".save out.lua"),
			always(each("u = sk.spawn 'stty -echo; read x' u:secret 'open sesame' u:close() -- %d")(20)))},
	}
}

func sessionJobs() []job {
	type work func(d toolDoor, n int)
	calling := func(open func(*testing.B) toolDoor, before, measured work) func(*testing.B, int) time.Duration {
		return func(b *testing.B, n int) time.Duration {
			d := open(b)
			before(d, n)
			return cpu(b, d.pid, 1, func(int) { measured(d, n) })
		}
	}
	often := func(calls int, tool string, args mcpArgs) work {
		return func(d toolDoor, _ int) {
			for range calls {
				d.call(tool, args)
			}
		}
	}
	lua := func(format string) work {
		return func(d toolDoor, n int) { d.call("run_lua", mcpArgs{"code": fmt.Sprintf(format, n), "timeout": 600}) }
	}
	sending := func(paste bool) work {
		return func(d toolDoor, n int) {
			d.call("send_keys", mcpArgs{"text": repeated(n, sentence), "paste": paste, "timeout": 600})
		}
	}
	nothing := func(toolDoor, int) {}
	sends := `for i = 1, %d do t:send(("say 'it' \\ %%d\n"):format(i)) end t:settle()`
	secret := `local u = sk.spawn "stty -echo; read x" u:secret "open sesame" u:close() `
	return []job{
		{"mcp/type", 1000, calling(openMCP, nothing, sending(false))},
		{"mcp/paste", 5000, calling(openMCP, nothing, sending(true))},
		{"mcp/keys", 500, calling(openMCP, nothing, func(d toolDoor, n int) {
			d.call("press_keys", mcpArgs{"keys": strings.Fields(strings.Repeat("a enter ", n/2))})
		})},
		{"mcp/lua-steps", 2000, calling(openMCP, nothing, lua(sends))},
		{"mcp/lua-prints", 20_000, calling(openMCP, nothing, lua(`for i = 1, %d do print(i, "line") end`))},
		{"mcp/export", 2000, calling(openMCP, lua(sends), often(5, "export_script", nil))},
		{"mcp/export-with-a-secret", 2000, calling(openMCP, func(d toolDoor, n int) { lua(sends)(d, n); lua(secret+"-- %d")(d, n) },
			often(5, "export_script", mcpArgs{"session_id": "window-1-tab-1"}))},
		{"mcp/reads-after-output", 1000, calling(openMCP, sending(true), often(200, "read_from_session", mcpArgs{"lines": 5}))},
		{"mcp/new-reads-after-output", 1000, calling(openMCP, sending(true), often(200, "read_from_session", mcpArgs{"new": true}))},
		{"mcp/screenshot", 5, calling(openMCP, func(d toolDoor, n int) {
			d.call("resize", mcpArgs{"cols": 80, "rows": 2 * n})
			sending(true)(d, n)
		}, often(10, "screenshot", nil))},
		{"mcp/keys-among-sessions", 10, calling(openMCP, lua(`for _ = 1, %d do sk.spawn { "cat" } end`), often(200, "press_keys", mcpArgs{"keys": []string{"enter"}}))},
		{"mcp/lua-among-sessions", 10, calling(openMCP, lua(`for _ = 1, %d do sk.spawn { "cat" } end`), often(200, "run_lua", mcpArgs{"code": `t:line "a"`}))},
		{"mcp/sessions", 50, calling(openMCP, nothing, func(d toolDoor, n int) {
			for range n {
				d.call("create_session", mcpArgs{"argv": []string{"cat"}})
				d.call("close_session", nil)
			}
		})},
		{"session/paste", 5000, calling(openSession, nothing, sending(true))},
		{"session/screens-after-output", 1000, calling(openSession, sending(true), often(200, "read_screen", mcpArgs{"history": 5}))},
		{"session/waits-after-output", 1000, calling(openSession, sending(true), often(200, "wait_for", mcpArgs{"text": " n", "history": true}))},
	}
}

func keyboardJobs() []job {
	return []job{
		{"attach/paste", 5000, func(b *testing.B, n int) time.Duration {
			d, keys := openAttach(b), "\x1b[200~"+repeated(n, sentence)+"\x1b[201~ end\r"
			const read = 4 << 10 // the most that a terminal gives at once
			return cpu(b, d.pid, (len(keys)+read-1)/read, func(i int) { d.send(keys[i*read : min((i+1)*read, len(keys))]) })
		}},
		{"recorder/one-line", 200, func(b *testing.B, n int) time.Duration {
			t := spawnSkhost(b, "record", "--", "sh", "-c", fmt.Sprintf("stty -icanon; echo ready; head -c %d > /dev/null", n))
			expect(b, t, "ready")
			return cpu(b, t.Pid(), n-1, func(i int) {
				key := string(rune('a' + i*i%26))
				termtest.Must(b, t.Send(b.Context(), []byte(key)))
				expect(b, t, key)
			})
		}},
	}
}

func spoolJobs() []job {
	typing := func(d spoolDoor, n int) {
		d.ask(spool.Request{Verb: spool.Text, Text: repeated(n, sentence)})
		d.ask(spool.Request{Verb: spool.WaitFor, Text: sentence(n - 1), Timeout: 10 * time.Minute})
	}
	return []job{
		{"spool/text", 1000, func(b *testing.B, n int) time.Duration {
			d := openSpool(b)
			return cpu(b, d.pid, 1, func(int) { typing(d, n) })
		}},
		{"spool/reads-after-output", 500, func(b *testing.B, n int) time.Duration {
			d := openSpool(b)
			typing(d, n)
			return cpu(b, d.pid, 200, func(int) { d.ask(spool.Request{Verb: spool.Read, Lines: 5}) })
		}},
		{"spool/mcp-reads-after-output", 500, func(b *testing.B, n int) time.Duration {
			d := openSpool(b)
			typing(d, n)
			r := startMCP(b, "--spool", d.dir)
			return cpu(b, d.pid, 200, func(int) { r.call("read_from_session", mcpArgs{"lines": 5}) })
		}},
		{"spool/watch", 1000, func(b *testing.B, n int) time.Duration {
			p := spool.Publisher{Dir: b.TempDir() + "/spool"}
			termtest.Must(b, spool.Create(p.Dir))
			for i := range n {
				_, err := p.Push("TEXT:" + sentence(i))
				termtest.Must(b, err)
			}
			return runCost(b, "-e", fmt.Sprintf(`local n = 0 sk.watch(%s, { text = function() n = n + 1 if n == %d then os.exit(0) end end }):run()`, luaapi.Quote(p.Dir), n))
		}},
	}
}

func renderJobs() (jobs []job) {
	for _, format := range []string{"gif", "svg"} {
		jobs = append(jobs, job{"render/" + format, 100, func(b *testing.B, n int) time.Duration {
			cast := b.TempDir() + "/in.cast"
			termtest.Must(b, os.WriteFile(cast, []byte(`{"version": 2, "width": 80, "height": 24}`+"\n"+repeated(n, func(i int) string {
				event, _ := json.Marshal([]any{float64(i) / 5, "o", fmt.Sprintf("\x1b[3%dm%s\r\n", 1+i%7, sentence(i))})
				return string(event)
			})), 0o600))
			return runCost(b, "render", cast, cast+"."+format)
		}})
	}
	return jobs
}

// runCost returns the CPU time of a whole command.
func runCost(b *testing.B, args ...string) time.Duration {
	cmd := exec.Command("skhost", args...)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
