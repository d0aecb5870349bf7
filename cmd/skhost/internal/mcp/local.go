package mcp

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// A local is the driver of a terminal that the server owns.
type local struct {
	sessionID string
	terminal  *term.Terminal
	steps     *journal
}

// newLocalSession returns a session whose exported script begins with what start writes.
func newLocalSession(t *term.Terminal, name string, start func(*luagen.Script) *luagen.Program) *session {
	l := &local{terminal: t, steps: newJournal(t, start)}
	return &session{driver: l, local: l, name: name}
}

func (l *local) typeText(ctx context.Context, text string, enter bool) error {
	if enter {
		text += "\n"
	}
	return l.steps.input(heldBack, text, func() error { return l.terminal.Type(ctx, text) }, func(p *luagen.Program) { p.Type(text) })
}

func (l *local) press(ctx context.Context, chords []string) error {
	how := heldBack
	if first, _ := key.Parse(chords[0]); first.Interrupts() {
		how = atOnce
	}
	return l.steps.input(how, "", func() error { return l.terminal.Key(ctx, chords...) }, func(p *luagen.Program) { p.Key(chords...) })
}

func (l *local) settle(ctx context.Context, limit time.Duration) (*view, bool, error) {
	var earlier atomic.Pointer[sighting]
	defer time.AfterFunc(luagen.Started, func() { earlier.Store(&sighting{screen: l.terminal.Screen(), at: time.Now()}) }).Stop()
	screen, why, err := l.terminal.WithoutHandlers().Settle(ctx, term.SettleOptions{Timeout: limit})
	if e, ok := errors.AsType[*term.Error](err); ok && e.Kind == term.KindTimeout {
		l.steps.leftBusy(earlier.Load())
		return l.glance(), false, nil
	} else if err != nil {
		return nil, false, err
	}
	l.steps.settled(screen, why)
	switch why {
	case term.Idle:
		return l.describe(screen, term.Waiting, ""), true, nil
	case term.Exited:
		return l.describe(screen, term.Ended, ""), true, nil
	}
	state, _ := l.terminal.State()
	if state == term.Busy { // caught in a tick of its timer
		state = term.Unknown
	}
	return l.describe(screen, state, ""), true, nil
}

func (l *local) await(ctx context.Context, goal waitArgs, limit time.Duration) (*view, error) {
	pattern := term.Text(goal.Text)
	if goal.Regex {
		var err error
		if pattern, err = term.Regexp(goal.Text); err != nil {
			return nil, err
		}
	}
	m, err := l.terminal.WithoutHandlers().Wait(ctx, pattern, term.WaitOptions{Timeout: limit, Gone: goal.Gone, History: goal.History})
	if err != nil {
		return nil, err
	}
	l.steps.found(goal)
	// The match's own screen is shown, since the text may be gone from the next.
	state, doing := l.terminal.State()
	return l.describe(m.Screen, state, doing), nil
}

func (l *local) look(context.Context) (*view, error) {
	l.steps.read()
	return l.glance(), nil
}

// glance is safe across goroutines, and does not wait.
func (l *local) glance() *view {
	state, doing := l.terminal.State()
	return l.describe(l.terminal.Screen(), state, doing)
}

func (l *local) describe(screen *term.Screen, state term.State, doing string) *view {
	t := l.terminal
	v := &view{SessionID: l.sessionID, State: state}
	v.show(screen, t.Secrets())
	switch exit, ended := t.Exit(); {
	case state == term.Ended && ended:
		v.ExitCode, v.Detail = new(exit.Status()), t.Name()+" "+exit.String()+"."
	case state == term.Busy:
		v.Detail = strings.TrimSpace(doing + " Call wait_for, or press ctrl+c.")
	case t.WantsSecret():
		v.Detail = "The program asks for a secret: use send_secret."
	}
	v.Detail = t.Secrets().Redact(v.Detail)
	return v
}

func (l *local) history(context.Context) ([]string, int, error) {
	l.steps.read()
	lines, _ := l.terminal.History()
	return lines, l.terminal.Screen().Rows, nil
}
