// Package prompt recognises what a program asks: its prompts, and its requests for a secret.
// It has no lock, clock or descriptor.
package prompt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// A prompt's lead is the part on its row that the pattern leaves out, such as the "bash-5.2"
// before "$ ". A reply without a last newline runs into it. So the lead is learnt
// from the prompts on the screen, and is the shortest that they allow.

// Leads holds what is known of the prompts that Ask was given. The zero value is ready.
type Leads struct {
	leads   map[leadKey]string // of each alternative
	tall    string             // the pattern of a prompt that has more rows above its last
	heading int                // and how many
}

type leadKey struct {
	prompt string
	index  int
}

func (l *Leads) set(key leadKey, lead string) {
	const most = 64
	if l.leads == nil || len(l.leads) >= most {
		l.leads = map[leadKey]string{}
	}
	l.leads[key] = lead
}

// Learn notes the lead of the prompt at the cursor, if there is one. All before the match
// on its row counts, unless that ends in a lead that is known, or that an earlier prompt shows.
func (l *Leads) Learn(s *vt.Screen, prompt match.Pattern) {
	flat := s.Flatten(vt.Region{})
	found, ok := prompt.Find(flat.Text, AtCursor(flat))
	if !ok {
		return
	}
	rowBefore := func(at int) []byte { return flat.Text[bytes.LastIndexByte(flat.Text[:at], '\n')+1 : at] }
	key, lead := leadKey{prompt.String(), found.Index}, rowBefore(found.Start)
	if known, ok := l.leads[key]; ok && bytes.HasSuffix(lead, []byte(known)) {
		return
	}
	prompt.Alternative(found.Index).Each(flat.Text[:found.Start], func(start, _ int) {
		if earlier := rowBefore(start); bytes.HasSuffix(lead, earlier) {
			lead = earlier
		}
	})
	l.set(key, string(lead))
}

// rowsAbove returns how many rows a shell's prompt has above the last of some rows, where a multiplexer hides the
// shell's own mark of its start. Its corners may show that. So does a pane that has not scrolled, if
// all that stands above its first prompt also stands above the second.
func (l *Leads) rowsAbove(rows []string, unscrolled bool, prompt match.Pattern) int {
	const most = 2
	last := rows[len(rows)-1]
	if l.tall == prompt.String() {
		return l.heading
	} else if len(rows) > 1 && lowerCorner().MatchString(last) && upperCorner().MatchString(rows[len(rows)-2]) {
		return 1
	}
	prompts := func(row string) bool { return strings.HasPrefix(row+" ", last) }
	first := slices.IndexFunc(rows, prompts)
	if sign, _ := lastSign(last); !unscrolled || first < 1 || first > most || !Shell(last) || sign == '>' {
		return 0
	}
	second := first + 1 + slices.IndexFunc(rows[first+1:], prompts)
	if second <= 2*first || !slices.Equal(rows[:first], rows[second-first:second]) {
		return 0
	}
	l.tall, l.heading = prompt.String(), first
	return first
}

var upperCorner, lowerCorner = lazy(`^[┌╭]─`), lazy(`^[└╰]─`)
