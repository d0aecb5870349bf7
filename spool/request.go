package spool

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skhost/skhost/term/key"
)

// A Verb is the kind of a Request, spelled as in replies.
type Verb string

// The verbs of the Ghostty format.
const (
	Text    Verb = "text"    // type Text
	Key     Verb = "key"     // press the chord in Text
	Prompt  Verb = "prompt"  // type Text, then Enter
	Read    Verb = "read"    // return the screen
	WaitFor Verb = "waitfor" // wait for Text on the screen, or for stillness
)

// DefaultTimeout is how long a WaitFor that names no timeout lasts.
const DefaultTimeout = 30 * time.Second

// A Request is one line of the Ghostty format.
type Request struct {
	ID   string // asks for a reply under this name
	Verb Verb
	Text string // the text, the chord, or what to wait for

	Lines   int  // Read: only this many last lines; 0 for the screen
	All     bool // Read: the scrollback too
	Drawing bool // Read: the screen with its styles too. Only skhost's listeners know this

	Timeout time.Duration // WaitFor: when to give up. 0 is sent as DefaultTimeout, and never parsed
	Settle  time.Duration // WaitFor: the stillness that ends the wait; 0 for none
}

// ParseRequest reads one line. Verbs are upper case, and a line without one is
// text. With an error, the result holds as much of ID and Verb as was readable.
func ParseRequest(line string) (Request, error) {
	id, rest, err := cutID(line)
	r := Request{ID: id, Verb: Text, Text: rest}
	var bad error
	switch prefix, payload, colon := strings.Cut(rest, ":"); {
	case prefix == "READ":
		r.Verb, r.Text = Read, ""
		bad = r.parseRead(payload)
	case prefix == "WAITFOR" && colon:
		r.Verb = WaitFor
		bad = r.parseWaitFor(payload)
	case (prefix == "TEXT" || prefix == "KEY" || prefix == "PROMPT") && colon:
		r.Verb, r.Text = Verb(strings.ToLower(prefix)), payload
		if r.Verb == Key {
			r.Text = trimChord(payload)
			_, bad = parseChord(r.Text)
		}
	}
	return r, cmp.Or(err, bad)
}

func (r *Request) parseRead(payload string) error {
	payload = strings.TrimSpace(payload)
	if r.All, r.Drawing = payload == "all", payload == "drawing"; r.All || r.Drawing || payload == "" {
		return nil
	}
	n, err := strconv.ParseUint(payload, 10, 31)
	if err != nil {
		return fmt.Errorf(`READ takes a number of lines or "all", not %.40q`, payload)
	}
	r.Lines = int(n)
	return nil
}

func (r *Request) parseWaitFor(payload string) error {
	timeout, rest, _ := strings.Cut(payload, "|")
	settle, needle, _ := strings.Cut(rest, "|")
	timeoutMS, err1 := strconv.ParseUint(cmp.Or(timeout, strconv.FormatInt(DefaultTimeout.Milliseconds(), 10)), 10, 40)
	settleMS, err2 := strconv.ParseUint(cmp.Or(settle, "0"), 10, 40)
	if err1 != nil || err2 != nil {
		return fmt.Errorf("WAITFOR takes <timeout ms>|<settle ms>|<text>, not %.40q", payload)
	}
	r.Text = needle
	r.Timeout = time.Duration(max(timeoutMS, 1)) * time.Millisecond // a written 0 means one look
	r.Settle = time.Duration(settleMS) * time.Millisecond
	return nil
}

// trimChord removes the blanks around a chord, unless one of them is its key.
func trimChord(chord string) string {
	if _, err := key.Parse(chord); err == nil {
		return chord
	}
	return strings.Trim(chord, " \t")
}

func parseChord(chord string) (key.Chord, error) {
	if chord == "" || strings.ContainsAny(chord, "\r\n") {
		return key.Chord{}, fmt.Errorf("KEY takes one chord, such as ctrl+c, not %.40q", chord)
	}
	return key.Parse(chord)
}

// keyLine names the key by its place on the keyboard, since the Ghostty fork drops any other.
func keyLine(spelling string) (string, error) {
	spelling = trimChord(spelling)
	chord, err := parseChord(spelling)
	switch {
	case chord.Physical() != "":
		spelling = chord.Physical()
	case chord.Text() != "":
		return "TEXT:" + chord.Text(), err
	}
	return "KEY:" + spelling, err
}

// Encode returns the lines that carry r. Each line break in typed text becomes
// KEY:enter, so that what follows it stays text; the id goes on the last line.
// An unknown key is an error here, since nobody may be reading the listener's reports.
func (r Request) Encode() (lines []string, err error) {
	if !utf8.ValidString(r.Text) {
		return nil, fmt.Errorf("%w in %.60q", errEncoding, r.Text)
	}
	switch r.Verb {
	case Text, Prompt:
		lines = r.typedLines()
	case Key:
		lines = make([]string, 1)
		lines[0], err = keyLine(r.Text)
	case Read:
		switch lines = []string{"READ"}; {
		case r.Lines < 0:
			err = fmt.Errorf("cannot read %d lines", r.Lines)
		case r.Drawing:
			lines[0] += ":drawing"
		case r.All:
			lines[0] += ":all"
		case r.Lines > 0:
			lines[0] += ":" + strconv.Itoa(min(r.Lines, 1<<31-1))
		}
	case WaitFor:
		lines = []string{fmt.Sprintf("WAITFOR:%d|%d|%s", wireMS(cmp.Or(r.Timeout, DefaultTimeout)), wireMS(r.Settle), r.Text)}
		if r.Timeout < 0 || r.Settle < 0 {
			err = fmt.Errorf("cannot wait for %v", min(r.Timeout, r.Settle))
		} else if strings.Contains(r.Text, "\n") || strings.HasSuffix(r.Text, "\r") {
			err = fmt.Errorf("cannot wait for text with a line break: %.60q", r.Text)
		}
	default:
		err = fmt.Errorf("unknown verb %q", r.Verb)
	}
	if err == nil {
		lines[len(lines)-1], err = withID(r.ID, lines[len(lines)-1])
	}
	if err != nil {
		return nil, err
	}
	return lines, nil
}

func (r Request) typedLines() []string {
	var lines []string
	rest := strings.ReplaceAll(strings.ReplaceAll(r.Text, "\r\n", "\n"), "\r", "\n")
	for {
		text, after, broken := strings.Cut(rest, "\n")
		if !broken {
			break
		}
		if text != "" {
			lines = append(lines, "TEXT:"+text)
		}
		lines, rest = append(lines, "KEY:enter"), after
	}
	if r.Verb == Prompt {
		return append(lines, "PROMPT:"+rest)
	} else if rest != "" || lines == nil {
		return append(lines, "TEXT:"+rest)
	}
	return lines
}

// wireMS rounds up, since 0 has a meaning of its own, and stops at what
// parseWaitFor takes: 34 years.
func wireMS(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return min(int64((d-1)/time.Millisecond)+1, 1<<40-1)
}
