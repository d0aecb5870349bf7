package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A door lets tool calls in one at a time. The SDK starts a goroutine for each, which
// would lose their order, so the next message is not read until the last call has
// taken its place in a queue, or has been answered.
type door struct {
	transport sdk.Transport
	sdk.Connection

	mu       sync.Mutex
	entering jsonrpc.ID
	entered  chan struct{} // nil unless a call is on its way in
}

// Connect implements sdk.Transport.
func (d *door) Connect(ctx context.Context) (conn sdk.Connection, err error) {
	d.Connection, err = d.transport.Connect(ctx)
	return d, err
}

// Read implements sdk.Connection.
func (d *door) Read(ctx context.Context) (jsonrpc.Message, error) {
	// Only a call that the SDK drops, as it does one with the id of another, takes this long.
	const patience = 2 * time.Second
	d.mu.Lock()
	entered := d.entered
	d.mu.Unlock()
	if entered != nil {
		select {
		case <-entered:
		case <-time.After(patience):
			d.admit()
		}
	}
	message, err := d.Connection.Read(ctx)
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() && r.Method == "tools/call" {
		d.mu.Lock()
		d.entering, d.entered = r.ID, make(chan struct{})
		d.mu.Unlock()
	}
	return message, err
}

// Write implements sdk.Connection.
func (d *door) Write(ctx context.Context, message jsonrpc.Message) error {
	d.mu.Lock()
	if r, ok := message.(*jsonrpc.Response); ok && r.ID == d.entering {
		d.open()
	}
	d.mu.Unlock()
	return d.Connection.Write(ctx, message)
}

// admit says that the call on its way in has its place.
func (d *door) admit() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open()
}

func (d *door) open() {
	if d.entered != nil {
		close(d.entered)
		d.entered = nil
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
