package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/spool/listen"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
)

// reacted completes the reply to an input with the screen that it led to.
func (c *call) reacted(p reactionLimit, message string) (done, error) {
	// A longer timeout is a wait like any other, which must not keep out a ctrl+c.
	defer time.AfterFunc(replyLimit, c.leave).Stop()
	v, _, err := c.session.settle(c.ctx, c.left(p.Timeout, replyLimit))
	return done{Success: true, Message: message, view: v}, err
}

// enterOwn is enter for a tool that needs a terminal of the server's own.
func (c *call) enterOwn(id, tool string) (*local, error) {
	s, err := c.enter(id)
	if err != nil {
		return nil, err
	}
	return s.own(tool)
}

type sendArgs struct {
	Text       string   `json:"text" jsonschema:"Typed as it is. For escape, arrows or ctrl+c, use press_keys"`
	PressEnter bool     `json:"press_enter,omitempty" cli:"-"`
	Paste      bool     `json:"paste,omitempty" jsonschema:"Send it as a paste, which editors do not indent" cli:"-"`
	EnterDelay *float64 `json:"enter_delay,omitempty" jsonschema:"Seconds before Enter, for a program that takes a quick one for part of a paste"`
	target
	reactionLimit
}

func sendKeys(c *call, a sendArgs) (done, error) {
	if a.Text == "" && !a.PressEnter {
		return done{}, misuse("there is nothing to send: give text, or press_enter")
	}
	delay, err := listen.ParseEnterDelay(c.getenv(spool.GhosttyEnterDelayEnv))
	if a.EnterDelay != nil {
		delay = new(time.Duration(*a.EnterDelay * float64(time.Second)))
	} else if err != nil {
		return done{}, fmt.Errorf("%s: %w", spool.GhosttyEnterDelayEnv, err)
	}
	s, err := c.enter(a.SessionID)
	if err == nil && a.Paste {
		err = paste(c, a.Text)
		a.Text = ""
	}
	if err == nil && (a.Text != "" || a.PressEnter) {
		err = s.typeText(c.ctx, a.Text, a.PressEnter, *cmp.Or(delay, new(time.Duration)))
	}
	if err != nil {
		return done{}, err
	}
	return c.reacted(a.reactionLimit, "Sent text to session "+s.id)
}

func paste(c *call, text string) error {
	l, err := c.session.own("paste")
	if err != nil {
		return err
	}
	return l.steps.input(func() error { return l.passive.Paste(c.ctx, text) })
}

type pressArgs struct {
	Keys []string `json:"keys" jsonschema:"Such as enter, escape, tab, down, page_up, f5, q, ctrl+c, alt+shift+left"`
	target
	reactionLimit
}

func pressKeys(c *call, a pressArgs) (done, error) {
	if len(a.Keys) == 0 {
		return done{}, misuse(`keys is empty: give one or more, as in ["down", "enter"]`)
	}
	for _, name := range a.Keys {
		if _, err := key.Parse(name); err != nil {
			return done{}, misuse("%w\nNo key was pressed. Each item is one key; to type text, use %s", err, c.inWords("send_keys"))
		}
	}
	s, err := c.enter(a.SessionID)
	if err == nil {
		err = s.press(c.ctx, a.Keys)
	}
	if err != nil {
		return done{}, err
	}
	return c.reacted(a.reactionLimit, "Pressed keys in session "+s.id)
}

type secretArgs struct {
	Text     string `json:"text,omitempty"`
	Variable string `json:"variable,omitempty" jsonschema:"The environment variable that holds the secret, in place of text" cli:"env"`
	Prompt   string `json:"prompt,omitempty" jsonschema:"The text before the cursor, if the prompt is an unusual one"`
	target
	reactionLimit
}

func sendSecret(c *call, a secretArgs) (done, error) {
	text := a.Text
	if a.Variable != "" {
		text = c.getenv(a.Variable)
	}
	c.secrets.Add(a.Text) // at once, in case the call fails
	c.secrets.Add(text)
	if (a.Text == "") == (a.Variable == "") {
		return done{}, misuse("give either text or variable")
	} else if text == "" {
		return done{}, fmt.Errorf("%s is not set in the server's environment: the user can add it to the client's configuration", a.Variable)
	}
	l, err := c.enterOwn(a.SessionID, "send_secret")
	if err != nil {
		return done{}, err
	}
	o := term.SecretOptions{Timeout: c.left(a.Timeout, replyLimit)}
	if a.Prompt != "" {
		o.Prompt = term.Text(a.Prompt)
	}
	err = l.steps.input(func() error { return l.passive.Secret(c.ctx, text, o) })
	if err != nil {
		return done{}, err
	}
	return c.reacted(a.reactionLimit, "Sent the secret to session "+l.sessionID)
}

type clickArgs struct {
	Text   string `json:"text,omitempty" jsonschema:"Click where this shows; or give row and col"`
	Nth    int    `json:"nth,omitempty" jsonschema:"Which match, if there are several"`
	Row    int    `json:"row,omitempty" jsonschema:"From 1"`
	Col    int    `json:"col,omitempty" jsonschema:"From 1"`
	Button string `json:"button,omitempty" jsonschema:"Default left"`
	Mods   string `json:"mods,omitempty" jsonschema:"Such as ctrl+shift"`
	target
	reactionLimit
}

func click(c *call, a clickArgs) (done, error) {
	if a.Text != "" && a.Row+a.Col != 0 || a.Text == "" && a.Row*a.Col == 0 {
		return done{}, misuse("give either text, or both row and col")
	}
	button, badButton := key.ParseButton(cmp.Or(a.Button, "left"))
	mods, badMods := key.ParseMods(a.Mods)
	if err := errors.Join(badButton, badMods); err != nil {
		return done{}, usageError{err}
	}
	l, err := c.enterOwn(a.SessionID, "click")
	if err != nil {
		return done{}, err
	}
	at, o := term.Position{Row: a.Row, Col: a.Col}, term.ClickOptions{Button: button, Mods: mods}
	write := (*replay.Planner).Flush
	if a.Text != "" {
		write = func(p *replay.Planner) { p.Replace(true); p.ClickText(a.Text, a.Nth, o) }
	}
	err = l.steps.step(func() error {
		if a.Text != "" {
			m, err := l.passive.Target(c.ctx, term.Text(a.Text), term.TargetOptions{Timeout: c.left(a.Timeout, replyLimit/4), Nth: a.Nth})
			if err != nil {
				return err
			}
			at = m.Position
		}
		return l.passive.Click(c.ctx, at, o)
	}, write)
	if err != nil {
		return done{}, err
	}
	return c.reacted(a.reactionLimit, fmt.Sprintf("Clicked row %d, column %d of session %s", at.Row, at.Col, l.sessionID))
}

type resizeArgs struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
	target
	reactionLimit
}

func resize(c *call, a resizeArgs) (done, error) {
	l, err := c.enterOwn(a.SessionID, "resize")
	if err != nil {
		return done{}, err
	}
	l.steps.planner.Look()
	err = l.steps.input(func() error { return l.passive.Resize(c.ctx, a.Cols, a.Rows) })
	if err != nil {
		return done{}, err
	}
	return c.reacted(a.reactionLimit, fmt.Sprintf("Resized session %s to %dx%d", l.sessionID, a.Cols, a.Rows))
}
