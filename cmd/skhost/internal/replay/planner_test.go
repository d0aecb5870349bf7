package replay

import (
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

// Each story is events, as "MILLISECONDS WHAT ARGUMENT". Input is named after what the program was doing.
func TestWaitsStandForPauses(t *testing.T) {
	for name, c := range map[string]struct{ story, want string }{
		"quick work needs none":       {"0 waiting a|5 idle|60000 waiting b", `t:key("a", "b")`},
		"slow work is waited out":     {"0 waiting a|5000 idle|60000 waiting b", `t:key "a"|t:settle { timeout = 20 }|t:key "b"`},
		"stillness alone needs text":  {"0 waiting a|10 prints Saved it|210 quiet|900 unknown b", `t:key "a"|t:wait "Saved it"|t:settle()|t:key "b"`},
		"late text that was read":     {"0 waiting a|5 idle|2000 prints Server up|2100 shown|3000 waiting b", `t:key "a"|t:wait "Server up"|t:key "b"`},
		"late text that was not":      {"0 waiting a|5 idle|2000 prints Server up|3000 waiting b", `t:key("a", "b")`},
		"type-ahead":                  {"0 waiting a|20 busy b", `t:key("a", "b")`},
		"an interrupt after text":     {"0 waiting a|50 prints Listening|900 busy ctrl+c", `t:key "a"|t:wait("Listening", { history = true })|t:key "ctrl+c"`},
		"an interrupt after silence":  {"0 waiting a|900 busy ctrl+c", `t:key "a"|t:settle { quiet = 0.3 }|t:key "ctrl+c"`},
		"an interrupt in a flood":     {"0 waiting a|600 prints 1|700 prints 2|800 prints 3|900 busy ctrl+c", `t:key "a"|t:discard()|t:expect(sk.re[[\S]])|t:key "ctrl+c"`},
		"a program that never stills": {"0 waiting a|2950 prints 1|3000 waiting b", `t:key("a", "b")`},
	} {
		emulator, _ := vt.New(vt.Config{Cols: 40, Rows: 5})
		script, began := Script{Secrets: new(term.Secrets)}, time.Now()
		p := &Planner{Program: script.Program("t"), secrets: script.Secrets, pause: &pause{began: began}, pacer: pacer{settles: true}}
		for event := range strings.SplitSeq(c.story, "|") {
			words := append(strings.SplitN(event, " ", 3), "")
			at, _ := time.ParseDuration(words[0] + "ms")
			e := term.Event{Time: began.Add(at), Screen: &term.Screen{Screen: emulator.Screen()}}
			switch what := words[1]; what {
			case "prints":
				emulator.Feed([]byte(words[2] + "\r\n"))
				e.Kind = term.EventOutput
			case "idle", "quiet":
				e.Kind, e.Grounds = term.EventSettled, term.Settled(what)
			case "shown":
				p.Shown(e.Screen)
			default:
				e.Kind, e.Action, e.Text, e.State, e.Began = term.EventInput, "key", words[2], term.State(what), e.Time
			}
			p.listen(e)
		}
		p.Flush()
		got := strings.ReplaceAll(strings.TrimSpace(script.String()), "\n", "|")
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
