package term

import (
	"testing"
	"time"

	"github.com/skhost/skhost/term/vt"
)

// Root sees into every program, so the looks are made up.
func TestAHiddenProgramWantsInputOnceItPrompts(t *testing.T) {
	for _, c := range []struct {
		name, output                 string
		canonical, echoing, answered bool
		want                         bool
	}{
		{name: "a line editor's prompt", output: "> ", answered: true, want: true},
		{name: "a finished line", output: "working\r\n", answered: true},
		{name: "the prompt from before the last input", output: "> "},
		{name: "half of an echo", output: "> slee", answered: true, echoing: true},
		{name: "progress in canonical mode", output: "working... ", answered: true, canonical: true},
	} {
		emu, err := vt.New(vt.Config{Cols: 20, Rows: 3})
		if err != nil {
			t.Fatal(err)
		}
		emu.Feed([]byte(c.output))
		l := look{Hidden: true, screen: emu.Screen(), echoing: c.echoing}
		if l.canonical = c.canonical; c.answered {
			l.traffic.count++
		}
		r := readiness{typist: new(typist)}
		l.traffic.last = time.Now().Add(-keyGap)
		// If this goroutine was held up for the quiet window, any program would be taken to want input.
		if got := r.wanted(l); got != c.want && (c.want || !r.restful(l)) {
			t.Errorf("after %s, it wants input: %v", c.name, got)
		}
	}
}
