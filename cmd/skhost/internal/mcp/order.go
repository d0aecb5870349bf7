package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An ordering is a transport that lets tool calls in one at a time. The SDK starts a goroutine for each, which
// would lose their order, so the next message is not read until the last call has
// taken its place in a queue, or has been answered. The SDK also drops the replies that
// are due when the input ends, so the end is held back for them.
type ordering struct {
	transport sdk.Transport
	sdk.Connection

	mu       sync.Mutex
	entering jsonrpc.ID
	entered  chan struct{} // nil unless a call is on its way in
	due      map[jsonrpc.ID]bool
	answered chan struct{} // ready after a reply
}

// Connect implements sdk.Transport.
func (o *ordering) Connect(ctx context.Context) (conn sdk.Connection, err error) {
	o.due, o.answered = map[jsonrpc.ID]bool{}, make(chan struct{}, 1)
	o.Connection, err = o.transport.Connect(ctx)
	return o, err
}

// Read implements sdk.Connection.
func (o *ordering) Read(ctx context.Context) (jsonrpc.Message, error) {
	// Only a call that the SDK drops, as it does one with the id of another, takes this long.
	const dropped = 2 * time.Second
	o.mu.Lock()
	entered := o.entered
	o.mu.Unlock()
	if entered != nil {
		select {
		case <-entered:
		case <-time.After(dropped):
			o.admit()
		}
	}
	message, err := o.Connection.Read(ctx)
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() {
		o.mu.Lock()
		o.due[r.ID] = true
		if r.Method == "tools/call" {
			o.entering, o.entered = r.ID, make(chan struct{})
		}
		o.mu.Unlock()
	} else if errors.Is(err, io.EOF) {
		o.linger(ctx)
	}
	return message, err
}

// linger waits for the replies that are due, for as long as they keep coming as fast as those to inputs do.
func (o *ordering) linger(ctx context.Context) {
	for {
		o.mu.Lock()
		due := len(o.due)
		o.mu.Unlock()
		if due == 0 {
			return
		}
		select {
		case <-o.answered:
		case <-time.After(time.Second):
			return
		case <-ctx.Done():
			return
		}
	}
}

// Write implements sdk.Connection.
func (o *ordering) Write(ctx context.Context, message jsonrpc.Message) error {
	if r, ok := message.(*jsonrpc.Response); ok {
		defer o.replied(r.ID)
		o.mu.Lock()
		if r.ID == o.entering {
			o.open()
		}
		o.mu.Unlock()
	}
	return o.Connection.Write(ctx, message)
}

func (o *ordering) replied(id jsonrpc.ID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.due, id)
	select {
	case o.answered <- struct{}{}:
	default:
	}
}

// admit says that the call on its way in has its place.
func (o *ordering) admit() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.open()
}

func (o *ordering) open() {
	if o.entered != nil {
		close(o.entered)
		o.entered = nil
	}
}

// A queue gives turns in the order in which they were asked for. The zero value is empty.
type queue struct {
	mu   sync.Mutex
	last chan struct{}
}

// A turn is a place in a queue. Its owner must call leave, once.
type turn struct{ ahead, done chan struct{} }

func (q *queue) join() turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := turn{ahead: q.last, done: make(chan struct{})}
	q.last = t.done
	return t
}

// await blocks until all that are ahead have left.
func (t turn) await(ctx context.Context) error {
	if t.ahead != nil {
		select {
		case <-t.ahead:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// leave does not block. Those behind a turn that was given up still wait for those ahead of it.
func (t turn) leave() {
	go func() {
		if t.ahead != nil {
			<-t.ahead
		}
		close(t.done)
	}()
}

// An overtaking lets other calls pass a script that takes longer than an input, and those
// that are queued behind it, since it may be waiting for one of them. The zero value is ready.
type overtaking struct {
	mu      sync.Mutex
	allowed context.Context // is done once that is so
	allow   context.CancelFunc
}

func (o *overtaking) current() (context.Context, context.CancelFunc) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.allowed == nil {
		o.allowed, o.allow = context.WithCancel(context.Background())
	}
	return o.allowed, o.allow
}

// hold calls leave once overtaking is allowed, unless forget comes first.
func (o *overtaking) hold(leave func()) (forget func() bool) {
	allowed, _ := o.current()
	return context.AfterFunc(allowed, leave)
}

// begin times the script that starts now.
func (o *overtaking) begin() (end func()) {
	_, allow := o.current()
	timer := time.AfterFunc(replyLimit, allow)
	return func() {
		if !timer.Stop() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.allowed = nil
		}
	}
}
