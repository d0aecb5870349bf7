package session

import (
	"cmp"
	"fmt"
	"time"
)

type waitArgs struct {
	Text    string   `json:"text,omitempty"`
	Regex   bool     `json:"regex,omitempty" jsonschema:"The text is an RE2 expression"`
	Gone    bool     `json:"gone,omitempty" jsonschema:"Wait for the text to leave"`
	History bool     `json:"history,omitempty" jsonschema:"Search the scrollback too"`
	Exit    bool     `json:"exit,omitempty" jsonschema:"Wait for the program to end"`
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"Seconds (default 10)"`
	target
}

func waitFor(c *call, a waitArgs) (done, error) {
	if a.Text == "" && (a.Regex || a.Gone || a.History) {
		return done{}, misuse("regex, gone and history need a text")
	} else if a.Text != "" && a.Exit {
		return done{}, misuse("wait for a text or for the exit, one at a time")
	}
	s, err := c.enter(a.SessionID)
	if err != nil {
		return done{}, err
	}
	c.leave() // a later call may be what ends the wait
	limit := c.left(a.Timeout, cmp.Or(c.options.Timeout, 10*time.Second))
	if a.Text != "" || a.Exit {
		v, err := s.await(c.ctx, a, limit)
		if a.Exit {
			return done{Success: true, Message: "The program has ended", view: v}, err
		} else if a.Gone {
			return done{Success: true, Message: "The text is gone", view: v}, err
		}
		return done{Success: true, Message: "Found the text", view: v}, err
	}
	v, settled, err := s.settle(c.ctx, limit)
	if err == nil && !settled {
		err = &timeout{fmt.Sprintf("the program has not settled after %g s: wait again, give a text to wait for, or press ctrl+c", limit.Seconds()), v}
	}
	return done{Success: true, Message: "The program has settled", view: v}, err
}

// A timeout is a wait that ran out of time, with what was then on the screen.
type timeout struct {
	message string
	view    *view
}

func (t *timeout) Error() string { return t.message }
