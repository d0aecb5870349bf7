package term_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/vt"
)

// withLines returns options for a directory in which lines.txt has n numbered lines.
func withLines(t testing.TB, n int) term.Options {
	t.Helper()
	var content strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&content, "line %d of the file\n", i)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lines.txt"), []byte(content.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return term.Options{Dir: dir}
}

// tmux returns the command for a server of the test's own, with bash in its window.
func tmux() []string {
	return []string{"tmux", "-S", "socket", "-f", "/dev/null", "new-session", "bash --norc --noprofile"}
}

// relay runs a command on a second pty, behind a delay in each direction, as ssh would.
func relay(t testing.TB, delay string, argv ...string) []string {
	t.Helper()
	return python(t, append([]string{"-c", `
import os, pty, sys, time
def late(fd):
    data = os.read(fd, 4096)
    time.sleep(float(sys.argv[1]))
    return data
pty.spawn(sys.argv[2:], late, late)`, delay}, argv...)...)
}

func editInVim(t testing.TB) {
	s := start(t, []string{"vim", "notes.txt"})
	s.typ("ihello, 世界")
	s.key("escape")
	s.wait("hello, 世界")
	s.typ("osecond")
	s.key("escape", "k", "0", "d", "w")
	s.line(":wq")
	equal(t, s.exit().Code, 0)
	equal(t, s.file("notes.txt"), ", 世界\nsecond\n")
}

func giveAPassword(t testing.TB) {
	s := start(t, python(t, "-c", `import getpass; print("hello", input("Name: "), len(getpass.getpass()))`))
	s.line("ada")
	s.ok(s.Secret(t.Context(), "correct horse"))
	s.exit()
	equal(t, text(s.Screen()), "Name: ada\nPassword:\nhello ada 13")
}

func talkToBash(t testing.TB) {
	s := interactiveBash(t)
	s.line("x=6")
	s.line(`read -p "factor? " y`)
	s.wait("factor? ", term.WaitOptions{AtCursor: true})
	s.line("7")
	reply, err := s.Ask(t.Context(), "echo $((x*y))", term.Text("$ "))
	s.ok(err)
	equal(t, reply, "42")
	s.key("up", "ctrl+a")
	s.typ("! ")
	s.key("enter")
	s.line("exit")
	equal(t, s.exit().Code, 1)
}

func TestVim(t *testing.T)      { t.Parallel(); editInVim(t) }
func TestPassword(t *testing.T) { t.Parallel(); giveAPassword(t) }
func TestBash(t *testing.T)     { t.Parallel(); talkToBash(t) }

func TestLess(t *testing.T) {
	t.Parallel()
	s := start(t, []string{"less", "lines.txt"}, withLines(t, 500))
	s.wait("line 23 of")
	s.key("page_down")
	equal(t, s.wait("line 46 of").Screen.Line(1), "line 24 of the file")
	s.line("/line 300")
	screen, _ := s.settle()
	equal(t, screen.Find(term.Text("line"), term.FindOptions{Style: term.Having(vt.Inverse)}).Row, 1)
	equal(t, screen.Line(1), "line 300 of the file")
	s.key("q")
	equal(t, s.exit().Code, 0)
}

func TestNano(t *testing.T) {
	t.Parallel()
	s := start(t, []string{"nano", "note.txt"})
	s.typ("café 日本\nsecond")
	s.key("up", "end")
	s.typ("!")
	s.key("ctrl+o")
	s.wait("File Name to Write")
	s.key("enter", "ctrl+x")
	equal(t, s.exit().Code, 0)
	equal(t, s.file("note.txt"), "café 日本!\nsecond\n")
}

func TestEchoIsSkippedWhileTmuxScrolls(t *testing.T) {
	t.Parallel()
	for name, beside := range map[string]string{
		"alone":                      "",
		"and redraws its status bar": "while tmux rename-window w$((i=i+1)); do sleep 0.0$((i%9))1; done & ",
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, []string{"tmux", "-S", "socket", "-f", "/dev/null", "new", beside + "PS1='$ ' bash --norc --noprofile"}, term.Options{Rows: 6})
			for i := range 12 {
				s.wait("$ ", term.WaitOptions{AtCursor: true})
				s.line(fmt.Sprintf("echo $((6*7))_%d", i))
				if got := s.before(term.Text(fmt.Sprint("_", i))); !strings.HasSuffix(got, "42") {
					t.Fatalf("line %d matched after %q", i, got)
				}
			}
		})
	}
}

func TestTmuxTakesItsPrefixStraightAfterTyping(t *testing.T) {
	t.Parallel()
	s := start(t, tmux(), term.Options{Cols: 200, Env: map[string]string{"SHELL": "/bin/sh"}})
	s.wait("$ ", term.WaitOptions{AtCursor: true})
	s.line(`tmux bind -n 'C-\' new-window; echo bound$?`)
	s.wait("bound0")
	for i := range 6 {
		s.key("a", "b", "c")
		s.key([][]string{{"ctrl+b", "c"}, {`ctrl+\`}}[i%2]...)
		s.wait(fmt.Sprint(" ", i+1, ":"))
		s.settle()
	}
}

func TestTmux(t *testing.T) {
	t.Parallel()
	s := start(t, tmux(), term.Options{Env: map[string]string{"SHELL": "/bin/sh"}})
	s.wait("$ ", term.WaitOptions{AtCursor: true})
	s.line("echo server $PPID $TMUX | cut -d, -f2")
	m, err := s.Wait(t.Context(), term.MustRegexp(`^\d+$`))
	s.ok(err)
	s.key("ctrl+b", "%")
	equal(t, s.wait("│").Col, 41)
	_, why := s.settle()
	equal(t, why == term.Idle, !probe.Closed)

	// The server has left the session, and still ends with the terminal.
	var server int
	_, err = fmt.Sscan(m.Text, &server)
	s.ok(err)
	equal(t, running(server), true)
	s.ok(s.Close())
	equal(t, running(server), false)
}
