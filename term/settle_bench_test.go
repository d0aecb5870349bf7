package term_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
)

// A subject is a program, and keys that leave it as they found it.
type subject struct {
	name  string
	argv  func(testing.TB) []string
	keys  string
	clock []term.Region
}

func fixed(argv ...string) func(testing.TB) []string {
	return func(testing.TB) []string { return argv }
}

const (
	viKeys    = "j j w ctrl+f ctrl+b G g g A h i escape u k o x escape u / 7 enter n n g g"
	shellKeys = "e c h o space 4 2 left backspace end enter up ctrl+a ctrl+k ctrl+l"
	replKeys  = "6 * 7 left backspace + end enter up ctrl+a ctrl+k ctrl+l"
)

func subjects() []subject {
	return []subject{
		{name: "vim", argv: fixed("vim", "lines.txt"), keys: viKeys},
		{name: "less", argv: fixed("less", "lines.txt"), keys: "j j down space b k G g / 7 enter n n g"},
		{name: "nano", argv: fixed("nano", "lines.txt"), keys: "down down right a b backspace backspace page_down page_up end home ctrl+w 7 enter alt+\\"},
		{name: "bash", argv: fixed("bash", "--norc", "--noprofile"), keys: shellKeys},
		{name: "python3", argv: func(t testing.TB) []string { return python(t, "-q") }, keys: replKeys},
		{name: "nvim", argv: fixed("nvim", "--clean", "lines.txt"), keys: viKeys},
		{name: "fzf", argv: fixed("sh", "-c", "exec fzf <lines.txt"), keys: "1 2 up up down backspace 7 ctrl+u"},
		{name: "tmux", argv: func(testing.TB) []string { return tmux() }, keys: shellKeys, clock: []term.Region{{Row: 24}}},
		{name: "node", argv: fixed("node"), keys: replKeys},
		{name: "bubbletea", argv: bubbleTea, keys: "down down a up b c"},
	}
}

func bubbleTea(t testing.TB) []string {
	path := filepath.Join(t.TempDir(), "bubbletea")
	if out, err := exec.Command("go", "build", "-C", "testdata/bubbletea", "-o", path, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return []string{path}
}

// pressAndSettle presses b.N of the subject's keys, and reports the median time to a
// settled screen and how often that took a quiet window. Escape is not timed, since
// programs wait after it on purpose. check sees each screen.
func pressAndSettle(b *testing.B, sub subject, check func(session, string, *term.Screen)) {
	s := start(b, sub.argv(b), withLines(b, 2000))
	s.settle(term.SettleOptions{Quiet: time.Second})
	keys := strings.Fields(sub.keys)
	var times []time.Duration
	quiet := 0
	for i := 0; b.Loop(); i++ {
		chord := keys[i%len(keys)]
		began := time.Now()
		s.key(chord)
		screen, why := s.settle()
		if took := time.Since(began); chord != "escape" {
			times = append(times, took)
		}
		if why == term.Quiet {
			quiet++
		}
		check(s, chord, screen)
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*9/10].Seconds()*1000, "p90-ms")
	b.ReportMetric(100*float64(quiet)/float64(b.N), "%quiet")
}

func BenchmarkKeyThenSettle(b *testing.B) {
	for _, sub := range subjects() {
		b.Run(sub.name, func(b *testing.B) { pressAndSettle(b, sub, func(session, string, *term.Screen) {}) })
	}
}

// BenchmarkEarly counts the settled screens that had changed 300 ms later. Run it with -benchtime 100x.
func BenchmarkEarly(b *testing.B) {
	idleAndLoaded(b, func(b *testing.B) {
		for _, sub := range subjects() {
			b.Run(sub.name, func(b *testing.B) {
				early := 0
				pressAndSettle(b, sub, func(s session, chord string, screen *term.Screen) {
					time.Sleep(300 * time.Millisecond)
					if later := s.Screen(); differs(screen, later, term.Mask{Regions: sub.clock}) {
						early++
						b.Logf("after %s:\n%s\nand later:\n%s", chord, text(screen), text(later))
					}
				})
				b.ReportMetric(float64(early), "early")
			})
		}
	})
}

func differs(a, b *term.Screen, mask term.Mask) bool {
	covers := mask.Covers(a)
	for row := 1; row <= a.Rows; row++ {
		if !covers(row, 1) && !a.SameRow(b.Screen, row) {
			return true
		}
	}
	return a.Cursor != b.Cursor
}

// BenchmarkSteady repeats whole dialogues, and fails if any run does. Run it with -benchtime 200x.
func BenchmarkSteady(b *testing.B) {
	idleAndLoaded(b, func(b *testing.B) {
		for name, dialogue := range map[string]func(testing.TB){"vim": editInVim, "password": giveAPassword, "bash": talkToBash} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					dialogue(b)
				}
			})
		}
	})
}

func idleAndLoaded(b *testing.B, run func(*testing.B)) {
	b.Run("idle", run)
	b.Run("loaded", func(b *testing.B) {
		loadEveryCore(b)
		run(b)
	})
}

func loadEveryCore(t testing.TB) {
	for range runtime.NumCPU() {
		start(t, []string{"sh", "-c", "while :; do :; done"})
	}
}
