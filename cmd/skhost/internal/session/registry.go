package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/term"
)

const (
	mostSessions = 256
	// keptClosed is how many closed sessions can still be read and exported.
	keptClosed = 16
)

// A driver does what both kinds of session can: a terminal of the server's own, and one behind a spool.
type driver interface {
	typeText(ctx context.Context, text string, enter bool, enterDelay time.Duration) error
	press(ctx context.Context, chords []string) error
	// settle waits until the program has reacted. Running out of time is no error: the view says so.
	settle(ctx context.Context, limit time.Duration) (v *view, settled bool, err error)
	await(ctx context.Context, goal waitArgs, limit time.Duration) (*view, error)
	look(ctx context.Context) (*view, error)
	// history returns the lines that a read asks for, unredacted, how many there are in all, and how many it could have had.
	history(ctx context.Context, a readArgs) (lines []string, total, wanted int, err error)
}

// A session is a terminal that the client knows by an id, which never changes and is never reused.
type session struct {
	driver
	local *local // the same driver, or nil behind a spool

	id    string
	name  string
	index int
	calls queue

	command  string
	gone     context.Context // is done once it is closed
	end      context.CancelFunc
	listener atomic.Pointer[socket.Listener]
	used     atomic.Pointer[time.Time] // by a command, or by its program
}

// own returns the session's terminal, for a tool that a spool has no verb for.
func (s *session) own(tool string) (*local, error) {
	if s.local == nil {
		return nil, fmt.Errorf("%s does not work on %s, which is behind a spool: use send_keys, press_keys, "+
			"read_screen, read_from_session or wait_for, or a session from create_session", tool, s.id)
	}
	return s.local, nil
}

// A registry holds the sessions. It is safe across goroutines.
type registry struct {
	mu          sync.Mutex
	open        []*session // oldest first
	recent      []*session // the same, with the active one last
	closed      []*session
	window, tab int
}

// add gives a session its id unless it has one, and makes it the active one. It has gone once ctx ends.
func (r *registry) add(ctx context.Context, s *session, newWindow bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.open) >= mostSessions {
		return fmt.Errorf("there are %d sessions already, which is the most: close_session frees one", mostSessions)
	}
	if newWindow || r.window == 0 {
		r.window, r.tab = r.window+1, 0
	}
	r.tab++
	s.id, s.index = cmp.Or(s.id, fmt.Sprintf("window-%d-tab-%d", r.window, r.tab)), r.tab
	s.gone, s.end = context.WithCancel(ctx)
	if s.local != nil {
		s.local.sessionID = s.id
	}
	r.open, r.recent = append(r.open, s), append(r.recent, s)
	return nil
}

// use finds a session and, unless it is closed, makes it the active one. "" is the active one.
func (r *registry) use(id string) (*session, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == "" {
		if len(r.recent) == 0 {
			return nil, errors.New("there is no open session: create_session starts one")
		}
		return r.recent[len(r.recent)-1], nil
	}
	named := func(s *session) bool { return s.id == id }
	if i := slices.IndexFunc(r.recent, named); i >= 0 {
		s := r.recent[i]
		r.recent = append(slices.Delete(r.recent, i, i+1), s)
		return s, nil
	}
	if i := slices.IndexFunc(r.closed, named); i >= 0 {
		return r.closed[i], nil
	}
	if len(r.open) == 0 {
		return nil, fmt.Errorf("there is no session %q, nor any other: create_session starts one", id)
	}
	var ids []string
	for _, s := range slices.Backward(r.recent[max(len(r.recent)-8, 0):]) {
		ids = append(ids, s.id)
	}
	return nil, fmt.Errorf("there is no session %q: the latest are %s, and list_sessions gives all", id, strings.Join(ids, ", "))
}

func (r *registry) list() (open []*session, active *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.recent) > 0 {
		active = r.recent[len(r.recent)-1]
	}
	return slices.Clone(r.open), active
}

// of returns the open session of a terminal, or nil.
func (r *registry) of(t *term.Terminal) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.open, func(s *session) bool { return s.local != nil && s.local.terminal == t }); i >= 0 {
		return r.open[i]
	}
	return nil
}

// retire moves a session from the open ones to the closed.
func (r *registry) retire(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.open, s) {
		return
	}
	if l := s.listener.Load(); l != nil {
		l.Close()
	}
	s.end()
	same := func(other *session) bool { return other == s }
	r.open, r.recent = slices.DeleteFunc(r.open, same), slices.DeleteFunc(r.recent, same)
	if s.local != nil {
		r.closed = append(slices.Delete(r.closed, 0, max(len(r.closed)+1-keptClosed, 0)), s)
	}
}
