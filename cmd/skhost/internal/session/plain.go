package session

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// redactLines finds also the secrets that go on in another line.
func redactLines(t *term.Terminal, lines []string) []string {
	return strings.Split(t.Secrets().Redact(strings.Join(lines, "\n")), "\n")
}

// scrollback returns the last lines that ended above the screen.
func scrollback(t *term.Terminal, n int) (lines []string) {
	onScreen := len(t.Recent(math.MaxInt64).OnScreen)
	all, _ := t.History(term.HistoryOptions{Lines: min(n, math.MaxInt32) + onScreen})
	return redactLines(t, all)[:max(len(all)-onScreen, 0)]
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
		answer.Error = strings.TrimSpace(r.Truncated)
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
		v := r.shown()
		v.Detail = c.inWords(v.Detail)
		text := strings.Join(append(v.History, strings.TrimRight(v.screen.Text(), " \n")), "\n")
		if t := v.of.terminal; !v.screen.Alt && (v.whole || asJSON) {
			v.of.printed.skip(t)
		} else if !v.screen.Alt {
			lines, same, lost := v.of.printed.advance(t)
			if lost > 0 {
				add(fmt.Sprintf("[%d earlier rows have left the scrollback]", lost))
			}
			if same < len(lines) || status == 0 { // a failure needs a screen
				text = strings.Join(redactLines(t, lines)[same:], "\n")
			}
		}
		add(text)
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
	parts := []string{cmp.Or(v.of.listedAs, v.of.terminal.Name()) + ": " + string(v.State)}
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
