package term_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// shells returns a command for each way in which a shell echoes. All prompt with "$ ".
func shells(t *testing.T) map[string][]string {
	t.Helper()
	bashArgv := []string{"bash", "--norc", "--noprofile"}
	return map[string][]string{
		"bash":                    bashArgv,
		"dash":                    {"dash", "-i"},
		"zsh":                     {"zsh", "-f"},
		"fish":                    {"fish", "--no-config", "-C", `function fish_prompt; printf '$ '; end`},
		"zsh with a right prompt": {"zsh", "-fc", `PS1="$ " RPS1=right exec zsh -f`},
		"remote":                  relay(t, "0.03", bashArgv...),
	}
}

func TestEchoOfEachLineEditorIsSkipped(t *testing.T) {
	t.Parallel()
	for name, argv := range shells(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, argv)
			const command = `printf '%s-%s%.0s\n' real MARK `
			margin := 80 - len("$ "+command)
			for _, padding := range []int{1, margin - 1, margin, margin + 1, 200} {
				s.wait("$ ", term.WaitOptions{AtCursor: true})
				s.line(command + strings.Repeat("x", padding))
				if got := s.before(term.Text("MARK")); !strings.HasSuffix(got, "real-") {
					t.Fatalf("with %d more columns, MARK matched after %q", padding, got)
				}
			}
		})
	}
}

func TestEchoOfALineTypedInPartsIsSkipped(t *testing.T) {
	t.Parallel()
	for name, argv := range shells(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, argv)
			const first, second = `printf '%s-%s\n' real MARK`, " ;"
			for i, finish := range []func(){
				func() { s.key("enter") },
				func() { s.line(second) },
				func() { s.ok(s.Paste(t.Context(), second)); s.key("Enter") },
			} {
				s.wait("$ ", term.WaitOptions{AtCursor: true})
				s.typ(first)
				finish()
				if got := s.before(term.Text("MARK")); !strings.HasSuffix(got, "real-") {
					t.Fatalf("in case %d, MARK matched after %q", i, got)
				}
			}
		})
	}
}

func TestTextWithoutItsEnterIsNotHeldBack(t *testing.T) {
	t.Parallel()
	s := bash(t, `read; echo "got $REPLY"; read`)
	var before string
	_, err := s.On(term.Text("got"), func(m *term.Match) (err error) { before, err = m.Before(); return err })
	s.ok(err)
	s.typ("abc")
	s.expect("ab")
	s.key("enter")
	equal(t, s.before(term.Text("got abc")), "")
	equal(t, before, "")
}

func TestOutputInTheMiddleOfALineIsKept(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty -icanon -echo; printf '> '; read -n2; printf 'ab\nnews\n> ab'; read; printf '\nend'`)
	s.typ("ab")
	s.wait("news")
	s.key("enter")
	equal(t, strings.Contains(s.before(term.Text("end")), "news\n"), true)
}

func TestAnswerOfARawProgramIsNoEcho(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := bash(t, `stty -icanon -echo; head -n1; read`)
	s.line("same")
	s.expect("same\n")

	s = bash(t, `stty -icanon -echo; while read -rn1 key; do echo "$key"; done`)
	s.line("x")
	s.settle()
	s.expect("x\n")
}

func TestEchoOfControlCharactersIsSkipped(t *testing.T) {
	t.Parallel()
	s := start(t, []string{"cat"})
	s.typ("a\x01\tb\r")
	s.key("ctrl+d")
	equal(t, s.before(term.EOF()), "a\tb\n")
}

func TestEchoWithASuggestionAndAHintIsSkipped(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	// It draws as Node's REPL does, each piece in a read of its own.
	s := bash(t, `stty -icanon -echo; printf '> '; read -rn2; printf 'abort\e[5G\nhint\e[5G\e[A'
		read; for piece in '\e[B' '\e[2K\e[A' '\n'; do printf "$piece"; sleep .02; done; echo result; read`)
	s.line("ab")
	equal(t, s.before(term.Text("result")), "> \n")
}

func TestAskALineEditorWithEchoOff(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	reply, err := interactiveBash(t, term.Options{NoEcho: true}).Ask(t.Context(), "echo hi", term.Text("$ "))
	equal(t, err, nil)
	equal(t, reply, "hi")
}

func TestHalfAnEchoIsLetGo(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; echo R; head -c4; sleep 60`, term.Options{Ready: 1200 * time.Millisecond})
	s.expect("R")
	s.line("DONE") // Enter waits in vain, for longer than output is held
	s.expect("DONE")
}

func TestLineWaitsForARemotePrompt(t *testing.T) {
	t.Parallel()
	s := start(t, relay(t, "0", "bash", "-c", "sleep .3; PS1='$ ' exec bash --norc --noprofile"))
	s.line("echo real-$((6*7)) MARK")
	equal(t, s.before(term.Text("MARK")), "$ \nreal-42 ")
}

func TestAskLeavesOutAPromptThatChanges(t *testing.T) {
	t.Parallel()
	s := interactiveBash(t)
	if s.settle(); !s.Screen().Modes.Paste {
		termtest.Missing(t, "bash 5.1")
	}
	s.line("printf 1.2.3")
	for _, c := range [][2]string{{"printf 1.2.3", "1.2.3"}, {`PS1='\[\e[1m\](venv) $ '`, ""}, {"PS1='x$ '; printf x", "x"}} {
		reply, err := s.Ask(t.Context(), c[0], term.Text("$ "))
		s.ok(err)
		equal(t, reply, c[1])
	}
}

func TestAskLosesNoneOfAReply(t *testing.T) {
	t.Parallel()
	ask := func(s session, text string, prompt term.Pattern, want string) {
		t.Helper()
		reply, err := s.Ask(t.Context(), text, prompt)
		s.ok(err)
		equal(t, reply, want)
	}
	prompt := term.Any(term.Text("$ "), term.EOF())
	s := start(t, []string{"dash", "-i"}, term.Options{Env: map[string]string{"PS1": "me$ "}})
	s.line("printf 0")
	s.expect("0me$ ")
	ask(s, "printf 100", prompt, "100")
	s.line("printf '\\033[H\\033[2J0'")
	s.expect("0me$ ")
	ask(s, "printf 10", prompt, "10")
	ask(s, `printf '%-30s\r' 10% 50%; printf done`, prompt, "done")
	ask(s, "printf name; exit", prompt, "name")

	s = bash(t, `while read -p "[$((++n))]> " word; do printf $word; done`)
	for range 3 {
		ask(s, "abc", term.MustRegexp(`\[\d+\]> `), "abc")
	}
	for _, mark := range []string{"%#", ""} {
		s = start(t, []string{"zsh", "-f"}, term.Options{Cols: 14, Env: map[string]string{"PS1": "me$ ", "PROMPT_EOL_MARK": mark}})
		ask(s, "printf a", prompt, "a")
	}
}

func TestAsk(t *testing.T) {
	t.Parallel()
	asks := func(s session, prompt string, cases ...[2]string) {
		for _, c := range cases {
			reply, err := s.Ask(s.t.Context(), c[0], term.Text(prompt))
			s.ok(err)
			equal(s.t, fmt.Sprint(c[0], ": ", reply), fmt.Sprint(c[0], ": ", c[1]))
		}
	}
	for name, argv := range shells(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			asks(start(t, argv), "$ ", [2]string{"echo hi", "hi"}, [2]string{"true", ""}, [2]string{"printf abc", "abc"},
				[2]string{"printf abc", "abc"}, [2]string{"printf xabc", "xabc"},
				[2]string{"echo one\necho two", "one\ntwo"}, [2]string{"printf a\necho b", "ab"})
		})
	}
	asks(start(t, python(t, "-q"), term.Options{Env: map[string]string{"PYTHON_BASIC_REPL": "1"}}), ">>> ",
		[2]string{"6*7", "42"}, [2]string{"x = 1", ""}, [2]string{"print(1, end='')", "1"}, [2]string{"print(21, end='')", "21"},
		[2]string{`print("a\nb")`, "a\nb"}, [2]string{"for i in 1, 2:\n  print(i)\n", "1\n2"})
}
