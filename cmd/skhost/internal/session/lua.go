package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/scripts"
)

const luaHelp = "Run Lua 5.1, for many steps with branching in one call. t is the session, session(id) any other, and " +
	"sk.spawn{argv} makes one. t:line(text), t:type(text), t:key(key, ...), t:wait(text or sk.re[[regex]] or a list).index, " +
	"t:settle().text, t:ask(line, prompt), t:wait_exit().code; help(name) prints more. " +
	"Returns what was printed and returned, and the screen. Globals last."

var errShared = errors.New("the script that shares this terminal has its Lua and its steps")

// luaLimit is how long run_lua may take, unless it is given a timeout.
const luaLimit = 30 * time.Second

// A runner is the server's one Lua state. But for overtaking and output, its fields belong to the call whose turn it is.
type runner struct {
	calls      queue
	overtaking overtaking
	output     capture
	touched    *session   // by the latest step
	spawned    []*session // in this call
	// The functions that show a value, as they were before any script ran.
	encode, tostring lua.LValue
}

func (m *Manager) prepareLua() error {
	api := m.host.API()
	L := api.State().L
	m.lua.encode, m.lua.tostring = api.Member(api.Member(L.GetGlobal("sk"), "json"), "encode"), L.GetGlobal("tostring")
	api.Observe(m.observe)
	return errors.Join(m.host.Register("session", m.terminalOf), m.host.Register("help", m.printHelp))
}

func (m *Manager) terminalOf(id string) (lua.LValue, error) {
	found, err := m.sessions.use(id)
	if err != nil {
		return nil, err
	}
	l, err := found.own("run_lua")
	if err != nil {
		return nil, err
	}
	m.lua.touched = found
	return m.host.API().TerminalValue(l.terminal), nil
}

type luaArgs struct {
	Code    string   `json:"code"`
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"Seconds (default 30)"`
	target
}

type luaReply struct {
	Success   bool              `json:"success"`
	Error     string            `json:"error,omitempty"`
	Output    string            `json:"output,omitempty"`
	Values    []json.RawMessage `json:"values,omitempty"`
	Created   []string          `json:"created,omitempty"`
	Truncated string            `json:"truncated,omitempty"`
	*view
}

func runLua(c *call, a luaArgs) (*luaReply, error) {
	if c.host == nil {
		return nil, errShared
	}
	s, err := c.enterLua(a.SessionID)
	if err != nil {
		return nil, err
	}
	defer c.lua.overtaking.begin()()
	api, terminal := c.host.API(), lua.LNil
	if s != nil && s.local != nil {
		terminal = api.TerminalValue(s.local.terminal)
	}
	api.State().L.SetGlobal("t", terminal)
	c.lua.touched, c.lua.spawned = nil, nil
	c.scripted(true)

	limit := c.left(a.Timeout, luaLimit)
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	var reply luaReply
	err = c.evaluate(ctx, a.Code, &reply)
	c.scripted(false)
	if exit, ok := errors.AsType[*host.ExitError](err); ok && exit.Code == 0 {
		err = nil
	} else if ok {
		err = fmt.Errorf("the script called os.exit(%d)", exit.Code)
	}
	if reply.Success = err == nil; err != nil {
		if reply.Error = c.explain(err); errors.Is(err, context.DeadlineExceeded) {
			reply.Error += fmt.Sprintf("\nThe script was stopped at its limit of %g s, which timeout can raise. The sessions live on.", limit.Seconds())
		}
	}
	c.completeLua(&reply)
	return &reply, nil
}

// enterLua waits for earlier scripts, and for earlier calls to the session. Later calls to
// the session wait for the script, unless they may overtake it. The session is nil if there is none.
func (c *call) enterLua(id string) (*session, error) {
	s, err := c.find(id)
	if id == "" && s == nil {
		err = c.wait(&c.lua.calls)
		_, s = c.sessions.list() // an earlier script may have made one
		return s, err
	}
	if id != "" && err == nil {
		_, err = s.own("run_lua")
	}
	if err != nil {
		return nil, err
	}
	place := s.calls.join()
	script := c.join(&c.lua.calls)
	leavePlace, leaveScript := sync.OnceFunc(place.leave), c.leave
	err = place.await(c.ctx)
	forget := c.lua.overtaking.hold(leavePlace)
	c.leave = func() { forget(); leavePlace(); leaveScript() }
	return s, cmp.Or(err, c.await(script))
}

// evaluate runs an expression or statements, and gives the reply their values.
func (c *call) evaluate(ctx context.Context, code string, reply *luaReply) error {
	api := c.host.API()
	state := api.State()
	chunk, err := state.Load("code", "return "+code)
	if err != nil {
		chunk, err = state.Load("code", code)
	}
	if err != nil {
		return api.Explain(err)
	}
	values, err := state.Call(ctx, chunk)
	if err != nil {
		return api.Explain(err)
	}
	room := textLimit
	for _, value := range values {
		shown, isJSON, err := c.show(ctx, value)
		if err != nil {
			return api.Explain(err)
		}
		text, cut := clip(c.secrets.Redact(shown), room)
		raw := json.RawMessage(text)
		if !isJSON || cut || !json.Valid(raw) { // a secret may have been a number
			raw = json.RawMessage(marshal(text))
		}
		reply.Values = append(reply.Values, raw)
		if room = max(room-len(raw)-1, 0); cut {
			reply.Truncated = fmt.Sprintf("The values are cut at %d bytes. ", textLimit)
			break
		}
	}
	return nil
}

// show returns a value as JSON if it is data that JSON can hold, and else as text.
func (c *call) show(ctx context.Context, value lua.LValue) (text string, isJSON bool, err error) {
	api := c.host.API()
	state := api.State()
	if value.Type() == lua.LTString || state.L.GetMetaField(value, "__tostring") != lua.LNil { // as a match or a screen has
		described, err := state.Call(ctx, c.lua.tostring, value)
		if err != nil {
			return "", false, err
		}
		return described[0].String(), false, nil
	}
	if encoded, err := state.Call(ctx, c.lua.encode, value); err == nil {
		return encoded[0].String(), true, nil
	}
	return api.Inspect(ctx, value), false, nil
}

// completeLua adds what the script printed, and the state in which it left things.
func (c *call) completeLua(reply *luaReply) {
	output, total := c.lua.output.take()
	var cut bool
	if reply.Output, cut = clip(c.secrets.Redact(output), textLimit); cut || total > len(output) {
		reply.Truncated += fmt.Sprintf("The output is cut at %d of %d bytes. ", len(reply.Output), total)
	}
	for _, s := range c.lua.spawned {
		if c.sessions.of(s.local.terminal) != nil {
			reply.Created = append(reply.Created, s.id)
		}
	}
	s := c.lua.touched
	if s == nil {
		return
	}
	_, _ = c.find(s.id) // it may have been closed long enough ago to be forgotten
	var err error
	if reply.view, _, err = s.settle(c.ctx, replyLimit); err != nil {
		reply.view = s.local.glance()
	}
	reply.Truncated += reply.view.Truncated
}

// printHelp prints part of the Lua reference, or with no name its index.
func (m *Manager) printHelp(name *string) error {
	manual, err := luaapi.Reference(scripts.Libraries())
	if err != nil {
		return err
	}
	text, err := manual.Help(*cmp.Or(name, new("")))
	_, _ = m.lua.output.Write([]byte(text)) // it cannot fail
	return err
}
