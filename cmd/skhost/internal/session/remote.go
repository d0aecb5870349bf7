package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/timing"
)

const (
	// answerLimit is how long a listener has to answer, beyond any wait that it was asked for.
	answerLimit = 3 * time.Second
	// stillness is how long a screen behind a spool must not change to count as settled.
	stillness = timing.Quiet
	// tallest is more rows than a window has, since a spool does not tell the size.
	tallest = 200
)

// A remote is the driver of a terminal behind a spool.
type remote struct {
	session   *session
	publisher spool.Publisher
	secrets   *term.Secrets
	read      []string // the history at the last read, which belongs to the call whose turn it is
}

func (m *Manager) addSpool(dir string) error {
	path := m.resolve(dir)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return fmt.Errorf("the spool %s is not a folder", dir)
	}
	r := &remote{publisher: spool.Publisher{Dir: path, ReplyDir: m.getenv(spool.GhosttyReplyDirEnv)}, secrets: m.secrets}
	r.session = &session{driver: r, name: "spool " + dir}
	return m.sessions.add(m.ctx, r.session, true)
}

func (r *remote) ask(ctx context.Context, request spool.Request) (spool.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, request.Timeout+answerLimit)
	defer cancel()
	reply, err := r.publisher.Ask(ctx, request)
	switch {
	case errors.Is(err, spool.ErrNotClaimed):
		return reply, fmt.Errorf("%w: start Ghostty or skhost serve on %s", spool.ErrNotClaimed, r.publisher.Dir)
	case errors.Is(err, spool.ErrNoReply):
		return reply, fmt.Errorf("%w: the one on %s may be stuck, or lack the two-way verbs", spool.ErrNoReply, r.publisher.Dir)
	case err == nil && !reply.OK:
		return reply, fmt.Errorf("the listener on %s refused: %s", r.publisher.Dir, reply.Error)
	}
	return reply, err
}

func (r *remote) typeText(ctx context.Context, text string, enter bool, enterDelay time.Duration) error {
	request := spool.Request{Verb: spool.Text, Text: text}
	if enter && enterDelay > 0 {
		var err error
		if text != "" {
			_, err = r.ask(ctx, request)
		}
		if err = cmp.Or(err, sleep(ctx, enterDelay)); err != nil {
			return err
		}
		return r.press(ctx, []string{"enter"})
	}
	if text == "" {
		return r.press(ctx, []string{"enter"})
	} else if enter {
		request.Verb = spool.Prompt
	}
	_, err := r.ask(ctx, request)
	return err
}

func (r *remote) press(ctx context.Context, chords []string) error {
	for _, chord := range chords {
		if _, err := r.ask(ctx, spool.Request{Verb: spool.Key, Text: chord}); err != nil {
			return err
		}
	}
	return nil
}

func (r *remote) describe(reply spool.Reply) *view {
	v := &view{SessionID: r.session.id, State: term.Unknown}
	v.setScreen(r.secrets.Redact(reply.Surface))
	return v
}

func (r *remote) settle(ctx context.Context, limit time.Duration) (*view, bool, error) {
	reply, err := r.ask(ctx, spool.Request{Verb: spool.WaitFor, Timeout: limit, Settle: stillness})
	v, settled := r.describe(reply), reply.Reason != spool.ReasonTimeout
	if !settled {
		v.State, v.Detail = term.Busy, "The screen has not come to rest. Call wait_for."
	}
	return v, settled, err
}

func (r *remote) await(ctx context.Context, goal waitArgs, limit time.Duration) (*view, error) {
	if goal.Regex || goal.Gone || goal.History || goal.Exit {
		return nil, fmt.Errorf("%s is behind a spool, where a wait is for plain text: leave out regex, gone, history and exit", r.session.id)
	}
	reply, err := r.ask(ctx, spool.Request{Verb: spool.WaitFor, Timeout: limit, Text: goal.Text})
	if err == nil && !reply.Matched {
		err = &timeout{fmt.Sprintf("timed out after %g s waiting for %q on the screen", limit.Seconds(), goal.Text), r.describe(reply)}
	}
	return r.describe(reply), err
}

func (r *remote) look(ctx context.Context) (*view, error) {
	reply, err := r.ask(ctx, spool.Request{Verb: spool.Read})
	return r.describe(reply), err
}

func (r *remote) history(ctx context.Context, a readArgs) (lines []string, total, wanted int, err error) {
	reply, err := r.ask(ctx, spool.Request{Verb: spool.Read, All: true})
	if err != nil {
		return nil, 0, 0, err
	} else if text := strings.TrimRight(reply.Surface, " \n"); text != "" {
		lines = strings.Split(text, "\n")
	}
	end := max(len(lines)-a.Offset, 0)
	if wanted = min(a.Lines, end); a.New {
		wanted = end - firstNew(r.read, tallest, lines)
	}
	if a.Offset == 0 {
		r.read = lines
	}
	return lines[end-min(wanted, a.Lines) : end], len(lines), wanted, nil
}

// firstNew returns the index of the first line of now that an earlier history did not have. Since
// then, lines may have left the top of the scrollback, and the last live ones may have changed.
func firstNew(before []string, live int, now []string) int {
	for dropped := range before {
		same := 0
		for dropped+same < len(before) && same < len(now) && before[dropped+same] == now[same] {
			same++
		}
		if same > 0 && dropped+same >= len(before)-live {
			return same
		}
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
