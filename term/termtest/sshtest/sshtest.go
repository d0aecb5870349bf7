// Package sshtest runs OpenSSH's server on loopback for tests, with keys and a configuration of its own.
package sshtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest"
)

// Host is the name that the client's configuration gives the server.
const Host = "testhost"

// Options adjust a server.
type Options struct {
	// RoundTrip is added to the link, half in each direction.
	RoundTrip time.Duration
	// Password, if set, makes the user a throwaway one, "tester", with that password, bash, and
	// the right to use sudo. The server then offers passwords too. It needs root on Linux,
	// since the account exists only in the server's own mount namespace.
	Password string
}

// A Server accepts the client's key. Its sessions have a home folder of their own.
type Server struct {
	Port int
	User string
	// Dir is a temporary folder that any user can read. It holds the files id, known_hosts and sshd.log.
	Dir string
	// Home is the sessions' $HOME.
	Home string
	// Config is a file for ssh -F. Under it every host name leads to this server, whose key is known.
	Config string

	machine  *machine
	listener *Listener
}

// A MissingError names what a server needs and this machine lacks.
type MissingError struct{ What string }

func (e *MissingError) Error() string { return e.What + " is missing" }

// Start returns a server that ends with the test. If something is missing, it acts as termtest.Need does.
func Start(tb testing.TB, options ...Options) *Server {
	tb.Helper()
	s, err := New(append(options, Options{})[0])
	if missing, ok := errors.AsType[*MissingError](err); ok {
		termtest.Missing(tb, missing.What)
	}
	termtest.Must(tb, err)
	tb.Cleanup(func() { termtest.Must(tb, s.Close()) })
	return s
}

// New is Start for a program that is not a test. The caller must Close the server.
func New(o Options) (_ *Server, err error) {
	sshd, err := exec.LookPath("/usr/sbin/sshd")
	if err != nil {
		return nil, &MissingError{"sshd"}
	}
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	s := &Server{User: me.Username}
	// Not $TMPDIR, which another user may be unable to reach.
	if s.Dir, err = os.MkdirTemp("/tmp", "sshtest"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	s.Home, s.Config = s.path("home"), s.path("config")
	if err := errors.Join(os.Chmod(s.Dir, 0o755), os.Mkdir(s.Home, 0o755)); err != nil {
		return nil, err
	}
	if s.machine, err = newMachine(); err != nil {
		return nil, err
	}
	if o.Password != "" {
		s.User = "tester"
		if err := s.machine.addAccount(s.User, o.Password, s.Home); err != nil {
			return nil, err
		}
	}
	s.listener, err = Listen(o.RoundTrip, inetd(s.machine.start, sshd, "-i", "-f", s.path("sshd_config"), "-E", s.path("sshd.log")))
	if err != nil {
		return nil, err
	}
	s.Port = s.listener.Port
	return s, s.configure(o)
}

func (s *Server) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *Server) configure(o Options) error {
	for _, key := range []string{"id", "host"} {
		if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", s.path(key)).CombinedOutput(); err != nil {
			return fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	hostKey, err := os.ReadFile(s.path("host.pub"))
	if err != nil {
		return err
	}
	passwords := "no"
	if o.Password != "" {
		passwords = "yes"
	}
	write := func(name string, lines ...string) error {
		return os.WriteFile(s.path(name), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	}
	return errors.Join(
		write("known_hosts", Host+" "+strings.TrimSpace(string(hostKey))),
		write("sshd_config", "HostKey "+s.path("host"), "AuthorizedKeysFile "+s.path("id.pub"), "StrictModes no",
			"UsePAM no", "PasswordAuthentication "+passwords, "KbdInteractiveAuthentication no", "PermitRootLogin prohibit-password",
			"PrintMotd no", "PrintLastLog no", "PermitUserRC no", "SetEnv LANG=C.UTF-8 HOME="+s.Home),
		// The default key exchange takes longer than all the rest of a login.
		write("config", "HostName 127.0.0.1", fmt.Sprint("Port ", s.Port), "User "+s.User, "HostKeyAlias "+Host,
			"IdentityFile "+s.path("id"), "IdentitiesOnly yes", "IdentityAgent none", "KexAlgorithms curve25519-sha256",
			"UserKnownHostsFile "+s.path("known_hosts"), "GlobalKnownHostsFile /dev/null", "UpdateHostKeys no"),
	)
}

// Command returns the arguments that run a shell command on a terminal at the server, or with none a login shell.
func (s *Server) Command(command ...string) []string {
	return append([]string{"ssh", "-F", s.Config, "-t", Host}, command...)
}

// Drop cuts every connection, as a failing network does. New ones are still accepted.
func (s *Server) Drop() { s.listener.Drop() }

// Close ends the server and its connections, and removes its files.
func (s *Server) Close() error {
	if s.listener != nil {
		s.listener.Close()
	}
	if s.machine != nil {
		s.machine.close()
	}
	return os.RemoveAll(s.Dir)
}
