package session

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
)

type exportArgs struct {
	Path string `json:"path,omitempty" jsonschema:"A new file to write it to" cli:",path"`
	target
}

type exported struct {
	Success   bool     `json:"success"`
	Script    string   `json:"script"`
	Path      string   `json:"path,omitempty"`
	Variables []string `json:"secret_variables,omitempty"` // that a replay reads its secrets from
	Truncated string   `json:"truncated,omitempty"`

	plain string // what a command prints
}

func exportScript(c *call, a exportArgs) (*exported, error) {
	if c.host == nil {
		return nil, errShared
	}
	l, err := c.enterOwn(a.SessionID, "export_script")
	if err != nil {
		return nil, err
	}
	script, variables, full := l.steps.export()
	reply := &exported{Success: true, Variables: variables, plain: script}
	if a.Path != "" {
		if err := replay.Save(c.resolve(a.Path), script, false); errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("%s exists already: choose another path, or remove it first", a.Path)
		} else if err != nil {
			return nil, err
		}
		reply.Path = c.secrets.Redact(c.resolve(a.Path))
		reply.plain = replay.Saved(reply.Path, variables)
	}
	if full != nil {
		reply.Truncated = "The script is incomplete: " + full.Error() + ". "
	}
	if reply.Script = script; c.conn == nil && len(script) > textLimit {
		reply.Script, _ = clip(script, textLimit)
		reply.Truncated += fmt.Sprintf("The script is cut at %d of %d bytes: a file at path gets all of it.", textLimit, len(script))
	}
	return reply, nil
}
