package prompt

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// promptStarts are what shells write just before a prompt, the surest first.
var promptStarts = []func() *regexp.Regexp{
	// zsh and fish get to the start of a row with a mark, a row of blanks, and a blank over where the mark may be.
	lazy(`([%#⏎¶~](\x1b(\[[\d;]*m|\(B))*)? +\r[⏎¶~]? {1,2}\r| +\r\r\r`),
	lazy(`\x1b\]133;A`),
	lazy(`\x1b\[\?2004h`), // readline turns bracketed paste on
}

// Reply returns what came before the prompt that ends some output, with each line as it finally reads.
func (l *Leads) Reply(output *stream.Reader, prompt match.Pattern) string {
	const longest, mostRows = 4 << 10, 3
	raw := output.Tail(longest, true)
	for _, start := range promptStarts {
		all := start().FindAllIndex(raw, -1)
		if all == nil {
			continue
		}
		// An editor may paint its prompt several times, and its suggestions between.
		for _, at := range all {
			drawn := output.Tail(len(raw)-at[1], false)
			_, prompts := prompt.Find(drawn, nil)
			if prompts && bytes.Count(drawn, []byte{'\n'}) < mostRows && !bytes.Contains(raw[at[1]:], []byte("\x1b[?2004l")) {
				return output.Final(len(raw) - at[0])
			}
		}
	}
	return l.cut(output.Final(0), prompt)
}

// cut removes the last prompt from a text, and all after it.
func (l *Leads) cut(text string, prompt match.Pattern) string {
	found, ok := lastMatch(text+" ", prompt) // a blank at its end may have been lost to an erasure
	if exact, matched := lastMatch(text, prompt); matched && (!ok || exact.Start >= found.Start) {
		found, ok = exact, true
	}
	if !ok {
		return text[:strings.LastIndexByte(text, '\n')+1]
	}
	before := text[:min(found.Start, len(text))]
	start := strings.LastIndexByte(before, '\n') + 1
	lead, known := l.leads[leadKey{prompt.String(), found.Index}]
	if strings.HasPrefix(found.Text, "\n") || known && strings.HasSuffix(before[start:], lead) {
		return strings.TrimSuffix(before, lead)
	}
	// It has changed, as with the folder, or is a new one. It starts as it did, or else with its row.
	for n := len(lead); n >= 2; n-- {
		if at := strings.LastIndex(before[start:], lead[:n]); at >= 0 {
			return before[:start+at]
		}
	}
	if !known && prompt.Literals() != nil && strings.TrimSpace(found.Text) == "" { // a line end is no part of a row
		return before
	}
	return before[:start]
}

// lastMatch searches only the end of a long text.
func lastMatch(text string, prompt match.Pattern) (last match.Found, ok bool) {
	const longest = 16 << 10
	from := strings.LastIndexByte(text[:max(len(text)-longest, 0)], '\n') + 1
	tail, end := []byte(text[from:]), -1
	prompt.Each(tail, func(_, e int) { end = max(end, e) })
	last, ok = prompt.Find(tail, func(_, e int) bool { return e == end })
	last.Start += from
	return last, ok
}

// ScreenReply is Reply within a multiplexer, whose output is a painting of its screen. It takes the rows of the
// cursor's pane between the line's echo and the prompt, and returns false if that echo is out of sight.
func (l *Leads) ScreenReply(s *vt.Screen, from *vt.Screen, line string, prompt match.Pattern) (string, bool) {
	rows := strings.Split(textAbove(s), "\n")
	above := l.rowsAbove(rows, s.Cursor.Row < s.Rows-2, prompt)
	typedAt := textAbove(from)
	echo := squeeze(typedAt[strings.LastIndexByte(typedAt, '\n')+1:] + line)
	for first := range slices.Backward(rows[:len(rows)-1]) {
		shown := ""
		for last := first; last < len(rows)-1 && strings.HasPrefix(echo, shown); last++ {
			// A prompt on the right, or a suggestion, may follow the line.
			if shown += squeeze(rows[last]); strings.HasPrefix(shown, echo) && squeeze(rows[first]) != "" {
				reply := slices.Delete(rows[last+1:], max(len(rows)-last-2-above, 0), len(rows)-last-2)
				return l.cut(strings.Join(reply, "\n"), prompt), true
			}
		}
	}
	return "", false
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// Ends reports whether only blanks and log lines follow a prompt.
func Ends(after []byte) bool {
	return !slices.ContainsFunc(strings.Split(string(after), "\n"), func(line string) bool {
		return strings.TrimSpace(line) != "" && !logLine().MatchString(line)
	}) && (len(bytes.TrimSpace(after)) > 0 || !bytes.Contains(after, []byte{'\n'}))
}
