package echo_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/vt"
)

var (
	kernel = ready.Observation{Reading: true, Canonical: true, Echo: true}
	noEcho = ready.Observation{Reading: true, Canonical: true}
	editor = ready.Observation{Reading: true}
	remote = ready.Observation{Evidence: probe.Evidence{Reading: true, Outside: true}}
)

// A dialogue is a filter that has seen the prompt "$ ", with all that a search has been shown since.
type dialogue struct {
	echo.Filter
	reader *stream.Reader
	now    time.Time
}

func begin() *dialogue {
	emu, _ := vt.New(vt.Config{Cols: 20, Rows: 8})
	d := &dialogue{Stream: stream.New(1 << 20), Emulator: emu, now: time.Unix(1, 0)}
	d.Stream.Resize(20, 8)
	d.Output([]byte("$ "), d.now)
	d.reader = d.Stream.Tip()
	return d
}

// line types one, with the output that comes before its Enter and after it, in reads of some size.
func (d *dialogue) line(o ready.Observation, text, before, after string, size int) {
	show := func(output string) {
		for p := []byte(strings.ReplaceAll(output, "\n", "\r\n")); len(p) > 0; p = p[min(size, len(p)):] {
			d.Output(p[:min(size, len(p))], d.now)
		}
	}
	e := d.Type(nil, text, true, o, true)
	show(before)
	d.Enter(e, o, d.now)
	d.Submit()
	d.Finish(e, d.now)
	show(after)
}

func (d *dialogue) text() string { return string(d.reader.Fork().Read(false)) }

func TestEchoIsLeftOutAndNothingElse(t *testing.T) {
	const long = "echo 0123456789 abcdefghij"
	for _, c := range []struct {
		name                      string
		program                   ready.Observation
		line, before, after, want string
	}{
		{"the kernel's", kernel, "ls", "ls", "\na\n", "a\n"},
		{"a late one", kernel, "ls", "", "ls\na\n", "a\n"},
		{"an answer that equals it", kernel, "hi", "hi", "\nhi\n", "hi\n"},
		{"a control character", kernel, "a\x01", "a^A", "\nb\n", "b\n"},
		{"an empty line", kernel, "", "", "\na\n", "a\n"},
		{"none with echo off", noEcho, "hi", "", "hi\n", "hi\n"},
		{"an editor's", editor, "ls", "ls", "\na\n", "a\n"},
		{"in colour, painted twice", editor, "ls", "ls\r$ \x1b[32mls\x1b[m", "\na\n", "a\n"},
		{"with a suggestion", editor, "ls", "ls -la\b\b\b\b", "\x1b[K\na\n", "a\n"},
		{"wrapped", editor, long, long[:18] + " \r" + long[18:], "\na\n", "a\n"},
		{"scrolled sideways", editor, long, "\r<" + long[12:], "\na\n", "a\n"},
		{"none from a program that drew nothing", editor, "hi", "", "hi\n", "hi\n"},
		{"a remote one", remote, "ls", "l", "s\na\n", "a\n"},
		{"after a prompt that came late, in pieces", remote, "ls -l", "", "\nme$ ls \r\x1b[7C-l\r\x1b[9C\na\n", "\nme$ \na\n"},
		{"after a log line", remote, "ls", "\n[ 4.2] up\n", "ls\na\n", "\n[ 4.2] up\na\n"},
		{"cut by a log line", remote, "sync now", "sync[ 4.2] up\n now", "\na\n", "[ 4.2] up\na\n"},
		{"with a preview below it", remote, "1+1", "1+1\n2\x1b[A\x1b[6G", "\x1b[B\x1b[2K\x1b[A\n2\n", "2\n"},
		{"an answer that equals its row", remote, "ls", "l", "s\n$ ls\n", "$ ls\n"},
		{"with a preview that comes after Enter", remote, "1+1", "1+", "1\n2\x1b[6G\x1b[1A\x1b[1B\x1b[2K\x1b[1A\r\n2\n", "2\n"},
	} {
		for _, size := range []int{1, 1000} {
			d := begin()
			if d.line(c.program, c.line, c.before, c.after, size); d.text() != c.want || d.Due() {
				t.Errorf("%s, in reads of %d: got %q, want %q; due: %v", c.name, size, d.text(), c.want, d.Due())
			}
		}
	}
}

func TestEchoAroundAStatusBar(t *testing.T) {
	// A number in brackets is the status bar being drawn, and the column that the cursor goes back to.
	status := regexp.MustCompile(`\[(\d)\]`)
	const scroll = "\x1b[1;7r\x1b[7;1H\n"
	for _, output := range []string{"[3]ls|", "ls[5]|", "[3]ls[5]|", "l[4]s|", "[3]l[4]s[5]|", "ls|[5]", "[3]|ls", "[3]|ls[5]", "|[3]ls", "|[3]ls[5]", "l|[4]s"} {
		for _, enter := range []string{"\n", scroll} {
			for _, size := range []int{1, 1000} {
				d := begin()
				before, after, _ := strings.Cut(status.ReplaceAllString(output, "\x1b[42m\x1b[8;1Hbar\x1b[m\x1b[1;${1}H"), "|")
				d.line(remote, "ls", before, after+enter+"done\n", size)
				want := strings.Repeat("bar", strings.Count(output, "[")) + "done"
				if got := strings.Join(strings.Fields(d.text()), ""); got != want {
					t.Errorf("%q and %q, in reads of %d: got %q", output, enter, size, d.text())
				}
			}
		}
	}
}

func TestNothingIsHeldForACursorThatOnlyComesBack(t *testing.T) {
	d := begin()
	if d.line(remote, ":ls", "", "\x1b[8;1H:ls\rfiles\x1b[1;3H\x1b[?25h", 1000); d.Stream.Holding() {
		t.Errorf("held after %q", d.text())
	}
}

func TestALineInDoubt(t *testing.T) {
	for _, c := range []struct {
		late         bool
		output, want string
	}{
		{false, "hi\r\n", "hi\n"},
		{true, "hi\r\nhi\r\n", "hi\n"},
		{true, "Welcome\r\nhi\r\n", "Welcome\n"},
		{true, "no echo\r\n", "no echo\n"},
		{true, "\r\nme$ hi\r\n", "\nme$ \n"},
		{true, "\r\nunknown: hi\r\n", "\nunknown: hi\n"},
	} {
		d := begin()
		e := d.Type(nil, "hi", true, remote, false)
		e.Doubt()
		d.Enter(e, remote, d.now)
		d.Submit()
		d.Finish(e, d.now)
		d.Heard(c.late, d.now)
		d.Output([]byte(c.output), d.now)
		if d.Review(remote, d.now.Add(time.Second)); d.text() != c.want || d.Due() || !d.Seen {
			t.Errorf("%+v: got %q; due: %v, seen: %v", c, d.text(), d.Due(), d.Seen)
		}
	}
}

func TestASuggestionThatStaysIsPartOfTheEcho(t *testing.T) {
	d := begin()
	d.line(remote, "cd /etc", "", "cd /etc/\b\na\n", 1000)
	if got := d.text(); got != "a\n" {
		t.Errorf("got %q", got)
	}
}

func TestEchoesOfLinesTypedAhead(t *testing.T) {
	d := begin()
	d.line(kernel, "one", "", "", 1)
	d.line(kernel, "two", "", "one\ntwo\none\ntwo\n", 1)
	if got := d.text(); got != "one\ntwo\n" || !d.Seen {
		t.Errorf("got %q; seen: %v", got, d.Seen)
	}
}

func TestTheSecondCopyOfALineTypedAhead(t *testing.T) {
	const long = "echo 0123456789 abcdefghij"
	for _, c := range []struct{ line, after, want string }{
		{"ls -l", "\nme$ ls -l\na\n", "me$ \na\n"},
		{"ls -l", "\nR1#ls -l\nR1#ls -l\n", "R1#\nR1#ls -l\n"},
		{long, "\nme$ " + long[:16] + " \r" + long[16:] + "\na\n", "me$ \na\n"},
		{"ls -l", "\nls -l\nno such: ls -l\n", "ls -l\nno such: ls -l\n"},
		{"ls -l", "\nme$ \x1b[K\r\x1b[4Cls \r\x1b[7C-l\x1b[5Dls -l\r\x1b[9C\na\n", "me$ \na\n"},
		{"hello", "\n<me> hello\n", "<me> hello\n"},
		{"ls -l", "\nme$ ls -la\n", "me$ ls -la\n"},
	} {
		for _, size := range []int{1, 1000} {
			d := begin()
			d.line(remote, "make", "make", "\n", size)
			d.reader = d.Stream.Tip()
			if d.line(remote, c.line, c.line, c.after, size); d.text() != c.want {
				t.Errorf("%q in reads of %d: got %q, want %q", c.after, size, d.text(), c.want)
			}
		}
	}
}

func TestNoSecondCopyOfALineTypedAfterAPromptAndALogLine(t *testing.T) {
	d := begin()
	d.Output([]byte("\r\nR1#\r\n[ 4.2] up\r\n"), d.now)
	d.reader = d.Stream.Tip()
	if d.line(remote, "show", "show", "\nR1#show\nR1#s", 1); d.text() != "R1#show\nR1#s" {
		t.Errorf("got %q", d.text())
	}
}

func TestHalfAnEchoIsHeldBackForASecond(t *testing.T) {
	for _, c := range []struct {
		after time.Duration
		idle  bool
		want  string
	}{{999 * time.Millisecond, false, ""}, {time.Second, false, "hel"}, {0, true, "hel"}} {
		d := begin()
		d.line(remote, "hello", "", "hel", 1)
		d.Review(ready.Observation{Reading: c.idle, EchoDue: true}, d.now)
		if d.Expire(d.now.Add(c.after)); d.text() != c.want {
			t.Errorf("%+v: got %q", c, d.text())
		}
	}
}
