package luagen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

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
	sealed int // how many of the script's steps nothing may merge with
}

// Name returns the script's variable for the terminal.
func (p *Program) Name() string { return p.name }

func (p *Program) add(st step) {
	st.program = p
	p.script.steps = append(p.script.steps, st)
}

// last returns the script's last step if it is this call on this program, or else nil.
func (p *Program) last(method string) *step {
	if steps := p.script.steps; len(steps) > p.sealed && steps[len(steps)-1].program == p && steps[len(steps)-1].method == method {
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
		if last := p.last("type"); last != nil {
			last.text += line
		} else if line != "" {
			p.add(step{method: "type", text: line})
		}
		if entered {
			p.Key("enter")
		}
	}
}

// Line adds text and Enter.
func (p *Program) Line(text string) { p.Type(text + "\n") }

// Key adds presses of chords.
func (p *Program) Key(chords ...string) {
	for _, name := range chords {
		if chord, err := key.Parse(name); err == nil {
			name = chord.String()
		}
		quoted, typed, keys := Quote(name), p.last("type"), p.last("key")
		switch {
		case typed != nil && name == "enter":
			typed.method = "line"
		case keys != nil && (len(keys.args) < keysPerLine || only(quoted, keys.args[:keysPerLine])):
			keys.args = append(keys.args, quoted)
		default:
			p.add(step{method: "key", args: []string{quoted}})
		}
	}
}

// TryKey adds a press of a chord that does not fail if the program has ended.
func (p *Program) TryKey(chord string) {
	p.script.Lua(fmt.Sprintf("pcall(%s.key, %[1]s, %s) -- the program may have ended", p.name, Quote(chord)))
}

func only(item string, list []string) bool {
	return !slices.ContainsFunc(list, func(other string) bool { return other != item })
}

// Paste adds a paste.
func (p *Program) Paste(text string) { p.add(step{method: "paste", text: text}) }

// Send adds bytes that go as they are.
func (p *Program) Send(data string) { p.add(step{method: "send", text: data}) }

// Secret adds a line that the script reads from its environment. The prompt, which may be
// "", is the text before the cursor, for a request that t:secret would not know by itself.
func (p *Program) Secret(text, prompt string) {
	p.script.secrets().Add(text)
	var options []string
	if prompt != "" {
		options = []string{"prompt = " + Quote(prompt)}
	}
	p.add(step{method: "secret", text: text, args: withOptions(options)})
}

// Click adds a click at a position.
func (p *Program) Click(at term.Position, o term.ClickOptions) {
	p.add(step{method: "click", args: withOptions(held(o.Button, o.Mods), braces(position(at.Row, at.Col)))})
}

// ClickText adds a click on the first place that shows a text.
func (p *Program) ClickText(text string, o term.ClickOptions) {
	p.add(step{method: "click", args: withOptions(held(o.Button, o.Mods), Quote(text))})
}

// Mouse adds one mouse event.
func (p *Program) Mouse(e key.Mouse) {
	fields := slices.Concat([]string{"action = " + Quote(e.Action.String())}, position(e.Row, e.Col), held(e.Button, e.Mods))
	if e.Action == key.Move && e.Button == key.Left { // a move has no button by default
		fields = append(fields, `button = "left"`)
	}
	p.add(step{method: "mouse", args: []string{braces(fields)}})
}

func position(row, col int) []string { return slices.Concat(field("row", row), field("col", col)) }

func held(button key.Button, mods key.Mods) (fields []string) {
	if button != key.Left {
		fields = append(fields, "button = "+Quote(button.String()))
	}
	if mods != 0 {
		fields = append(fields, "mods = "+Quote(mods.String()))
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
	if p.last("resize") == nil {
		p.add(step{method: "resize"})
	}
	p.last("resize").args = []string{strconv.Itoa(cols), strconv.Itoa(rows)}
}

// Wait adds a wait for text on the screen, such as a [Cue]. It adds nothing for "".
func (p *Program) Wait(text string, took time.Duration) { p.wait(text, took) }

// WaitInHistory is Wait for text that may scroll away.
func (p *Program) WaitInHistory(text string, took time.Duration) {
	p.wait(text, took, "history = true")
}

// WaitAtCursor is Wait for a prompt.
func (p *Program) WaitAtCursor(text string, took time.Duration) {
	p.wait(text, took, "at_cursor = true")
}

func (p *Program) wait(text string, took time.Duration, options ...string) {
	if last := p.last("wait"); text != "" && (last == nil || last.text != text) {
		p.add(step{method: "wait", text: text, args: withOptions(append(options, timeout(took)...))})
	}
}

// WaitPattern is Wait for a pattern that is given as source. Of the options it takes Gone and History.
func (p *Program) WaitPattern(source string, o term.WaitOptions, took time.Duration) {
	var options []string
	if o.Gone {
		options = append(options, "gone = true")
	}
	if o.History {
		options = append(options, "history = true")
	}
	p.Method("wait", withOptions(append(options, timeout(took)...), source)...)
}

// Started is the stillness after which a silent command is taken to have started.
const Started = 300 * time.Millisecond

// WaitStarted adds a wait for a busy command that shows no cue, before it is interrupted:
// for more output if it keeps printing, and else for a still screen.
func (p *Program) WaitStarted(printing bool, took time.Duration) {
	if !printing {
		p.SettleQuiet(Started, 0)
		return
	}
	p.Method("discard")
	p.Method("expect", withOptions(timeout(took), `sk.re[[\S]]`)...)
}

// Settle adds a wait until the program wants input.
func (p *Program) Settle(took time.Duration) {
	if p.last("settle") == nil || timeout(took) != nil {
		p.add(step{method: "settle", args: withOptions(timeout(took))})
	}
}

// SettleQuiet adds a wait until the screen has been still for a time, even if the program is busy.
func (p *Program) SettleQuiet(quiet, took time.Duration) {
	options := append([]string{"quiet = " + number(quiet.Seconds())}, timeout(took)...)
	p.add(step{method: "settle", args: withOptions(options)})
}

// WaitExit adds a wait for the program's end, and a check that it ends in the same way.
func (p *Program) WaitExit(exit term.Exit, took time.Duration) {
	check := fmt.Sprintf("code == %d", exit.Code)
	if exit.Signal != 0 {
		check = "signal == " + Quote(term.SignalName(exit.Signal))
	}
	wait := step{program: p, method: "wait_exit", args: withOptions(timeout(took))}
	p.script.Lua(fmt.Sprintf("assert(%s.%s)", wait.source(), check))
}

// Close adds the closing of the terminal.
func (p *Program) Close() { p.Method("close") }

// Method adds a call of any method, with its arguments as source; see [Quote] and [Value].
func (p *Program) Method(name string, args ...string) { p.script.Lua(call(p.name+":"+name, args)) }

// Call is Method for Lua values, such as those of a luaapi.Step. It adds nothing,
// and returns false, if one of them has no source. Use Secret for t:secret.
func (p *Program) Call(l *lua.LState, name string, args []lua.LValue) bool {
	source, ok := Call(l, p.name+":"+name, args)
	if ok {
		p.script.Lua(source)
	}
	return ok
}
