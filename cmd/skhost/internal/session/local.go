package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A local is the driver of a terminal that the server owns.
type local struct {
	sessionID     string
	terminal      *term.Terminal
	passive       *term.Terminal // the same, for waits that are not on Lua's goroutine
	steps         transcript
	listedAs      string   // its name for commands, if it has one
	printed, read bookmark // of commands, and of read_from_session
}

func (l *local) typeText(ctx context.Context, text string, enter bool, enterDelay time.Duration) error {
	if enter {
		text += "\n"
	}
	write := (*replay.Planner).Flush
	if enterDelay > 0 && strings.Contains(text, "\n") {
		write = func(p *replay.Planner) {
			method, typed := "type", text
			if enter {
				method, typed = "line", text[:len(text)-1]
			}
			p.Replace(true)
			p.Method(method, luaapi.Quote(typed), fmt.Sprintf("{ enter_delay = %g }", enterDelay.Seconds()))
		}
	}
	return l.steps.step(func() error { return l.passive.Type(ctx, text, term.Pace{EnterDelay: enterDelay}) }, write)
}

func (l *local) press(ctx context.Context, chords []string) error {
	return l.steps.input(func() error { return l.passive.Key(ctx, chords...) })
}

func (l *local) settle(ctx context.Context, limit time.Duration) (*view, bool, error) {
	screen, why, err := l.passive.Settle(ctx, term.SettleOptions{Timeout: limit})
	if e, ok := errors.AsType[*term.Error](err); ok && e.Kind == term.KindTimeout {
		return l.glance(), false, nil
	} else if err != nil {
		return nil, false, err
	}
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
	pattern, source, options := term.Text(goal.Text), luaapi.Quote(goal.Text), []string{}
	if goal.Exit {
		exit, err := l.passive.WaitExit(ctx, limit)
		if err != nil {
			return nil, err
		}
		l.steps.write(func(p *replay.Planner) { p.WaitExit(exit, p.Replace(true)); p.Stop() })
		return l.glance(), nil
	} else if goal.Regex {
		var err error
		if pattern, err = term.Regexp(goal.Text); err != nil {
			return nil, usageError{err}
		}
		source = "sk.re " + source
	}
	m, err := l.passive.Wait(ctx, pattern, term.WaitOptions{Timeout: limit, Gone: goal.Gone, History: goal.History})
	if err != nil {
		return nil, err
	}
	if goal.Gone {
		options = append(options, "gone = true")
	}
	if goal.History {
		options = append(options, "history = true")
	}
	l.steps.write(func(p *replay.Planner) { p.WaitPattern(source, p.Replace(true), options...) })
	// The match's own screen is shown, since the text may be gone from the next.
	state, doing := l.terminal.State()
	return l.describe(m.Screen, state, doing), nil
}

func (l *local) look(context.Context) (*view, error) {
	return l.glance(), nil
}

// glance is safe across goroutines, and does not wait.
func (l *local) glance() *view {
	state, doing := l.terminal.State()
	return l.describe(l.terminal.Screen(), state, doing)
}

func (l *local) describe(screen *term.Screen, state term.State, doing string) *view {
	t := l.terminal
	v := &view{SessionID: l.sessionID, State: state, of: l}
	v.show(screen, t.Secrets())
	l.steps.planner.Shown(screen)
	switch exit, ended := t.Exit(); {
	case state == term.Ended && ended:
		v.ExitCode, v.Detail = new(exit.Status()), t.Name()+" "+exit.String()+"."
	case state == term.Busy:
		v.Detail = strings.TrimSpace(doing + " Call wait_for, or press ctrl+c.")
	case t.WantsSecret():
		v.Detail = "The program asks for a secret: use send_secret."
	}
	if l.steps.planner.TypedAhead() && state != term.Ended {
		v.Detail = strings.TrimSpace("The input was typed ahead of a busy program. " + v.Detail)
	}
	v.Detail = t.Secrets().Redact(v.Detail)
	return v
}

func (l *local) history(_ context.Context, a readArgs) (lines []string, total, wanted int, _ error) {
	l.steps.planner.Shown(l.terminal.Screen())
	if a.New {
		recent, same, _ := l.read.advance(l.terminal)
		_, total = l.terminal.History(term.HistoryOptions{Lines: 1})
		return recent[max(len(recent)-a.Lines, same):], total, len(recent) - same, nil
	} else if a.Offset == 0 {
		l.read.skip(l.terminal)
	}
	lines, total = l.terminal.History(term.HistoryOptions{Lines: a.Lines, Offset: a.Offset})
	return lines, total, len(lines), nil
}
