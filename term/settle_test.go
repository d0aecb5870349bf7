package term_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

const rawPython = "import os,select,socket,sys,threading,time,tty\ntty.setraw(0)\ndef say(s): os.write(1, s)\n"

func TestSettleGrounds(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	for name, c := range map[string]struct {
		program string
		want    term.Settled
	}{
		"read":           {`os.read(0,1); say(b"done"); os.read(0,1)`, term.Idle},
		"dev tty":        {`f=os.open("/dev/tty",0); os.read(f,1); say(b"done"); os.read(f,1)`, term.Idle},
		"poll":           {`os.read(0,1); say(b"done"); p=select.poll(); p.register(0,1); p.poll()`, term.Idle},
		"epoll":          {`os.read(0,1); say(b"done"); p=select.epoll(); p.register(0,1); p.poll(30)`, term.Idle},
		"a long sleep":   {`os.read(0,1); time.sleep(.6); say(b"done"); os.read(0,1)`, term.Idle},
		"a long sum":     {"os.read(0,1); end=time.time()+.5\nwhile time.time()<end: pass\nsay(b'done'); os.read(0,1)", term.Idle},
		"a short timer":  {`os.read(0,1); say(b" "); select.select([0],[],[],.25); say(b"done"); os.read(0,1)`, term.Idle},
		"a timer thread": {`os.read(0,1); threading.Timer(.15, say, [b"done"]).start(); os.read(0,1)`, term.Idle},
		"a worker thread": {"os.read(0,1)\ndef work():\n end=time.time()+.5\n while time.time()<end: pass\n say(b'done')\n" +
			"threading.Thread(target=work).start(); os.read(0,1)", term.Idle},
		"its own sockets":  {`a,b=socket.socketpair(); os.read(0,1); say(b"done"); select.select([0,a],[],[])`, term.Idle},
		"a network socket": {`s=socket.socket(socket.AF_INET,socket.SOCK_DGRAM); os.read(0,1); say(b"done"); select.select([0,s],[],[])`, term.Quiet},
		"a ticker": {"ticks=-1\nwhile True:\n if select.select([0],[],[],.02)[0]: os.read(0,1); ticks=3\n" +
			" ticks-=1\n if ticks==0: say(b'done')", term.Quiet},
		"polling": {"os.set_blocking(0,False)\nwhile True:\n time.sleep(.02)\n try: os.read(0,1); say(b'done')\n except OSError: pass", term.Quiet},
		"exit":    {`os.read(0,1); say(b"done")`, term.Exited},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, python(t, "-c", rawPython+c.program))
			s.key("x")
			screen, why := s.settle()
			equal(t, strings.TrimSpace(screen.Text()), "done")
			equal(t, why, c.want)
		})
	}
}

func TestBackgroundJobDoesNotKeepAShellBusy(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := interactiveBash(t)
	s.line("(while :; do sleep .01; done) &")
	_, why := s.settle()
	equal(t, why, term.Idle)
}

func TestTimeoutSaysWhatTheProgramIsDoing(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	termtest.Need(t, "less")
	s := interactiveBash(t, withLines(t, 100))
	missed := func(text string) error {
		_, err := s.Wait(t.Context(), term.Text(text), term.WaitOptions{Timeout: 300 * time.Millisecond})
		return err
	}
	s.line("less lines.txt")
	s.settle()
	fails(t, missed("Line 7 of tha file"), term.KindTimeout, "less is in the foreground, waiting for input",
		`closest text on the screen is "line 7 of the file", at row 7`)
	fails(t, missed(`line \d+`), term.KindTimeout, "looks like a regular expression")
	s.key("q")
	s.line("echo started; sleep 30")
	s.expect("started")
	s.ok(s.Send(t.Context(), []byte("ab\r")))
	fails(t, missed("never"), term.KindTimeout, "sleep is running", "3 typed bytes are unread")
	_, err := s.Expect(t.Context(), term.Text("started"), term.ExpectOptions{Timeout: time.Millisecond})
	fails(t, err, term.KindTimeout, "It is on the screen", "consumed already")
}

func TestInterruptDoesNotOvertakeItsCommand(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := interactiveBash(t)
	s.line("sleep 100")
	s.key("ctrl+c")
	s.line("echo status $?")
	s.expect("status 130")
}

func TestInterruptGivesARemoteCommandTimeToStart(t *testing.T) {
	t.Parallel()
	s := start(t, sshtest.Start(t).Command(`printf '$ '; read x; sleep 100`))
	s.wait("$ ")
	began := time.Now()
	s.line("")
	s.key("ctrl+c")
	equal(t, time.Since(began) >= 100*time.Millisecond, true)
	s.exit()
}

func TestTypeAheadIsDelivered(t *testing.T) {
	t.Parallel()
	s := bash(t, `trap 'go=1' USR1; echo R; until [ "$go" ]; do sleep .02; done; read a; read b; echo "$a+$b"`, term.Options{Ready: 50 * time.Millisecond})
	s.expect("R\n")
	s.line("one")
	s.line("two")
	s.ok(s.Signal(syscall.SIGUSR1))
	equal(t, s.before(term.EOF()), "one+two\n")
}

func TestHiddenProgramSettlesByQuiet(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root sees into every process; TestAsOrdinaryUser runs this one")
	}
	// A process that may not be dumped is closed to its own user, as a setuid one is.
	s := start(t, python(t, "-c", "import ctypes\ngetattr(ctypes.CDLL(None), 'prctl', lambda *a: 0)(4, 0, 0, 0, 0)\n"+
		`print("hello", input("name? ")); input()`))
	s.line("ada")
	screen, why := s.settle()
	equal(t, text(screen), "name? ada\nhello ada")
	equal(t, why, term.Quiet)
}

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	if os.Geteuid() != 0 {
		t.Skip("the other tests run as one already")
	}
	dir, err := os.MkdirTemp("", "ordinary")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	self, err := os.ReadFile(os.Args[0])
	if err != nil || os.Chmod(dir, 0o755) != nil || os.WriteFile(filepath.Join(dir, "test"), self, 0o755) != nil {
		t.Fatal("cannot copy the test binary", err)
	}
	tests := []string{"TestSettleGrounds", "TestHiddenProgramSettlesByQuiet", "TestVim", "TestCloseEndsGrandchildren"}
	cmd := exec.Command("./test", "-test.v", "-test.run", "^("+strings.Join(tests, "|")+")$")
	const nobody = 65534
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	cmd.Env = append(os.Environ(), "TMPDIR=/tmp")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: TestHiddenProgramSettlesByQuiet") {
		t.Fatalf("%v\n%s", err, out)
	}
}
