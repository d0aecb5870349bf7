package term_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/termtest"
)

func TestSpawnErrors(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, c := range []struct {
		argv []string
		opts term.Options
		kind term.Kind
		want string
	}{
		{nil, term.Options{}, term.KindUsage, "no program"},
		{[]string{"no-such-program"}, term.Options{}, term.KindSpawn, "no such program on PATH"},
		{[]string{"ls -l"}, term.Options{}, term.KindSpawn, "separate items"},
		{[]string{dir}, term.Options{}, term.KindSpawn, "permission denied"},
		{[]string{"sh"}, term.Options{Dir: dir + "/gone"}, term.KindSpawn, `/gone": no such file or directory`},
		{[]string{"sh"}, term.Options{Dir: os.Args[0]}, term.KindSpawn, "not a directory"},
		{[]string{"sh"}, term.Options{Cols: 1 << 30}, term.KindUsage, "1073741824"},
		{[]string{"sh"}, term.Options{Emulator: "nativ"}, term.KindUsage, `did you mean "native"`},
		{[]string{"sh"}, term.Options{Log: dir}, term.KindIO, "cannot write the log"},
		{[]string{"sh"}, term.Options{Env: map[string]string{"A=B": ""}}, term.KindUsage, `"A=B"`},
	} {
		_, err := term.Spawn(c.argv, c.opts)
		fails(t, err, c.kind, c.want)
	}
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "déjà vu")
	if os.MkdirAll(dir+"/bin", 0o700) != nil || os.Symlink("/bin/sh", dir+"/bin/mine") != nil {
		t.Fatal("cannot make the directory")
	}
	terminal, err := term.Spawn([]string{"mine", "-c", `echo "$TERM $COLORTERM ${LANG#*.} $COLUMNS$TMUX$GONE|$KEPT $LINES ${PWD##*/}"`}, term.Options{
		Dir:     dir,
		Environ: []string{"TERM=dumb", "COLUMNS=7", "TMUX=x", "GONE=x", "KEPT=yes", "PATH=bin"},
		Env:     map[string]string{"LINES": "9"}, Unset: []string{"GONE"}, Emulator: "vt10x",
	})
	s := session{terminal, t, dir}
	s.ok(err)
	defer s.Close()
	equal(t, s.before(term.EOF()), "xterm-256color truecolor UTF-8 |yes 9 déjà vu\n")
}

func TestTerminate(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]syscall.Signal{`echo R; read`: syscall.SIGTERM, `trap "" TERM; echo R; read`: syscall.SIGKILL} {
		s := bash(t, script)
		s.expect("R")
		grace := time.Minute
		if want == syscall.SIGKILL {
			grace = 20 * time.Millisecond
		}
		exit, err := s.Terminate(t.Context(), grace)
		s.ok(err)
		equal(t, exit.Signal, want)
		fails(t, s.Signal(syscall.SIGINT), term.KindExited, "killed by signal "+term.SignalName(want))
	}
}

func TestCloseEndsWhatResists(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	bystander := bash(t, `(setsid sleep 60 & echo $!); read`)
	innocent := bystander.pid(`(\d+)\n`)
	for name, script := range map[string]string{
		"deaf to all but KILL":       `trap "" HUP TERM; sleep 60 & echo $!; wait`,
		"stopped":                    `trap "" HUP; sleep 60 & kill -STOP $!; echo $!; read`,
		"without the marker":         `trap "" HUP; env -i setsid sleep 60 & echo $!; wait`,
		"a daemon that left at once": `setsid -f sh -c 'echo $$ >&3; exec sleep 60 3>&-' 3>pid </dev/null &>/dev/null; until [ -s pid ]; do :; done; cat pid`,
	} {
		s := bash(t, script)
		pid := s.pid(`(\d+)\n`)
		if s.ok(s.Close()); running(pid) {
			t.Errorf("%s: it survived", name)
		}
	}
	equal(t, running(innocent) && bystander.Alive(), true)
}

func TestCloseEndsADaemonWithoutItsEnvironment(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	start := func() (session, int) {
		s := bash(t, `read; env -i setsid -f sh -c 'echo $$ >pid; exec sleep 60' </dev/null &>/dev/null
			until [ -s pid ]; do :; done; cat pid; read`)
		s.ok(s.Line(t.Context(), ""))
		return s, s.pid(`(\d+)\n`)
	}
	s, daemon := start()
	_, innocent := start()
	equal(t, running(daemon), true)
	s.ok(s.Close())
	equal(t, running(daemon), false)
	equal(t, running(innocent), true)
}

func TestKeepSparesDescendants(t *testing.T) {
	t.Parallel()
	s := bash(t, `trap "" HUP; sleep 60 & trap - HUP; echo $!; read`, term.Options{Keep: true})
	pid := s.pid(`(\d+)\n`)
	s.ok(s.Close())
	equal(t, running(pid) && !s.Alive(), true)
	s.ok(syscall.Kill(pid, syscall.SIGKILL))
}

func descriptors(t testing.TB) int {
	entries, err := os.ReadDir("/dev/fd")
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}

func TestNothingLeaks(t *testing.T) {
	run := func(script string) int {
		s := bash(t, script, term.Options{Log: filepath.Join(t.TempDir(), "log")})
		s.expect("R")
		s.ok(s.Close())
		return s.Pid()
	}
	run(`echo R`) // the runtime opens its poller
	before := descriptors(t)
	for range 50 {
		for _, script := range []string{`echo R`, `printf '\e[cR'; read`, `sleep 9 & echo R; wait`} {
			equal(t, syscall.Kill(run(script), 0), error(syscall.ESRCH))
		}
		_, _ = term.Spawn([]string{t.TempDir()})
	}
	equal(t, descriptors(t), before)
}

func TestOutOfDescriptorsIsAClearError(t *testing.T) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	low := limit
	low.Cur = uint64(descriptors(t) + 20)
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &low); err != nil {
		t.Fatal(err)
	}
	var open []*term.Terminal
	terminal, err := term.Spawn([]string{"cat"})
	for ; err == nil; terminal, err = term.Spawn([]string{"cat"}) {
		open = append(open, terminal)
	}
	if syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) != nil || term.CloseAll(open...) != nil {
		t.Error("cannot clean up")
	}
	fails(t, err, term.KindSpawn, "out of file descriptors")
}

func TestAbusiveProgramsDoNoHarm(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"queries that are never read": `stty raw -echo; yes $'\e[6n\e[c' | head -c 3000000`,
		"random bytes":                `stty raw -echo; head -c 3000000 /dev/urandom; printf '\x18\ec'`,
		"an endless title":            `printf '\e]0;'; head -c 3000000 /dev/zero | tr '\0' x; printf '\a'`,
	} {
		t.Run(name, func(t *testing.T) {
			s := bash(t, script+`; echo SURVIVED; sleep 60`, term.Options{Timeout: time.Minute})
			s.expect("SURVIVED")
			s.wait("SURVIVED")
		})
	}
}

func TestFloodLosesNothing(t *testing.T) {
	t.Parallel()
	// The query comes while the emulator is behind, and only Expect is watching.
	s := bash(t, `stty -echo -icanon; seq 300000; printf 'at \e[6n'; read -rdR a; echo "${a#??}!"; read`, term.Options{Timeout: time.Minute})
	equal(t, s.capture(`at (.*)!`), "24;4")
	lines, _ := s.History(term.HistoryOptions{Lines: 10000, Offset: 1})
	for i, line := range lines {
		equal(t, line, fmt.Sprint(290001+i))
	}
	equal(t, len(lines), 10000)
}

func TestMouse(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; printf 'off'; read -n1; printf '\e[?1000h\e[?1006h\r\n  [OK]'; head -c 38 >got`)
	s.wait("off")
	fails(t, s.Scroll(t.Context(), 1), term.KindInput, "mouse reporting")
	s.key("x")
	button := s.wait("OK")
	fails(t, s.Click(t.Context(), term.Position{Row: 25, Col: 1}), term.KindUsage, "outside the screen")
	s.ok(s.Click(t.Context(), button.Position, term.ClickOptions{Button: key.Right}))
	s.ok(s.Scroll(t.Context(), 1))
	s.ok(s.Scroll(t.Context(), -1))
	s.exit()
	equal(t, s.file("got"), "\x1b[<2;4;2M\x1b[<2;4;2m\x1b[<65;4;2M\x1b[<64;4;2M")
}

func TestSecretIsRefusedAtAnOrdinaryPrompt(t *testing.T) {
	t.Parallel()
	s := interactiveBash(t)
	s.line(`PS1='me@host:~/token$ '`)
	fails(t, s.Secret(t.Context(), "hunter2", term.SecretOptions{Timeout: 300 * time.Millisecond}), term.KindInput, "was not sent")
	screen, _ := s.settle()
	equal(t, strings.Contains(screen.Text(), "hunter2"), false)
}

func TestSecretWaitsForEchoToGoOffAfterItsPrompt(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := bash(t, `printf Code:; sleep .4; read -rs p; echo "len=${#p}"`, term.Options{Ready: 50 * time.Millisecond})
	s.ok(s.Secret(t.Context(), "hunter2", term.SecretOptions{Prompt: term.Text("Code:")}))
	equal(t, text(s.wait("len=7").Screen), "Code:len=7")
}

func TestSecretBehindARelay(t *testing.T) {
	t.Parallel()
	s := start(t, relay(t, "0.03", "bash", "-c", `read -rsp 'New password: ' a; echo; read -rsp 'Retype password: ' b; echo; echo "${#a} ${#b}"; read`))
	s.ok(s.Secret(t.Context(), "first"))
	s.ok(s.Secret(t.Context(), "second"))
	equal(t, text(s.wait("5 6").Screen), "New password:\nRetype password:\n5 6")
}

func TestEchoedSecretIsRedacted(t *testing.T) {
	t.Parallel()
	const secret = `hün"ter2`
	dir := t.TempDir()
	var shown bytes.Buffer
	s := bash(t, `read -rp 'Key> ' k; printf '%076d%s' 0 "${k:0:3}"; sleep .05; printf '%s\e]2;%s\a\n' "${k:3}" "$k"; read`,
		term.Options{Dir: dir, Log: dir + "/log", Cast: dir + "/cast", Show: &shown})
	s.ok(s.Secret(t.Context(), secret, term.SecretOptions{Prompt: term.Text("Key> ")}))
	s.settle()
	equal(t, s.Screen().Line(1), "Key> "+secret)
	_, err := s.Wait(t.Context(), term.Text(secret+"!"), term.WaitOptions{Timeout: time.Millisecond})
	fails(t, err, term.KindTimeout, "Key> ********")
	s.ok(s.Resize(t.Context(), 90, 30))
	s.ok(s.Close())
	for name, content := range map[string]string{"error": err.Error(), "log": s.file("log"), "cast": s.file("cast"), "show": shown.String()} {
		if strings.Contains(content, "hün") || strings.Contains(content, "ter2") {
			t.Errorf("the %s holds the secret:\n%s", name, content)
		}
	}

	header, events, _ := strings.Cut(s.file("cast"), "\n")
	var head struct{ Version, Width, Height int }
	s.ok(json.Unmarshal([]byte(header), &head))
	equal(t, fmt.Sprint(head), "{2 80 24}")
	played := map[any]string{}
	for line := range strings.Lines(events) {
		var event [3]any
		s.ok(json.Unmarshal([]byte(line), &event))
		played[event[1]] += event[2].(string)
	}
	equal(t, played["o"], s.file("log"))
	equal(t, played["r"], "90x30")
}

// TestInteractInner is the program that TestInteract drives.
func TestInteractInner(t *testing.T) {
	if os.Getenv("INTERACT_INNER") == "" {
		t.Skip("run by TestInteract")
	}
	s := start(t, []string{"vim", "--clean"})
	s.typ("iscripted")
	s.wait("scripted")
	s.ok(s.Interact(t.Context()))
	fmt.Println("back at", s.Screen().Cols, "with", s.wait("typed").Screen.Line(1))
}

func TestInteract(t *testing.T) {
	t.Parallel()
	termtest.Need(t, "vim")
	person := bash(t, `a=$(stty -g); "$SELF" -test.run TestInteractInner; [ "$a" = "$(stty -g)" ] && echo restored; read`,
		term.Options{Cols: 100, Rows: 30, Env: map[string]string{"SELF": os.Args[0], "INTERACT_INNER": "1"}})
	equal(t, person.wait("scripted").Screen.Alt, true)
	person.wait("-- INSERT --", term.WaitOptions{Region: term.Region{Row: 30}})
	person.ok(person.Resize(t.Context(), 110, 35))
	person.wait("-- INSERT --", term.WaitOptions{Region: term.Region{Row: 35}})
	person.key("home")
	person.typ("typed ")
	person.wait("typed scripted")
	person.key("ctrl+]")
	screen := person.wait("restored").Screen
	equal(t, screen.Find(term.Text("back at 80 with typed scripted")) != nil, true)
	equal(t, screen.Modes, key.Modes{})
	equal(t, screen.Alt, false)
}
