package mcp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A journal writes down what is done to a terminal. An agent takes its time between
// calls and a script does not, so the journal adds the waits that stand for that time.
// It is safe across goroutines.
type journal struct {
	terminal *term.Terminal
	// sending is held from an input until it is written down, so that a wait
	// which that input ends comes after it in the script. Take it before mu.
	sending sync.Mutex

	mu         sync.Mutex
	script     luagen.Script
	program    *luagen.Program
	owed       debt
	since      time.Time    // of the last input
	before     *term.Screen // what was shown then
	typed      string
	reached    *term.Screen // where the script's waits lead, once the program has reacted
	looked     *term.Screen // what the agent has read since
	sighted    sighting     // before the next step from Lua
	busy       sighting     // the screen when a reply last gave up waiting, and since when it had been still
	printing   bool         // the screen kept changing then
	waited     bool         // since a tool's last input, so that the output may all have come
	trigger    string       // the pattern, as source, of a handler that has just fired
	discarded  bool         // the script's last step drops the unread stream
	luaSecrets []string     // the variables that stand for the secrets of run_lua
	finished   bool
}

// A debt is what the script must yet do to get to where the session is.
type debt int

const (
	nothing  debt = iota
	moment        // the program was idle so soon that input need not be told to wait
	reaction      // the program has not been seen to finish with the last input
)

// A delivery says whether an input waits by itself for the program to want it.
type delivery bool

const heldBack, atOnce delivery = true, false

func newJournal(t *term.Terminal, start func(*luagen.Script) *luagen.Program) *journal {
	j := &journal{terminal: t, script: luagen.Script{Secrets: t.Secrets()}, owed: reaction, since: time.Now()}
	j.program = start(&j.script)
	return j
}

// input sends an input and, if that works, writes it down.
func (j *journal) input(how delivery, typed string, send func() error, write func(*luagen.Program)) error {
	j.sending.Lock()
	defer j.sending.Unlock()
	j.catchUp(how)
	before := j.terminal.Screen()
	if err := send(); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	write(j.program)
	j.trigger, j.discarded, j.printing, j.waited = "", false, false, false
	j.owed, j.since, j.before, j.typed, j.reached = reaction, time.Now(), before, typed, nil
	return nil
}

// catchUp adds the wait that is owed before a step of this kind.
func (j *journal) catchUp(next delivery) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waitForLateText(j.terminal.Screen())
	if j.owed != moment || next == atOnce {
		j.pay(j.sight())
	}
}

// A sighting is a terminal at the moment before a step.
type sighting struct {
	screen *term.Screen
	state  term.State // "" if no wait is owed
	at     time.Time
	// restless is set for a program that waits for input and yet will not settle.
	restless bool
}

func (s sighting) shows(screen *term.Screen) bool {
	return s.screen != nil && s.screen.Same(screen.Screen)
}

// longestStillness bounds how much of the time that a busy program was silent a script waits out.
const longestStillness = 500 * time.Millisecond

func (j *journal) sight() sighting {
	s := sighting{screen: j.terminal.Screen(), at: time.Now()}
	if !j.finished && j.owed != nothing {
		s.state, _ = j.terminal.State()
	}
	if s.state == term.Waiting && j.busy.at.After(j.since) {
		once := term.SettleOptions{Quiet: luagen.Started, Timeout: time.Nanosecond}
		_, _, err := j.terminal.WithoutHandlers().Settle(context.Background(), once)
		s.restless = err != nil
	}
	return s
}

// pay adds the wait that brings the script to a sighting.
func (j *journal) pay(s sighting) {
	switch {
	case s.state == "" || s.state == term.Ended || j.owed == nothing:
		return
	case j.owed == moment:
		j.program.Settle(0)
	default:
		// Idleness does not show that a server has answered, or a timer fired; new text does.
		if cued := j.waitForCue(j.before, s.screen); s.state == term.Waiting && !s.restless {
			j.program.Settle(s.at.Sub(j.since))
		} else if j.printing && !cued {
			j.program.WaitStarted(true, s.at.Sub(j.since))
		} else if still := s.at.Sub(j.busy.at); j.busy.shows(s.screen) && still >= stillness {
			j.program.SettleQuiet(min(still, longestStillness).Truncate(stillness/2), s.at.Sub(j.since))
		}
	}
	j.owed = nothing
}

// waitForLateText adds a wait for what the agent has read, of what a program wrote after it had
// settled. Text that has gone on changing is chatter, which a replay need not see again.
func (j *journal) waitForLateText(now *term.Screen) {
	if j.reached == nil || j.looked == nil || now == nil || j.finished || j.looked.Text() == j.reached.Text() {
		return
	}
	if now.Text() != j.looked.Text() || !j.waitForCue(j.reached, now) {
		j.script.Comment("More output had come by here. If it matters, add a t:wait for it.")
	}
	j.reach(now)
}

func (j *journal) reach(screen *term.Screen) { j.reached, j.looked = screen, nil }

// read notes that the agent has looked at the terminal.
func (j *journal) read() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.looked = j.terminal.Screen()
}

// waitForCue reports whether the screen has one.
func (j *journal) waitForCue(before, now *term.Screen) bool {
	secrets := j.terminal.Secrets()
	if before != nil {
		before = secrets.RedactScreen(before)
	}
	cue := luagen.Cue(before, secrets.RedactScreen(now), j.typed)
	j.program.Wait(cue, time.Since(j.since))
	return cue != ""
}

// expectLua takes a sighting for the next step from Lua, which is only heard of once it has been made.
func (j *journal) expectLua() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sighted = j.sight()
}

// leftBusy notes that a wait for the program to settle has run out of time.
// earlier is from some way into that wait, or nil.
func (j *journal) leftBusy(earlier *sighting) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.busy = sighting{screen: j.terminal.Screen(), at: time.Now()}
	j.printing = earlier != nil && !j.waited && earlier.screen.Text() != j.busy.screen.Text()
	if earlier != nil && earlier.shows(j.busy.screen) {
		j.busy.at = earlier.at
	}
}

// settled notes that the program has been seen to settle.
func (j *journal) settled(screen *term.Screen, why term.Settled) {
	j.sending.Lock()
	defer j.sending.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.reached == nil {
		j.reach(screen)
	}
	switch took := time.Since(j.since); {
	case j.owed != reaction || why == term.Exited:
	case why == term.Idle && took < readyLimit/3:
		j.owed = moment
	default:
		if why == term.Quiet {
			j.waitForCue(j.before, screen)
		}
		j.program.Settle(took)
		j.owed = nothing
	}
}

// found writes down a wait that succeeded.
func (j *journal) found(goal waitArgs) {
	j.sending.Lock()
	defer j.sending.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.printing, j.waited = false, true
	if j.reached != nil {
		j.reach(j.terminal.Screen())
	}
	took, pattern := time.Since(j.since), luagen.Quote(goal.Text)
	if goal.Regex {
		pattern = "sk.re " + pattern
	}
	if goal.Regex || goal.Gone || goal.History {
		j.program.WaitPattern(pattern, term.WaitOptions{Gone: goal.Gone, History: goal.History}, took)
	} else {
		j.program.Wait(goal.Text, took)
	}
}

// luaStep writes down a call that run_lua made on the terminal. It runs on Lua's goroutine.
func (j *journal) luaStep(state *lua.LState, step luaapi.Step) {
	method, isMethod := strings.CutPrefix(step.Name, "t:")
	j.mu.Lock()
	defer j.mu.Unlock()
	switch method {
	case "on": // it counts only if the handler goes on to send input
		j.trigger, _ = luagen.Value(state, step.Args[0])
		return
	case "read", "discard":
		j.discard()
		return
	}
	before, trigger := j.sighted, j.trigger
	j.sighted, j.trigger, j.discarded = sighting{screen: j.terminal.Screen()}, "", false
	j.printing, j.waited = false, true
	waits := slices.Contains([]string{"wait", "expect", "sk.expect", "settle", "wait_exit"}, method)
	if !waits {
		j.waitForLateText(before.screen)
		j.pay(before)
		if trigger != "" {
			j.program.WaitPattern(trigger, term.WaitOptions{History: true}, time.Since(j.since))
		}
	}
	switch {
	case method == "secret":
		// The text is withheld, so each has a variable of its own.
		name := "SKHOST_LUA_SECRET_" + strconv.Itoa(len(j.luaSecrets)+1)
		j.luaSecrets = append(j.luaSecrets, name)
		options := sources(state, step.Args[1:])
		j.program.Method(method, append([]string{fmt.Sprintf(`(assert(os.getenv %q, "set %s"))`, name, name)}, options...)...)
	case method == "frames":
		return
	case !isMethod || !j.program.Call(state, method, step.Args):
		j.script.Comment("In place of a " + step.Name + " whose arguments cannot be written out:")
		j.waitForCue(j.before, j.terminal.Screen())
		j.program.SettleQuiet(stillness, step.Duration)
	}
	j.reached = nil
	switch {
	case method == "close", method == "terminate", method == "wait_exit":
		j.finished = !j.terminal.Alive()
	case method == "settle":
		j.owed = nothing
	case !waits:
		j.owed, j.since, j.before, j.typed = reaction, step.Start, before.screen, ""
		if text, ok := append(step.Args, lua.LNil)[0].(lua.LString); ok {
			j.typed = string(text)
		}
	}
}

// discard writes down that the unread stream was taken, so that a later t:expect does not match in it.
func (j *journal) discard() {
	// Of a loop that polls, only the first look and the one that finds the program idle are kept.
	if idle := j.sighted.state == term.Waiting && j.owed != nothing; idle {
		j.pay(j.sighted)
	} else if j.discarded {
		return
	}
	j.program.Method("discard")
	j.discarded = true
}

// sources returns as source the arguments of a call that takes nothing but plain data.
func sources(state *lua.LState, values []lua.LValue) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i], _ = luagen.Value(state, value)
	}
	return list
}

// conclude makes the script wait for what its last step set going, which its end would cut short.
func (j *journal) conclude() {
	j.catchUp(atOnce)
	j.mu.Lock()
	defer j.mu.Unlock()
	if exit, ended := j.terminal.Exit(); ended && !j.finished {
		j.program.WaitExit(exit, time.Since(j.since))
		j.finished = true
	}
}

// finish comes before the terminal is closed, since that exit is no part of the script.
func (j *journal) finish() {
	j.conclude()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.finished = true
}

func (j *journal) export() (script string, variables []string) {
	j.conclude()
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.script.String(), slices.Concat(j.script.Variables(), j.luaSecrets)
}
