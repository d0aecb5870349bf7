package interp_test

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term/termtest"
)

// BenchmarkAgainstPUC prints how many times as much CPU time each job of speed.lua
// takes as in lua5.1, by the best of three runs of each. Run it with -benchtime 1x.
func BenchmarkAgainstPUC(b *testing.B) {
	const script = "testdata/speed.lua"
	puc := func(args ...string) []string {
		out, err := exec.Command(termtest.Need(b, "lua5.1"), append([]string{script}, args...)...).Output()
		if err != nil {
			b.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	ours := func(job string) []string {
		return strings.Fields(newWorld(b, interp.Config{Dir: "."}).run(fmt.Sprintf("loadfile %q %q", script, job)))
	}
	jobs, logSum, worst := puc(), 0.0, 0.0
	for _, job := range jobs {
		theirBest, ourBest := math.Inf(1), math.Inf(1)
		for range 3 {
			want, got := puc(job), ours(job)
			if got[1] != want[1] {
				b.Fatalf("%s gives %s, and %s in lua5.1", job, got[1], want[1])
			}
			theirs, _ := interp.ParseNumber(want[0])
			seconds, _ := interp.ParseNumber(got[0])
			theirBest, ourBest = min(theirBest, theirs), min(ourBest, seconds)
		}
		ratio := ourBest / theirBest
		logSum, worst = logSum+math.Log(ratio), max(worst, ratio)
		fmt.Printf("%-22s %6.1f ms, lua5.1 %5.1f ms: %4.1fx\n", job, ourBest*1e3, theirBest*1e3, ratio)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(math.Exp(logSum/float64(len(jobs))), "x-mean")
	b.ReportMetric(worst, "x-worst")
}

func benchmark(b *testing.B, setup, source string) {
	w := newWorld(b, interp.Config{})
	w.run(setup)
	for b.Loop() {
		w.run(source)
	}
}

func BenchmarkLarge(b *testing.B) {
	const text = `text = (("x"):rep(38) .. "\r\n"):rep(250000)` // 10 MB
	b.Run("gsub CRLF", func(b *testing.B) { benchmark(b, text, `text:gsub("\r\n", "\n")`) })
	b.Run("gsub optional CR", func(b *testing.B) { benchmark(b, text, `text:gsub("\r?\n", "\n")`) })
	b.Run("lazy miss", func(b *testing.B) { benchmark(b, text, `text:match("(.-)END")`) })
	b.Run("clear", func(b *testing.B) {
		benchmark(b, "", `local t = {} for i = 1, 1e6, 2 do t[i] = i end t[2e6] = nil for k in pairs(t) do t[k] = nil end`)
	})
	b.Run("stack", func(b *testing.B) {
		benchmark(b, "", `local t = {} for i = 1, 1e6 do t[#t + 1] = i end while #t > 0 do t[#t] = nil end`)
	})
}

// BenchmarkGrowth runs each job at two sizes; ten times the keys should take about ten times as long.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"pairs over changing keys", `local t = {} for i = 1, N do t["k" .. i], t["k" .. i - 5] = i, nil for _ in pairs(t) do end end`},
		{"next on a queue of names", `local t = {} for i = 1, N do t["k" .. i] = i end while next(t) do t[next(t)] = nil end`},
		{"next on a queue of numbers", `local t = {} for i = 1, N do t[i] = i end while next(t) do t[next(t)] = nil end`},
		{"length of an emptied list", `local t = {} for i = 1, N do t[i] = i end for i = 1, N do t[i] = nil end for _ = 1, N do assert(#t == 0) end`},
		{"remove from the front", `local t = {} for i = 1, N do t[i] = i end while table.remove(t, 1) do end`},
		{"a list filled backwards", `local t = {} for i = N, 1, -1 do t[i] = i end`},
		{"append to a string", `local s = "" for i = 1, N do s = s .. i end`},
	} {
		for _, n := range []string{"1e4", "1e5"} {
			b.Run(c.name+"/"+n, func(b *testing.B) { benchmark(b, "N = "+n, c.source) })
		}
	}
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		s, err := interp.New(interp.Config{})
		if err != nil {
			b.Fatal(err)
		}
		s.Close()
	}
}
