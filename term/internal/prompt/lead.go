// Package prompt recognises what a program asks: its prompts, and its requests for a secret.
// It has no lock, clock or descriptor.
package prompt

import (
	"bytes"

	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// A prompt's lead is the part on its row that the pattern leaves out, such as the "bash-5.2"
// before "$ ". A reply without a last newline runs into it. So the lead is learnt
// from the prompts on the screen, and is the shortest that they allow.

// Leads holds the lead of each alternative of the prompts that Ask was given.
type Leads map[leadKey]string

type leadKey struct {
	prompt string
	index  int
}

func (l *Leads) set(key leadKey, lead string) {
	const most = 64
	if *l == nil || len(*l) >= most {
		*l = Leads{}
	}
	(*l)[key] = lead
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
	if known, ok := (*l)[key]; ok && bytes.HasSuffix(lead, []byte(known)) {
		return
	}
	prompt.Alternative(found.Index).Each(flat.Text[:found.Start], func(start, _ int) {
		if earlier := rowBefore(start); bytes.HasSuffix(lead, earlier) {
			lead = earlier
		}
	})
	l.set(key, string(lead))
}
