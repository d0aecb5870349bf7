package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/term"
)

// Kept is how long a session of its own outlives its program, counted again from each command.
const Kept = 15 * time.Minute

// lastWords is how long replies may take once their session has gone.
const lastWords = time.Second

// ServeOne runs the session that the listener's first connection creates, until that is stopped, ctx ends,
// or its program has ended and no command has come for as long as kept.
func (m *Manager) ServeOne(ctx context.Context, l *socket.Listener, kept time.Duration) error {
	defer l.Close()
	defer context.AfterFunc(ctx, m.cancel)()
	m.owner = "start"
	conn, err := l.Accept()
	if err != nil {
		return err
	}
	m.converse(conn, nil, l)
	open, _ := m.sessions.list()
	if len(open) == 0 {
		return nil
	}
	s := open[0]
	for tick := time.Tick(min(kept/4, 5*time.Second)); ; {
		select {
		case <-s.gone.Done():
			defer time.AfterFunc(lastWords, m.cancel).Stop()
			m.serving.Wait()
			return ctx.Err()
		case <-tick:
		}
		if s.local.terminal.Alive() {
			s.used.Store(new(time.Now()))
		} else if time.Since(*s.used.Load()) > kept {
			return nil
		}
		// Whatever cleans temporary folders must not end a session. But one that nobody can reach has no use.
		if l.Lost() {
			l.Close()
			if l, err = takeName(l.Name, false); err != nil {
				return err
			}
			m.serve(s, l)
		}
	}
}

func takeName(name string, numbered bool) (*socket.Listener, error) {
	l, first, err := socket.Listen(name, numbered)
	if err == nil {
		first.Close()
	}
	return l, err
}

// Share lists a terminal that a script owns, until stop is called. With no name it is called after its program.
func Share(version, name string, t *term.Terminal) (stop func(), err error) {
	numbered := name == ""
	if numbered {
		name = socket.NameFor(t.Name())
	} else if err := socket.CheckName(name); err != nil {
		return nil, err
	}
	l, err := takeName(name, numbered)
	if err != nil {
		return nil, err
	}
	m := newManager(Config{Version: version}, "script")
	m.secrets = t.Secrets()
	s := newLocalSession(t, t.Name(), func(script *replay.Script) *replay.Program { return script.Program("t") })
	s.id = l.Name
	_ = m.sessions.add(m.ctx, s, false) // it is the first
	m.serve(s, l)
	return func() {
		_ = m.Close() // it has no host to fail
		s.local.steps.write((*replay.Planner).Stop)
	}, nil
}

// list gives a session of MCP's a socket, if that is wanted. One that cannot have any still serves its agent.
func (m *Manager) list(s *session) {
	if m.cfg.Listed {
		if l, err := takeName(socket.NameFor("mcp-"+s.local.terminal.Name()), true); err == nil {
			m.serve(s, l)
		}
	}
}

// serve answers the commands for a session until that has gone.
func (m *Manager) serve(s *session, l *socket.Listener) {
	if s.local.listedAs == "" {
		s.local.listedAs = l.Name
	}
	s.listener.Store(l)
	s.used.Store(new(time.Now()))
	context.AfterFunc(s.gone, l.Close)
	m.serving.Go(func() {
		for {
			if conn, err := l.Accept(); err == nil {
				m.serving.Go(func() { m.converse(conn, s, nil) })
			} else if errors.Is(err, net.ErrClosed) {
				return
			} else { // out of descriptors, for now
				time.Sleep(10 * time.Millisecond)
			}
		}
	})
}

// converse answers one command. That of a session which is yet to be created comes with its listener.
func (m *Manager) converse(conn *socket.Conn, s *session, unused *socket.Listener) {
	defer conn.Close()
	defer context.AfterFunc(m.ctx, func() { _ = conn.SetDeadline(time.Now().Add(lastWords)) })()
	var request socket.Request
	var reply socket.Reply
	err := conn.Receive(&request)
	words := request.Words
	if words != nil && (s == nil || !m.readWords(s, &request)) {
		err = errors.New("the command must do this itself")
	}
	i := slices.IndexFunc(m.steps, func(step Step) bool { return step.Name == request.Step && step.Commands != nil })
	switch {
	case err != nil:
		reply = socket.Reply{Status: socket.Misused, Error: err.Error()}
	case s != nil && request.Step == socket.Describe:
		reply.Info = m.describe(s)
	case request.Version != m.cfg.Version && request.Step != Stop:
		reply = socket.Reply{Status: socket.Failed, Error: fmt.Sprintf("the session runs skhost %s, and this is %s: use that version, or stop the session and start it again", m.cfg.Version, request.Version)}
	case s != nil && request.Step == socket.Attach:
		s.attach(conn)
		return
	case i < 0 || (s == nil) != (request.Step == "create_session"):
		reply = socket.Reply{Status: socket.Misused, Error: fmt.Sprintf("the session has no step %q", request.Step)}
	default:
		ctx, cancel := context.WithCancel(m.ctx)
		defer cancel()
		go func() { // a command that is interrupted takes its wait with it
			_, _ = conn.Read(make([]byte, 1))
			cancel()
		}()
		c := &call{Manager: m, ctx: ctx, admit: func() {}, conn: conn, own: s, listener: unused}
		c.perform(m.steps[i], request.Args, func(result any, status int) { reply = c.answer(result, status, request.JSON) })
		if reply.Status != 0 && m.ctx.Err() != nil && s != nil {
			reply = c.answer(failure{Error: fmt.Sprintf("session %q has been closed", s.local.listedAs)}, socket.NoSession, request.JSON)
		}
		if s = cmp.Or(s, c.session); s != nil {
			s.used.Store(new(time.Now()))
		}
		if words != nil {
			_ = conn.SendPrinted(reply) // it fails if the command has gone
			return
		}
	}
	if s == nil && unused != nil {
		unused.Close() // before the reply, so that the next command finds the name free
	}
	_ = conn.Send(reply) // it fails if the command has gone
}

// readWords turns a command line into a request. It returns false for one that is not for this session or
// this binary, has a mistake, or needs anything of its caller's: a folder, an environment or standard input.
func (m *Manager) readWords(s *session, request *socket.Request) bool {
	if len(request.Words) < 2 || request.Words[0] != s.local.listedAs || request.Binary != m.binary || m.binary == "" {
		return false
	}
	for _, step := range m.steps {
		for _, command := range step.Commands {
			if command.Name != request.Words[1] {
				continue
			}
			p, err := command.Parse(request.Words[2:], func() (string, error) { return "", errors.ErrUnsupported })
			if err != nil || p.fromCaller || p.Extra["session"] != nil && p.Extra["session"] != s.local.listedAs {
				return false
			}
			*request = socket.Request{Version: m.cfg.Version, Step: step.Name, Args: []byte(marshal(p.Args)), JSON: p.Extra["json"] == true}
			return true
		}
	}
	return false
}

func (m *Manager) describe(s *session) *socket.Info {
	t := s.local.terminal
	state, _ := t.State()
	info := &socket.Info{Name: s.local.listedAs, State: string(state), Owner: m.owner, Command: label(m.secrets, s.command), Pid: t.Pid(), OwnerPid: os.Getpid()}
	if exit, ended := t.Exit(); ended {
		info.State, info.ExitCode = string(term.Ended), new(exit.Status())
	}
	return info
}
