package mcp

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

const (
	// replyLimit is how long an input tool takes over a busy program, unless it is given a timeout.
	replyLimit = 850 * time.Millisecond
	// readyLimit is the part of that for which input is held back. It outlasts the escape timers of Node and tmux.
	readyLimit = 600 * time.Millisecond
)

// A call is one use of a tool.
type call struct {
	*Server
	ctx     context.Context // ends when the client cancels the call, or goes away
	admit   func()          // lets the next call in
	began   time.Time       // when its turn came
	session *session        // the one that it entered, if any
	leave   func()          // gives up its turn, if it has one; repeatable, and safe across goroutines
}

// handle runs a tool. Every failure is a result, so that the agent gets to read it.
func (s *Server) handle(ctx context.Context, order *ordering, t tool, arguments json.RawMessage) (result *sdk.CallToolResult) {
	c := &call{Server: s, ctx: ctx, admit: sync.OnceFunc(order.admit), began: time.Now(), leave: func() {}}
	defer func() {
		if fault := recover(); fault != nil {
			result = c.failed(fmt.Errorf("internal error: %v", fault))
		}
		c.admit()
		c.leave()
	}()
	reply, err := t.run(c, arguments)
	if err != nil {
		return c.failed(err)
	}
	if result, ok := reply.(*sdk.CallToolResult); ok {
		return result
	}
	return textResult(reply)
}

// enter finds a session, by default the active one, and waits until the calls to it that came earlier have left their turns.
func (c *call) enter(id string) (*session, error) {
	s, err := c.sessions.use(id)
	if err != nil {
		return nil, err
	}
	return s, c.take(s)
}

func (c *call) take(s *session) error {
	c.session = s
	return c.wait(&s.calls)
}

func (c *call) wait(q *queue) error { return c.await(c.join(q)) }

func (c *call) join(q *queue) turn {
	turn := q.join()
	c.leave = sync.OnceFunc(turn.leave)
	c.admit()
	return turn
}

func (c *call) await(t turn) error {
	err := t.await(c.ctx)
	c.began = time.Now()
	return err
}

// left returns what remains of the time that the call was given.
func (c *call) left(timeout *float64, otherwise time.Duration) time.Duration {
	if timeout != nil {
		otherwise = time.Duration(*timeout * float64(time.Second))
	}
	// Rounded, since a message may quote it. Zero would mean the terminal's default.
	return max((otherwise - time.Since(c.began)).Round(10*time.Millisecond), time.Millisecond)
}

// A failure is the reply of a call that failed.
type failure struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
	*view
}

func (c *call) failed(err error) *sdk.CallToolResult {
	reply := failure{Error: c.explain(err)}
	if e, ok := errors.AsType[*term.Error](err); ok && e.Screen != nil && c.session != nil && c.session.local != nil {
		reply.view = c.session.local.glance()
	} else if e, ok := errors.AsType[*timeout](err); ok {
		reply.view = e.view
	}
	result := textResult(reply)
	result.IsError = true
	return result
}

// explain gives an error as text without its screen, which the reply holds apart.
func (c *call) explain(err error) string {
	text := err.Error()
	if e, ok := errors.AsType[*luaapi.Error](err); ok {
		bare := *e
		bare.Screen = nil
		text = bare.Error()
	} else if e, ok := errors.AsType[*term.Error](err); ok {
		text = strings.Join(append([]string{e.Message}, e.Notes...), "\n")
		if e.Kind == term.KindExited || e.Kind == term.KindClosed {
			text += "\nThe session can still be read and exported. create_session starts another."
		}
	}
	text, cut := clip(c.secrets.Redact(text), textLimit/8)
	if cut {
		text += "... (truncated)"
	}
	return text
}

func textResult(reply any) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: marshal(reply)}}}
}

func marshal(reply any) string {
	text, err := jsonv2.Marshal(reply, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
	if err != nil {
		panic(err) // every reply is plain data, and handle reports this
	}
	return string(text)
}
