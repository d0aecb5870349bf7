package term_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

var (
	linkRuns = flag.Int("links", 1, "how often to run the dialogues on each link")
	loaded   = flag.Bool("loaded", false, "keep every core busy meanwhile")
)

// A link runs a shell command on a terminal. Under the build tag "closed" the local ones are closed.
type link struct {
	name string
	// prepare returns a function that opens one more terminal.
	prepare func(testing.TB) func(t testing.TB, command string) session
}

func links() []link {
	local := func(argv ...string) func(testing.TB) func(testing.TB, string) session {
		return func(testing.TB) func(testing.TB, string) session {
			return func(t testing.TB, command string) session {
				return start(t, append(argv[:len(argv):len(argv)], command), patient)
			}
		}
	}
	ssh := func(roundTrip time.Duration) func(testing.TB) func(testing.TB, string) session {
		return func(t testing.TB) func(testing.TB, string) session {
			server := sshtest.Start(t, sshtest.Options{RoundTrip: roundTrip})
			return local(server.Command()...)(t)
		}
	}
	return []link{
		{"direct", local("sh", "-c")},
		{"tmux", local("tmux", "-S", "socket", "-f", "/dev/null", "new")},
		{"ssh", ssh(0)},
		{"ssh at 300 ms", ssh(300 * time.Millisecond)},
		{"serial", over(slow)},
		{"uneven", over(uneven)},
	}
}

// patient is for a machine that many terminals share.
var patient = term.Options{Timeout: time.Minute, Ready: time.Minute}

// A slowLine carries about 38,400 baud each way, a few bytes at a time.
type slowLine struct{ *os.File }

func slow(f *os.File) io.ReadWriteCloser { return slowLine{f} }

const byteTime = 260 * time.Microsecond

func (l slowLine) Read(p []byte) (int, error) {
	n, err := l.File.Read(p[:16])
	time.Sleep(time.Duration(n) * byteTime)
	return n, err
}

func (l slowLine) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(len(p)) * byteTime)
	return l.File.Write(p)
}

// An unevenLine cuts the output anywhere, and now and then stalls, as a crowded network does.
type unevenLine struct {
	*os.File
	*rand.Rand
}

var unevenLines atomic.Uint64

func uneven(f *os.File) io.ReadWriteCloser {
	return unevenLine{f, rand.New(rand.NewPCG(unevenLines.Add(1), 0))}
}

func (l unevenLine) Read(p []byte) (int, error) {
	n, err := l.File.Read(p[:1<<l.IntN(9)])
	if l.IntN(8) == 0 {
		time.Sleep(time.Duration(l.IntN(120)) * time.Millisecond)
	}
	return n, err
}

func over(line func(*os.File) io.ReadWriteCloser) func(testing.TB) func(testing.TB, string) session {
	return func(testing.TB) func(testing.TB, string) session {
		return func(t testing.TB, command string) session { return overALine(t, command, line) }
	}
}

func overALine(t testing.TB, command string, line func(*os.File) io.ReadWriteCloser) session {
	dir, cmd := t.TempDir(), exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=xterm-256color", "LANG=C.UTF-8"}
	caught := make(chan os.Signal, 1) // an interrupt that this process ignores would stay ignored
	signal.Notify(caught, os.Interrupt)
	defer signal.Stop(caught)
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	termtest.Must(t, err)
	terminal, err := term.Attach(line(master), patient)
	termtest.Must(t, err)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		termtest.Must(t, terminal.Close())
		_ = cmd.Wait() // it was killed
	})
	return session{terminal, t, dir}
}

func (s session) ask(line string) string {
	s.t.Helper()
	reply, err := s.Ask(s.t.Context(), line, term.Text("$ "))
	s.ok(err)
	return reply
}

// hasRow fails unless a row of the screen is just that, but for a prompt.
func (s session) hasRow(screen *term.Screen, row string) {
	s.t.Helper()
	if !strings.Contains("\n"+strings.ReplaceAll(screen.Text(), "me$ ", "")+"\n", "\n"+row+"\n") {
		s.t.Fatalf("no row is %q:\n%v", row, screen)
	}
}

// logTrafficOnFailure shows what went each way and when, since a fault of timing seldom comes twice.
func (s session) logTrafficOnFailure() {
	var events []string
	began := time.Now()
	_, stop := s.Listen(func(e term.Event) {
		if e.Kind == term.EventNote { // a dialogue begins
			events = events[max(len(events)-10, 0):]
		}
		events = append(events, fmt.Sprintf("%8.1f ms %s %s %q %s", e.Time.Sub(began).Seconds()*1000, e.Kind, e.Action, e.Text+string(e.Data), e.State))
	})
	s.t.Cleanup(func() {
		if stop(); s.t.Failed() {
			s.t.Logf("the last traffic:\n%s\nwhich left:\n%s", strings.Join(events, "\n"), text(s.Screen()))
		}
	})
}

// dialogues begin and end at a shell's prompt. Their slow commands outlast every window of stillness.
var dialogues = []struct {
	name string
	talk func(session)
}{
	{"wait does not take the echo", func(s session) {
		s.line("sleep 1; echo FIRST")
		s.hasRow(s.wait("FIRST").Screen, "FIRST")
	}},
	{"settle waits for the command", func(s session) {
		s.line("echo begun; sleep 1; echo $((6 * 700))")
		screen, _ := s.settle()
		s.hasRow(screen, "4200")
	}},
	{"old text waits for the command", func(s session) {
		s.line("sleep 1; printf '%s\\n' $((6 * 701))")
		s.hasRow(s.wait("begun").Screen, "4206")
	}},
	{"expect does not take the echo", func(s session) {
		s.Discard()
		s.line("sleep 0.5; echo SECOND")
		s.expect("SECOND")
		s.hasRow(s.wait("SECOND").Screen, "SECOND")
	}},
	{"ask waits its turn", func(s session) {
		s.line("sleep 1")
		equal(s.t, s.ask("echo A"), "A")
		equal(s.t, s.ask(`printf 'costs 5\044 or so\nB\n'`), "costs 5$ or so\nB")
	}},
	{"type-ahead is no answer", func(s session) {
		s.line("sleep 0.7")
		s.line("sleep 0.7; echo THIRD")
		s.hasRow(s.wait("THIRD").Screen, "THIRD")
		s.line("sleep 0.5")
		s.line("sleep 0.5; echo AHEAD")
		s.expect("AHEAD")
		s.hasRow(s.Screen(), "AHEAD")
		s.line("sleep 0.5")
		s.line("seq 50")
		equal(s.t, s.ask("echo B"), "B")
	}},
	{"a quiet window ends no command", func(s session) {
		s.line("sleep 1")
		s.settle(term.SettleOptions{Quiet: 200 * time.Millisecond})
		equal(s.t, s.ask("echo C"), "C")
		s.line("sleep 1")
		s.settle(term.SettleOptions{Quiet: 200 * time.Millisecond})
		s.line("sleep 0.5; echo LATER")
		s.hasRow(s.wait("LATER").Screen, "LATER")
	}},
	{"a secret goes once", func(s session) {
		s.line(`clear; stty -echo; printf 'Pass''word: '; read p; stty echo; echo; sleep 0.5; echo "length ${#p}"`)
		s.ok(s.Secret(s.t.Context(), "hunter2"))
		fails(s.t, s.Secret(s.t.Context(), "hunter3", term.SecretOptions{Timeout: time.Second}), term.KindInput, "was not sent")
		s.wait("length 7")
		screen, _ := s.settle()
		equal(s.t, strings.Contains(screen.Text(), "hunter"), false)
	}},
	{"a prompt redraws the answer in its own words", func(s session) {
		s.line(`clear; stty -icanon -echo; printf 'Reg''ion? '; dd bs=1 count=1 2>/dev/null; read r; printf '\rChosen: west\nUser? '; read u; stty sane; echo`)
		s.wait("Region?")
		s.line("w")
		screen, _ := s.settle()
		s.hasRow(screen, "Chosen: west")
		s.line("")
		equal(s.t, s.ask("echo back"), "back")
	}},
	{"a command reads lines", func(s session) {
		s.line("cat > file")
		s.line("one")
		s.line("two")
		s.key("ctrl+d")
		equal(s.t, s.ask("cat file"), "one\ntwo")
	}},
	{"a line that was edited", func(s session) {
		s.typ("echo wrong")
		s.key("backspace", "backspace", "backspace", "backspace", "backspace")
		s.line("$((6 * 702))")
		screen, _ := s.settle()
		s.hasRow(screen, "4212")
	}},
	{"a long command", func(s session) {
		equal(s.t, s.ask("echo "+strings.Repeat("0123456789", 60)+" | wc -c | tr -d ' '"), "601")
	}},
	{"an interrupt", func(s session) {
		s.line("echo sleep''ing; sleep 100")
		s.wait("sleeping")
		s.key("ctrl+c")
		equal(s.t, s.ask("echo $?"), "130")
	}},
	{"a line after a key that quits", func(s session) {
		s.line("vim --clean")
		s.wait("IMproved")
		s.typ("ZZ")
		s.line("sleep 1; echo FOURTH")
		s.hasRow(s.wait("FOURTH").Screen, "FOURTH")
	}},
	{"a line after a key that answers", func(s session) {
		s.line(`clear; stty -icanon; printf 'Go o''n? '; dd bs=1 count=1 >/dev/null 2>&1; stty sane; echo`)
		s.wait("Go on?")
		s.typ("y")
		s.wait("me$")
		s.Discard()
		s.line("sleep 0.5; echo SIXTH")
		s.expect("SIXTH")
		s.hasRow(s.Screen(), "SIXTH")
	}},
	{"an edit", func(s session) {
		s.line("vim --clean notes")
		s.wait("[New]")
		s.typ("ihello there")
		s.key("escape")
		s.wait("hello there")
		s.typ("osecond")
		s.key("escape", "k", "0", "d", "w")
		s.line(":wq")
		equal(s.t, s.ask("cat notes"), "there\nsecond")
	}},
	{"a line after an editor that is slow to leave", func(s session) {
		s.line("vim --clean notes -c 'au VimLeave * sleep 50m'")
		s.wait("2L")
		s.line(":q")
		s.line("sleep 1; echo FIFTH")
		s.hasRow(s.wait("FIFTH").Screen, "FIFTH")
	}},
}

// With -links 100 this is the check of steadiness; see "just links".
func TestDialoguesOnEveryLink(t *testing.T) {
	t.Parallel()
	termtest.Need(t, "vim")
	if *loaded {
		loadEveryCore(t)
	}
	for _, l := range links() {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			open := l.prepare(t)
			for run := range max(*linkRuns, 2) {
				// One has a line editor, and the other leaves the echo to the kernel.
				shell := []string{"bash --norc --noprofile", "dash"}[run%2]
				t.Run(fmt.Sprint(shell[:4], run), func(t *testing.T) {
					t.Parallel()
					termtest.Need(t, shell[:4])
					s := open(t, fmt.Sprintf("cd '%s' && PS1='me$ ' HISTFILE= exec %s", t.TempDir(), shell))
					s.logTrafficOnFailure()
					for _, d := range dialogues {
						s.Note("dialogue", d.name)
						d.talk(s)
					}
				})
			}
		})
	}
}

// zsh and fish write a row of blanks before a prompt, and BusyBox asks where the cursor is after one.
func TestAPromptThatTakesAWhileToCome(t *testing.T) {
	t.Parallel()
	for name, shell := range map[string]string{"zsh": "zsh -f", "busybox": "busybox sh",
		"fish": `fish --no-config -C 'function fish_prompt; echo -n "me\$ "; end'`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			termtest.Need(t, name)
			s := overALine(t, "PS1='me$ ' exec "+shell, slow)
			s.logTrafficOnFailure()
			s.line("clear")
			equal(t, s.ask("echo A; echo B"), "A\nB")
			s.line(`sh -c 'stty -icanon -echo; echo Press a k""ey; dd bs=1 count=1 >/dev/null 2>&1; stty sane'`)
			s.wait("a key")
			s.key("space")
			equal(t, s.ask("sleep 0.3; echo C"), "C")
		})
	}
}
