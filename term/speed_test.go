package term_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt/workload"
)

func BenchmarkFlood(b *testing.B) {
	for _, kind := range workload.Kinds() {
		b.Run(kind.Name, func(b *testing.B) {
			data, path := kind.Generate(1, 32e6), filepath.Join(b.TempDir(), "flood")
			if err := os.WriteFile(path, append(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), "END-OF-FLOOD"...), 0o600); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				s := start(b, []string{"cat", path}, term.Options{Cols: workload.Cols, Rows: workload.Rows, Timeout: time.Minute})
				s.expect("END-OF-FLOOD")
				s.ok(s.Close())
			}
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	s := start(b, []string{"sed", "-u", "s/ping/pong/"})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		err := s.Send(b.Context(), fmt.Appendf(nil, "ping%d\n", i))
		if err == nil {
			_, err = s.Expect(b.Context(), term.Text(fmt.Sprint("pong", i)))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSpawn(b *testing.B) {
	for b.Loop() {
		terminal, err := term.Spawn([]string{"echo", "hello"})
		s := session{Terminal: terminal, t: b}
		s.ok(err)
		s.expect("hello")
		s.exit()
		s.ok(s.Close())
	}
}
