package render

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/skhost/skhost/term/internal/vttest"
	"github.com/skhost/skhost/term/vt"
)

const hideCursor = "\x1b[?25l"

func screenOf(t testing.TB, cols, rows int, output string) *vt.Screen {
	t.Helper()
	return engineScreen(t, "native", cols, rows, output)
}

func engineScreen(t testing.TB, engine string, cols, rows int, output string) *vt.Screen {
	t.Helper()
	e, err := vt.New(vt.Config{Engine: engine, Cols: cols, Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	e.Feed([]byte(output))
	return e.Screen()
}

// referenceScreens returns every step of every recording, by "name/step".
func referenceScreens(t testing.TB) map[string]*vt.Screen {
	screens := map[string]*vt.Screen{}
	for _, rec := range vttest.Recordings(t) {
		for i, step := range rec.Steps {
			screens[fmt.Sprintf("%s/%d", rec.Name, i)] = screenOf(t, rec.Cols, rec.Rows, string(rec.Raw[:step.Offset]))
		}
	}
	return screens
}

func TestSave(t *testing.T) {
	s, dir := screenOf(t, 10, 2, "\x1b]2;my title\a\x1b[31mhello"), t.TempDir()
	for name, want := range map[string]string{
		"a.txt": "hello\n\n", "a.ansi": VT(s), "é b.HTML": "<title>my title</title>", "a.svg": SVG(s), "a.png": "\x89PNG",
	} {
		path := filepath.Join(dir, name)
		if err := Save(path, s, Options{}); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); !strings.Contains(string(got), want) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestFailedSaveKeepsTheFile(t *testing.T) {
	for name, want := range map[string]string{"a.jpg": "must end in .txt", "a.png": "too large"} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Save(path, screenOf(t, 600, 500, ""), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
		if got, _ := os.ReadFile(path); string(got) != "old" {
			t.Errorf("%s now holds %q", name, got)
		}
	}
}

var formats = map[string]func(*vt.Screen) string{
	"VT": VT, "HTML": HTML, "SVG": SVG,
	"Box": func(s *vt.Screen) string { return Box(s, true) },
	"PNG": func(s *vt.Screen) string {
		var b strings.Builder
		if err := PNG(&b, s); err != nil {
			return err.Error()
		}
		return b.String()
	},
}

func TestConcurrentUse(t *testing.T) {
	s := screenOf(t, 20, 3, "\x1b[1;3mconcurrent 世界\x1b[m ╭─╮⣿")
	for name, format := range formats {
		var got [4]string
		var wg sync.WaitGroup
		for i := range got {
			wg.Go(func() { got[i] = format(s) })
		}
		wg.Wait()
		if want := format(s); got != [4]string{want, want, want, want} {
			t.Errorf("%s differs between goroutines", name)
		}
	}
}

func TestEmptyCrop(t *testing.T) {
	s := screenOf(t, 5, 2, "hello").Crop(vt.Region{Row: 9, Col: 9})
	for name, format := range formats {
		if got := format(s); got == "" || strings.Contains(got, "hello") {
			t.Errorf("%s gave %q", name, got)
		}
	}
	if _, err := png.Decode(bytes.NewBufferString(formats["PNG"](s))); err != nil {
		t.Error(err)
	}
}

func FuzzFormats(f *testing.F) {
	f.Add("\x1b[?2027h🇩🇪👨\u200d👩E\u0301\u0308\x1b[1;3;4:3m世\u202e\ufffe<&\x1b]2;]]>\a\x1b]8;;http://\"\a╳⣿\ue0b5")
	f.Fuzz(func(t *testing.T, output string) {
		s := screenOf(t, 6, 3, output)
		parse(t, HTML(s))
		parse(t, SVG(s))
		picture(t, s)
		if box := Box(s, false); strings.ContainsFunc(box, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("a control character in %q", box)
		}
	})
}

func BenchmarkFormats(b *testing.B) {
	var gradient strings.Builder
	for i := range 120 * 40 {
		fmt.Fprintf(&gradient, "\x1b[48;2;%d;%d;99m%c", i%120*2, i/120*6, 'a'+i%26)
	}
	screens := map[string]*vt.Screen{
		"htop":     referenceScreens(b)["htop/1"],
		"gradient": screenOf(b, 120, 40, gradient.String()),
		"large":    screenOf(b, 400, 120, strings.Repeat("\x1b[32mok\x1b[m 世界 │ plain text ", 2000)),
	}
	for name, format := range formats {
		for kind, s := range screens {
			b.Run(name+"/"+kind, func(b *testing.B) {
				size := len(format(s))
				for b.Loop() {
					format(s)
				}
				b.ReportMetric(float64(size), "bytes")
			})
		}
	}
}

func BenchmarkFirstPNG(b *testing.B) {
	for name, text := range map[string]string{"embedded": "hello", "system": "hello 世界", "missing": "\U000e1234\U0010fff0"} {
		b.Run(name, func(b *testing.B) {
			s := screenOf(b, 80, 24, text)
			for b.Loop() {
				sharedGlyphs = glyphCache{}
				if err := PNG(io.Discard, s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
