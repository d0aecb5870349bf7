package term

import (
	"context"
	"os"
	"time"

	"github.com/skhost/skhost/term/internal/turn"
)

// write puts data on the backend, after the answers to earlier queries, and returns how much of it
// went. It gives up with turn.ErrStalled when the program has taken nothing for as long as limit.
func (t *Terminal) write(ctx context.Context, data []byte, limit time.Duration) (int, error) {
	if err := t.writing.Take(ctx, limit); err != nil {
		return 0, err
	}
	defer t.writing.Give()
	t.mu.Lock()
	answers := t.replies // more may be appended meanwhile
	t.mu.Unlock()
	if len(answers) > 0 {
		sent, err := t.writeAll(ctx, answers, limit)
		t.mu.Lock()
		t.replies = t.replies[sent:]
		t.mu.Unlock()
		if err != nil {
			return 0, err
		}
	}
	if len(data) == 0 {
		return 0, nil
	}
	return t.writeAll(ctx, data, limit)
}

func (t *Terminal) writeAll(ctx context.Context, data []byte, limit time.Duration) (int, error) {
	sent := 0
	for progress := time.Now(); ; {
		n, failed := t.backend.Write(data[sent:])
		if sent += n; sent == len(data) || failed != nil {
			return sent, failed
		}
		if n > 0 {
			progress = time.Now()
		}
		t.mu.Lock()
		t.resumeReading() // the program may be waiting to write
		over := t.exit != nil
		t.mu.Unlock()
		switch {
		case ctx.Err() != nil:
			return sent, ctx.Err()
		case over:
			return sent, os.ErrProcessDone
		case time.Since(progress) >= limit:
			return sent, turn.ErrStalled
		}
	}
}

// mostReplies bounds the answers that wait for a program which asks and does not read.
const mostReplies = 64 << 10

// reply queues answers to the program's queries. Another goroutine writes them,
// since the reader must never block on a program that is blocked on it.
func (t *Terminal) reply(answers []byte) {
	// During Interact the person's terminal sees the queries, and answers them.
	if len(answers) == 0 || t.person != nil || t.over() || len(t.replies) > mostReplies {
		return
	}
	t.traffic.Answering(answers, time.Now())
	t.replies = append(t.replies, answers...)
	if !t.replying {
		t.replying = true
		t.workers.Go(t.writeReplies)
	}
}

func (t *Terminal) writeReplies() {
	for more := true; more; {
		_, err := t.write(context.Background(), nil, Forever) // it fails only when nobody is left to read
		t.mu.Lock()
		more = err == nil && len(t.replies) > 0
		t.replying = more
		t.traffic.Reply(time.Now())
		t.mu.Unlock()
	}
}
