package listen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
)

// BenchmarkPublishToPty times a push until its byte has come back as the pty's echo.
// The goal is a median of at most 1 ms.
func BenchmarkPublishToPty(b *testing.B) {
	r := start(b, "stty -icanon; printf ready; exec cat > /dev/null")
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		r.push("TEXT:x")
		_, err := r.terminal.Expect(b.Context(), term.Text("x"))
		must(b, err)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "µs-median")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "µs-p99")
}

// BenchmarkBacklog drains a full spool into awk, which checks the order. The time
// for each file should not grow with their number.
func BenchmarkBacklog(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := prepare(b, fmt.Sprintf(`stty -echo; printf ready; head -n %d | awk '$0 != NR { exit 1 } END { if (NR != %[1]d) exit 1 }'`, files))
				for i := 1; i <= files; i++ {
					must(b, os.WriteFile(filepath.Join(r.Dir, fmt.Sprintf("%06d.txt", i)), fmt.Appendf(nil, "TEXT:%d\nKEY:enter\n", i), 0o600))
				}
				b.StartTimer()
				if exit, err := r.serve().terminal.WaitExit(b.Context(), 10*time.Minute); err != nil || exit.Code != 0 {
					b.Fatal(exit, err, r.reported())
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*files), "µs/file")
		})
	}
}
