// Package prompt recognises what a program asks: its prompts, and its requests for a secret.
// It has no lock, clock or descriptor.
package prompt

import (
	"bytes"
	"strings"
	"sync"

	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// A prompt's lead is the part on its row that the pattern leaves out, such as the "bash-5.2"
// before "$ ". A reply without a last newline runs into it. Where the two cannot be told
// apart the lead is taken to be the shorter, so that no reply loses text.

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

var (
	// lineFiller is how zsh and fish get to the start of a row before a prompt: a mark,
	// a row of blanks, and a blank over where the mark may be. What follows is the prompt.
	lineFiller = sync.OnceValue(func() match.Pattern { return mustRegexp(`[%#⏎¶~]? +\r[⏎¶~]? {1,2}\r`) })
	// bareFiller is that of a zsh without a mark, which only the raw output tells from a progress bar.
	bareFiller = sync.OnceValue(func() match.Pattern { return mustRegexp(` +\r`) })
)

// Trim removes the lead from the text before a match of an alternative. output ends with that prompt.
func (l *Leads) Trim(before string, prompt match.Pattern, index int, output *stream.Reader) string {
	const longest = 4 << 10
	raw, last := output.Tail(longest, true), strings.LastIndexByte(before, '\n')+1
	if strings.Contains(before[last:], " \r") {
		filler := lineFiller
		if bytes.Contains(raw[bytes.LastIndexByte(raw, '\n')+1:], []byte("  \r\r\r")) {
			filler = bareFiller
		}
		if found, ok := filler().Find([]byte(before[last:]), nil); ok {
			return before[:last+found.Start]
		}
	}
	key := leadKey{prompt.String(), index}
	// Readline turns bracketed paste on just before it draws a prompt.
	if start := bytes.LastIndex(raw, []byte("\x1b[?2004h")); start >= 0 && !bytes.Contains(raw[start:], []byte("\x1b[?2004l")) {
		drawn := output.Tail(len(raw)-start, false)
		if found, ok := prompt.Alternative(index).Find(drawn, nil); ok && strings.HasSuffix(before[last:], string(drawn[:found.Start])) {
			l.set(key, string(drawn[:found.Start]))
		}
	}
	return strings.TrimSuffix(before, (*l)[key])
}
