package listen

import (
	"fmt"
	"strings"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// End closes w. If t's program has ended, it first leaves the last screen and the status in the spool.
func End(w *spool.Watcher, t *term.Terminal) {
	defer w.Close()
	exit, exited := t.Exit()
	if !exited {
		return
	}
	screen := t.Screen()
	w.End(spool.Ending{
		Summary: fmt.Sprintf("%s %v", t.Name(), exit), Status: exit.Status(),
		Surface: surface(t, screen), History: strings.Split(history(t, 0), "\n"), Drawing: drawing(t, screen),
	})
}

func surface(t *term.Terminal, screen *term.Screen) string {
	return strings.TrimRight(t.Secrets().RedactScreen(screen).Text(), "\n")
}

func history(t *term.Terminal, count int) string {
	lines, _ := t.History(term.HistoryOptions{Lines: count})
	return t.Secrets().Redact(strings.Join(lines, "\n"))
}

func drawing(t *term.Terminal, screen *term.Screen) *spool.Drawing {
	return &spool.Drawing{Cols: screen.Cols, Rows: screen.Rows, VT: t.Secrets().RedactScreen(screen).VT()}
}
