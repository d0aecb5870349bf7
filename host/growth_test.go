package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/term/termtest"
)

// A cost is what this process spends on a job. Unlike the time that passes, it hardly depends on other load.
type cost struct {
	cpu       time.Duration
	allocated uint64
}

func spent(b *testing.B) cost {
	var usage syscall.Rusage
	termtest.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.TotalAlloc}
}

func costOf(b *testing.B, job func()) cost {
	runtime.GC()
	before := spent(b)
	job()
	after := spent(b)
	return cost{after.cpu - before.cpu, after.allocated - before.allocated}
}

// reportGrowth measures a job at a size and at ten times that. One that is linear grows about tenfold.
func reportGrowth(b *testing.B, size int, measure func(size int) cost) {
	var usual, large cost
	for b.Loop() {
		usual, large = measure(size), measure(10*size)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(usual.cpu.Seconds()*1000, "cpu-ms")
	b.ReportMetric(float64(large.cpu)/float64(usual.cpu), "cpu-growth")
	b.ReportMetric(float64(large.allocated)/float64(usual.allocated), "alloc-growth")
}

// A luaCase is a part of a file in testdata that starts with "--- SIZE NAME". A line of "---" ends its preparation.
type luaCase struct {
	name, prepare, job string
	size               int
}

// luaCases reads a file of cases. What stands before the first prepares each of them.
func luaCases(b *testing.B, file string) (cases []luaCase) {
	data, err := os.ReadFile(filepath.Join("testdata", file))
	termtest.Must(b, err)
	parts := strings.Split(string(data), "\n--- ")
	for _, part := range parts[1:] {
		var c luaCase
		heading, source, _ := strings.Cut(part, "\n")
		size, name, _ := strings.Cut(heading, " ")
		_, err := fmt.Sscan(size, &c.size)
		termtest.Must(b, err)
		prepare, job, prepared := strings.Cut(source, "\n---\n")
		if !prepared {
			prepare, job = "", source
		}
		c.name, c.prepare, c.job = name, parts[0]+"\n"+prepare, job
		cases = append(cases, c)
	}
	return cases
}

// sized returns the source that sets N and prepares the case.
func (c luaCase) sized(size int) string { return fmt.Sprintf("N = %d %s\n", size, c.prepare) }

// BenchmarkGrowth runs each feature of the Lua reference at two sizes. Closing the host is part of the job.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range luaCases(b, "growth.cases") {
		b.Run(c.name, func(b *testing.B) {
			reportGrowth(b, c.size, func(size int) cost {
				h, err := host.New(host.Config{Dir: b.TempDir(), Timeout: time.Minute})
				termtest.Must(b, err)
				defer h.Close()
				termtest.Must(b, h.RunString(b.Context(), "prepare", c.sized(size)))
				return costOf(b, func() {
					termtest.Must(b, h.RunString(b.Context(), "job", c.job))
					termtest.Must(b, h.Close())
				})
			})
		})
	}
}

// BenchmarkRunnerGrowth does the same for the test runner, with traces and every report. A case is a test file,
// which is run to write its snapshots and again to compare them. One that does not mention N is repeated N times.
func BenchmarkRunnerGrowth(b *testing.B) {
	for _, c := range luaCases(b, "runner.cases") {
		b.Run(c.name, func(b *testing.B) {
			reportGrowth(b, c.size, func(size int) cost {
				dir, repeat := b.TempDir(), 1
				if !strings.Contains(c.job, "N") {
					repeat = size
				}
				path := filepath.Join(dir, "a_test.lua")
				termtest.Must(b, os.WriteFile(path, []byte(c.sized(size)+c.job), 0o666))
				return costOf(b, func() {
					for _, update := range []bool{true, false} {
						runAndReport(b, &suite.Suite{Update: update, Repeat: repeat, Traces: dir}, path, strings.Contains(c.name, "fail"))
					}
				})
			})
		})
	}
}

func runAndReport(b *testing.B, s *suite.Suite, path string, fails bool) {
	var console strings.Builder
	s.Console = &suite.Console{Out: &console}
	report := s.Run(b.Context(), []string{path})
	s.Console.Finish(report)
	junit, err := report.JUnit()
	termtest.Must(b, err)
	if report.OK() == fails || len(report.TAP()) == 0 || len(junit) == 0 {
		b.Fatalf("%.2000s", &console)
	}
}
