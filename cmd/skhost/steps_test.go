package main

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/spool"
)

var steps = flag.Int("steps", 100_000, "how many steps a long session takes")

// BenchmarkSteps takes a long session through each door. The CPU time of a step must be the same in its first
// tenth and in the rest. It fails if goroutines or descriptors are left, or more heap than a script of the steps needs.
func BenchmarkSteps(b *testing.B) {
	const mostBytesPerStep = 250
	for _, door := range []struct {
		name string
		open func(*testing.B) (pid int, step func(i int))
	}{
		{"session", func(b *testing.B) (int, func(int)) { return toolSteps(openSession(b)) }},
		{"mcp", func(b *testing.B) (int, func(int)) { return toolSteps(openMCP(b)) }},
		{"repl", replSteps},
		{"editor", editorSteps},
		{"recorder", func(b *testing.B) (int, func(int)) { return keySteps(openRecorder(b)) }},
		{"attach", func(b *testing.B) (int, func(int)) { return keySteps(openAttach(b)) }},
		{"spool", spoolSteps},
	} {
		b.Run(door.name, func(b *testing.B) {
			measurable(b)
			pid, step := door.open(b)
			taken := 0
			take := func(n int) resources {
				for range n {
					step(taken)
					taken++
				}
				return resourcesOf(b, pid)
			}
			for b.Loop() {
				few, many := *steps/10, *steps-*steps/10
				start := take(0)
				early := take(few)
				late := take(many)
				b.ReportMetric(float64((early.CPU-start.CPU)/time.Microsecond)/float64(few), "early-µs/step")
				b.ReportMetric(float64((late.CPU-early.CPU)/time.Microsecond)/float64(many), "late-µs/step")
				kept := float64(late.Heap-early.Heap) / float64(many)
				b.ReportMetric(kept, "kept-B/step")
				// The last step may still hold a few.
				if kept > mostBytesPerStep || late.Goroutines > early.Goroutines+4 || late.Descriptors > early.Descriptors+4 {
					b.Errorf("after %d steps it held %+v, and after %d, %+v", few, early, *steps, late)
				}
			}
		})
	}
}

// shortLived starts a terminal that a long session closes again.
const shortLived = `u = sk.spawn "seq 1000; exec cat" u:expect "1000"`

func toolSteps(d toolDoor) (int, func(int)) {
	return d.pid, func(i int) {
		if i%500 == 499 {
			d.call("run_lua", mcpArgs{"code": shortLived + " u:close()"})
			return
		}
		switch i % 8 {
		case 0:
			d.call("send_keys", mcpArgs{"text": sentence(i), "press_enter": true})
		case 1:
			d.call("wait_for", mcpArgs{"text": sentence(i - 1)})
		case 2:
			d.call("send_keys", mcpArgs{"text": sentence(i)})
		case 3:
			d.call("press_keys", mcpArgs{"keys": []string{"backspace", "enter"}})
		case 4:
			d.call("read_screen", mcpArgs{})
		case 5:
			d.call("run_lua", mcpArgs{"code": fmt.Sprintf("t:line(%s) return t:expect(%[1]s).text", luaapi.Quote(sentence(i)))})
		case 6:
			d.call("send_keys", mcpArgs{"text": sentence(i) + "\n", "paste": true})
		default:
			d.call("wait_for", mcpArgs{})
		}
	}
}

func replSteps(b *testing.B) (int, func(int)) {
	d := openREPL(b)
	return d.pid, func(i int) {
		if i%500 == 499 {
			d.enter(shortLived + "\nu:close()")
			return
		}
		switch i % 5 {
		case 0:
			d.enter("t:line " + luaapi.Quote(sentence(i)))
		case 1:
			d.enter("m = t:expect " + luaapi.Quote(sentence(i-1)))
		case 2:
			d.enter("for _, word in ipairs { 'a', 'b' } do\n  t:type(word)\nend")
		case 3:
			d.enter("t:key 'enter'")
		default:
			d.enter(".screen")
		}
	}
}

func editorSteps(b *testing.B) (int, func(int)) {
	d := openEditor(b)
	return d.pid, func(i int) { d.enter(fmt.Sprint("x=", i)) }
}

func keySteps(d keyDoor) (int, func(int)) {
	var keys []rune
	return d.pid, func(i int) {
		if len(keys) == 0 {
			keys = []rune(sentence(i) + "\r")
		}
		d.send(string(keys[0]))
		keys = keys[1:]
	}
}

func spoolSteps(b *testing.B) (int, func(int)) {
	d := openSpool(b)
	return d.pid, func(i int) {
		d.ask([]spool.Request{
			{Verb: spool.Prompt, Text: sentence(i)},
			{Verb: spool.WaitFor, Text: sentence(i - i%5), Timeout: time.Minute},
			{Verb: spool.Read},
			{Verb: spool.Key, Text: "enter"},
			{Verb: spool.Read, Lines: 5},
		}[i%5])
	}
}
