package session

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"unicode"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// printed is how much of the primary screen commands have printed. It is safe across goroutines.
type printed struct {
	mu    sync.Mutex
	top   int64    // the number of the screen's top row then
	lines []string // from there on
}

// news returns the lines from the first that has changed, and how many rows before them have left the scrollback unseen.
func (p *printed) news(t *term.Terminal) (text string, lost int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, same := t.Recent(p.top), 0
	for now.First == p.top && same < min(len(p.lines), len(now.Lines)) && p.lines[same] == now.Lines[same] {
		same++
	}
	if same == len(now.Lines) && same < len(p.lines) { // lines have gone, so show what ends the screen now
		same = max(same-1, 0)
	}
	lost = max(now.First-p.top-int64(len(p.lines)), 0)
	p.top, p.lines = now.Top, now.OnScreen
	// All of it is redacted, since a secret may start on a line that is left out.
	return strings.Join(strings.Split(t.Secrets().Redact(strings.Join(now.Lines, "\n")), "\n")[same:], "\n"), lost
}

// scrollback returns the last lines that ended above the screen.
func scrollback(t *term.Terminal, n int) (lines []string) {
	onScreen := len(t.Recent(math.MaxInt64).OnScreen)
	all, _ := t.History(term.HistoryOptions{Lines: min(n, math.MaxInt32) + onScreen})
	all = strings.Split(t.Secrets().Redact(strings.Join(all, "\n")), "\n")
	return all[:max(len(all)-onScreen, 0)]
}

// answer turns a step's reply into what a command prints.
func (c *call) answer(reply any, status int, asJSON bool) socket.Reply {
	var out strings.Builder
	answer := socket.Reply{Status: status}
	add := func(text string) {
		if text != "" {
			out.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	switch r := reply.(type) {
	case failure:
		answer.Error = r.Error
	case *exported:
		add(r.plain)
	case *luaReply:
		add(r.Output)
		for _, value := range r.Values {
			text := string(value)
			_ = json.Unmarshal(value, &text) // a string is printed bare
			add(text + "\n")
		}
		answer.Error = strings.TrimSpace(r.Error + "\n" + r.Truncated)
	}
	if r, ok := reply.(interface{ shown() *view }); ok && r.shown() != nil {
		v, lost := r.shown(), int64(0)
		v.Detail = c.inWords(v.Detail)
		text := strings.TrimRight(v.screen.Text(), " \n")
		if !v.screen.Alt {
			var news string
			if news, lost = v.of.printed.news(v.of.terminal); !v.whole && (news != "" || status == 0) { // a failure needs a screen
				text = news
			}
		}
		if lost > 0 && !v.whole {
			add(fmt.Sprintf("[%d earlier rows have left the scrollback]", lost))
		}
		add(strings.Join(append(v.History, text), "\n"))
		add(v.status())
	}
	if answer.Output, answer.Error = luaapi.Printable(out.String()), luaapi.Printable(answer.Error); asJSON {
		answer.Output, answer.Error = JSONLine(reply), ""
	}
	return answer
}

// JSONLine returns plain data as a line of JSON, with every control character escaped.
func JSONLine(value any) string {
	var line strings.Builder
	for _, r := range marshal(value) {
		if unicode.IsControl(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String() + "\n"
}

// status returns the line that ends a command's output.
func (v *view) status() string {
	parts := []string{v.of.listedAs + ": " + string(v.State)}
	if v.ExitCode != nil {
		parts[0] += fmt.Sprintf(" %d", *v.ExitCode)
	}
	if exit, _ := v.of.terminal.Exit(); v.Detail != "" && (v.ExitCode == nil || exit.Signal != 0) {
		parts = append(parts, strings.Join(strings.Fields(v.Detail), " "))
	}
	var selected []string
	for _, s := range v.Selected {
		selected = append(selected, luaapi.Quote(strings.Join(strings.Fields(s.Text), " ")))
	}
	if selected != nil {
		parts = append(parts, "selected "+strings.Join(selected, ", "))
	}
	return "[" + strings.Join(parts, "; ") + "]"
}

// inWords puts the names of commands in place of those of tools, in advice for a command's caller.
func (c *call) inWords(advice string) string {
	if c.conn == nil || !strings.Contains(advice, "_") {
		return advice
	}
	for _, step := range c.steps {
		if len(step.Commands) > 0 && strings.Contains(step.Name, "_") {
			advice = strings.ReplaceAll(advice, step.Name, "skhost "+step.Commands[0].Name)
		}
	}
	return advice
}
