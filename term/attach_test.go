package term_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skhost/skhost/term"
)

// attach runs a peer at the other end of a pipe.
func attach(t *testing.T, peer func(net.Conn), options ...term.Options) session {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		peer(far)
	}()
	terminal, err := term.Attach(near, options...)
	s := session{Terminal: terminal, t: t}
	s.ok(err)
	t.Cleanup(func() { s.ok(s.Close()) })
	return s
}

// device asks for a password, and then runs commands. It echoes as it reads.
func device(c net.Conn) {
	in := bufio.NewReader(c)
	ask := func(prompt string, echo bool) (line string) {
		fmt.Fprint(c, prompt)
		for {
			char, _, err := in.ReadRune()
			if err != nil {
				return "exit"
			} else if char == '\r' {
				fmt.Fprint(c, "\r\n")
				return line
			}
			if line += string(char); echo {
				fmt.Fprint(c, string(char))
			}
		}
	}
	fmt.Fprintf(c, "%d letters\r\n", len(ask("Password: ", false)))
	for command := ask("R1> ", true); command != "exit"; command = ask("R1> ", true) {
		time.Sleep(5 * time.Second)
		fmt.Fprintf(c, "%s\r\n", strings.ToUpper(command))
	}
}

func TestDialogueOnAPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, device)
		s.ok(s.Secret(t.Context(), "hunter2"))
		s.wait("7 letters")
		reply, err := s.Ask(t.Context(), "show clock", term.Text("R1> "))
		s.ok(err)
		equal(t, reply, "SHOW CLOCK")

		began := time.Now()
		s.line("DONE")
		s.expect("DONE")
		equal(t, time.Since(began).Truncate(time.Second), 5*time.Second)

		_, err = s.Expect(t.Context(), term.Text("never"))
		fails(t, err, term.KindTimeout, "after 10 s", "R1> DONE")
		s.line("exit")
		equal(t, s.exit(), term.Exit{})
		equal(t, s.Pid(), 0)
		fails(t, s.Line(t.Context(), "late"), term.KindExited, "the connection ended")
	})
}

// The editor is slow, so Enter overtakes its echo. It then draws a preview that holds the prompt, as Node does.
func TestPreviewIsNeitherTheReplyNorItsPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, says("> ", 10*ms, "m", 50*ms, "ap\r\n{ 1 => 2 }", 5*ms, "\x1b[6G\x1b[1A\x1b[1B\x1b[2K\x1b[1A\r\r\n", time.Second, "{ 1 => 2 }\r\n> "))
		equal(t, s.askAt("> ", "map"), "{ 1 => 2 }")
	})
}

type brokenLink struct {
	io.Reader
	io.Writer
	size string
}

func (*brokenLink) Close() error { return nil }

func (b *brokenLink) Resize(cols, rows int) error {
	b.size = fmt.Sprint(cols, "x", rows)
	return nil
}

func TestConnectionThatBreaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		output, peer := io.Pipe()
		var input strings.Builder
		link := &brokenLink{Reader: output, Writer: &input}
		terminal, err := term.Attach(link, term.Options{Name: "the modem", Newline: "\r\n"})
		s := session{Terminal: terminal, t: t}
		s.ok(err)
		defer s.Close()
		fmt.Fprint(peer, "so far")
		s.line("AT")
		s.ok(s.Resize(t.Context(), 90, 30))
		equal(t, input.String()+link.size, "AT\r\n90x30")
		peer.CloseWithError(errors.New("unplugged"))
		_, err = s.Expect(t.Context(), term.Text("OK"))
		fails(t, err, term.KindExited, "the modem broke (unplugged)", "so far")
		equal(t, s.exit().Code, 1)
	})
}

func TestConnectionCarriesAFloodBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := strings.Repeat("0123456789", 100000)
		s := attach(t, func(c net.Conn) { _, _ = io.CopyN(c, c, int64(len(data))) })
		s.ok(s.Send(t.Context(), []byte(data)))
		equal(t, s.before(term.EOF()), data)

		stop := make(chan struct{})
		defer close(stop)
		s = attach(t, func(net.Conn) { <-stop })
		fails(t, s.Send(t.Context(), []byte(data)), term.KindTimeout, "to read its input")
	})
}

func TestAFirstAskWaitsForThePromptAfterABanner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := attach(t, says("Welcome\r\n", 3*time.Second, "me$ ", 100*time.Millisecond, "ls", 100*time.Millisecond, "\r\na\r\nme$ "))
		equal(t, s.askAt("me$ ", "ls"), "a")
	})
}

func TestAHiddenCursorIsNoSignOfAPrompt(t *testing.T) {
	for drawn, want := range map[string]string{"Downloading\r\n": "done", "? Region\r\n❯ north\r\n": "north"} {
		synctest.Test(t, func(t *testing.T) {
			s := attach(t, says("me$ ", 100*time.Millisecond, "get", 100*time.Millisecond, "\r\n\x1b[?25l"+drawn, 3*time.Second, "done\r\n\x1b[?25hme$ "))
			s.line("get")
			screen, _ := s.settle()
			equal(t, strings.HasSuffix(strings.TrimSuffix(text(screen), "\nme$"), want), true)
		})
	}
}

func TestAFirstAskOfASilentPeer(t *testing.T) {
	const soon, typed, entered = 100 * time.Millisecond, time.Second, 2 * time.Second
	for name, c := range map[string]struct {
		peer          func(net.Conn)
		prompt, reply string // no reply is an error
	}{
		"it echoes":               {says(typed+soon, "ls", soon, "\r\n", time.Second, "a\r\nme$ "), "me$ ", "a"},
		"it answers at once":      {says(entered+soon, "a\r\nme$ "), "me$ ", "a"},
		"it has no prompt":        {says(entered+time.Second, "a\r\n"), "\n", "a"},
		"it prompts before Enter": {says(typed+soon, "me$ ", time.Second, "ls\r\na\r\nme$ "), "me$ ", ""},
		"it prompts after Enter":  {says(entered+time.Second, "me$ ", time.Second, "ls\r\na\r\nme$ "), "me$ ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if s := attach(t, c.peer); c.reply != "" {
					equal(t, s.askAt(c.prompt, "ls"), c.reply)
				} else {
					_, err := s.Ask(t.Context(), "ls", term.Text(c.prompt))
					fails(t, err, term.KindIO, "may be its first")
				}
			})
		})
	}
}

func TestALinkThatStallsInAnEchoMakesNoAnswerOfIt(t *testing.T) {
	const soon, stall = 100 * time.Millisecond, 5 * time.Second
	for _, parts := range [][2]string{{"echo A", "\r\n"}, {"e\bech", "o A\r\n"}} {
		peer := says("me$ ", soon, parts[0], stall, parts[1]+"A\r\nme$ ")
		synctest.Test(t, func(t *testing.T) { equal(t, attach(t, peer).askAt("me$ ", "echo A"), "A") })
		synctest.Test(t, func(t *testing.T) {
			s, began := attach(t, peer), time.Now()
			s.line("echo A")
			s.expect("A")
			equal(t, time.Since(began).Truncate(time.Second), stall)
		})
	}
}

func TestALateFirstEchoIsStillAnEcho(t *testing.T) {
	for start, stall := range map[string]time.Duration{"me$ ": time.Second, "\x1b[?2004hme$ ": 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s := attach(t, says(start, stall, "echo A", 100*time.Millisecond, "\r\nA\r\n"+start))
			equal(t, s.askAt("me$ ", "echo A"), "A")
		})
	}
}
