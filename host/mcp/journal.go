package mcp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/host/luagen"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A journal writes down what is done to a terminal. An agent takes its time between
// calls and a script does not, so the journal adds the waits that stand for that time.
// It is safe across goroutines.
type journal struct {
	terminal *term.Terminal

	mu         sync.Mutex
	script     luagen.Script
	program    *luagen.Program
	owed       debt
	since      time.Time    // of the last input
	before     *term.Screen // what was shown then
	typed      string
	sighted    sighting // before the next step from Lua
	busy       sighting // when a reply last gave up waiting
	luaSecrets []string // the variables that stand for the secrets of run_lua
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
	j.catchUp(how)
	before := j.terminal.Screen()
	if err := send(); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	write(j.program)
	j.owed, j.since, j.before, j.typed = reaction, time.Now(), before, typed
	return nil
}

// catchUp adds the wait that is owed before a step of this kind.
func (j *journal) catchUp(next delivery) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.owed != moment || next == atOnce {
		j.pay(j.sight())
	}
}

// A sighting is a terminal at the moment before a step.
type sighting struct {
	screen *term.Screen
	state  term.State // "" if no wait is owed
	at     time.Time
}

func (j *journal) sight() sighting {
	s := sighting{screen: j.terminal.Screen(), at: time.Now()}
	if !j.finished && j.owed != nothing {
		s.state, _ = j.terminal.State()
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
		if j.waitForCue(s.screen); s.state == term.Waiting {
			j.program.Settle(s.at.Sub(j.since))
		} else if j.busy.screen != nil && j.busy.screen.Screen == s.screen.Screen && s.at.Sub(j.busy.at) >= stillness {
			j.program.SettleQuiet(stillness, s.at.Sub(j.since))
		}
	}
	j.owed = nothing
}

func (j *journal) waitForCue(now *term.Screen) {
	secrets, before := j.terminal.Secrets(), j.before
	if before != nil {
		before = secrets.RedactScreen(before)
	}
	j.program.Wait(luagen.Cue(before, secrets.RedactScreen(now), j.typed), time.Since(j.since))
}

// expectLua takes a sighting for the next step from Lua, which is only heard of once it has been made.
func (j *journal) expectLua() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sighted = j.sight()
}

// leftBusy notes that a wait for the program to settle has run out of time.
func (j *journal) leftBusy() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.busy = sighting{screen: j.terminal.Screen(), at: time.Now()}
}

// settled notes that the program has been seen to settle.
func (j *journal) settled(why term.Settled) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch took := time.Since(j.since); {
	case j.owed != reaction || why == term.Exited:
	case why == term.Idle && took < readyLimit/3:
		j.owed = moment
	default:
		if why == term.Quiet {
			j.waitForCue(j.terminal.Screen())
		}
		j.program.Settle(took)
		j.owed = nothing
	}
}

// found writes down a wait that succeeded.
func (j *journal) found(goal waitArgs) {
	j.mu.Lock()
	defer j.mu.Unlock()
	took, pattern := time.Since(j.since), luagen.Quote(goal.Text)
	if !goal.Regex && !goal.Gone && !goal.History {
		j.program.Wait(goal.Text, took)
		return
	}
	if goal.Regex {
		pattern = "sk.re " + pattern
	}
	options := fmt.Sprintf("timeout = %g", 10*math.Ceil(0.3*took.Seconds()))
	if goal.Gone {
		options += ", gone = true"
	}
	if goal.History {
		options += ", history = true"
	}
	j.program.Method("wait", pattern, "{ "+options+" }")
}

// luaStep writes down a call that run_lua made on the terminal. It runs on Lua's goroutine.
func (j *journal) luaStep(state *lua.LState, step luaapi.Step) {
	method, isMethod := strings.CutPrefix(step.Name, "t:")
	j.mu.Lock()
	defer j.mu.Unlock()
	before := j.sighted
	j.sighted = sighting{screen: j.terminal.Screen()}
	waits := slices.Contains([]string{"wait", "expect", "sk.expect", "settle", "wait_exit"}, method)
	if !waits {
		j.pay(before)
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
		j.waitForCue(j.terminal.Screen())
		j.program.SettleQuiet(stillness, step.Duration)
	}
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
