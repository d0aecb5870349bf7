package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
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

	begun atomic.Bool // the call on its way in has reached its tool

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
			if o.begun.Load() { // it is only slow
				<-entered
			}
			o.admit()
		}
	}
	message, err := o.Connection.Read(ctx)
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() {
		o.mu.Lock()
		o.due[r.ID] = true
		if r.Method == "tools/call" {
			o.entering, o.entered = r.ID, make(chan struct{})
			o.begun.Store(false)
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
