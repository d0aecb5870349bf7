package term_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
	"github.com/skhost/skhost/term/timing"
)

// A subject is a program, and keys that leave it as they found it.
type subject struct {
	name  string
	argv  func(testing.TB) []string
	setup string // keys that come first
	keys  string
	clock []term.Region
}

func fixed(argv ...string) func(testing.TB) []string {
	return func(testing.TB) []string { return argv }
}

const (
	viKeys    = "j j w ctrl+f ctrl+b G g g A h i escape u k o x escape u / 7 enter n n g g"
	shellKeys = "e c h o space 4 2 left backspace end enter up ctrl+a ctrl+k ctrl+l"
	listKeys  = "down down down up up up"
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
		{name: "clack", argv: framework("node", "clack/app.mjs"), keys: listKeys},
		{name: "inquirer", argv: framework("node", "inquirer/app.mjs"), keys: listKeys},
		{name: "ink", argv: framework("node", "ink/app.mjs"), keys: listKeys},
		{name: "textual", argv: framework("python/bin/python3", "textual/app.py"), keys: listKeys},
		{name: "huh", argv: framework("bubbletea/deploy"), setup: "enter", keys: "a d a left backspace end backspace backspace"},
		{name: "ipython", argv: fixed("ipython", "--no-banner"), keys: replKeys},
		{name: "btop", argv: fixed("btop", "--utf-force"), setup: "m down enter", keys: "page_down page_up", clock: []term.Region{{Rows: 7}, {Col: 74}}},
		{name: "emacs", argv: fixed("emacs", "-nw", "-Q", "lines.txt"), keys: "down down right a b backspace backspace page_down page_up end home"},
		{name: "helix", argv: fixed("hx", "lines.txt"), keys: "j j w ctrl+f ctrl+b g e g g A h i escape u k"},
		{name: "lazygit", argv: fixed("sh", "-c", lazygit), setup: "4", keys: listKeys},
		{name: "zellij", argv: fixed("sh", "-c", zellij), keys: shellKeys},
		{name: "nvim-terminal", argv: fixed("nvim", "--clean", "+terminal bash --norc", "+startinsert"), keys: shellKeys},
		{name: "vim-under-tmux", argv: fixed("tmux", "-S", "socket", "-f", "/dev/null", "new", "vim lines.txt"), keys: viKeys, clock: []term.Region{{Row: 24}}},
		{name: "vim-over-ssh", argv: func(t testing.TB) []string { return sshtest.Start(t).Command("seq 2000 > lines; vim lines") }, keys: viKeys},
	}
}

const (
	lazygit = `mkdir -p .config/lazygit; printf 'disableStartupPopups: true\ngit: {autoFetch: false}\nupdate: {method: never}\n' > .config/lazygit/config.yml
		git init -q .; for i in 1 2 3 4; do seq $i > file; git add file; git -c user.name=a -c user.email=a@b commit -qm "change $i"; done; exec lazygit`
	zellij = `printf 'show_startup_tips false\nshow_release_notes false\nsession_serialization false\n' > config.kdl
		SHELL=bash ZELLIJ_SOCKET_DIR=$(mktemp -d) exec zellij --config config.kdl`
)

// framework returns the command of one of the apps that .ci/install.sh sets up.
func framework(argv ...string) func(testing.TB) []string {
	return func(t testing.TB) (command []string) {
		installed := os.Getenv("SKHOST_FRAMEWORKS")
		if installed == "" {
			termtest.Missing(t, "scripts/frameworks")
		}
		for _, word := range argv {
			if strings.Contains(word, "/") {
				word = filepath.Join(installed, word)
			}
			command = append(command, word)
		}
		return command
	}
}

// BenchmarkEditOverSSH has two Escapes, after each of which a program may wait for more.
func BenchmarkEditOverSSH(b *testing.B) {
	s := start(b, sshtest.Start(b).Command("vim"))
	s.settle()
	for i := 0; b.Loop(); i++ {
		s.typ("ia")
		s.key("escape")
		s.typ("Ab")
		s.key("escape")
		s.line(fmt.Sprintf(":echo %d+6999", i+1))
		s.wait(fmt.Sprint(7000 + i))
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
	_, err := s.Wait(b.Context(), term.MustRegexp(`\S`), term.WaitOptions{Timeout: time.Minute})
	s.ok(err)
	s.settle(term.SettleOptions{Quiet: timing.Standing})
	for chord := range strings.FieldsSeq(sub.setup) {
		s.key(chord)
		s.settle(term.SettleOptions{Quiet: timing.Standing})
	}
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
