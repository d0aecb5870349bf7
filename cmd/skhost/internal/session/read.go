package session

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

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
