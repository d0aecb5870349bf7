package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/trace"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// holdings are what this process has in use.
type holdings struct{ heap, goroutines, descriptors int }

func held(b *testing.B) holdings {
	runtime.GC()
	runtime.GC() // pools give up their contents at the second
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, err := os.ReadDir("/dev/fd")
	termtest.Must(b, err)
	return holdings{int(memory.HeapAlloc), runtime.NumGoroutine(), len(descriptors)}
}

// reportLeaks says what so many rounds leave in use, after a tenth as many have filled what is bounded.
func reportLeaks(b *testing.B, rounds int, run func(rounds int)) {
	run(rounds / 10)
	before := held(b)
	var c cost
	for b.Loop() {
		c = costOf(b, func() { run(rounds) })
	}
	after := held(b)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(c.cpu.Microseconds())/float64(rounds), "cpu-µs/round")
	b.ReportMetric(float64(after.heap-before.heap)/float64(rounds*b.N), "kept-B/round")
	b.ReportMetric(float64(after.goroutines-before.goroutines), "goroutines")
	b.ReportMetric(float64(after.descriptors-before.descriptors), "descriptors")
}

// BenchmarkLeaks repeats each case's job as often as its size says. The name may ask for a trace, or to be a test.
func BenchmarkLeaks(b *testing.B) {
	for _, c := range luaCases(b, "leaks.cases") {
		b.Run(c.name, func(b *testing.B) {
			h := newHost(b, host.Config{Dir: b.TempDir()})
			if strings.Contains(c.name, "traced") {
				h.API().Observe(trace.New().Observe)
			}
			if strings.Contains(c.name, "in a test") {
				h.API().BeginTesting()
			}
			termtest.Must(b, h.RunString(b.Context(), "prepare", c.prepare))
			reportLeaks(b, c.size, func(rounds int) {
				termtest.Must(b, h.RunString(b.Context(), "job", fmt.Sprintf("for i = 1, %d do %s\nend", rounds, c.job)))
			})
		})
	}
}

// BenchmarkLeaksFromGo takes 100,000 steps without Lua, with every file on.
func BenchmarkLeaksFromGo(b *testing.B) {
	ctx, dir := b.Context(), b.TempDir()
	t, err := term.Spawn([]string{"sh"}, term.Options{
		Env: map[string]string{"PS1": "$ "}, Scrollback: 1000,
		Log: filepath.Join(dir, "log"), Cast: filepath.Join(dir, "cast"), Transcript: filepath.Join(dir, "transcript"),
	})
	termtest.Must(b, err)
	defer t.Close()
	must := func(_ any, err error) { termtest.Must(b, err) }
	reportLeaks(b, 100_000/6, func(rounds int) {
		for i := range rounds {
			n := strconv.Itoa(i)
			termtest.Must(b, t.Line(ctx, "echo a''"+n))
			must(t.Wait(ctx, term.Text("a"+n)))
			must(t.Expect(ctx, term.Text("a"+n)))
			termtest.Must(b, t.Key(ctx, "enter"))
			_, _, err := t.Settle(ctx)
			termtest.Must(b, err)
			must(t.Ask(ctx, "echo "+n, term.Text("$ ")))
		}
	})
}
