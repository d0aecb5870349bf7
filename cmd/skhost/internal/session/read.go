package session

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/skhost/skhost/term/render"
)

type readArgs struct {
	Lines  int  `json:"lines,omitempty" jsonschema:"Default 100"`
	Offset int  `json:"offset,omitempty" jsonschema:"Lines to skip from the end"`
	New    bool `json:"new,omitempty" jsonschema:"Only what has changed since the last read"`
	target
}

type reading struct {
	SessionID     string   `json:"session_id"`
	Lines         []string `json:"lines"`
	TotalLines    int      `json:"total_lines"`
	LinesReturned int      `json:"lines_returned"`
	Offset        int      `json:"offset"`
	Truncated     string   `json:"truncated,omitempty"`
}

func readFromSession(c *call, a readArgs) (*reading, error) {
	if a.New && a.Offset > 0 {
		return nil, misuse("offset does not go with new: to page back, leave new out")
	}
	s, err := c.enter(a.SessionID)
	if err != nil {
		return nil, err
	}
	a.Lines = cmp.Or(a.Lines, 100)
	lines, total, wanted, err := s.history(c.ctx, a)
	if err != nil {
		return nil, err
	}
	reply := &reading{SessionID: s.id, Lines: []string{}, TotalLines: total, Offset: a.Offset}
	room := textLimit
	for _, line := range slices.Backward(lines) {
		line, cut := clip(c.secrets.Redact(line), room)
		if cut && len(reply.Lines) > 0 {
			break
		} else if cut {
			reply.Truncated = fmt.Sprintf("The line is cut at %d bytes; t:history() in run_lua has all of it. ", textLimit)
		}
		reply.Lines = append(reply.Lines, line)
		if room -= len(line) + len(`"",`); room < 0 {
			break
		}
	}
	slices.Reverse(reply.Lines)
	reply.LinesReturned = len(reply.Lines)
	if left := wanted - len(reply.Lines); left > 0 {
		reply.Truncated += fmt.Sprintf("%d earlier lines are left out: read them with offset %d.", left, a.Offset+len(reply.Lines))
	}
	return reply, nil
}

type screenArgs struct {
	History int    `json:"history,omitempty" jsonschema:"Also this many lines of scrollback" cli:",only"`
	Save    string `json:"save,omitempty" jsonschema:"Also save it, as .png, .svg, .html, .ansi or .txt" cli:",only,path"`
	target
}

func readScreen(c *call, a screenArgs) (*view, error) {
	s, err := c.enter(a.SessionID)
	if err != nil {
		return nil, err
	}
	v, err := s.look(c.ctx)
	if v.whole = true; a.History > 0 {
		v.History = scrollback(s.local.terminal, a.History)
	}
	if a.Save != "" {
		err = v.screen.Save(a.Save)
	}
	return v, err
}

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

type picture struct {
	done
	png []byte
}

func screenshot(c *call, a target) (*picture, error) {
	const mostBytes = 3 << 20 // clients refuse 5 MB of base64
	l, err := c.enterOwn(a.SessionID, "screenshot")
	if err != nil {
		return nil, err
	}
	l.steps.planner.Shown(l.terminal.Screen())
	var png bytes.Buffer
	screen := c.secrets.RedactScreen(l.terminal.Screen())
	if err := render.PNG(&png, screen.Screen); err != nil {
		return nil, err
	}
	if png.Len() > mostBytes {
		return nil, fmt.Errorf("the picture is over %d MiB: resize the session to fewer rows and columns, or use read_screen", mostBytes>>20)
	}
	return &picture{done{Success: true, Message: fmt.Sprintf("Session %s, %dx%d", l.sessionID, screen.Cols, screen.Rows)}, png.Bytes()}, nil
}
