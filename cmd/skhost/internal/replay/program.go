package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// keysPerLine is the most chords in one call. A longer run of one chord becomes a loop.
const keysPerLine = 6

// A Program adds the steps of one terminal to a script, and merges each with the one before
// where that reads better. A wait is told how long it took, and gets a timeout to match.
type Program struct {
	script *Script
	name   string
	sealed int             // how many of the script's steps nothing may merge with
	typing strings.Builder // the text of the last "type" step
}

func (p *Program) add(st step) {
	st.program = p
	p.script.add(st)
}

// last returns the script's last step if it is this call on this program and may still change, or else nil.
func (p *Program) last(method string) *step {
	if steps := p.script.steps; len(steps) > p.sealed && p.script.Err() == nil && steps[len(steps)-1].program == p && steps[len(steps)-1].method == method {
		return &steps[len(steps)-1]
	}
	return nil
}

// Break keeps the next step from merging with the last, so that text on either side comes in separate reads.
func (p *Program) Break() { p.sealed = len(p.script.steps) }

// Type adds typed text, in which a newline is Enter.
func (p *Program) Type(text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		line, entered := strings.CutSuffix(line, "\n")
		if last := p.last("type"); last != nil && p.script.admit(line) {
			p.typing.WriteString(line)
			last.text = p.typing.String()
		} else if line != "" {
			p.typing.Reset()
			p.typing.WriteString(line)
			p.add(step{method: "type", text: p.typing.String()})
		}
		if entered {
			p.Key("enter")
		}
	}
}

// Key adds a press of a chord.
func (p *Program) Key(chord string) {
	quoted, typed, keys := luaapi.Quote(chord), p.last("type"), p.last("key")
	switch {
	case typed != nil && chord == "enter":
		typed.method = "line"
	case keys != nil && (len(keys.args) < keysPerLine || allAre(quoted, keys.args[:keysPerLine])) && p.script.admit(quoted):
		keys.args = append(keys.args, quoted)
	default:
		p.add(step{method: "key", args: []string{quoted}})
	}
}

// TryKey adds a press of a chord that does not fail if the program has ended.
func (p *Program) TryKey(chord string) {
	p.script.Lua(fmt.Sprintf("pcall(%s.key, %[1]s, %s) -- the program may have ended", p.name, luaapi.Quote(chord)))
}

func allAre(item string, list []string) bool {
	return !slices.ContainsFunc(list, func(other string) bool { return other != item })
}

// Secret adds a line that the script reads from its environment. The prompt, which may be
// "", is the text before the cursor, for a request that t:secret would not know by itself.
func (p *Program) Secret(text, prompt string) {
	var options []string
	if prompt != "" {
		options = []string{"prompt = " + luaapi.Quote(prompt)}
	}
	p.add(step{method: "secret", text: text, args: withOptions(options)})
}

// Click adds a click at a position.
func (p *Program) Click(at term.Position, o term.ClickOptions) {
	p.add(step{method: "click", args: withOptions(buttonFields(o.Button, o.Mods), braces(positionFields(at.Row, at.Col)))})
}

// ClickText adds a click on the nth place that shows a text or, for 0, on the only one.
func (p *Program) ClickText(text string, nth int, o term.ClickOptions) {
	p.add(step{method: "click", args: withOptions(append(field("nth", nth), buttonFields(o.Button, o.Mods)...), luaapi.Quote(text))})
}

// Mouse adds one mouse event.
func (p *Program) Mouse(e key.Mouse) {
	fields := slices.Concat([]string{"action = " + luaapi.Quote(e.Action.String())}, positionFields(e.Row, e.Col), buttonFields(e.Button, e.Mods))
	if e.Action == key.Move && e.Button == key.Left { // a move has no button by default
		fields = append(fields, `button = "left"`)
	}
	p.add(step{method: "mouse", args: []string{braces(fields)}})
}

func positionFields(row, col int) []string {
	return slices.Concat(field("row", row), field("col", col))
}

func buttonFields(button key.Button, mods key.Mods) (fields []string) {
	if button != key.Left {
		fields = append(fields, "button = "+luaapi.Quote(button.String()))
	}
	if mods != 0 {
		fields = append(fields, "mods = "+luaapi.Quote(mods.String()))
	}
	return fields
}

// Scroll adds notches of the wheel, down if n is positive.
func (p *Program) Scroll(n int) {
	if last := p.last("scroll"); last != nil && last.notches*n > 0 {
		last.notches += n
	} else if n != 0 {
		p.add(step{method: "scroll", notches: n})
	}
}

// Resize adds a change of size. Of several in a row, only the last is kept.
func (p *Program) Resize(cols, rows int) {
	size := []string{strconv.Itoa(cols), strconv.Itoa(rows)}
	if last := p.last("resize"); last != nil {
		last.args = size
	} else {
		p.add(step{method: "resize", args: size})
	}
}

// Wait adds a wait for text on the screen, with options as source. It adds nothing for "".
func (p *Program) Wait(text string, took time.Duration, options ...string) {
	if last := p.last("wait"); text != "" && (last == nil || last.text != text) {
		p.add(step{method: "wait", text: text, args: withOptions(append(options, timeout(took)...))})
	}
}

// WaitPattern is Wait for a pattern that is given as source.
func (p *Program) WaitPattern(source string, took time.Duration, options ...string) {
	p.Method("wait", withOptions(append(options, timeout(took)...), source)...)
}

// Discard adds the dropping of the unread stream.
func (p *Program) Discard() {
	if p.last("discard") == nil {
		p.add(step{method: "discard"})
	}
}

// Settle adds a wait until the program wants input.
func (p *Program) Settle(took time.Duration) {
	if p.last("settle") == nil || timeout(took) != nil {
		p.add(step{method: "settle", args: withOptions(timeout(took))})
	}
}

// SettleQuiet adds a wait until the screen has been still for a time, even if the program is busy.
func (p *Program) SettleQuiet(quiet, took time.Duration) {
	options := append([]string{"quiet = " + fmt.Sprint(quiet.Seconds())}, timeout(took)...)
	p.add(step{method: "settle", args: withOptions(options)})
}

// WaitExit adds a wait for the program's end, and a check that it ends in the same way.
func (p *Program) WaitExit(exit term.Exit, took time.Duration) {
	check := fmt.Sprintf("code == %d", exit.Code)
	if exit.Signal != 0 {
		check = "signal == " + luaapi.Quote(term.SignalName(exit.Signal))
	}
	wait := step{program: p, method: "wait_exit", args: withOptions(timeout(took))}
	p.script.Lua(fmt.Sprintf("assert(%s.%s)", wait.source(), check))
}

// Method adds a call of any method, with its arguments as source.
func (p *Program) Method(name string, args ...string) { p.script.Lua(Call(p.name+":"+name, args)) }
