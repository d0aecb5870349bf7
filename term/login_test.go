package term_test

import (
	"fmt"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// The line is typed after a second of silence, so the shell gets it as type-ahead.
func TestEchoOfALineThatOvertakesASlowLoginIsNoAnswer(t *testing.T) {
	t.Parallel()
	for name, shell := range map[string]string{"bash": "bash --norc --noprofile", "dash": "dash -i"} {
		const settings = "PS1='me$ ' HISTFILE= exec "
		talk := func(t *testing.T, argv []string) {
			s := start(t, argv, patient)
			s.line("sleep 1; echo FIRST")
			s.hasRow(s.wait("FIRST").Screen, "FIRST")
			equal(t, s.ask("echo A"), "A")
		}
		t.Run(name+" starts late", func(t *testing.T) {
			t.Parallel()
			talk(t, sshtest.Start(t).Command("sleep 2.5; "+settings+shell))
		})
		t.Run(name+" is waited for by ask", func(t *testing.T) {
			t.Parallel()
			s := start(t, sshtest.Start(t).Command("sleep 2.5; "+settings+shell), patient)
			s.line("sleep 1; echo FIRST")
			equal(t, s.ask("echo A"), "A")
		})
		t.Run(name+" gets its terminal late", func(t *testing.T) {
			t.Parallel()
			serve := sshtest.Inetd("sh", "-c", "sleep 3; "+settings+`socat - "EXEC:$0,pty,setsid,ctty,stderr"`, shell)
			server, err := sshtest.Listen(0, serve)
			termtest.Must(t, err)
			t.Cleanup(server.Close)
			talk(t, []string{"socat", "-,raw,echo=0", fmt.Sprint("TCP:127.0.0.1:", server.Port)})
		})
	}
}

func TestAProgramWithoutAPromptThatARemoteShellStarts(t *testing.T) {
	t.Parallel()
	s := start(t, sshtest.Start(t).Command("PS1='me$ ' exec dash -i"), patient)
	s.wait("me$")
	s.line(`while read word; do echo "$word OK"; done`)
	s.settle(term.SettleOptions{Quiet: 300 * ms})
	for _, word := range []string{"one", "two"} {
		reply, err := s.Ask(t.Context(), word, term.Text("\n"))
		s.ok(err)
		equal(t, reply, word+" OK")
	}
	s.line("three")
	screen, _ := s.settle()
	s.hasRow(screen, "three OK")
}
