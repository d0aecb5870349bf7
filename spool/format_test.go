package spool

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/skhost/skhost/term/key"
)

func TestLines(t *testing.T) {
	for _, text := range []string{
		"TEXT: a \n\nb\rc\n", "TEXT: a \r\n\r\nb\rc\r\r\n", "\ufeffTEXT: a \n\nb\rc",
	} {
		var got []string
		for number, line := range (&File{Data: []byte(text)}).Lines() {
			got = append(got, fmt.Sprint(number, " ", line))
		}
		wantEqual(t, got, "1 TEXT: a ", "3 b\rc")
	}
}

var requests = map[string]Request{
	"TEXT: a:b ":          {Verb: Text, Text: " a:b "},
	"text:a":              {Verb: Text, Text: "text:a"},
	"KEY":                 {Verb: Text, Text: "KEY"},
	"READY":               {Verb: Text, Text: "READY"},
	"# no comment":        {Verb: Text, Text: "# no comment"},
	"@../x READ":          {Verb: Text, Text: "@../x READ"},
	"@a-1._ KEY:ctrl+c":   {ID: "a-1._", Verb: Key, Text: "ctrl+c"},
	"@a hello":            {ID: "a", Verb: Text, Text: "hello"},
	"PROMPT:":             {Verb: Prompt},
	"@r READ":             {ID: "r", Verb: Read},
	"READ:5":              {Verb: Read, Lines: 5},
	"READ:all":            {Verb: Read, All: true},
	"WAITFOR:500|20|a|b ": {Verb: WaitFor, Text: "a|b ", Timeout: 500 * time.Millisecond, Settle: 20 * time.Millisecond},
	"WAITFOR:||a":         {Verb: WaitFor, Text: "a", Timeout: DefaultTimeout},
	"WAITFOR:0|0|a":       {Verb: WaitFor, Text: "a", Timeout: time.Millisecond},
}

func TestParseRequest(t *testing.T) {
	for line, want := range requests {
		if got, err := ParseRequest(line); err != nil || got != want {
			t.Errorf("ParseRequest(%q) = %+v, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"KEY:": "one chord", "KEY:entr": `"enter"`, "READ:-1": "number of lines", "WAITFOR:ready": "<timeout ms>", "TEXT:\xff": "invalid UTF-8",
		"WAITFOR:99999999999999999|0|a": "<timeout ms>", "@" + strings.Repeat("a", 300) + " READ": "bad id",
	} {
		_, err := ParseRequest(line)
		wantError(t, err, want)
	}
}

func TestEncodeRequest(t *testing.T) {
	for r, want := range map[Request]string{
		{Verb: Text, Text: "a\r\nKEY:ctrl+c\n"}:              "TEXT:a KEY:enter TEXT:KEY:ctrl+c KEY:enter",
		{Verb: Text}:                                         "TEXT:",
		{Verb: Prompt, Text: "a\n\nREAD", ID: "p"}:           "TEXT:a KEY:enter KEY:enter @p PROMPT:READ",
		{Verb: WaitFor, Text: "$", Settle: time.Microsecond}: "WAITFOR:30000|1|$",
	} {
		lines, err := r.Encode()
		must(t, err)
		wantEqual(t, []string{strings.Join(lines, " ")}, want)
	}
	for r, want := range map[Request]string{
		{Verb: Key, Text: "a\nTEXT:b"}: "one chord", {Verb: WaitFor, Text: "a\nb"}: "line break", {Verb: Read, ID: "../x"}: "bad id",
		{Verb: Read, Lines: -1}: "-1", {Verb: WaitFor, Timeout: -1}: "cannot wait", {}: "unknown verb",
	} {
		_, err := r.Encode()
		wantError(t, err, want)
	}
}

var actions = map[string]Action{
	"save":                    {Verb: "save"},
	"@d def:20:10":            {ID: "d", Verb: "def", Payload: "20:10"},
	`cmd:a.b [{"text":"\n"}]`: {Verb: "cmd", Payload: `a.b [{"text":"\n"}]`},
	`INSERT+:"<a>\nrun:b\r"`:  {Verb: "insert", Payload: "<a>\nrun:b\r"},
	`CREATE+:["a b","c"]`:     {Verb: "create", Payload: "a b", Body: "c"},
}

func TestActions(t *testing.T) {
	for line, want := range actions {
		if got, err := ParseAction(line); err != nil || got != want {
			t.Errorf("ParseAction(%q) = %+v, %v", line, got, err)
		}
		if got, err := want.Encode(); err != nil || got != line {
			t.Errorf("%+v encodes as %q, %v", want, got, err)
		}
	}
	for line, want := range map[string]string{
		"two words": "verb:payload", "@../x save": "verb:payload", "insert+:a": "JSON string", `create+:["a"]`: `["path","body"]`, "type:\xff": "invalid UTF-8",
	} {
		_, err := ParseAction(line)
		wantError(t, err, want)
	}
}

// wire passes lines through a spool file's content.
func wire(t *testing.T, lines ...string) (back []string) {
	data, err := appendLines(nil, lines)
	must(t, err)
	for _, line := range (&File{Data: data}).Lines() {
		back = append(back, line)
	}
	return back
}

func FuzzRequest(f *testing.F) {
	for line := range requests {
		f.Add(line)
	}
	f.Add("a\r\n\nKEY:ctrl+c\r")
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > MaxFileSize/20 {
			return
		}
		// Whatever parses comes back the same.
		r, err := ParseRequest(text)
		if r.ID != "" && (!isWord(r.ID) || len(r.ID) > maxID) {
			t.Fatalf("the id %q could leave the reply folder", r.ID)
		}
		if err == nil && !strings.ContainsAny(text, "\r\n") {
			lines, err := r.Encode()
			must(t, err)
			back, err := ParseRequest(wire(t, lines...)[0])
			if r.Verb == Key { // which is spelled anew
				was, _ := key.Parse(r.Text)
				if now, _ := key.Parse(back.Text); now.Physical() == was.Physical() || back.Text == was.Text() {
					back.Verb, back.Text = r.Verb, r.Text
				}
			}
			if err != nil || back != r {
				t.Fatalf("%+v came back as %+v, %v", r, back, err)
			}
		}
		if !utf8.ValidString(text) {
			return
		}
		// Any text arrives as text and Enter, and nothing else.
		lines, err := Request{Verb: Text, Text: text}.Encode()
		must(t, err)
		var typed strings.Builder
		for _, line := range wire(t, lines...) {
			switch r, err := ParseRequest(line); {
			case r == Request{Verb: Key, Text: "enter"}:
				typed.WriteString("\n")
			case err == nil && r.Verb == Text && r.ID == "":
				typed.WriteString(r.Text)
			default:
				t.Fatalf("text became %+v, %v", r, err)
			}
		}
		wantEqual(t, []string{typed.String()}, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	})
}

func FuzzAction(f *testing.F) {
	for line := range actions {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > MaxFileSize/20 || !utf8.ValidString(text) {
			_, _ = ParseAction(text)
			return
		}
		all := []Action{{Verb: "insert", Payload: text}, {Verb: "create", Payload: text, Body: text}}
		if a, err := ParseAction(text); err == nil {
			all = append(all, a)
		}
		for _, a := range all {
			line, err := a.Encode()
			must(t, err)
			if back, err := ParseAction(wire(t, line)[0]); err != nil || back != a {
				t.Fatalf("%+v came back as %+v, %v", a, back, err)
			}
		}
	})
}

func TestKeysAreSpelledAsTheForkTakesThem(t *testing.T) {
	for chord, want := range map[string]string{
		"ctrl+c": "KEY:ctrl+key_c", "q": "KEY:key_q", "Q": "KEY:shift+key_q", "?": "KEY:shift+slash", "alt+1": "KEY:alt+digit_1",
		"Return ": "KEY:enter", " ": "KEY:space", "up": "KEY:arrow_up", "pgdn": "KEY:page_down", "é": "TEXT:é",
		"kp_enter": "KEY:numpad_enter", "kp_1": "KEY:numpad_1", "ctrl+left_bracket": "KEY:ctrl+bracket_left",
		"grave_accent": "KEY:backquote", "apostrophe": "KEY:quote", "zero": "KEY:digit_0", "left_super": "KEY:meta_left",
	} {
		if lines, err := (Request{Verb: Key, Text: chord}).Encode(); err != nil || lines[0] != want {
			t.Errorf("%q: got %q, %v; want %q", chord, lines, err, want)
		}
	}
}

func TestAFileWithCRLineEnds(t *testing.T) {
	jobs := parseJobs(&File{Data: []byte("TEXT:ls\rKEY:enter \r")})
	if len(jobs) != 2 || jobs[0].Text != "ls" || jobs[1].Request != (Request{Verb: Key, Text: "enter"}) || jobs[1].err != nil {
		t.Errorf("got %+v", jobs)
	}
}
