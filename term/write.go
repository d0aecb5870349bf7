package term

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A turn is a lock that can be given up on.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

var errStalled = errors.New("stalled")

func (t turn) take(ctx context.Context, patience time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	default:
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case t <- struct{}{}:
		return nil
	case <-timer.C:
		return errStalled
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) give() { <-t }

// write puts data on the pty and returns how much went. It gives up with
// errStalled when the program has taken nothing for as long as patience.
func (t *Terminal) write(ctx context.Context, data []byte, patience time.Duration) (int, error) {
	if err := t.writing.take(ctx, patience); err != nil {
		return 0, err
	}
	defer t.writing.give()
	sent := 0
	var failed error
	// try writes what fits, and reports whether that was anything.
	try := func(fd uintptr) bool {
		n, err := unix.Write(int(fd), data[sent:])
		if sent += max(n, 0); !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			failed = err
		}
		return n > 0 || failed != nil
	}
	err := t.pty.conn.Control(func(fd uintptr) { try(fd) })
	if err != nil || failed != nil || sent == len(data) {
		return sent, errors.Join(err, failed)
	}

	// The queue is full. Cancellation and the program's exit both cut the wait short by moving its deadline.
	defer context.AfterFunc(ctx, t.interruptWrite)()
	for sent < len(data) && failed == nil {
		deadline := after(patience)
		failed = t.pty.master.SetWriteDeadline(deadline)
		if err := ctx.Err(); err != nil {
			return sent, err
		}
		if !t.Alive() {
			return sent, os.ErrProcessDone
		}
		switch err := t.pty.conn.Write(try); {
		case !errors.Is(err, os.ErrDeadlineExceeded):
			failed = errors.Join(failed, err)
		case !time.Now().Before(deadline):
			failed = errStalled
		}
	}
	return sent, failed
}

func (t *Terminal) interruptWrite() {
	_ = t.pty.master.SetWriteDeadline(time.Unix(1, 0)) // a closed pty has no write to interrupt
}

// mostReplies bounds the answers that wait for a program which asks and does not read.
const mostReplies = 64 << 10

// reply queues answers to the program's queries. Another goroutine writes them,
// since the reader must never block on a program that is blocked on it.
func (t *Terminal) reply(answers []byte) {
	// During Interact the person's terminal sees the queries, and answers them.
	if len(answers) == 0 || t.person != nil || t.closed || t.exit != nil || len(t.replies) > mostReplies {
		return
	}
	t.replies = append(t.replies, answers...)
	if !t.replying {
		t.replying = true
		t.workers.Go(t.writeReplies)
	}
}

func (t *Terminal) writeReplies() {
	for {
		t.mu.Lock()
		answers := t.replies
		t.replies, t.replying = nil, len(answers) > 0
		t.traffic.count++ // a look that began before the write must not count as calm
		t.mu.Unlock()
		if len(answers) == 0 {
			return
		}
		_, _ = t.write(context.Background(), answers, Forever) // it fails only when nobody is left to read
	}
}
