package trace

import (
	"fmt"
	"slices"
	"strings"
	"weak"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// A Shot is the screen of a terminal.
type Shot struct {
	// Label is the terminal's name. In a failure that was Redacted it is the whole caption.
	Label  string
	Screen *term.Screen

	of     *entry
	ending string
}

// A numbering numbers the terminals that have the same name, in the order in which it meets them.
type numbering struct {
	entries map[weak.Pointer[term.Terminal]]*entry
	counts  map[string]*int
}

type entry struct {
	number   int
	namesake *int // how many there are of that name
}

func (r *numbering) enter(t *term.Terminal) *entry {
	if r.entries == nil {
		r.entries, r.counts = map[weak.Pointer[term.Terminal]]*entry{}, map[string]*int{}
	}
	key := weak.Make(t)
	if r.entries[key] == nil {
		name := t.Description()
		if r.counts[name] == nil {
			r.counts[name] = new(0)
		}
		*r.counts[name]++
		r.entries[key] = &entry{*r.counts[name], r.counts[name]}
	}
	return r.entries[key]
}

func (r *numbering) shotOf(t *term.Terminal) Shot {
	shot := Shot{Label: t.Description(), Screen: t.Screen(), of: r.enter(t)}
	if exit, done := t.Exit(); done {
		shot.ending = ", which " + exit.String()
	}
	return shot
}

// newest returns the screens of the last few terminals.
func (r *numbering) newest(terminals []*term.Terminal) (shots []Shot) {
	for i, t := range terminals {
		if r.enter(t); i >= len(terminals)-maxShots {
			shots = append(shots, r.shotOf(t))
		}
	}
	return shots
}

func (s Shot) caption(secrets *term.Secrets) string {
	const longest = 60
	name := strings.Join(strings.Fields(secrets.Redact(s.Label)), " ")
	name = displaywidth.TruncateString(luaapi.Printable(name), longest, "…")
	if s.of != nil && *s.of.namesake > 1 {
		name += fmt.Sprint(" #", s.of.number)
	}
	return name + s.ending
}

// usedRows returns how many rows lie above the blank ones at the bottom of a screen. The cursor's is not blank.
func usedRows(s *term.Screen) int {
	for row := s.Rows; row > s.Cursor.Row; row-- {
		if slices.ContainsFunc(slices.Collect(s.Runs(row)), func(run vt.Run) bool {
			return strings.Trim(run.Text, " ") != "" || run.Style != vt.Style{}
		}) {
			return row
		}
	}
	return max(s.Cursor.Row, 1)
}
