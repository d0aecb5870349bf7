package session

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/term"
)

// A listing names a session.
type listing struct {
	ID     string     `json:"id"`
	Name   string     `json:"name"`
	Index  int        `json:"index"`
	State  term.State `json:"state,omitempty"`
	Active bool       `json:"active,omitempty"`
}

func (c *call) listing(s *session) listing {
	return listing{ID: s.id, Name: label(c.secrets, s.name), Index: s.index}
}

func listSessions(c *call, _ struct{}) ([]listing, error) {
	open, active := c.sessions.list()
	c.admit()
	list := make([]listing, len(open))
	for i, s := range open {
		list[i] = c.listing(s)
		list[i].State, list[i].Active = term.Unknown, s == active
		if s.local != nil {
			list[i].State, _ = s.local.terminal.State()
		}
	}
	return list, nil
}

type createArgs struct {
	Type    string            `json:"type,omitempty" cli:"-"`
	Command string            `json:"command,omitempty" jsonschema:"A line to type into the new shell" cli:"-"`
	Argv    []string          `json:"argv,omitempty" jsonschema:"A program and its arguments, to run in place of the shell"`
	Cols    int               `json:"cols,omitempty" jsonschema:"Default 80"`
	Rows    int               `json:"rows,omitempty" jsonschema:"Default 24"`
	Cwd     string            `json:"cwd,omitempty" jsonschema:"The folder to start in" cli:",path"`
	Env     map[string]string `json:"env,omitempty" jsonschema:"Variables to set"`
	reactionLimit
}

type created struct {
	done
	Session listing `json:"session"`
	Attach  string  `json:"attach,omitempty"` // the command with which a person joins it
}

func createSession(c *call, a createArgs) (*created, error) {
	argv, o := a.Argv, c.options
	if len(argv) == 0 {
		argv = []string{cmp.Or(a.Env["SHELL"], c.getenv("SHELL"), "/bin/sh")}
	}
	o.Cols, o.Rows, o.Env = a.Cols, a.Rows, a.Env
	if a.Cwd != "" {
		o.Dir = c.resolve(a.Cwd)
	}
	t, err := term.Spawn(argv, o)
	if err == nil {
		err = c.host.API().Adopt(t)
	}
	if err != nil {
		return nil, err
	}
	written := term.Options{Cols: a.Cols, Rows: a.Rows, Env: a.Env}
	if a.Cwd != "" {
		written.Dir = o.Dir
	}
	s := newLocalSession(t, cmp.Or(strings.TrimSpace(a.Command), t.Name()), func(script *replay.Script) *replay.Program {
		return script.Spawn("local t", argv, written)
	})
	if s.command = strings.Join(argv, " "); c.listener != nil {
		s.id = c.listener.Name
	}
	if err := c.sessions.add(c.Manager.ctx, s, a.Type == "window"); err != nil {
		return nil, errors.Join(err, c.host.API().CloseTerminals(t))
	}
	if err = c.take(s); c.listener != nil {
		c.serve(s, c.listener)
	} else {
		c.list(s)
	}
	if err == nil && a.Command != "" {
		err = s.typeText(c.ctx, a.Command, true, 0)
	}
	if err != nil {
		return nil, err
	}
	listed := c.listing(s)
	reply, err := c.reacted(a.reactionLimit, fmt.Sprintf("Created new %s: %s", cmp.Or(a.Type, "tab"), listed.Name))
	return &created{reply, listed, s.attachCommand()}, err
}

func (s *session) attachCommand() string {
	if s.local.listedAs == "" {
		return ""
	}
	return "skhost attach -s " + s.local.listedAs
}

func closeSession(c *call, a target) (done, error) {
	s, err := c.enter(a.SessionID)
	if err != nil {
		return done{}, err
	}
	c.sessions.retire(s)
	if s.local == nil {
		return done{Success: true, Message: "Let go of session " + s.id + ", whose terminal runs on"}, nil
	}
	s.local.steps.write(func(p *replay.Planner) { p.Conclude(); p.Stop() }) // the exit that follows is no part of the script
	if c.host == nil {
		return done{Success: true, Message: "Closed session " + s.id}, s.local.terminal.Close()
	}
	return done{Success: true, Message: "Closed session " + s.id}, c.host.API().CloseTerminals(s.local.terminal)
}
