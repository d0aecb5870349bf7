package term_test

// Each test here is a kind of fault that users of other terminal drivers report.

import (
	"bytes"
	"fmt"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/vt"
)

var needEvidence = termtest.NeedOpen

func TestEchoDoesNotMatch(t *testing.T) {
	t.Parallel()
	t.Run("kernel", func(t *testing.T) {
		s := bash(t, `read x; sleep .3; echo "real DONE"`)
		s.line("DONE")
		equal(t, s.before(term.Text("DONE")), "real ")
	})
	t.Run("readline", func(t *testing.T) {
		s := interactiveBash(t)
		s.expect("$ ")
		s.line("sleep .3; echo real DONE")
		equal(t, s.before(term.Text("DONE")), "real ")
	})
	t.Run("a program that draws the key still matches", func(t *testing.T) {
		for _, script := range []string{`printf 'got %s' $c`, `printf 'got %s\r\n' $c`, `printf %s $c`} {
			s := bash(t, `stty raw -echo; c=$(head -c1); `+script+`; cat >/dev/null`)
			s.line("x")
			s.expect("x")
		}
	})
}

func TestOldScreenDoesNotMatch(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	for name, await := range map[string]func(session) *term.Screen{
		"wait":   func(s session) *term.Screen { return s.wait("OK").Screen },
		"settle": func(s session) *term.Screen { screen, _ := s.settle(); return screen },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bash(t, `stty -echo; echo OK; read x; sleep 1; echo OK; read x`)
			s.wait("OK")
			s.key("enter")
			equal(t, text(await(s)), "OK\nOK")
		})
	}
}

func TestLastOutputIsKept(t *testing.T) {
	t.Parallel()
	s := bash(t, `seq 20000; printf END; exit 3`)
	equal(t, s.exit().Code, 3)
	out, err := s.Read(term.ReadOptions{Raw: true})
	s.ok(err)
	equal(t, len(out), 128897)
	equal(t, out[len(out)-3:], "END")
	for range 1000 {
		short, err := term.Spawn([]string{"printf", "x"})
		s.ok(err)
		_, err = short.WaitExit(t.Context())
		s.ok(err)
		equal(t, text(short.Screen()), "x")
		s.ok(short.Close())
	}
}

func TestQueriesAreAnsweredWithoutAWait(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; printf '\e[3;7H\e[6n'; read -rdR a; printf '\e]11;?\a\e[c'; read -rdc b; echo "got ${a#?}"`)
	select {
	case <-s.Done():
	case <-time.After(10 * time.Second):
		t.Fatal("the program is still waiting for its answers")
	}
	s.expect("got [3;7")
}

func TestEarlyKeysAreNotFlushed(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := start(t, python(t, "-c", `import os,time,tty; time.sleep(.3); tty.setraw(0); print(os.read(0,9))`))
	s.typ("q")
	s.expect("b'q'")
}

const twoReads = `stty raw -echo; echo R; sleep .3; for i in 1 2; do dd bs=64 count=1 status=none | od -An -c; done`

func reads(s session) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(s.before(term.EOF()))) {
		lines = append(lines, strings.Join(strings.Fields(line), ""))
	}
	return strings.Join(lines, "|")
}

func TestEnterHasItsOwnRead(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := bash(t, twoReads)
	s.expect("R")
	s.ok(s.Paste(t.Context(), "hello"))
	s.key("enter")
	equal(t, reads(s), `hello|\r`)

	s = bash(t, twoReads)
	s.expect("R")
	s.line("h")
	equal(t, reads(s), `h|\r`)
}

func TestEscapeThenKeyIsNotAlt(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := bash(t, twoReads)
	s.expect("R")
	s.key("escape", "j")
	equal(t, reads(s), "033|j")

	s = start(t, []string{"node", "-e", `require("readline").emitKeypressEvents(process.stdin); process.stdin.setRawMode(true);
		process.stdin.on("keypress", (_, k) => console.log("<" + k.name + " " + k.meta + ">"))`})
	s.key("escape", "j")
	s.expect("<escape")
	s.expect("<j false>")
}

func TestKeysFollowTheProgramsModes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ mode, chord, want string }{
		{``, "up", "\x1b[A"},
		{`\e[?1h`, "up", "\x1bOA"},
		{`\e[?1h`, "home", "\x1bOH"},
		{`\e[>1u`, "shift+enter", "\x1b[13;2u"},
		{`\e[>3u`, "ctrl+a", "\x1b[97;5u\x1b[97;5:3u"},
		{`\e[>4;2m`, "ctrl+shift+a", "\x1b[27;6;65~"},
		{``, "", "hi"},
		{`\e[?2004h`, "", "\x1b[200~hi\x1b[201~"},
	} {
		s := bash(t, `stty raw -echo; printf '`+c.mode+`R'; dd bs=64 count=1 status=none of=got`)
		s.expect("R")
		if c.chord == "" {
			s.ok(s.Paste(t.Context(), "hi"))
		} else {
			s.key(c.chord)
		}
		s.exit()
		equal(t, s.file("got"), c.want)
	}
}

func TestLongLineIsWholeOrAnError(t *testing.T) {
	t.Parallel()
	const script = `stty -echo; echo R; head -n1 | wc -c`
	const longest = probe.LongestLine
	limit := fmt.Sprint(longest, " bytes")
	for _, n := range []int{longest, longest + 1, 5000, 50000} {
		s := bash(t, script)
		s.expect("R")
		if n > longest && !probe.PushesLines {
			fails(t, s.Line(t.Context(), strings.Repeat("a", n)), term.KindInput, limit)
			n = 1 // none of it has gone
		}
		s.line(strings.Repeat("a", n))
		equal(t, s.pid(`(\d+)\n`), n+1)
	}
	s := bash(t, script)
	s.expect("R")
	s.ok(s.Send(t.Context(), bytes.Repeat([]byte("a"), longest-100)))
	fails(t, s.Send(t.Context(), bytes.Repeat([]byte("a"), 200)), term.KindInput, limit)
}

func TestCloseEndsGrandchildren(t *testing.T) {
	t.Parallel()
	termtest.Need(t, "setsid")
	s := bash(t, `trap "" HUP; (setsid sleep 20 & echo $!); set -m; sleep 20 & echo $!; echo R; wait`)
	daemon, job := s.pid(`(\d+)\n`), s.pid(`(\d+)\n`)
	s.expect("R")
	equal(t, running(daemon) && running(job), true)
	s.ok(s.Close())
	equal(t, running(daemon) || running(job) || running(s.Pid()), false)
}

func TestInputDoesNotOvertakeAnAnswer(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; for i in {1..300}; do printf '\e[5nR'; read -rN5 got; [ "$got" = $'\e[0nx' ] || exit 1; done`)
	for range 300 {
		s.expect("R")
		s.ok(s.Send(t.Context(), []byte("x")))
	}
	equal(t, s.exit().Code, 0)
}

func TestSendDoesNotDeadlock(t *testing.T) {
	t.Parallel()
	data := bytes.Repeat([]byte("0123456789"), 100000)
	s := bash(t, `stty raw -echo; echo R; head -c 1000000`)
	s.expect("R\n")
	s.ok(s.Send(t.Context(), data))
	equal(t, s.before(term.EOF()), string(data))

	s = bash(t, `stty raw -echo; echo R; sleep 60`, term.Options{Timeout: 300 * time.Millisecond})
	_, err := s.Expect(t.Context(), term.Text("R"), term.ExpectOptions{Timeout: 10 * time.Second})
	s.ok(err)
	fails(t, s.Send(t.Context(), data), term.KindTimeout, "to read its input", "of 1000000 bytes", "typed bytes are unread")
}

func TestPasswordIsNeitherEchoedNorLogged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := bash(t, `printf Password:; sleep .3; read -rs p; echo "len=${#p}"`, term.Options{Dir: dir, Log: filepath.Join(dir, "log")})
	s.ok(s.Secret(t.Context(), "hunter2"))
	s.exit()
	equal(t, text(s.Screen()), "Password:len=7")
	equal(t, s.file("log"), "Password:len=7\r\n")
}

func TestNoHalfDrawnFrame(t *testing.T) {
	t.Parallel()
	const script = `printf '\e[?2026h\e[2J\e[HTOP'; sleep .5; printf '\nBOTTOM\e[?2026l'; read x`
	s := bash(t, script)
	for frame, err := range s.Frames(t.Context()) {
		s.ok(err)
		if got := text(frame.Screen); got != "" {
			equal(t, got, "TOP\nBOTTOM")
			break
		}
	}
	equal(t, text(bash(t, script).wait("TOP").Screen), "TOP\nBOTTOM")
	// An update that is never closed holds the screen back for a bounded time.
	bash(t, `printf '\e[?2026hSTUCK'; read x`).wait("STUCK")
}

func TestSpinnerCanBeIgnored(t *testing.T) {
	t.Parallel()
	s := bash(t, `echo body; while :; do printf '\e[24;1H%5d' $RANDOM; sleep .03; done`)
	s.wait("body")
	for _, mask := range []term.Mask{{Regions: []term.Region{{Row: 24}}}, {Pattern: term.MustRegexp(`\d+`)}} {
		_, why := s.settle(term.SettleOptions{Ignore: mask})
		equal(t, why, term.Quiet)
	}
	_, _, err := s.Settle(t.Context(), term.SettleOptions{Timeout: time.Second})
	fails(t, err, term.KindTimeout, "Row 24 keeps changing")

	s = bash(t, `while :; do printf '\e[Hsame'; sleep .03; done`)
	s.wait("same")
	_, why := s.settle(term.SettleOptions{Quiet: 200 * time.Millisecond})
	equal(t, why, term.Quiet)
}

func TestBriefTextIsInTheStream(t *testing.T) {
	t.Parallel()
	s := bash(t, `printf 'Saving\r\e[KDone'; sleep 5`)
	equal(t, text(s.wait("Done").Screen), "Done")
	s.expect("Saving")
}

func TestCharacterSplitAcrossReads(t *testing.T) {
	t.Parallel()
	split := bash(t, `printf '\xe2\x94'; sleep .2; printf '\x80\xe2\x9d\xa4'; sleep .2; printf '\xef\xb8\x8f|\xff|'`)
	whole := bash(t, `printf '\xe2\x94\x80\xe2\x9d\xa4\xef\xb8\x8f|\xff|'`)
	split.expect("─❤")
	split.exit()
	whole.exit()
	equal(t, split.Screen().VT(), whole.Screen().VT())
	equal(t, text(split.Screen()), "─❤\ufe0f|\ufffd|")
}

func TestWideAndCombiningKeepColumns(t *testing.T) {
	t.Parallel()
	m := bash(t, `printf '\e[7m日本\e[me\xcc\x81X'`).wait("X")
	equal(t, m.Position, term.Position{Row: 1, Col: 6})
	equal(t, m.Screen.Cursor.Col, 7)
	spans := m.Screen.Spans(term.Having(vt.Inverse))
	equal(t, len(spans), 1)
	equal(t, spans[0], term.Span{Row: 1, Col: 1, Cols: 4, Text: "日本"})
}

func TestEscapesDoNotBreakMatches(t *testing.T) {
	t.Parallel()
	equal(t, bash(t, `printf '\e[?2004l\rhe\e[3'; sleep .1; printf '1mllo\e[m\n'`).capture(`^(h\w+)\n`), "hello")
}

func TestWrappedAndScrolledTextIsFound(t *testing.T) {
	t.Parallel()
	s := bash(t, `printf '%076dNEEDLE42\n' 0; read x; seq 100; echo LAST; read x`)
	equal(t, s.wait("NEEDLE42").Position, term.Position{Row: 1, Col: 77})
	s.key("enter")
	s.wait("LAST")
	equal(t, s.wait("NEEDLE42", term.WaitOptions{History: true}).Position, term.Position{Row: -80, Col: 77})
	lines, total := s.History()
	equal(t, total, 103)
	equal(t, lines[0], strings.Repeat("0", 76)+"NEEDLE42")
	lines, _ = s.History(term.HistoryOptions{Lines: 2, Offset: 1})
	equal(t, strings.Join(lines, " "), "99 100")
	_, err := s.Wait(t.Context(), term.Text("NEEDLE42"), term.WaitOptions{Timeout: time.Millisecond})
	fails(t, err, term.KindTimeout, "scrolled into history")
}

func TestExitDoesNotWaitForBackgroundJob(t *testing.T) {
	t.Parallel()
	s := bash(t, `trap "" HUP; sleep 200 & echo $! bye; exit 4`)
	equal(t, s.exit().Code, 4)
	job := s.pid(`(\d+) bye`)
	equal(t, s.before(term.EOF()), "\n")
	equal(t, running(job), true)
	s.ok(s.Close())
	equal(t, running(job), false)
}

func TestSignalIsNotAnExitCode(t *testing.T) {
	t.Parallel()
	equal(t, bash(t, `kill -TERM $$`).exit(), term.Exit{Code: -1, Signal: syscall.SIGTERM})
	equal(t, bash(t, `exit 143`).exit(), term.Exit{Code: 143})
}

func TestCtrlCInterrupts(t *testing.T) {
	interrupt := func() {
		s := bash(t, `echo R >/dev/tty; sleep 5; echo SURVIVED`)
		s.expect("R")
		s.key("ctrl+c")
		equal(t, s.exit().Signal, syscall.SIGINT)
	}
	interrupt()
	signal.Ignore(syscall.SIGINT)
	defer signal.Reset(syscall.SIGINT)
	interrupt()
	equal(t, signal.Ignored(syscall.SIGINT), true)
}

func TestLargeOutputIsBounded(t *testing.T) {
	t.Parallel()
	s := bash(t, `head -c 37500000 /dev/zero | base64; echo END`, term.Options{Timeout: 10 * time.Minute})
	_, err := s.expect("END").Before()
	fails(t, err, term.KindIO, "bytes were dropped")
	equal(t, s.wait("END").Row, 23)
}

func TestTimeoutFiresAndMatchLeavesTheRest(t *testing.T) {
	t.Parallel()
	s := bash(t, `printf 'A B'; while :; do printf .; sleep .1; done`)
	s.expect("A")
	equal(t, s.before(term.Text("B")), " ")
	_, err := s.Expect(t.Context(), term.Text("Z"), term.ExpectOptions{Timeout: time.Second})
	fails(t, err, term.KindTimeout, `timed out after 1 s waiting for "Z"`, "A B.")
}

func TestResizeArrivesOnce(t *testing.T) {
	t.Parallel()
	needEvidence(t)
	s := bash(t, `stty size; trap 'stty size' WINCH; trap 'echo end; exit' USR1; while :; do sleep .05; done`)
	s.ok(s.Resize(t.Context(), 100, 30))
	s.expect("30 100")
	s.ok(s.Resize(t.Context(), 100, 30))
	s.ok(s.Signal(syscall.SIGUSR1))
	s.exit()
	equal(t, text(s.Screen()), "24 80\n30 100\nend")
	equal(t, s.Screen().Cols, 100)
}

func TestTextIsNotSyntax(t *testing.T) {
	t.Parallel()
	s := bash(t, `cat >got`)
	for _, word := range []string{"a;", "-x", "Enter"} {
		s.typ(word)
	}
	fails(t, s.Key(t.Context(), "b", "Entr"), term.KindUsage, `did you mean "enter"`)
	s.key("enter", "ctrl+d")
	s.exit()
	equal(t, s.file("got"), "a;-xEnter\n")
}
