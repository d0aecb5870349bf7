package term

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/match"
)

// Handlers runs the standing handlers of the terminals that share it. They run
// one at a time, on the goroutine of any wait on any of those terminals. The zero value is ready.
type Handlers struct {
	mu      sync.Mutex
	posted  chan struct{} // made when a wait first sleeps on it
	queue   []*Terminal   // those with a handler that is due
	running bool
}

// NewHandlers returns a set for terminals to share through Options.Handlers.
func NewHandlers() *Handlers { return new(Handlers) }

// Sleep lets time pass, and runs handlers as they fall due.
func (h *Handlers) Sleep(ctx context.Context, d time.Duration) error {
	w := newWaiter(ctx, d, backend.Nap)
	w.handlers = h
	return w.sleep()
}

// WithoutHandlers returns a view of the same terminal whose waits run no handlers, for a goroutine on which they would not be safe.
func (t *Terminal) WithoutHandlers() *Terminal {
	return &Terminal{state: t.state, passive: true, silence: t.silence}
}

type handlersKey struct{}

// WithHandlers returns a context whose waits, on any terminal, run h in place of that terminal's
// own set. With [Terminal.MoveHandlers] it gives each of several goroutines handlers of its own.
func WithHandlers(ctx context.Context, h *Handlers) context.Context {
	return context.WithValue(ctx, handlersKey{}, h)
}

// handlersFor returns the set that a wait on t runs, or nil.
func (t *Terminal) handlersFor(ctx context.Context) *Handlers {
	if t.passive {
		return nil
	}
	h, _ := ctx.Value(handlersKey{}).(*Handlers)
	return cmp.Or(h, t.opts.Handlers)
}

// MoveHandlers has t's handlers run in another set from now on; nil is that of its Options.
func (t *Terminal) MoveHandlers(to *Handlers) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.standing.movedTo = to; len(t.handlers) > 0 {
		t.announce()
	}
}

// standing says where a terminal's handlers run.
type standing struct {
	movedTo *Handlers
	calling bool // one is running, maybe in the set that they have since left
}

func (t *Terminal) handlerSet() *Handlers { return cmp.Or(t.standing.movedTo, t.opts.Handlers) }

type handler struct {
	reader *stream.Reader
	scan   *stream.Scan
	call   func(context.Context, *Match) error
	once   bool
}

// OnOptions adjust On.
type OnOptions struct {
	Once bool // remove the handler after its first match
}

// On adds a standing handler. It has its own place in the stream, from what is unread
// now, and consumes nothing. It is called once for each match, in order, during a
// wait, and never inside another handler. Its error ends that wait.
func (t *Terminal) On(p Pattern, call func(*Match) error, options ...OnOptions) (remove func(), err error) {
	return t.OnContext(p, func(_ context.Context, m *Match) error { return call(m) }, options...)
}

// OnContext is On for a handler that takes the context of the wait that runs it.
func (t *Terminal) OnContext(p Pattern, call func(context.Context, *Match) error, options ...OnOptions) (remove func(), err error) {
	if p.IndexOf(match.EOF) >= 0 || p.IndexOf(match.Timeout) >= 0 {
		return nil, failf(KindUsage, "a handler's pattern must be text: only a wait can match an exit or a timeout")
	}
	if p.CanBeEmpty() {
		return nil, failf(KindUsage, "a handler's pattern must not match empty text, and %s does", p)
	}
	if t.isClosed() {
		return nil, t.gone("add a handler")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	h := &handler{reader: t.unread.Fork(), call: call, once: option(options).Once}
	h.scan = h.reader.Scan(p, false)
	t.handling(h)
	t.handlers = append(t.handlers, h)
	t.announce()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.removeHandler(h)
	}, nil
}

func (t *Terminal) removeHandler(h *handler) {
	if i := slices.Index(t.handlers, h); i >= 0 {
		t.handlers = slices.Delete(t.handlers, i, i+1)
		h.scan.Close()
		h.reader.Close()
	}
}

func (t *Terminal) dropHandlers() {
	for len(t.handlers) > 0 {
		t.removeHandler(t.handlers[0])
	}
}

// nextHandler searches for all the handlers, and returns the one whose match comes first with that match, or nil.
func (t *Terminal) nextHandler() (first *handler, earliest *stream.Hit) {
	if t.inWrappedEcho() {
		return nil, nil
	}
	for _, h := range t.handlers {
		if hit := h.scan.Advance(); hit != nil && (first == nil || hit.Offset() < earliest.Offset()) {
			first, earliest = h, hit
		}
	}
	if t.growth.open = earliest != nil && earliest.Open && t.growth.paused != t.traffic.Count; t.growth.open {
		return nil, nil
	}
	return first, earliest
}

// callHandlers makes the calls that are due for the output so far. Later output
// waits for the next round, so that a flood cannot keep a wait from its deadline.
func (t *Terminal) callHandlers(w *waiter) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.standing.calling {
		return nil // that call posts them again when it ends
	}
	t.standing.calling = true
	defer func() {
		t.standing.calling = false
		t.announce()
	}()
	if err := t.takeViolation(); err != nil {
		return err
	}
	for end := t.stream.End(); w.ctx.Err() == nil && t.handlerSet() == w.handlers; {
		h, hit := t.nextHandler()
		if h == nil || hit.Offset() > end {
			break
		}
		t.handling(h)
		h.scan.Commit(hit)
		if h.once {
			t.removeHandler(h)
		} else if dropped := h.reader.Dropped(); dropped > 0 {
			return failf(KindIO, "a handler fell too far behind the output of %s: %s", t.name, t.dropNote(dropped))
		}
		if err := t.unlocked(func() error { return h.call(w.ctx, t.streamMatch(hit)) }); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

// unlocked runs the user's code, which may panic, without t.mu.
func (t *Terminal) unlocked(do func() error) error {
	t.mu.Unlock()
	defer t.mu.Lock()
	return do()
}

func (h *Handlers) post(t *Terminal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.queue, t) {
		h.queue = append(h.queue, t)
	}
	backend.Notify(h.posted)
}

// due returns a channel that is ready when there are handlers to run. Like pending and run, it allows a nil h.
func (h *Handlers) due() <-chan struct{} {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running {
		return nil
	}
	if h.posted == nil {
		if h.posted = make(chan struct{}, 1); len(h.queue) > 0 {
			backend.Notify(h.posted)
		}
	}
	return h.posted
}

func (h *Handlers) pending() bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.running && len(h.queue) > 0
}

func (h *Handlers) run(w *waiter) error {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running {
		return nil
	}
	for n := len(h.queue); n > 0; n-- {
		t := h.queue[0]
		h.queue = h.queue[1:]
		if err := h.runOne(t, w); err != nil {
			return err
		}
	}
	return nil
}

func (h *Handlers) runOne(t *Terminal, w *waiter) error {
	h.running = true
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		h.running = false
	}()
	return t.callHandlers(w)
}
