package video

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A take feeds a recorder with events, on a clock of its own.
type take struct {
	*Recorder
	now time.Time
}

func newTake(t testing.TB, cols, rows int, o Options) *take {
	if o.Path == "" {
		o.Path = t.TempDir() + "/out.gif"
	}
	r, err := Record(&term.Options{Cols: cols, Rows: rows}, o)
	must(t, err)
	return &take{r, time.Unix(1e9, 0)}
}

// play takes a duration as time that passes, a string as output, and an event as it is.
func (k *take) play(script ...any) *take {
	for _, item := range script {
		switch item := item.(type) {
		case time.Duration:
			k.now = k.now.Add(item)
		case string:
			k.listen(term.Event{Kind: term.EventOutput, Data: []byte(item), Time: k.now})
		case term.Event:
			item.Time = k.now
			k.listen(item)
		}
	}
	return k
}

func typed(text string) term.Event {
	return term.Event{Kind: term.EventInput, Action: "type", Text: text, State: term.Waiting}
}

func pressed(chord string) term.Event {
	return term.Event{Kind: term.EventInput, Action: "key", Text: chord, State: term.Waiting}
}

func noted(action, text string) term.Event {
	return term.Event{Kind: term.EventNote, Action: action, Text: text}
}

// frames gives each frame as its rows, joined by "/", then its footer and its milliseconds.
func (k *take) frames(t *testing.T) string {
	k.Stop()
	steps := withoutSecrets(k.steps, k.secrets)
	var texts []string
	var times []time.Duration
	must(t, k.options.pace(steps, newFooter(steps, k.cols, k.options.Keys), func(f render.Frame, d time.Duration) error {
		lines := f.Screen.Lines()
		if f.Typing != nil {
			lines[f.Typing.Cursor.Row-1] = f.Typing.Line(f.Typing.Cursor.Row)
		}
		text := strings.TrimRight(strings.Join(lines, "/"), "/")
		if f.Footer != nil {
			text += " [" + strings.Join(strings.Fields(f.Footer.Text()), " ") + "]"
		}
		if last := len(texts) - 1; last >= 0 && texts[last] == text {
			times[last] += d
		} else if d > 0 {
			texts, times = append(texts, text), append(times, d)
		}
		return nil
	}))
	for i := range texts {
		texts[i] += fmt.Sprint(" @", times[i].Milliseconds())
	}
	return strings.Join(texts, "\n")
}

const ms = time.Millisecond

func TestFrames(t *testing.T) {
	const alt = "\x1b[?1049h"
	enter := pressed("enter")
	for _, c := range []struct {
		name    string
		options Options
		script  []any
		want    string
	}{
		{"a line that went in one write is typed", Options{}, []any{"$ ", typed("ls -l"), enter, "ls -l\r\nfile\r\n$ "},
			"$ @1000|$ l @50|$ ls @100|$ ls - @50|$ ls -l @350|$ ls -l/file/$ @2000"},
		{"so is one that was sent as bytes", Options{Typing: 100 * ms, Pause: 100 * ms}, []any{"$ ", term.Event{Kind: term.EventInput, Action: "send", Data: []byte("世界\r")}, "世界\r\nok"},
			"$ @100|$ 世 @100|$ 世界 @130|$ 世界/ok @200"},
		{"typing wraps", Options{}, []any{"123456789$", typed("abcd"), "abcd"},
			"123456789$ @1000|123456789$a @50|123456789$ab @50|123456789$ab/c @50|123456789$ab/cd @2000"},
		{"typing pushes the rest of its line", Options{}, []any{alt + "az    |\x1b[1;2H", typed("ibc"), "bcz\b"},
			"az    | @1000|abz   | @50|abcz  | @2000"},
		{"what is not echoed is not typed", Options{}, []any{"pw: ", typed("abc"), enter, "\r\nno abc"}, "pw: @1000|pw:/no abc @2000"},
		{"a slow echo shows once", Options{}, []any{"$ ", typed("abc"), 200 * ms, "a", 200 * ms, "b", 200 * ms, "c"}, "$ @1000|$ a @50|$ ab @50|$ abc @2050"},
		{"a half-drawn screen is left out", Options{}, []any{alt + "one", pressed("a"), "\x1b[H\x1b[2Jt", 40 * ms, "wo", 500 * ms, "\rsix"},
			"one @1000|two @500|six @2000"},
		{"so is a synchronized update, however slow", Options{}, []any{alt + "one", pressed("a"), "\x1b[?2026h\rt", 300 * ms, "w", 300 * ms, "o\x1b[?2026l"},
			"one @1600|two @2000"},
		{"a wait is cut", Options{Idle: 500 * ms}, []any{time.Minute, "a", time.Hour, "b"}, "a @500|ab @2000"},
		{"a sleep holds a result", Options{}, []any{"a", 1500 * ms, pressed("x"), "b"}, "a @1500|ab @2000"},
		{"captions and keys", Options{Keys: true}, []any{"a", noted(NoteCaption, "Go down"), pressed("down"), "b", pressed("down"), "c", noted(NoteCaption, "")},
			"a [Go down] @1000|ab [Go down down] @300|abc [Go down down ×2] @1000|abc [] @2000"},
		{"unrecorded steps", Options{}, []any{"$ ", noted(NoteHide, ""), typed("x"), "x", noted(NoteShow, ""), pressed("a"), "a",
			noted(NoteHide, ""), noted(NoteHide, ""), "b", noted(NoteShow, ""), time.Minute, "c", noted(NoteShow, "")},
			"$ x @1000|$ xa @1000|$ xabc @2000"},
		{"the blank screen that a program leaves", Options{}, []any{alt + "a", pressed("q"), "\x1b[?1049l"}, "a @3000"},
	} {
		if got := strings.ReplaceAll(newTake(t, 12, 3, c.options).play(c.script...).frames(t), "\n", "|"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestALineIsTypedInTheFieldThatHadTheFocus(t *testing.T) {
	k := newTake(t, 12, 1, Options{}).play("\x1b[?1049h\x1b[?25l\x1b[44m│ User    │", typed("ada"), pressed("enter"), "\r\x1b[40m  ada      ")
	k.Stop()
	var rows []string
	must(t, k.options.pace(k.steps, new(footer), func(f render.Frame, _ time.Duration) error {
		if f.Typing != nil {
			rows = append(rows, render.Row(f.Typing, 1))
		}
		return nil
	}))
	for _, text := range []string{"a  ", "ad ", "ada"} {
		if want := "\x1b[0;44m│ " + text + "     │\x1b[0m "; !slices.Contains(rows, want) {
			t.Errorf("%q is not among %q", want, rows)
		}
	}
}

func TestOutputThatGoesOnIsSpedUp(t *testing.T) {
	k := newTake(t, 12, 1, Options{Idle: time.Second})
	for i := range 36000 {
		k.play(fmt.Sprint("\r", i), 100*ms)
	}
	if n := len(k.current().shots); n > mostShots {
		t.Errorf("%d shots are kept", n)
	}
	frames, total := strings.Split(k.frames(t), "\n"), 0
	for _, frame := range frames {
		var number, length int
		_, err := fmt.Sscanf(frame, "%d @%d", &number, &length)
		must(t, err)
		total += length
	}
	if len(frames) < 30 || total < 4500 || total > 5100 || !strings.HasPrefix(frames[len(frames)-1], "35999 ") {
		t.Errorf("%d ms: %q", total, frames)
	}
}

func TestNoFrameHoldsAPieceOfALaterSecret(t *testing.T) {
	const alt = "\x1b[?1049h"
	for name, script := range map[string][]any{
		"typed":            {"$ ", typed("x QWZXJK"), pressed("enter"), "x QWZXJK\r\n"},
		"wrapped":          {"123456789$", typed("QWZXJK"), "QWZXJK"},
		"typed in pieces":  {"$ ", typed("QW"), "QW", typed("ZXJ"), "ZXJ", pressed("K"), "K"},
		"key by key":       {alt + "$ ", pressed("Q"), pressed("W"), typed("ZXJK"), "\r\nok"},
		"printed slowly":   {"a\r\nb\r\nQWZX", time.Second, "JK\r\n"},
		"taken back":       {"$ QWZXJK", pressed("backspace"), "\b \b", pressed("ctrl+w"), "\b\b\b\b\x1b[K"},
		"scrolled in part": {"1234567890QWZXJK\r\n", time.Second, "a\r\nb"},
		"in a caption":     {"a", noted(NoteCaption, "it is QWZXJK")},
	} {
		k := newTake(t, 12, 3, Options{Keys: true}).play(script...)
		k.secrets.Add("QWZXJK")
		if got := k.frames(t); strings.ContainsAny(got, "QWZXJK") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestTheSameEventsGiveTheSameBytes(t *testing.T) {
	for _, name := range []string{"out.gif", "out.svg"} {
		var files [2][]byte
		for i := range files {
			k := newTake(t, 40, 12, Options{Path: t.TempDir() + "/" + name, Keys: true, Picture: render.Options{Window: true}})
			must(t, k.play("╭─ $ ", typed("ls"), pressed("enter"), "ls\r\n"+gradient(40, 10), time.Second, "\x1b]11;#ffffff\a").Save(t.Context()))
			var err error
			files[i], err = os.ReadFile(k.options.Path)
			must(t, err)
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestAnyEventsGiveAVideo(t *testing.T) {
	path := t.TempDir() + "/out.svg"
	texts := []string{"a", "ab", "iab", "世界", "a b c d e", "e\u0301", " ", "\t"}
	items := []any{"\r\n", "\b", "\x1b[H", "\x1b[2J", "\x1b[?1049h", "\x1b[?2026h", "\x1b[?2026l", "\x1b[7m", "\x1b[?25l", 30 * ms, 5 * time.Second,
		pressed("enter"), pressed("a"), noted(NoteHide, ""), noted(NoteShow, ""), noted(NoteCaption, "世界 and more"),
		term.Event{Kind: term.EventResize, Cols: 1, Rows: 1}, term.Event{Kind: term.EventResize, Cols: 9, Rows: 4},
		term.Event{Kind: term.EventInput, Action: "person"}, term.Event{Kind: term.EventSettled}, term.Event{Kind: term.EventExit}}
	for _, text := range texts {
		items = append(items, text, typed(text))
	}
	rapid.Check(t, func(r *rapid.T) {
		k := newTake(t, rapid.IntRange(1, 6).Draw(r, "cols"), 2, Options{Path: path, Keys: true, Picture: render.Options{Window: true}})
		k.play(rapid.SliceOfN(rapid.SampledFrom(items), 0, 40).Draw(r, "events")...).secrets.Add(rapid.SampledFrom(texts).Draw(r, "secret"))
		if err := k.Save(t.Context()); err != nil {
			r.Fatal(err)
		}
		if file, _ := os.ReadFile(path); !bytes.HasPrefix(file, []byte("<svg ")) || !bytes.HasSuffix(file, []byte("</svg>\n")) {
			r.Fatalf("the file holds %q", file)
		}
	})
}

// gradient is output with text on many colours.
func gradient(cols, rows int) (output string) {
	for i := range cols * rows {
		output += fmt.Sprintf("\x1b[48;2;%d;%d;%dm%c", i%cols*255/cols, i/cols*255/rows, i%256, 'a'+i%26)
	}
	return output + "\x1b[m"
}

func screenOf(cols, rows int, output string) *vt.Screen {
	return render.Label(cols, rows, "\x1b[?7h"+output)
}
