package spool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// BenchmarkLatency times from the start of Push to the handler, with the listener at rest.
func BenchmarkLatency(b *testing.B) {
	p := &Publisher{Dir: newSpool(b)}
	w, _ := watch(b, p.Dir, Options{Lock: "benchmark"})
	arrived := make(chan time.Time, 1)
	background(b, func(ctx context.Context) error {
		return w.ServeRequests(ctx, func(context.Context, Request) (Reply, error) {
			arrived <- time.Now()
			return Reply{}, nil
		})
	})
	var times []time.Duration
	for b.Loop() {
		time.Sleep(time.Millisecond)
		start := time.Now()
		_, err := p.Push("KEY:enter")
		must(b, err)
		times = append(times, (<-arrived).Sub(start))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op") // it would count the rests
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
}

func BenchmarkAsk(b *testing.B) {
	p := &Publisher{Dir: newSpool(b)}
	w, _ := watch(b, p.Dir, Options{})
	background(b, func(ctx context.Context) error {
		return w.ServeRequests(ctx, func(context.Context, Request) (Reply, error) { return Reply{}, nil })
	})
	for b.Loop() {
		_, err := p.Ask(b.Context(), Request{Verb: Read})
		must(b, err)
	}
}

// BenchmarkDrain shows that the time for one file does not grow with the backlog.
func BenchmarkDrain(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				dir := newSpool(b)
				for range count {
					must(b, os.WriteFile(filepath.Join(dir, uniqueName()), []byte("KEY:enter\n"), 0o600))
				}
				b.StartTimer()
				w, _ := watch(b, dir, Options{Lock: "benchmark"})
				for range count {
					_, err := w.Next(b.Context())
					must(b, err)
				}
				must(b, w.Close())
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/file")
		})
	}
}
