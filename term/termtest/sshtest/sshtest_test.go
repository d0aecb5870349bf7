package sshtest_test

import (
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest/sshtest"
)

func run(t *testing.T, s *sshtest.Server, command string) string {
	t.Helper()
	argv := s.Command(command)
	out, err := exec.Command(argv[0], argv[1:]...).Output()
	if err != nil {
		log, _ := os.ReadFile(s.Dir + "/sshd.log")
		t.Fatalf("%v\n%s", err, log)
	}
	return strings.TrimSpace(string(out))
}

func TestSessionsHaveTheirOwnHome(t *testing.T) {
	for _, roundTrip := range []time.Duration{0, 10 * time.Millisecond} {
		s := sshtest.Start(t, sshtest.Options{RoundTrip: roundTrip})
		if got := run(t, s, "echo $HOME"); got != s.Home {
			t.Errorf("at %v the home is %q, want %q", roundTrip, got, s.Home)
		}
	}
}

func TestAccountExistsOnlyAtTheServer(t *testing.T) {
	s := sshtest.Start(t, sshtest.Options{Password: "open sesame"})
	if got := run(t, s, "id -un; echo open sesame | sudo -S id -un"); got != "tester\nroot" {
		t.Errorf("got %q", got)
	}
	if u, err := user.Lookup(s.User); err == nil && u.HomeDir == s.Home {
		t.Error("the account is on this machine")
	}
}
