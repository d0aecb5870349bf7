package term_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func node(t testing.TB, script string) session {
	return start(t, []string{"node", "-e", script}, patient)
}

func (s session) askAt(prompt, line string) string {
	s.t.Helper()
	reply, err := s.Ask(s.t.Context(), line, term.Text(prompt))
	s.ok(err)
	return reply
}

func TestAskReturnsNoneOfAPromptOrAnEcho(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, command, prompt, line, reply string }{
		{"dash with the folder in its prompt", `cd /; PS1='me@box:$PWD$ ' dash`, "$ ", "cd /usr/share", ""},
		{"bash with a prompt of two rows", `PS1='[\w]\n> ' bash --norc`, "> ", "echo 42", "42"},
		{"node with the prompt in its reply", `NODE_REPL_HISTORY= '` + termtest.Need(t, "node") + `'`, "> ", "new Map([[1, 2]])", "Map(1) { 1 => 2 }"},
		{"bash scrolling sideways", `echo 'set horizontal-scroll-mode on' > rc; INPUTRC=rc PS1='lb-1# ' bash --norc`, "lb-1# ",
			": " + strings.Repeat("section virtual-server ", 6) + "; echo result", "result"},
	} {
		nearAndFar(t, c.name, c.command, func(s session) {
			s.expect(c.prompt)
			equal(s.t, s.askAt(c.prompt, c.line), c.reply)
		})
	}
}

// raw is a shell command for a Python program that has its terminal in raw mode.
func raw(program string) string {
	return "python3 -c 'import os, time, tty\ntty.setraw(0)\n" + program + "'"
}

func TestReplyOfAnInstrumentMayEqualTheCommand(t *testing.T) {
	t.Parallel()
	nearAndFar(t, "python3", raw(`line = b""
os.write(1, b"> ")
while key := os.read(0, 1):
    line += key
    if key == b"\r":
        os.write(1, (b"help\r\nlist\r\nquit" if line == b"list\r" else line[:-1]) + b"\r\n> ")
        line = b""`), func(s session) {
		s.expect("> ")
		equal(s.t, s.askAt("> ", "list"), "help\nlist\nquit")
		equal(s.t, s.askAt("> ", "PING"), "PING")
	})
}

func TestEchoThatALogLineCutsIsNoAnswer(t *testing.T) {
	t.Parallel()
	nearAndFar(t, "python3", raw(`os.write(1, b"# ")
while (key := os.read(0, 1)) != b"\r":
    os.write(1, key + (b"[   4.210] eth0: link up\r\n" if key == b";" else b""))
os.write(1, b"\r\n")
time.sleep(0.3)
os.write(1, b"synced\r\nFINISHED\r\n# ")
os.read(0, 1)`), func(s session) {
		s.expect("# ")
		s.line("sync; echo FINISHED")
		if before := s.before(term.Text("FINISHED")); !strings.Contains(before, "link up") || !strings.Contains(before, "synced") {
			s.t.Fatalf("matched after %q", before)
		}
	})
}

func TestKeyWaitsOutATimerThatEnterStarted(t *testing.T) {
	t.Parallel()
	termtest.NeedOpen(t)
	s := node(t, `let open = false
		process.stdin.setRawMode(true).on('data', key => {
			if (open) console.log('picked ' + key)
			else if (key == '\r') setTimeout(() => { open = true; console.log('Pick') }, 100)
		})`)
	s.line("x")
	s.key("b")
	s.wait("picked b", term.WaitOptions{Timeout: 5 * time.Second})
}

func TestTextIsTypedAKeyAtATime(t *testing.T) {
	t.Parallel()
	s := node(t, `process.stdin.setRawMode(true).on('data', keys => process.stdout.write(keys + '|'))`)
	s.typ("jjé")
	screen, _ := s.settle()
	equal(t, text(screen), "j|j|é|")
}

func TestRepaintedTextIsNotNew(t *testing.T) {
	t.Parallel()
	s := node(t, `let text = 'keep-me', turn = 0
		setInterval(() => process.stdout.write('\r\x1b[K' + text + ' ' + '|/-'[turn++ % 3]), 30)
		process.stdin.setRawMode(true).on('data', () => setTimeout(() => text = 'deleted', 100))`)
	s.wait("keep-me")
	s.key("d")
	_, err := s.Wait(t.Context(), term.Text("keep-me"), term.WaitOptions{Timeout: time.Second})
	fails(t, err, term.KindTimeout, "deleted")
}

func TestMatchThatCanGrowIsTakenWhole(t *testing.T) {
	t.Parallel()
	for range 10 {
		equal(t, bash(t, `printf 12; env printf '34\n'`).capture(`(\d+)`), "1234")
	}
}

func TestOrphanThatComputesIsNotIdle(t *testing.T) {
	t.Parallel()
	s := start(t, []string{"dash", "-c", `( (i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo computed) & ); read x`}, patient)
	screen, _ := s.settle()
	equal(t, text(screen), "computed")
}

func TestKeysWaitForAProgramThatIsSlowToStart(t *testing.T) {
	t.Parallel()
	s := start(t, python(t, "-c", `import os, time, tty
time.sleep(1.3)
tty.setraw(0)
print(*[os.read(0, 9).decode() for _ in "abc"], "end")`), patient)
	s.key("a", "b", "c")
	equal(t, s.before(term.Text(" end")), "a b c")
}

func TestKeysAfterEscapeWaitForVimsWholeSecond(t *testing.T) {
	t.Parallel()
	s := start(t, []string{"vim", "-u", "NONE", "notes"}, patient)
	s.typ("ione two")
	s.key("escape", "0", "d", "w")
	s.line(":wq")
	s.exit()
	equal(t, s.file("notes"), "two\n")
}

func TestChildOf32BitsIsSeenToRead(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("this needs Linux on amd64")
	}
	dir := t.TempDir()
	// It copies its input to its output, with no C library.
	const source = `static long call(long n, long fd, char *p, long size) {
			__asm__ volatile("int $0x80" : "+a"(n) : "b"(fd), "c"(p), "d"(size) : "memory");
			return n;
		}
		void _start(void) { for (char line[9];;) call(4, 1, line, call(3, 0, line, 9)); }`
	build := exec.Command(termtest.Need(t, "gcc"), "-m32", "-nostdlib", "-static", "-fno-pie", "-fno-stack-protector", "-o", "child", "-xc", "-")
	build.Dir, build.Stdin = dir, strings.NewReader(source)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s := start(t, []string{filepath.Join(dir, "child")})
	s.settle()
	s.line("abc")
	screen, _ := s.settle()
	equal(t, text(screen), "abc\nabc")
}

func TestNoteNamesTheHelperThatIsAtWork(t *testing.T) {
	t.Parallel()
	s := bash(t, `yes > /dev/null & echo started; read`)
	s.expect("started")
	_, _, err := s.Settle(t.Context(), term.SettleOptions{Timeout: 500 * time.Millisecond})
	fails(t, err, term.KindTimeout, "yes is running")
}

func TestNoteSaysWhenTheKernelHidesAProgram(t *testing.T) {
	t.Parallel()
	s := start(t, python(t, "-c", `import os, tty; tty.setraw(0); print("ready"); os.read(0, 1)`))
	s.expect("ready")
	_, why := s.settle()
	if _, note := s.State(); (why == term.Quiet) != strings.Contains(note, "The kernel does not show") {
		t.Fatalf("it is %s, and the note is: %s", why, note)
	}
}

func TestBothWaysOfAskingGiveOneSizeInPixels(t *testing.T) {
	t.Parallel()
	s := start(t, python(t, "-c", `import fcntl, os, struct, termios, tty
tty.setraw(0)
while os.read(0, 1):
    _, _, width, height = struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))
    os.write(1, b"\x1b[14t")
    print("ioctl 4;%d;%d query %s." % (height, width, os.read(0, 99)[2:-1].decode()), end="\r\n")`), patient)
	for range 2 {
		s.key("a")
		size := s.capture(`ioctl (\S+) `)
		equal(t, s.capture(`query (\S+)\.`), size)
		s.ok(s.Resize(t.Context(), 100, 30))
	}
}

// The program finishes in time while we are stopped, as in a laptop that is closed.
func TestWaitThatWasSuspendedLooksAgain(t *testing.T) {
	t.Parallel()
	if os.Getenv("SUSPENDED") != "" {
		s := bash(t, fmt.Sprintf(`read; sleep 0.1; kill -STOP %d; sleep 1.5; echo READY; kill -%d %[1]d; read`, os.Getpid(), syscall.SIGCONT))
		s.line("")
		screen, _ := s.settle(term.SettleOptions{Timeout: time.Second})
		s.hasRow(screen, "READY")
		return
	}
	inner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	inner.Env = append(os.Environ(), "SUSPENDED=1")
	if out, err := inner.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
