package session

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

const (
	// replyLimit is how long an input tool takes over a busy program, unless it is given a timeout.
	replyLimit = 850 * time.Millisecond
	// readyLimit is the part of that for which input is held back. It outlasts the escape timers of Node and tmux.
	readyLimit = 600 * time.Millisecond
)

// A call is one use of a step.
type call struct {
	*Manager
	ctx     context.Context // ends when the client cancels the call, or goes away
	admit   func()          // lets the next call in
	began   time.Time       // when its turn came
	session *session        // the one that it entered, if any
	leave   func()          // gives up its turn, if it has one; repeatable, and safe across goroutines

	// These are set for a command.
	conn     *socket.Conn
	own      *session         // the one that it is for
	listener *socket.Listener // or else that of the one that it creates
}

// A Result is the reply of a tool.
type Result struct {
	JSON   string
	PNG    []byte
	Failed bool
}

// Call takes a step as a tool. It calls admit, once, when the call has its place in the order of those to its session.
func (m *Manager) Call(ctx context.Context, step Step, arguments []byte, admit func()) (result Result) {
	c := &call{Manager: m, ctx: ctx, admit: sync.OnceFunc(admit)}
	c.perform(step, arguments, func(reply any, status int) {
		result = Result{JSON: marshal(reply), Failed: status != 0}
		if p, ok := reply.(*picture); ok {
			result.PNG = p.png
		}
	})
	return result
}

// perform takes a step, and hands over its reply and exit status before the next call has its
// turn. Every failure is a reply, so that the agent gets to read it.
func (c *call) perform(step Step, arguments []byte, deliver func(reply any, status int)) {
	c.began, c.leave = time.Now(), func() {}
	defer func() {
		if fault := recover(); fault != nil {
			deliver(c.failed(fmt.Errorf("internal error: %v", fault)))
		}
		c.admit()
		c.leave()
	}()
	args, checker := reflect.New(step.args).Interface(), step.commandArgs
	if c.conn == nil {
		checker = step.toolArgs
	}
	if err := checker().decode(arguments, args); err != nil {
		deliver(c.failed(misuse("%s: %w", c.inWords(step.Name), err)))
	} else if reply, err := step.run(c, args); err != nil {
		deliver(c.failed(err))
	} else if script, ok := reply.(*luaReply); ok && !script.Success {
		deliver(reply, socket.Failed)
	} else {
		deliver(reply, 0)
	}
}

// A usageError is a mistake in a call's arguments.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// find returns a session by its id, by default the active one. A command leaves the agent's choice of that alone.
func (c *call) find(id string) (*session, error) {
	if c.own != nil {
		return c.own, nil
	}
	return c.sessions.use(id)
}

// enter finds a session, and waits until the calls to it that came earlier have left their turns.
func (c *call) enter(id string) (*session, error) {
	s, err := c.find(id)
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

func (c *call) failed(err error) (reply failure, status int) {
	reply = failure{Error: c.explain(err)}
	if e, ok := errors.AsType[*term.Error](err); ok && e.Screen != nil && c.session != nil && c.session.local != nil {
		reply.view = c.session.local.glance()
	} else if e, ok := errors.AsType[*timeout](err); ok {
		reply.view = e.view
	}
	_, misused := errors.AsType[usageError](err)
	if e, ok := errors.AsType[*term.Error](err); misused || ok && e.Kind == term.KindUsage {
		return reply, socket.Misused
	}
	return reply, socket.Failed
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
			text += c.inWords("\nThe session can still be read and exported. create_session starts another.")
		}
	}
	text, cut := clip(c.secrets.Redact(text), textLimit/8)
	if cut {
		text += "... (truncated)"
	}
	return text
}

func marshal(reply any) string {
	text, err := jsonv2.Marshal(reply, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
	if err != nil {
		panic(err) // every reply is plain data, and perform reports this
	}
	return string(text)
}
