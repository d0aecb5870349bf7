package prompt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

const (
	alt     = "\x1b[?1049h"
	hidden  = "\x1b[?25l"
	paste   = "\x1b[?2004h"
	noPaste = "\x1b[?2004l"
	// drawnCursor is one that the program draws itself.
	drawnCursor = "\x1b[7m \x1b[m"
)

// lastRow writes there, and leaves the cursor where it is.
func lastRow(text string) string { return "\x1b7\x1b[8H" + text + "\x1b8" }

func crlf(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }

// screens returns the screen after each output, with an input between them.
func screens(outputs ...string) (all []*vt.Screen) {
	emu, _ := vt.New(vt.Config{Cols: 40, Rows: 8})
	for _, output := range outputs {
		emu.Feed(crlf(output))
		all = append(all, emu.Screen())
		emu.Mark()
	}
	return all
}

func screen(output string) *vt.Screen { return screens(output)[0] }

// sorts checks that a judgement holds for some outputs, and not for others.
func sorts(t *testing.T, judge func(string) bool, yes, no []string) {
	t.Helper()
	for want, outputs := range map[bool][]string{true: yes, false: no} {
		for _, output := range outputs {
			if judge(output) != want {
				t.Errorf("%q: got %v", output, !want)
			}
		}
	}
}

func TestShellPrompts(t *testing.T) {
	sorts(t, prompt.Shell,
		[]string{"me@box:~$ ", "root# ", "R1(config)#", "R1>", ">>> ", "mac % ", "~ ❯ ", "=> ", "PS C:\\> ", "➜  src git:(main) ✗ ", " ~ \ue0b0 "},
		[]string{"", "Password: ", "50% ", "[####", "[====>", "done"})
}

func TestCursorAtAPrompt(t *testing.T) {
	sorts(t, func(output string) bool { return prompt.At(screen(output)) },
		[]string{"$ ", "Name: ", "Go on? [y/N]", "(gdb) ", "➜  project ", alt + "me$ " + lastRow("[0] 0:bash"),
			alt + "R1#", alt + "Username:", alt + "Name: " + lastRow("[0] 0:bash"), alt + hidden + "me$ " + drawnCursor + "\b\b",
			alt + "➜  project \x1b7\n──────\nanother pane\x1b8", alt + "me$ \x1b7      │a\n          │pane\x1b8"},
		[]string{"", "$ \n", "working", "\x1b[7m#", "⏎ ", "#      ", "⏎      ", hidden + "$ ", alt + "name: " + lastRow("-- INSERT --"), alt + "│ ", alt + ":", alt + "(END)", alt + "<p>" + lastRow("-- INSERT --"), alt + "costs $ \x1b7\n~\x1b8"})
}

func TestKinds(t *testing.T) {
	for name, want := range map[string]prompt.Kind{"-zsh": prompt.AShell, "vim.basic": prompt.AnEditor, "emacs-nox": prompt.AnEditor,
		"tmux: client": prompt.ACarrier, "cat": prompt.AFilter, "node": prompt.Other, "": prompt.Other} {
		if got := prompt.KindOf(name); got != want {
			t.Errorf("%q: got %d, want %d", name, got, want)
		}
	}
}

func TestReturnFromALine(t *testing.T) {
	for _, c := range []struct {
		name, before, after string // the line is "make"
		want                prompt.Return
	}{
		{"only its echo", "me$ ", "make", prompt.Away},
		{"half of that", "me$ ", "ma", prompt.Away},
		{"output", "me$ ", "make\ncc -o x\n", prompt.Away},
		{"a step", "me$ ", "make\nLinking... ", prompt.Away},
		{"progress", "me$ ", "make\n[===>", prompt.Away},
		{"the prompt", "me$ ", "make\nme$ ", prompt.Back},
		{"one that had not all come before", "me$", " make\nme$ ", prompt.Back},
		{"in another folder", "me:/$ ", "make\nme:/tmp$ ", prompt.Back},
		{"with a log line after it", "R1# ", "make\nR1# \n[ 4.2] link up\n", prompt.Back},
		{"a line editor's, whatever it reads", paste + "me$ ", "make\n" + noPaste + paste + "➜  x ", prompt.Back},
		{"and a background job's words after that", paste + "me$ ", "make\n" + noPaste + paste + "me$ late\n", prompt.Likely},
		{"its text without the editor", paste + "me$ ", "make\n" + noPaste + "me$ ", prompt.Likely},
		{"a shell's mark of the end", "me$ ", "make\n\x1b]133;C\a\x1b]133;D;0\a", prompt.Back},
		{"in another folder, with any symbol", "~ 🚀 ", "make\nsrc 🚀 ", prompt.Likely},
		{"another prompt", "me$ ", "make\n>>> ", prompt.Likely},
		{"a question", "me$ ", "make\nOverwrite? ", prompt.Likely},
		{"a full-screen program", "me$ ", "make\n" + alt, prompt.Likely},
		{"output above another pane", alt + "me$ \x1b7\n\n\n──────\ntop\x1b8", "make\ncc\n", prompt.Away},
		{"a peer without a prompt that has answered", "", "OK\n", prompt.Likely},
		{"one that has not", "", "", prompt.Away},
	} {
		var commands prompt.Commands
		s := screens(c.before, c.after)
		commands.Submit("make", s[0], s[0], 1, true)
		commands.Output(crlf(c.after))
		if got := commands.Judge(s[1], 1, false); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestEachLineTypedAheadNeedsItsPrompt(t *testing.T) {
	sorts(t, func(after string) bool {
		var commands prompt.Commands
		s := screens("me$ ", "one\n", after)
		commands.Submit("one", s[0], s[0], 1, true)
		commands.Submit("two", s[1], s[1], 1, true)
		return commands.Judge(s[2], 1, false) == prompt.Back
	}, []string{"two\nme$ me$ ", "two\nme$ two\nme$ "}, []string{"two\n", "two\nme$ ", "two\nme$ two"})
}

func TestPromptsThatHaveScrolledOffAreCountedInReadsOfAnySize(t *testing.T) {
	flood := strings.Repeat("text\n", 9)
	for _, c := range []struct {
		after string
		want  prompt.Return
	}{
		{"two\n" + flood + "me$ ", prompt.Away},
		{"two\nme$ " + flood + "me$ ", prompt.Back},
		{"two\nme$ \nx\nme$ ", prompt.Back},
		{"two\nme\x1b[m$ two\n" + flood + "me\x1b[m$ ", prompt.Likely},
	} {
		for _, size := range []int{1, 3, 1000} {
			var commands prompt.Commands
			s := screens("me$ ", "one\n", c.after)
			commands.Submit("one", s[0], s[0], 1, true)
			commands.Submit("two", s[1], s[1], 1, true)
			for read := range slices.Chunk(crlf(c.after), size) {
				commands.Output(read)
			}
			if got := commands.Judge(s[2], 1, false); got != c.want {
				t.Errorf("%q in reads of %d: got %d, want %d", c.after, size, got, c.want)
			}
		}
	}
}

func TestKeysThatLeadToANewPromptAreNoPartOfItsLine(t *testing.T) {
	sorts(t, func(story string) bool {
		parts := strings.Split(story, "|") // the screen, the keys, and what they drew
		s := screens(parts[0], parts[2])
		var draft prompt.Draft
		draft.Add([]byte(parts[1]), prompt.Moment{Screen: s[0]})
		return draft.Spent(prompt.Moment{Screen: s[1]})
	}, []string{"Go on? |y|y\nme$ ", "Menu> |2|\nName: ", "> |n|next\n> ", alt + ":|q|\x1b[?1049lme$ "},
		[]string{"me$ |ls|", "me$ |echo > f|echo > ", "Code: |12|\rCode: ", "|Note: x|Note: ", "|a > |me$ a > ", "Go on? |y|y\nworking"})
}

func TestDraft(t *testing.T) {
	for inputs, want := range map[string]string{
		"ls|\r": "ls", "l|s\r": "ls", "\x1b[200~ls\x1b[201~|\r": "ls", "no|\x15|ls|\r": "ls", "no|\x03|ls|\r": "ls", "one\r|two\r": "two",
		"lx|\x7f|s|\r": "", "\x1b[A|\r": "",
	} {
		var draft prompt.Draft
		line, submitted := "", false
		for input := range strings.SplitSeq(inputs, "|") {
			line, submitted = draft.Add([]byte(input), prompt.Moment{Screen: screen("$ ")})
		}
		if line != want || !submitted {
			t.Errorf("%q: got %q, %v", inputs, line, submitted)
		}
	}
}

func TestNewsIsDrawnSinceAndNotJustAgain(t *testing.T) {
	sorts(t, func(after string) bool {
		s := screens("saved\n", after)
		news := prompt.News{Before: prompt.Moment{Screen: s[0]}, Now: prompt.Moment{Screen: s[1]}}
		flat := s[1].Flatten(vt.Region{})
		at := strings.LastIndex(string(flat.Text), "saved")
		return news.New(flat, at, at+len("saved"))
	}, []string{"saved\n", "\x1b[Hsaved saved"}, []string{"", "other\n", "\x1b[Hsaved", "\x1b[2J\x1b[3Hsaved"})
}

func TestRequestsForASecretOutOfSight(t *testing.T) {
	sorts(t, func(output string) bool {
		_, ok := prompt.Asker{Screen: screen(output), Unseen: true}.Secret(match.Pattern{})
		return ok
	}, []string{
		"Password:", "me@box's password: ", "[sudo] password for me: ", "Enter PIN for 'key': ", "Verification code: ",
		"Enter passphrase for key '/home/me/.ssh/id_ed25519': ", "Mot de passe : ", "Пароль: ", "[sudo] me 的密码： ",
		"Password: \n%LINK-3: up\n", "Password: [ 4.2] link up\n",
		"? Password [input is masked]", hidden + "◆  Password\n│  _\n└", hidden + "Password: " + drawnCursor + "\n",
		alt + "│ Database password: │\n│ \x1b7                   │\x1b8",
		alt + paste + "\x1b[7HPassword: " + lastRow("\x1b[42m[0] 0:sudo"), alt + "\x1b[7HPassword: ",
	}, []string{
		"", "Username: ", "me:~/passwords$ ", "me:~/tokens% ", "Password: \n$ ", "Password: $ ", "Password changed.",
		"Save the password? [y/n]: ", "Password: ****", "Password: \n", hidden + "◆  Password\n│  ▪▪▪\n└",
		hidden + "? Sign in with a password or a key\n❯ key",
		alt + "password: \x1b7\n~\x1b8",
		alt + "\x1b[7Hpassword: " + lastRow("\x1b[1m-- INSERT --"), alt + paste + "\x1b[7Hpassword: " + lastRow(`"f" 51L, 152B`),
	})
}

func TestRequestsForASecretInSight(t *testing.T) {
	noEcho, cooked := probe.Line{Canonical: true}, probe.Line{Canonical: true, Echo: true}
	for _, c := range []struct {
		name, output, given string
		asker               prompt.Asker
		want                bool
	}{
		{"echo off needs no words", "Magic: ", "", prompt.Asker{Line: noEcho}, true},
		{"but not at a shell", "me$ ", "", prompt.Asker{Line: noEcho}, false},
		{"echo on", "Password: ", "", prompt.Asker{Line: cooked}, false},
		{"echo on, at a given prompt", "Code: ", "Code:", prompt.Asker{Line: cooked}, true},
		{"a given prompt that is a shell's", "me$ ", "$ ", prompt.Asker{}, false},
		{"a shell's line editor", paste + "password: ", "", prompt.Asker{Kind: prompt.AShell}, false},
		{"our own typing", "$ echo password: ", "", prompt.Asker{Typed: "echo password: "}, false},
		{"an editor's text", alt + "password: ", "", prompt.Asker{Kind: prompt.AnEditor}, false},
		{"an editor's last row", alt + "\x1b[8HEnter encryption key: ", "", prompt.Asker{Kind: prompt.AnEditor}, true},
	} {
		var given match.Pattern
		if c.asker.Screen = screen(c.output); c.given != "" {
			given = match.Text(c.given)
		}
		if _, got := c.asker.Secret(given); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestReplyLeavesOutThePrompt(t *testing.T) {
	for _, c := range []struct{ name, before, output, want string }{
		{"the same prompt", "me$ ", "a\nb\nme$ ", "a\nb\n"},
		{"no last newline", "me$ ", "abme$ ", "ab"},
		{"the prompt within it", "me$ ", "5$ each\nme$ ", "5$ each\n"},
		{"a prompt that has changed", "me:/$ ", "abme:/tmp$ ", "ab"},
		{"another prompt", "me$ ", "ab\nroot$ ", "ab\n"},
		{"one of two rows", "me$ ", "ab\n" + paste + "[/tmp]\n$ ", "ab\n"},
		{"zsh's mark", "me$ ", "ab%" + strings.Repeat(" ", 39) + "\r \r\rme$ ", "ab"},
		{"a row that is rewritten", "me$ ", "10%\r\x1b[Kdone\nme$ ", "done\n"},
	} {
		var leads prompt.Leads
		leads.Learn(screen(c.before), match.Text("$ "))
		output := stream.New(1 << 10)
		reader := output.Reader()
		output.Append(crlf(c.output))
		if got := leads.Reply(reader, match.Text("$ ")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestReplyInAPane(t *testing.T) {
	for after, want := range map[string]string{
		"ls\nleft │a\nleft │b\nleft │me$ ":                "a\nb\n",
		"ls\nleft │me$ ":                                  "",
		"ls" + strings.Repeat("\n     │a", 9) + "\n│me$ ": "out of sight",
	} {
		s := screens(alt+"left │me$ ", after)
		got, ok := new(prompt.Leads).ScreenReply(s[1], s[0], "ls", match.Text("me$ "))
		if !ok {
			got = "out of sight"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", after, got, want)
		}
	}
}

func TestReplyInAPaneHasNoneOfThePrompt(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"on the right", "$           12:00\r$ ", "ls\na\n$ ", "a\n"},
		{"with corners", "hello\n┌─ /\n└─$ ", "ls\na\n┌─ /tmp\n└─$ ", "a\n"},
		{"on two rows", "~/src\n$ ", "ls\na\n~/src\n$ ", "a\n"},
		{"and no reply", "~/src\n$ ", "ls\n~/src\n$ ", ""},
		{"a greeting is none of it", "hello\n$ ", "ls\na\n$ ", "a\n"},
		{"nor is the same reply again", "$ ls\na\n$ ", "ls\na\n$ ", "a\n"},
		{"nor one at the top of a full pane", "a\n$ ls\na\n$ ls\na\n$ ", "ls\na\n$ ", "a\n"},
	} {
		s := screens(alt+c.before, c.after)
		if got, ok := new(prompt.Leads).ScreenReply(s[1], s[0], "ls", match.Text("$ ")); !ok || got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestATitleThatHoldsTheLineIsItsEcho(t *testing.T) {
	sorts(t, func(after string) bool {
		s := screens(alt+"\n\nme$ ", "make all\n", after)
		news := prompt.News{Before: prompt.Moment{Screen: s[1]}, Now: prompt.Moment{Screen: s[2]}, EchoSeen: true}
		news.Commands.Submit("make all", s[0], s[0], 1, true)
		flat := s[2].Flatten(vt.Region{})
		at := strings.LastIndex(string(flat.Text), "make")
		return news.Echo(flat, at, at+len("make"))
	}, []string{lastRow(`[0] "make al"`)}, []string{"make: nothing\n", "me$ " + lastRow(`[0] "make al"`)})
}

func TestALineTypedAheadIsAnEchoAfterAnyPrompt(t *testing.T) {
	sorts(t, func(after string) bool {
		s := screens("[9:00] $ ", "sleep 1\necho DONE\n", after)
		news := prompt.News{Before: prompt.Moment{Screen: s[1]}, Now: prompt.Moment{Screen: s[2]}, EchoSeen: true}
		news.Commands.Submit("sleep 1", s[0], s[0], 1, true)
		news.Commands.Submit("echo DONE", s[1], s[1], 1, true)
		flat := s[2].Flatten(vt.Region{})
		at := strings.LastIndex(string(flat.Text), "DONE")
		return news.Echo(flat, at, at+len("DONE"))
	}, []string{"[9:01] $ echo DONE", "[9:00] $ echo DONE    ~/src\n"}, []string{"[9:01] $ echo DONE\nDONE\n", "[9:01] $ DONE"})
}

func TestWhatMayFollowAPrompt(t *testing.T) {
	sorts(t, func(after string) bool { return prompt.Ends([]byte(after)) },
		[]string{"", " ", "\n%LINK-3: up\n", "[ 4.2] link up"}, []string{"\n", "each", "\n%LINK-3: up\nmore"})
}
