package repl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/peterh/liner"
	lua "github.com/yuin/gopher-lua"
	xterm "golang.org/x/term"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/render"
)

// A view writes to the person. All text from a program or a script passes through it, and stays text.
type view struct {
	out     io.Writer
	secrets *term.Secrets
	color   bool
	last    map[*term.Terminal]string // the box that was last shown
	shown   string                    // the last box that was shown for this line
}

func newView(out io.Writer, secrets *term.Secrets) view {
	return view{out: out, secrets: secrets, last: map[*term.Terminal]string{},
		color: isTerminal(os.Stdout) && liner.TerminalSupported() && os.Getenv("NO_COLOR") == ""}
}

// size returns that of the person's terminal, or zeros.
func size() (cols, rows int) {
	cols, rows, _ = xterm.GetSize(int(os.Stdout.Fd()))
	return cols, rows
}

// room returns 80x24, or less if the box, a note and two prompts would not fit.
func (v *view) room() (cols, rows int) {
	if cols, rows = size(); cols < 22 || rows < 10 {
		return 80, 24
	}
	return min(cols-2, 80), min(rows-4, 24)
}

func (v *view) safe(text string) string { return luaapi.Printable(v.secrets.Redact(text)) }

func (v *view) note(text string) {
	if text = v.safe(text); v.color {
		text = "\x1b[2m" + text + "\x1b[m"
	}
	fmt.Fprintln(v.out, text)
}

// box cuts a screen that is wider than the person's, on which each row would wrap.
func (v *view) box(s *term.Screen) string {
	s = v.secrets.RedactScreen(s)
	cols, _ := size()
	if cols < 22 || s.Cols+2 <= cols {
		return render.Box(s.Screen, v.color)
	}
	box := render.Box(s.Crop(term.Region{Cols: cols - 2}), v.color)
	box = strings.Replace(box, fmt.Sprintf("%dx%d", cols-2, s.Rows), fmt.Sprintf("%*dx%d", len(fmt.Sprint(cols-2)), s.Cols, s.Rows), 1)
	if strings.TrimSpace(s.Crop(term.Region{Col: cols - 1}).Text()) != "" {
		box += fmt.Sprintf("\n(%d more columns do not fit in this window)", s.Cols+2-cols)
	}
	return box
}

// screen shows a terminal, and says what its program is doing unless that is waiting for input.
func (v *view) screen(t *term.Terminal, label string) {
	if label != "" {
		v.note(label)
	}
	state, sentence := t.State()
	box := v.box(t.Screen())
	v.last[t], v.shown = box, box
	if fmt.Fprintln(v.out, box); state == term.Busy || state == term.Ended {
		v.note(sentence)
	}
}

func (v *view) changedScreen(t *term.Terminal, label string) {
	if v.box(t.Screen()) != v.last[t] {
		v.screen(t, label)
	}
}

func (v *view) values(values []lua.LValue, show func(lua.LValue) string) {
	var texts []string
	for _, value := range values {
		if s := luaapi.ScreenOf(value); s == nil {
			texts = append(texts, v.safe(show(value)))
		} else if box := v.box(s); box != v.shown {
			fmt.Fprintln(v.out, box)
		}
	}
	if texts != nil {
		fmt.Fprintln(v.out, strings.Join(texts, "\t"))
	}
}

func (v *view) failure(err error) {
	text := err.Error()
	if errors.Is(err, errInterrupted) {
		text = "Stopped. The programs are still there."
		if isTerminal(os.Stderr) {
			text = " " + text // after the terminal's ^C
		}
	} else if e, ok := errors.AsType[*luaapi.Error](err); ok {
		// The line that was just typed needs no position, and its screen should fit.
		brief := *e
		if brief.Screen != nil && v.color {
			fmt.Fprintln(v.out, v.box(brief.Screen))
			brief.Screen = nil
		}
		if text = brief.Error(); isTerminal(os.Stdin) {
			text = strings.TrimPrefix(text, chunkName+":1: ")
		}
	}
	if text = v.safe(text); v.color && isTerminal(os.Stderr) {
		first, rest, more := strings.Cut(text, "\n")
		if text = "\x1b[31m" + first + "\x1b[m"; more {
			text += "\n" + rest
		}
	}
	fmt.Fprintln(os.Stderr, text)
}
