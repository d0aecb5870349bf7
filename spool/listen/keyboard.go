package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/timing"
)

const (
	// patience is how long a busy program may hold up the spool, over a whole run of
	// lines. It outlasts a program's longest wait after Escape.
	patience = timing.EscapeHorizon + timing.HeadStart
	// stall is the shortest wait for one line that counts against patience.
	stall = 10 * time.Millisecond
	// refund is what a line that goes quickly gives back, so that the hiccups of a
	// loaded machine do not add up.
	refund = time.Millisecond
	// forkEnterDelay is the Ghostty fork's pause before the Enter of a PROMPT.
	forkEnterDelay = 250 * time.Millisecond
	// mostQueued bounds the bytes of input held for a busy program. Past it, the spool waits.
	mostQueued = 16 << 20
	// strokeSize is about what a stroke takes beside its text.
	strokeSize = 128
)

var errStopped = errors.New("the listener stopped")

// A keyboard types lines in order, each when the program wants it. Whoever enters
// a line waits for that, until patience runs out; from then on lines queue up here,
// so that the spool can move on to a READ or to ctrl+c.
type keyboard struct {
	terminal   *term.Terminal
	report     func(error)
	enterDelay *time.Duration
	typing     context.Context
	abandon    context.CancelFunc
	typist     sync.WaitGroup

	// These belong to enter, whose calls do not overlap.
	credit time.Duration // what is left of patience
	left   time.Time     // when the last call returned

	mu       sync.Mutex
	queue    []*stroke // the first is being typed
	size     int
	urgent   int           // while positive, the queue goes as type-ahead
	progress chan struct{} // closed and replaced when a stroke leaves the queue
	lost     int           // unawaited strokes that failed since the queue was last empty
	cause    error         // of the first of them
}

// A stroke is one line of input.
type stroke struct {
	verb       spool.Verb
	text       string
	chord      key.Chord
	interrupts bool

	awaited, done bool
	err           error
}

func newKeyboard(ctx context.Context, t *term.Terminal, options Options) *keyboard {
	k := &keyboard{terminal: t, report: options.Report, enterDelay: options.EnterDelay, credit: patience, left: time.Now(), progress: make(chan struct{})}
	k.typing, k.abandon = context.WithCancel(ctx)
	return k
}

// enter types a line, or leaves it in the queue if the program is too slow to take it.
func (k *keyboard) enter(ctx context.Context, r spool.Request) (err error) {
	s := &stroke{verb: r.Verb, text: r.Text, awaited: true}
	if r.Verb == spool.Key {
		if s.chord, err = key.Parse(r.Text); err != nil {
			return err
		}
		s.interrupts = s.chord.Interrupts()
	}
	k.credit = min(k.credit+time.Since(k.left)+refund, patience)
	defer func() { k.left = time.Now() }()

	if !k.await(ctx, nil, func() bool { return k.size < mostQueued }) {
		return ctx.Err()
	}
	if first := k.add(s); first || s.interrupts {
		k.await(ctx, &k.credit, func() bool { return s.done })
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.awaited = false; !s.done {
		return ctx.Err()
	}
	return s.err
}

// add queues a stroke, and reports whether none is ahead of it.
func (k *keyboard) add(s *stroke) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.queue = append(k.queue, s)
	k.size += strokeSize + len(s.text)
	if s.interrupts {
		k.urgent++
	}
	if len(k.queue) == 1 {
		k.typist.Go(func() {
			for next := s; next != nil; {
				next = k.finish(next, k.press(next))
			}
		})
	}
	return len(k.queue) == 1
}

func (k *keyboard) press(s *stroke) error {
	k.mu.Lock()
	hurry := k.urgent > 0
	k.mu.Unlock()
	switch {
	case hurry && !s.interrupts:
		return k.terminal.Send(k.typing, s.encode(k.terminal.Screen().Modes))
	case s.verb == spool.Key:
		return k.terminal.Key(k.typing, s.text)
	case s.verb == spool.Prompt:
		return k.prompt(s.text)
	}
	return k.terminal.Type(k.typing, s.text)
}

// prompt types text and Enter. Agents' TUIs take an Enter that comes close behind text for part of a paste.
func (k *keyboard) prompt(text string) error {
	if text == "" || k.enterDelay != nil && *k.enterDelay == 0 || k.enterDelay == nil && k.terminal.ReadsLines() {
		return k.terminal.Line(k.typing, text)
	}
	if err := k.terminal.Type(k.typing, text); err != nil {
		return err
	}
	select {
	case <-time.After(*cmp.Or(k.enterDelay, new(forkEnterDelay))):
	case <-k.typing.Done():
	}
	return k.terminal.Key(k.typing, "enter")
}

func (s *stroke) encode(modes key.Modes) []byte {
	switch s.verb {
	case spool.Key:
		press, release := s.chord.Encode(modes)
		return append(press, release...)
	case spool.Prompt:
		return key.Text(s.text+"\n", modes)
	}
	return key.Text(s.text, modes)
}

// finish takes a stroke off the queue, and returns the next or nil.
func (k *keyboard) finish(s *stroke, err error) (next *stroke) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.done, s.err = true, err
	k.queue[0], k.queue = nil, k.queue[1:]
	k.size -= strokeSize + len(s.text)
	if s.interrupts {
		k.urgent--
	}
	close(k.progress)
	k.progress = make(chan struct{})
	if err != nil && !s.awaited {
		if k.lost++; k.lost == 1 {
			k.cause = brief(err)
		}
	}
	if len(k.queue) > 0 {
		return k.queue[0]
	}
	if k.lost > 0 && k.report != nil {
		if k.typing.Err() != nil {
			k.cause = errStopped
		}
		k.report(fmt.Errorf("%d of the lines queued for %s were not typed: %w", k.lost, k.terminal.Name(), k.cause))
	}
	k.lost = 0
	return nil
}

// await reports whether met, which it calls under the lock, came true before ctx
// ended. With a credit, it also gives up once stalls have used that up.
func (k *keyboard) await(ctx context.Context, credit *time.Duration, met func() bool) bool {
	for spent := false; ; {
		k.mu.Lock()
		ok, progress := met(), k.progress
		k.mu.Unlock()
		if ok || spent {
			return ok
		}
		var stalled <-chan time.Time
		if credit != nil {
			stalled = time.After(stall)
		}
		select {
		case <-progress:
		case <-stalled:
			*credit = max(*credit-stall, 0)
			spent = *credit == 0
		case <-ctx.Done():
			spent = true
		}
	}
}

func (k *keyboard) empty() bool { return len(k.queue) == 0 }

// behind reports whether there are lines yet to be typed.
func (k *keyboard) behind() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.empty()
}

// drain waits until every line is typed, and reports whether that came before ctx's end.
func (k *keyboard) drain(ctx context.Context) bool { return k.await(ctx, nil, k.empty) }

// catchUp is drain, but gives up once a busy program has held it up for the given time.
func (k *keyboard) catchUp(ctx context.Context, credit time.Duration) bool {
	return k.await(ctx, &credit, k.empty)
}

// close sends what is queued as type-ahead, in bounded time, and reports the rest.
func (k *keyboard) close() {
	k.mu.Lock()
	k.urgent++
	k.mu.Unlock()
	k.catchUp(k.typing, patience)
	k.abandon()
	k.typist.Wait()
}
