package term

import (
	"io"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skhost/skhost/term/internal/backend"
)

// direct is a connection on which a caller can sleep, as on a pty. It counts how often one does.
type direct struct {
	backend.Backend
	awaited atomic.Int32
}

func (d *direct) Await(most time.Duration) bool {
	d.awaited.Add(1)
	time.Sleep(min(most, time.Millisecond))
	return false
}

func TestExpectKeepsItsThreadOnlyForAPromptAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		d := &direct{Backend: backend.Connect(near)}
		terminal, err := newTerminal("peer", Options{})
		if err != nil {
			t.Fatal(err)
		}
		terminal.conn = near
		terminal.run(d)
		defer terminal.Close()
		time.AfterFunc(time.Second, func() { _, _ = io.WriteString(far, "late") })
		if _, err := terminal.Expect(t.Context(), Text("late")); err != nil || d.awaited.Load() != 2 {
			t.Errorf("it slept on the backend for %d ms: %v", d.awaited.Load(), err)
		}
	})
}

func TestLooksThinOutAsAWaitGrowsOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []time.Duration
		w := newWaiter(t.Context(), time.Hour, time.Sleep)
		for _, pause := range []time.Duration{0, 12 * time.Millisecond, time.Minute} {
			time.Sleep(pause)
			got = append(got, w.interval())
		}
		if want := []time.Duration{40 * time.Microsecond, time.Millisecond, 25 * time.Millisecond}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
