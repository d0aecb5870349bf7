package stream

import (
	"fmt"
	"slices"
	"testing"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt/workload"
)

// BenchmarkScan searches a flood, a pty's read at a time, for what is not there.
func BenchmarkScan(b *testing.B) {
	literal := match.Text("END-OF-FLOOD")
	regexp, err := match.Regexp(`[A-Z]+-OF-(FL[O0]+D)`)
	if err != nil {
		b.Fatal(err)
	}
	many := []match.Pattern{literal}
	for i := 2; i <= 50; i++ {
		many = append(many, match.Text(fmt.Sprintf("error %d: missing", i)))
	}
	for _, kind := range workload.Kinds() {
		data := kind.Generate(1, 4<<20)
		run := func(name string, p match.Pattern) {
			b.Run(kind.Name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				buf := New(1 << 20)
				scan := buf.Reader().Scan(p, false)
				for b.Loop() {
					for read := range slices.Chunk(data, 4096) {
						buf.Append(read)
						if hit := scan.Advance(); hit != nil {
							b.Fatalf("found %q", hit.Text)
						}
						buf.Trim()
					}
				}
			})
		}
		run("literal", literal)
		run("regexp", regexp)
		run("many", match.Any(many...))
	}
}

// BenchmarkMatches takes a match from each line, as an expect loop does.
func BenchmarkMatches(b *testing.B) {
	buf, pattern := New(1<<20), match.Text("served")
	r, line := buf.Reader(), []byte("request 123456 served from the cache node in some milliseconds ok\r\n")
	b.ReportAllocs()
	for b.Loop() {
		buf.Append(line)
		scan := r.Scan(pattern, false)
		scan.Commit(scan.Advance())
		scan.Close()
	}
}
